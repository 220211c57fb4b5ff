import random
import time

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.solving import solvers
from gtsolve.testing.checks import CheckError, check_environment, check_solver
from tests.registry.test_pairings import READY


@pytest.mark.parametrize("name", [entry.record.name for entry in solvers.entries()])
def test_every_registered_solver_passes(name):
    assert check_solver(name, examples=12)


@pytest.mark.parametrize("name", READY)
def test_every_registered_environment_passes(name):
    assert check_environment(name, examples=5)


def first_actions(game):
    return [np.eye(size)[0] for size in game.shape]


def test_a_false_claim_is_shown_on_the_smallest_game():
    with pytest.raises(CheckError, match="regret") as caught:
        check_solver(gt.as_solver(first_actions, concept="nash"))
    assert caught.value.example.payoffs[0].size == 2
    assert f"StageGame({caught.value.example.payoffs.tolist()})" in str(caught.value)


class Returning(gt.Solver):
    def update(self, stage):
        return first_actions(stage.game)


class Valueless(gt.Solver):
    view = gt.View.OWN

    def update(self, stage):
        pass


class Overreaching(gt.Solver):
    @gt.compiled
    def update(self, stage):
        stage.memory[0] += 1


class Forgetful(gt.Solver):
    view = gt.View.OWN
    approaches = gt.Concept.NASH

    def update(self, stage):
        stage.strategy[1] = stage.strategy[1]  # a state may have only one action


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        (
            lambda game: [np.random.default_rng().dirichlet(np.ones(n)) for n in game.shape],
            "differ",
        ),
        (lambda game: [[0.5, 0.5]] * game.n_players, "one strategy for each player"),
        (gt.as_solver(first_actions, concept="nash", players=2, fallback="lemke-howson"), "had to"),
        (Forgetful(), "IndexError"),
        (Returning(), "not return it"),
        (Valueless(), "Write stage.values"),
        (Overreaching(), "stays within its arrays"),
    ],
)
def test_a_wrong_solver_fails(solver, message):
    with pytest.raises(CheckError, match=message):
        check_solver(solver, examples=20)


class Coin:
    actions = (2, 2)

    def reset(self, rng):
        self.rng = rng
        return 0

    def step(self, actions):
        return int(self.rng.integers(2)), (1, -1), False, False


class OwnRandomness(Coin):
    def step(self, actions):
        return random.random(), (1, -1), False, False


class NeverReset(Coin):
    time = 0

    def step(self, actions):
        self.time += 1
        return self.time, (1, -1), False, False


class HiddenMask(Coin):
    def legal_actions(self, state):
        return [[int(self.rng.integers(2))], [0]]


class Generous(Coin):
    is_zero_sum = True

    def step(self, actions):
        return 0, actions, False, False


class ListState(Coin):
    def step(self, actions):
        return list(actions), (1, -1), False, False


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (OwnRandomness, "draw only from"),
        (NeverReset, "afresh in reset"),
        (HiddenMask, "legal actions in state"),
        (Generous, "zero-sum"),
        (ListState, "not hashable"),
    ],
)
def test_a_wrong_environment_fails(wrong, message):
    assert check_environment(Coin())
    with pytest.raises(CheckError, match=message):
        check_environment(wrong())


def test_the_command_shows_the_failing_game(cli, register):
    class Plugin:
        @gt.hookimpl
        def gtsolve_solvers(self):
            return [gt.as_solver(first_actions, concept="nash", name="lazy")]

        @gt.hookimpl
        def gtsolve_environments(self):
            return [gt.Recipe("unseeded", lambda: gt.StageGame([[random.random()]]))]

    register(Plugin())
    status, output, _ = cli("check", "lazy")
    assert status == 1
    assert "The smallest failing game" in output
    assert cli("check", "unseeded")[0] == 1
    assert cli("check", "maximin", "--examples", 5)[0] == cli("check", "soccer")[0] == 0


def test_a_slow_first_answer_is_no_fault():
    delays = [0.5]

    def late(game):
        time.sleep(delays.pop() if delays else 0)
        return first_actions(game)

    assert check_solver(late, examples=3)
