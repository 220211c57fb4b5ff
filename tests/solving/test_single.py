from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt
from gtsolve.solving import play_pure

PENNIES = gt.StageGame.zero_sum([[1, -1], [-1, 1]])
SHAPES = st.lists(st.integers(1, 3), min_size=1, max_size=4).map(tuple)


def deviation_gains(game, joint):
    """For each player, `gain[told, played]`, summed cell by cell."""
    for player, size in enumerate(game.shape):
        gain = np.zeros((size, size))
        for cell, played in np.ndindex(game.payoffs[0].size, size):
            told = np.unravel_index(cell, game.shape)
            instead = (*told[:player], played, *told[player + 1 :])
            difference = game.payoffs[player][instead] - game.payoffs[player][told]
            gain[told[player], played] += joint[told] * difference
        yield gain


@given(SHAPES, st.integers(0, 1000))
def test_values_and_regret_of_any_profile_match_a_brute_force(shape, seed):
    rng = np.random.default_rng(seed)
    game = gt.StageGame(rng.normal(size=(len(shape), *shape)))
    solution = gt.solve(game, lambda game: [rng.dirichlet(np.ones(size)) for size in shape])
    gains = [gain.sum(axis=0).max() for gain in deviation_gains(game, solution.joint)]
    assert solution.regret == pytest.approx(max(gains), abs=1e-12)
    assert_allclose(solution.values, [(each * solution.joint).sum() for each in game.payoffs])
    assert solution.concept is None


@given(SHAPES, st.integers(0, 1000), st.sampled_from(["correlated", "coarse"]))
def test_regret_of_a_joint_distribution_follows_the_concept(shape, seed, concept):
    rng = np.random.default_rng(seed)
    game = gt.StageGame(rng.normal(size=(len(shape), *shape)))
    joint = rng.dirichlet(np.ones(shape).ravel()).reshape(shape)
    solution = gt.solve(game, gt.as_solver(lambda game: joint, concept=concept, tolerance=10))
    gains = [
        gain.max(axis=1).sum() if concept == "correlated" else gain.sum(axis=0).max()
        for gain in deviation_gains(game, joint)
    ]
    assert solution.regret == pytest.approx(max(0, *gains), abs=1e-12)
    assert_allclose(solution.strategies[0], joint.reshape(shape[0], -1).sum(axis=1))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-200, 0), (1e100, 0), (1, 1e12)])
def test_a_false_claim_is_caught_at_any_scale(scale, offset):
    game = gt.StageGame(PENNIES.payoffs * scale + offset)
    nearly = gt.as_solver(lambda game: [[0.5 + 1e-8, 0.5 - 1e-8], [0.5, 0.5]], concept="nash")
    with pytest.raises(gt.SolverError, match="regret"):
        gt.solve(game, nearly)
    assert gt.solve(game, gt.as_solver(lambda game: [[0.5] * 2] * 2, concept="nash")).regret == 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "returned None"),
        ([[1, 0]], "one strategy for each player"),
        ([[1, 0, 0], [1, 0]], "one strategy for each player"),
        ([1, 0], "one strategy for each player"),
        ([[0.7, 0.7], [1, 0]], "not a probability distribution"),
        ([[2, -1], [1, 0]], "not a probability distribution"),
        ([[np.nan, 1], [1, 0]], "not a probability distribution"),
    ],
)
def test_nonsense_from_a_solver_is_named(answer, message):
    with pytest.raises(gt.SolverError, match=message):
        gt.solve(PENNIES, lambda game: answer)


