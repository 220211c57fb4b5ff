import logging
import os
import signal

import pytest

import gtsolve as gt

distributed = pytest.importorskip("distributed")

SIZES = {"seeds": 12, "steps": 2000, "records": 2}


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_the_command_gives_the_same_numbers_on_a_cluster(client, cli):
    words = ("compare", "soccer:rows=2,columns=3", "minimax-q", "--steps", 2000, "--json")
    assert cli(*words, "--scheduler", client.scheduler.address) == cli(*words)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "gtsolve" not in str(plugins)


def test_a_killed_worker_changes_nothing_and_each_worker_gets_the_game_once(client, tmp_path):
    here = os.getpid()

    def kill_once(run):
        if os.getpid() != here:
            vars(run.game).setdefault("copy", os.urandom(8).hex())
            (tmp_path / f"{os.getpid()}.{run.game.copy}.game").touch()
            if run.seed == 5 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return run.values.sum()

    job = (gt.make("soccer", rows=2, columns=3), "minimax-q")
    settings = SIZES | {"metrics": ["exploitability", kill_once]}
    study = gt.compare(*job, client=client, **settings)
    assert (tmp_path / "killed").exists()
    assert study.table.equals(gt.compare(*job, workers=1, **settings).table)
    processes = [each.name.split(".")[0] for each in tmp_path.glob("*.game")]
    assert len(processes) == len(set(processes)) >= 2


def test_only_a_client_or_an_address_will_do():
    with pytest.raises(gt.InputError, match="Dask Client or an address"):
        gt.compare(gt.make("matching-pennies"), "phc", client=3)
