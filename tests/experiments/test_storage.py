import enum
import json
import zipfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.solving import solvers

FIXTURES = Path(__file__).parents[1] / "data" / "stored-v1"


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


@dataclass(frozen=True)
class Place:
    position: int
    side: Side


class Corridor:
    """Each episode has three steps, so a run can be stored exactly between two."""

    actions = (["stay", "go"],)
    discount = 0.9

    def reset(self, rng):
        self.rng, self.time, self.position = rng, 0, int(rng.integers(40))
        return Place(self.position, Side.LEFT)

    def step(self, actions):
        self.time += 1
        self.position += actions[0] == "go"
        reward = self.rng.normal(self.position)
        return Place(self.position, Side.RIGHT), [reward], self.time == 3, False


def softmax(game):
    weights = [np.exp(game.payoffs[0].mean(axis=1)), np.exp(game.payoffs[1].mean(axis=0))]
    return [each / each.sum() for each in weights]


def parity(state, player):
    return state.position % 2


def first_value(run):
    return run.values[0, 0]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "thing.gts"


@pytest.fixture
def stored(file):
    def round_trip(thing, **given):
        gt.save(thing, file)
        return gt.load(file, **given)

    return round_trip


@pytest.fixture(scope="module")
def soccer():
    return gt.make("soccer", rows=2, columns=3)


def assert_same(run, other):
    assert (run.steps, run.episodes, run.seed) == (other.steps, other.episodes, other.seed)
    for name in ("q", "visits", "history"):
        np.testing.assert_equal(getattr(run, name), getattr(other, name))
    assert [list(each) for each in run.observations] == [list(each) for each in other.observations]


def rewrite(file, name, change):
    with zipfile.ZipFile(file) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    document = json.loads(members[name])
    change(document)
    with zipfile.ZipFile(file, "w") as archive:
        for each, data in (members | {name: json.dumps(document)}).items():
            archive.writestr(each, data)


def test_a_stage_game_keeps_its_fractions_and_labels(stored):
    labels = [[("a", 1), frozenset({2, "b"})], [b"\xff", float("inf"), "$tuple"]]
    game = gt.StageGame.zero_sum([[Fraction(1, 3), 10**30 + 1, 0.1], [0, 1, 2]], actions=labels)
    assert stored(game) == game


def test_a_stochastic_game_and_its_policy_come_back_to_the_bit(stored, soccer):
    policy = gt.solve(soccer).policy
    game, again = stored(soccer), stored(policy)
    np.testing.assert_equal(tuple(game.dynamics), tuple(soccer.dynamics))
    np.testing.assert_equal((game.start, again.strategies), (soccer.start, policy.strategies))
    assert list(game.states) == list(again.states) == list(soccer.states)
    assert (repr(game), game.board.marks) == (repr(soccer), soccer.board.marks)


def test_a_correlated_policy_stays_correlated(stored):
    policy = stored(gt.Policy([[0.5, 0.5]] * 2, joint=[0, 0.5, 0.5, 0], coarse=True))
    assert (policy.joint.tolist(), policy.coarse) == ([0, 0.5, 0.5, 0], True)


COMPILED = [entry.record for entry in solvers.entries() if entry.record.is_compiled]


@pytest.mark.parametrize("solver", COMPILED, ids=lambda solver: solver.name)
def test_a_stored_run_goes_on_as_if_it_had_never_stopped(stored, soccer, solver):
    settings = {"seed": 3, "records": 1, "episode_length": 7, "random_starts": 0.5}
    run = gt.learn(soccer, solver, 301, until_stable=10**6, **settings)
    again = stored(run)
    assert_same(again.resume(300, until_stable=10**6), run.resume(300, until_stable=10**6))
    straight = gt.learn(soccer, solver, 601, **settings)
    np.testing.assert_equal(again.policy.strategies, straight.policy.strategies)


def test_options_schedules_and_trained_opponents_are_stored(stored, soccer):
    trained = gt.learn(soccer, "minimax-q", 2000, seed=0).agent(1, frozen=True)
    agent = gt.Agent(
        "wolf-phc",
        ratio=2,
        step_size=gt.Schedule.linear(0.1, 0.01, 500),
        exploration=gt.Schedule.exponential(1, 0.999),
        initial_q=0.5,
        observe=lambda state, player: state[0],
    )
    run = gt.learn(soccer, [agent, trained], 500, seed=1, discount=0.8, metrics="exploitability")
    assert_same(stored(run).resume(500), run.resume(500))