def test_an_exception_in_a_solver_keeps_its_cause():
    with pytest.raises(gt.SolverError, match="ZeroDivisionError") as caught:
        gt.solve(PENNIES, lambda game: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_the_solution_names_the_fallback_that_answered():
    wrong = gt.as_solver(lambda game: [[1, 0], [1, 0]], concept="nash", fallback="lemke-howson")
    solution = gt.solve(PENNIES, wrong)
    assert solution.solver == "lemke-howson"
    assert_allclose(solution.strategies, 0.5)


def test_a_kernel_that_does_not_compile_is_named():
    class Faulty(gt.Solver):
        name = "faulty"

        @gt.compiled
        def update(self, stage):
            stage.no_such_field[0] = 1

    with pytest.raises(gt.PluginError, match="faulty does not compile"):
        gt.solve(PENNIES, Faulty())


def test_a_solver_whose_options_can_change_is_read_afresh():
    @dataclass
    class Pick(gt.Solver):
        view = gt.View.OWN
        action: int = 0

        @gt.compiled
        def update(self, stage):
            for action in range(len(stage.strategy)):
                stage.strategy[action] = action == self.action

    pick = Pick()
    assert_array_equal(gt.solve(PENNIES, pick).strategies[0], [1, 0])
    pick.action = 1
    assert_array_equal(gt.solve(PENNIES, pick).strategies[0], [0, 1])


@pytest.mark.parametrize(
    ("game", "name"),
    [
        (gt.StageGame([[1, 3, 2]]), "greedy"),
        (gt.StageGame(PENNIES.payoffs * 0.1 + 0.7), "maximin"),
        (gt.StageGame([np.eye(2), np.eye(2)]), "lemke-howson"),
        (gt.StageGame(np.arange(24).reshape(3, 2, 2, 2)), "logit"),
    ],
)
def test_the_default_solver_suits_the_game(game, name):
    solution = gt.solve(game)
    assert (solution.solver, solution.regret) == (name, pytest.approx(0, abs=1e-9))


def test_maximin_says_when_it_gives_security_strategies():
    solution = gt.solve(gt.StageGame([np.diag([2, 1]), np.diag([1, 2])]), "maximin")
    assert solution.concept == "security"
    assert_allclose(solution.strategies, [[1 / 3, 2 / 3], [2 / 3, 1 / 3]])
    assert_allclose(solution.values, [2 / 3, 2 / 3])
    assert "not an equilibrium" in repr(solution)


def test_a_zero_sum_solver_is_refused_another_game_of_a_shape_that_it_has_seen():
    @dataclass(frozen=True)
    class Uniform(gt.Solver):
        zero_sum_only = True

        def update(self, stage):
            pass

    solver = Uniform()
    gt.solve(PENNIES, solver)
    with pytest.raises(gt.InputError, match="zero-sum game. These do: "):
        gt.solve(gt.make("chicken"), solver)


def test_a_solver_that_lacks_a_module_says_which():
    with pytest.raises(gt.PluginError, match="needs no_such_module"):
        gt.solve(PENNIES, gt.as_solver(print, requires=("no_such_module",)))


def test_threads_get_the_answers_that_one_thread_gets():
    games = [gt.StageGame.zero_sum(each) for each in np.random.default_rng(0).random((400, 12, 12))]
    with ThreadPoolExecutor(4) as pool:
        together = [solution.strategies for solution in pool.map(gt.solve, games)]
    assert_array_equal(together, [gt.solve(game).strategies for game in games])


def test_labels_stay_text_in_a_terminal_and_a_notebook():
    game = gt.StageGame([[1, 0]], players=["<b>\x1b[2J"], actions=[["a\nb", "c"]])
    solution = gt.solve(game)
    assert "\x1b" not in repr(solution)
    assert r"a\nb" in repr(solution)
    assert "<b>" not in solution._repr_html_()


class Assigning(gt.Solver):
    view = gt.View.OWN

    def update(self, stage):
        answer = np.zeros(len(stage.strategy))
        answer[-1] = 1
        stage.strategy = answer


class CompiledAssigning(Assigning):
    update = gt.compiled(Assigning.update)


@pytest.mark.parametrize("solver", [Assigning, CompiledAssigning])
def test_an_answer_that_is_assigned_is_not_lost(solver):
    assert_array_equal(gt.solve(PENNIES, solver).strategies, [[0, 1], [0, 1]])


def erase_the_payoffs(self, stage):
    stage.payoffs[0, 0] = 0


def lower_the_payoffs(self, stage):
    q = stage.payoffs[0]
    q -= 1


def add_actions(self, stage):
    stage.actions[0] = 1000


def change_seats(self, stage):
    stage.player = 1000


def write_past_the_end(self, stage):
    stage.strategy[len(stage.strategy)] = 1


def play_for_a_stranger(self, stage):
    play_pure(stage, 1000, 0)


def value_the_state(self, stage):
    stage.values = stage.payoffs[0, :1]


def kernel(update):
    return type("Kernel", (gt.Solver,), {"view": gt.View.OWN, "update": gt.compiled(update)})


@pytest.mark.parametrize(
    "update", [erase_the_payoffs, lower_the_payoffs, add_actions, change_seats]
)
def test_a_kernel_cannot_change_what_the_check_relies_on(update):
    with pytest.raises(gt.PluginError, match="does not compile"):
        gt.solve(PENNIES, kernel(update))


@pytest.mark.parametrize("update", [write_past_the_end, play_for_a_stranger])
def test_a_kernel_cannot_write_out_of_bounds(update):
    with pytest.raises(gt.SolverError, match="failed: IndexError"):
        gt.solve(PENNIES, kernel(update))


def test_a_kernel_that_raises_a_solver_error_hands_over_to_its_fallback():
    class Unable(gt.Solver):
        concept, fallback = gt.Concept.NASH, "lemke-howson"

        @gt.compiled
        def update(self, stage):
            raise gt.SolverError("no answer")

    assert gt.solve(PENNIES, Unable).solver == "lemke-howson"


def test_a_kernel_may_assign_what_it_can_only_read():
    run = gt.learn(gt.StageGame([[7]]), kernel(value_the_state), 1, seed=0)
    assert run.values == 7
