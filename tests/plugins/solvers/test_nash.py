import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gtsolve as gt
from gtsolve_plugins.solvers.nash import Nash

HARD_GAMES = json.loads((Path(__file__).parents[2] / "data" / "hard_games.json").read_text())
SEXES = gt.StageGame([np.diag([30, 10]), np.diag([1, 4])])
RULES = [
    ({"rule": "welfare"}, sum),
    ({"rule": "egalitarian"}, min),
    ({"rule": "player", "player": 0}, lambda values: values[0]),
    ({"rule": "player", "player": 1}, lambda values: values[1]),
]


def games(elements):
    shapes = st.tuples(st.just(2), st.integers(1, 5), st.integers(1, 5))
    return arrays(int, shapes, elements=elements, fill=st.nothing()).map(gt.StageGame)


def fractions(numbers):
    return np.vectorize(Fraction, otypes=[object])(numbers)


def in_order(equilibria):
    profiles = [np.concatenate(each.strategies) for each in equilibria]
    return sorted(profiles, key=lambda profile: (np.count_nonzero(profile), *-profile))


class Recovering(Nash):
    def update(self, stage):
        self.recover(stage)


def test_welfare_is_in_the_original_payoffs():
    assert gt.solve(SEXES, "nash").values.tolist() == [30, 1]


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({"rule": "player", "player": 1}, [10, 4]),
        ({"rule": "egalitarian"}, [10, 4]),
        ({"rule": "kth", "index": 1}, [10, 4]),
        ({"rule": "kth", "index": 2}, [7.5, 0.8]),
        ({"rule": "kth", "index": 9}, [7.5, 0.8]),
        ({"rule": "selfish"}, [0, 0]),
    ],
)
def test_each_rule_selects_its_own_equilibrium(options, values):
    assert gt.solve(SEXES, "nash", **options).values == pytest.approx(values)


def test_a_mixed_equilibrium_can_beat_the_pure_ones():
    pennies = (
        np.array([[9, 5, 0], [5, 9, 0], [0, 0, 1]]),
        np.array([[5, 9, 0], [9, 5, 0], [0, 0, 1]]),
    )
    assert gt.solve(gt.StageGame(pennies), "nash").values == pytest.approx([7, 7])


@given(games(st.integers(0, 2)) | games(st.integers(-50, 50)))
def test_no_extreme_equilibrium_is_better(game):
    everything = gt.equilibria(game)
    for options, objective in RULES:
        best = max(objective(each.values) for each in everything)
        assert objective(gt.solve(game, "nash", **options).values) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("shape", [(4, 40), (40, 4)], ids=str)
@pytest.mark.parametrize("values", [6, 1000])
def test_kth_misses_no_equilibrium_of_a_lopsided_game(shape, values):
    game = gt.StageGame(np.random.default_rng(values).integers(values, size=(2, *shape)))
    for index, expected in enumerate(in_order(gt.equilibria(game))):
        found = gt.solve(game, Nash(rule="kth", index=index)).strategies
        assert np.concatenate(found) == pytest.approx(expected.astype(float), abs=1e-9)


@given(games(st.integers(0, 2)), st.integers(5, 16), st.integers(0, 99))
def test_near_ties_hide_no_better_equilibrium(game, digits, seed):
    noise = np.random.default_rng(seed).random(game.payoffs.shape)
    game = gt.StageGame(game.payoffs + noise * 10.0**-digits)
    best = max(sum(each.values) for each in gt.equilibria(game))
    assert gt.solve(game, "nash").values.sum() >= best - 1e-7


@given(games(st.integers(0, 3)))
def test_kth_lists_the_extreme_equilibria_in_order_and_then_repeats_the_last(game):
    expected = in_order(gt.equilibria(game))
    for index in {0, 1, len(expected) // 2, len(expected) - 1, len(expected)}:
        found = gt.solve(game, "nash", rule="kth", index=index)
        wanted = expected[min(index, len(expected) - 1)].astype(float)
        assert np.concatenate(found.strategies) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("case", HARD_GAMES, ids=lambda case: case["name"])
def test_hard_games_get_the_best_of_their_listed_equilibria(case):
    payoffs = fractions([case["A"], case["B"]])
    values = [fractions(x) @ payoffs @ fractions(y) for x, y in case["extreme_equilibria"]]
    margin = 1e-9 * float(np.ptp(payoffs)) + 1e-15 * float(abs(payoffs).max())
    for options, objective in RULES:
        found = gt.solve(gt.StageGame(payoffs), "nash", **options)
        assert found.solver == "nash"
        assert objective(found.values) == pytest.approx(max(map(objective, values)), abs=margin)


@given(games(st.integers(0, 3)), st.sampled_from([options for options, _ in RULES]))
def test_exact_recovery_selects_the_same_payoffs(game, options):
    exact, quick = gt.solve(game, Recovering(**options)), gt.solve(game, "nash", **options)
    assert exact.solver == "nash"
    assert exact.values == pytest.approx(quick.values, abs=1e-9)


def test_three_players_get_the_best_pure_equilibrium():
    payoffs = np.zeros((3, 2, 2, 2))
    payoffs[:, 0, 0, 0], payoffs[:, 1, 1, 1] = [5, 1, 1], [3, 3, 3]
    game = gt.StageGame(payoffs)
    assert gt.solve(game, "nash").values.tolist() == [3, 3, 3]
    assert gt.solve(game, "nash", rule="player").values.tolist() == [5, 1, 1]
    assert gt.solve(game, "nash", rule="kth", index=5).values.tolist() == [3, 3, 3]


def test_three_players_without_a_pure_equilibrium_fall_back_to_logit():
    a, b, c = np.indices((2, 2, 2))
    found = gt.solve(gt.StageGame(np.array([a == b, b == c, c != a], float)), "nash")
    assert found.solver == "logit"
    assert np.array(found.strategies) == pytest.approx(0.5)


@pytest.mark.parametrize("size", [40, 300])
def test_a_large_game_is_refused_unless_a_short_cut_answers_it(size):
    mine, theirs = np.random.default_rng(0).random((2, size, size))
    with pytest.raises(gt.InputError, match="lemke-howson"):
        gt.solve(gt.StageGame([mine, 0.1 * theirs - mine]), "nash")
    assert gt.solve(gt.StageGame([mine, mine]), "nash").values[0] == mine.max()
    found = gt.solve(gt.StageGame.zero_sum(np.eye(size)), "nash")
    assert found.values[0] == pytest.approx(1 / size)


@pytest.mark.parametrize(
    "options",
    [
        {"rule": "best"},
        {"rule": "player", "player": 2},
        {"rule": "player", "player": -1},
        {"rule": "kth", "index": -1},
        {"rule": "kth", "index": 10**9},
        {"index": 1},
    ],
)
def test_a_bad_option_is_refused_even_after_a_good_call(options):
    gt.solve(SEXES, "nash")
    with pytest.raises(gt.InputError, match=list(options)[-1]):
        gt.solve(SEXES, "nash", **options)


def test_separate_learners_agree_on_the_selected_equilibrium():
    run = gt.learn(SEXES, ["nash-q", "nash-q"], steps=2000, seed=0)
    assert [each[0].tolist() for each in run.policy.strategies] == [[1, 0], [1, 0]]


def test_selfish_players_agree_on_an_equilibrium_that_is_best_for_both():
    game = gt.StageGame([np.diag([5, 5, 1]), np.diag([1, 5, 5])])
    assert gt.solve(game, "nash", rule="selfish").values.tolist() == [5, 5]