def test_a_solver_for_zero_sums_still_fits_the_constant_sum_game_it_was_given(stored):
    even = gt.as_solver(lambda game: [[0.5, 0.5]] * 2, zero_sum_only=True)
    run = gt.learn(gt.StageGame([[[3, 0], [1, 2]], [[1, 4], [3, 2]]]), even, 20, discount=0.5)
    assert_same(stored(run, agents=even).resume(20), run.resume(20))


def test_a_run_on_a_batch_goes_on_where_it_was(stored):
    batch = gt.Transitions([("a", [0], [1], "b"), ("b", [1], [2], "a"), ("a", [1], [0], None)])
    run = gt.learn(batch, "q-learning", 10, discount=0.5, seed=0)
    assert_same(stored(run).resume(10), run.resume(10))


def test_a_run_opens_without_the_users_functions_and_goes_on_with_them(stored, soccer):
    run = gt.learn(soccer, softmax, 100, seed=0, exploration=0.3, metrics=[first_value])
    bare = stored(run)
    assert_same(bare, run)
    assert repr(bare) == repr(run)
    with pytest.raises(gt.InputError, match=r"agents= \(the solver softmax\), metrics= \(first_v"):
        bare.resume(1)
    again = stored(bare, agents=softmax, metrics=[first_value])
    assert_same(again.resume(100), run.resume(100))


@pytest.mark.parametrize("observe", [None, parity])
def test_a_run_on_a_simulator_goes_on_from_a_new_episode(stored, observe):
    agent = gt.Agent("q-learning", observe=observe)
    run = gt.learn(Corridor(), agent, 30, seed=0)
    assert_same(stored(run), run)
    with pytest.raises(gt.InputError, match=r"environment= \(the simulator Corridor\)"):
        stored(run).resume(1)
    assert_same(stored(run, environment=Corridor(), agents=agent).resume(301), run.resume(301))
    midway = stored(run, environment=Corridor(), agents=agent)
    assert midway.resume(2).episodes == run.episodes < run.resume(2).episodes


def test_earlier_knowledge_still_serves_states_that_a_simulator_shows_later(stored):
    trained = gt.learn(Corridor(), "q-learning", 3000, seed=0).agent()
    run = gt.learn(Corridor(), trained, 3, seed=1)
    assert_same(stored(run, environment=Corridor()).resume(60), run.resume(60))


def test_the_wrong_solver_or_simulator_is_refused(stored, soccer):
    with pytest.raises(gt.InputError, match="learned by softmax"):
        stored(gt.learn(soccer, softmax, 1), agents="nash-q")
    with pytest.raises(gt.InputError, match="players or actions"):
        stored(gt.learn(Corridor(), "q-learning", 1), environment=gt.make("bandit"))


def test_a_run_opens_when_its_plugin_is_gone(file, soccer):
    run = gt.learn(soccer, "wolf-phc", 100, seed=0)
    gt.save(run, file)
    rewrite(file, "content.json", lambda c: c["settings"]["agents"][0]["solver"].update(source="x"))
    assert_same(gt.load(file), run)


def test_what_cannot_be_stored_is_refused_and_leaves_the_old_file(file):
    file.write_text("old")
    with pytest.raises(gt.InputError, match="cannot be stored"):
        gt.save(gt.StageGame([[1]], actions=[[object()]]), file)
    with pytest.raises(gt.InputError, match="Save its policy"):
        gt.save(gt.solve(gt.make("soccer", rows=2, columns=2)), file)
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]


def test_a_file_is_json_and_plain_arrays_and_names_its_versions(file, soccer):
    gt.save(gt.learn(soccer, softmax, 5, seed=11), file)
    with zipfile.ZipFile(file) as archive:
        header, content = (json.loads(archive.read(name)) for name in archive.namelist()[:2])
        arrays = [
            np.load(archive.open(name), allow_pickle=False) for name in archive.namelist()[2:]
        ]
    assert (header["version"], header["packages"]["numpy"]) == (1, np.__version__)
    assert content["settings"]["seed"] == 11
    assert {array.dtype.kind for array in arrays} <= set("biuf")


