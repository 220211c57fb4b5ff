import errno
import multiprocessing
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import gtsolve as gt
from gtsolve.experiments import folder

GAME = gt.StageGame.zero_sum([[2, -1], [-1, 1]])
SIZES = {"seeds": 3, "steps": 200, "records": 2, "workers": 1}


def files(path):
    return {each.name: each.read_bytes() for each in path.iterdir() if each.suffix != ".lock"}


def in_a_child(job):
    """A fork has the compiled code loaded, so it starts working at once."""
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs fork")
    child = multiprocessing.get_context("fork").Process(target=job)
    child.start()
    return child


def test_a_study_run_again_plays_only_what_is_missing_or_failed(tmp_path, monkeypatch, capsys):
    def noted(run):
        import os

        print(run.seed, end="")
        return 1 / (str(run.seed) != os.environ["FAILING_SEED"])

    def study(seeds):
        sizes = SIZES | {"seeds": seeds, "records": 1}
        return gt.compare(GAME, "phc", metrics=["reward", noted], out=tmp_path, **sizes)

    monkeypatch.setenv("FAILING_SEED", "1")
    with pytest.warns(UserWarning, match="seed 1"):
        study(3)
    assert "ZeroDivisionError" in repr(gt.load(tmp_path))
    monkeypatch.setenv("FAILING_SEED", "")
    five = study(5)
    assert study(2).final["seed"].tolist() == [0, 1]
    assert capsys.readouterr().out == "012" + "134"
    assert gt.load(tmp_path).table.equals(five.table)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"environment": gt.StageGame.zero_sum([[2, -1], [-1, 1.5]])}, "game"),
        ({"learners": {"mine": lambda game: [[0, 1], [1, 0]]}}, "learners"),
        ({"exploration": gt.Schedule.decay(1, scale=5)}, "settings"),
        ({"discount": 0.5}, "settings"),
        ({"steps": 201}, "steps"),
        ({"metrics": {"mine": lambda run: run.episodes}}, "metrics"),
    ],
)
def test_a_folder_with_other_settings_is_refused_and_left_alone(tmp_path, change, named):
    settings = SIZES | {
        "environment": GAME,
        "learners": {"mine": lambda game: [[1, 0], [1, 0]]},
        "exploration": gt.Schedule.decay(1, scale=4),
        "metrics": {"mine": lambda run: run.steps},
        "steps": 2,
        "out": tmp_path,
    }
    gt.compare(**settings)
    before = files(tmp_path)
    with pytest.raises(gt.InputError, match=f"differs in its [a-z ]*{named}"):
        gt.compare(**settings | change)
    gt.compare(**settings)
    assert files(tmp_path) == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_study_killed_at_random_moments_ends_as_one_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_SECONDS_BETWEEN_PARTS", 0)

    def study(name, seeds=40):
        sizes = {"seeds": seeds, "steps": 20_000, "records": 2, "workers": 2}
        return gt.compare(GAME, ["phc", "minimax-q"], out=tmp_path / name, **sizes)

    study("warm", seeds=1)
    study("alone")
    moments, killed, counts = random.Random(0), tmp_path / "killed", set()
    for _ in range(12):
        child, parts = in_a_child(lambda: study("killed")), set(killed.glob("part-*"))
        while child.is_alive() and set(killed.glob("part-*")) == parts:
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.02))
        child.kill()
        child.join()
        counts.add(len(gt.load(killed).final))
    assert len(counts) > 1
    study("killed")
    assert files(killed) == files(tmp_path / "alone")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("room", [0.2, 1.05])
def test_a_disk_that_takes_no_more_gives_an_error_and_spoils_nothing(tmp_path, room):
    resource = pytest.importorskip("resource")

    def study(seeds, name="full"):
        return gt.compare(GAME, "phc", out=tmp_path / name, **SIZES | {"seeds": seeds})

    def without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * len(before)),) * 2)
        with pytest.raises(OSError, match=r"full.*\.gts") as raised:
            study(25)
        assert raised.value.errno == errno.EFBIG

    first = study(15)
    before = files(tmp_path / "full")["study.gts"]
    child = in_a_child(without_room)
    child.join()
    assert child.exitcode == 0
    assert gt.load(tmp_path / "full").table.query("seed < 15").equals(first.table)
    study(25)
    study(25, "roomy")
    assert files(tmp_path / "full") == files(tmp_path / "roomy")


@pytest.fixture
def slow_disk(monkeypatch):
    """Widens the gap between reading a folder and writing it."""
    write = folder.archive.write
    monkeypatch.setattr(folder.archive, "write", lambda *given: (time.sleep(0.03), write(*given)))


def test_studies_that_share_a_folder_keep_all_their_runs(tmp_path, slow_disk):
    def study(seed):
        return gt.compare(GAME, "phc", out=tmp_path, **SIZES | {"seeds": [seed]}).table

    with ThreadPoolExecutor(4) as threads:
        apart = [table["exploitability"].iloc[-1] for table in threads.map(study, range(4))]
    assert gt.load(tmp_path).final["exploitability"].tolist() == apart


def test_of_two_different_studies_that_start_together_one_gets_the_folder(tmp_path, slow_disk):
    with ThreadPoolExecutor(2) as threads:
        jobs = [
            threads.submit(gt.compare, GAME, name, out=tmp_path, **SIZES)
            for name in ("phc", "q-learning")
        ]
    (winner,) = [job.result() for job in jobs if not isinstance(job.exception(), gt.InputError)]
    assert gt.load(tmp_path).table.equals(winner.table)


def test_a_users_files_in_the_folder_are_left_alone(tmp_path):
    gt.save(GAME, tmp_path / "part-1.gts")
    gt.compare(GAME, "phc", out=tmp_path, **SIZES)
    assert gt.load(tmp_path / "part-1.gts") == GAME