def test_truncated_foreign_and_newer_files_are_named_as_such(file, soccer):
    gt.save(soccer, file)
    whole = file.read_bytes()
    rewrite(file, "gtsolve.json", lambda header: header.update(version=2))
    with pytest.raises(gt.InputError, match="version 2 .* Upgrade"):
        gt.load(file)
    for length in (0, 50, len(whole) // 2, len(whole) - 1):
        file.write_bytes(whole[:length])
        with pytest.raises(gt.InputError, match="thing.gts: It is truncated"):
            gt.load(file)
    np.savez(file.with_suffix(".npz"), a=[1])
    file.write_text("1,2\n3,4\n")
    for foreign in (file, file.with_suffix(".npz")):
        with pytest.raises(gt.InputError, match="not a file that gtsolve.save wrote"):
            gt.load(foreign)


def test_saving_does_not_replace_a_table(tmp_path, soccer):
    (tmp_path / "game.CSV").write_text("1,2")
    with pytest.raises(gt.InputError, match="use gtsolve.write"):
        gt.save(soccer, tmp_path / "game.CSV")
    assert (tmp_path / "game.CSV").read_text() == "1,2"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seeds": {"$range": [0, 10**14, 1]}}, "memory"),
        ({"records": 10**14}, "memory"),
        ({"seeds": [77]}, "do not match"),
        ({"variants": []}, "do not match"),
        ({"title": {"$array": 0}}, "damaged"),
    ],
)
def test_a_study_that_is_not_what_it_claims_is_refused(file, fields, message):
    file.write_bytes((FIXTURES / "study.gts").read_bytes())
    rewrite(file, "content.json", lambda content: content.update(fields))
    with pytest.raises(gt.InputError, match=message):
        gt.load(file)


def test_labels_that_claim_more_than_any_memory_are_refused_before_they_are_listed(file):
    gt.save(gt.Policy([[1, 0]]), file)
    rewrite(file, "content.json", lambda content: content.update(states={"$range": [0, 10**14, 1]}))
    with pytest.raises(gt.InputError, match="100,000,000,000,000 labels needs"):
        gt.load(file)


def test_an_array_that_claims_more_than_any_memory_is_refused(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("gtsolve.json", json.dumps({"version": 1, "kind": "policy"}))
        archive.writestr("content.json", json.dumps({"$array": 0}))
        with archive.open("arrays/0.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**17,)}
            np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(gt.InputError, match="too large"):
        gt.load(file)


def test_a_flipped_byte_is_noticed_or_changes_nothing(file):
    run = gt.learn(gt.make("matching-pennies"), "minimax-q", 50, seed=0)
    gt.save(run, file)
    whole, refused = file.read_bytes(), 0
    for position in range(0, len(whole), 53):
        file.write_bytes(whole[:position] + bytes([whole[position] ^ 255]) + whole[position + 1 :])
        try:
            assert_same(gt.load(file), run)
        except gt.InputError:
            refused += 1
    assert refused > 50


def test_an_index_out_of_range_is_refused_before_compiled_code_sees_it(file, soccer):
    gt.save(gt.learn(soccer, "minimax-q", 5), file)
    rewrite(file, "content.json", lambda content: content["environment"].update(state=10**6))
    with pytest.raises(gt.InputError, match="current state"):
        gt.load(file)


@pytest.mark.parametrize("name", ["minimax-q", "wolf-phc"])
def test_a_run_of_version_1_opens_and_goes_on(name):
    expected = json.loads((FIXTURES / "expected.json").read_text())[name]
    run = gt.load(FIXTURES / f"{name}.gts")
    assert (run.steps, run.seed, run.episodes) == (1000, 7, expected["episodes"])
    np.testing.assert_equal([each.tolist() for each in run.q], expected["q"])
    np.testing.assert_allclose(run.policy.strategies, expected["strategies"], atol=1e-12)
    before = gt.evaluate(run.game, run.policy).exploitability
    assert before == pytest.approx(run.history["exploitability"][-1])
    run.resume(200_000, records=1)
    assert run.visits[0].sum() == 201_000
    assert run.history["exploitability"][-1] < before / 2


def test_a_game_a_policy_and_a_study_of_version_1_open():
    expected = json.loads((FIXTURES / "expected.json").read_text())
    game = gt.load(FIXTURES / "stage-game.gts")
    assert game == gt.StageGame.zero_sum([[Fraction(1, 3), 0], [0, 1]], actions=[["a", "b"]] * 2)
    assert gt.evaluate(game, gt.load(FIXTURES / "policy.gts")).exploitability < 1e-15
    study = gt.load(FIXTURES)
    assert study.table["exploitability"].tolist() == expected["study"]
    assert study.summary()["ratio"].tolist() == [2, 4]
