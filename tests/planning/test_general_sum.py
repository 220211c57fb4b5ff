import signal
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.games import END, Dynamics
from gtsolve.numerics.homotopy import find_nash
from gtsolve.progress import Progress


def solved(game, **options):
    return gt.solve(game, "homotopy", **options).policy.strategies


def largest_gains(game, strategies):
    """By player, from policy iteration on dense arrays."""
    states, (starts, after, chances, rewards) = game.n_states, game.dynamics
    state, *played = np.array(
        [
            (index, *(np.flatnonzero(legal[index])[a] for legal, a in zip(game.legal, joint)))
            for index, counts in enumerate(game.action_counts)
            for joint in np.ndindex(*counts)
        ]
    ).T.repeat(np.diff(starts), axis=1)
    gains = []
    for player, (legal, own) in enumerate(zip(game.legal, strategies)):
        assert own.min() >= 0
        assert np.allclose((own * legal).sum(axis=1), 1, rtol=0, atol=1e-12)
        others = [strategies[j][state, played[j]] for j in range(game.n_players) if j != player]
        weights = chances * np.prod(others, axis=0)
        paid, moves = np.zeros(legal.shape), np.zeros((*legal.shape, states + 1))
        np.add.at(paid, (state, played[player]), weights * rewards[:, player])
        np.add.at(moves, (state, played[player], after), weights * game.discounts[player])
        moves, history, policy = moves[..., :states], [], own
        for _ in range(25):
            chain = np.einsum("sa,sat->st", policy, moves)
            history.append(np.linalg.solve(np.eye(states) - chain, (policy * paid).sum(axis=1)))
            best = np.where(legal, paid + moves @ history[-1], -np.inf).argmax(axis=1)
            policy = np.eye(legal.shape[1])[best]
        gains.append((history[-1] - history[0]).max())
    return np.array(gains)


def assert_solves(game, duration=None, method="homotopy"):
    allowed = 1e-8 * np.ptp(game.dynamics.rewards, axis=0) * (duration or 1 / (1 - game.discounts))
    strategies = gt.solve(game, method).policy.strategies
    assert (largest_gains(game, strategies) <= allowed + 1e-12).all()


def test_nosde_has_its_only_equilibrium():
    game = gt.make("nosde")
    plan = gt.solve(game)
    first, second = plan.policy.strategies
    assert first[0, game.actions[0].index("send")] == pytest.approx(2 / 3, abs=1e-9)
    assert second[1, game.actions[1].index("send")] == pytest.approx(5 / 12, abs=1e-9)
    assert plan.values == pytest.approx(np.array([[4, 16 / 3], [16 / 3, 4]]))


def test_the_big_match_has_its_closed_form():
    game = gt.make("big-match", discount=0.9)
    first, second = solved(game)
    assert sorted(first[0]) == pytest.approx([0.1 / 1.1, 1 / 1.1])
    assert second[0] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("levels", [None, 2])
@pytest.mark.parametrize("branching", [1, 2, 3, 6, 99])
def test_two_hundred_random_games_are_solved(branching, levels):
    for seed in range(20):
        players = 3 if seed % 4 == 0 else 2
        game = gt.make(
            "random-game",
            players=players,
            states=3 + seed,
            actions=3 if players == 3 else 2 + seed % 3,
            branching=branching,
            levels=levels,
            discount=(0.9, 0.95, 0.99)[seed // 7],
            seed=seed,
        )
        assert_solves(game)


@given(
    discounts=st.lists(st.sampled_from([0, 0.5, 0.9, 0.999]), min_size=1, max_size=4),
    states=st.integers(1, 5),
    levels=st.sampled_from([None, 2, 3]),
    ending=st.sampled_from([0, 0.2]),
    seed=st.integers(0, 10**6),
)
def test_no_player_gains_with_ragged_actions_own_discounts_and_endings(
    discounts, states, levels, ending, seed
):
    options = {"players": len(discounts), "states": states, "levels": levels, "seed": seed}
    game = gt.make("random-game", branching=2, ragged=True, **options)
    rng, dynamics = np.random.default_rng(seed), game.dynamics
    after = np.where(rng.random(len(dynamics.next_state)) < ending, END, dynamics.next_state)
    legal = [rng.permuted(mask, axis=1) for mask in game.legal]
    dynamics = dynamics._replace(next_state=after)
    assert_solves(game.replace(dynamics=dynamics, discount=discounts, legal=legal))


@pytest.mark.parametrize("name", ["grid-game-1", "grid-game-2", "grid-game-3", "path-finding"])
def test_symmetric_grid_games_are_solved(name):
    assert_solves(gt.make(name))


@pytest.mark.parametrize(("method", "states"), [("homotopy", 6), ("relaxation", 60)])
@pytest.mark.parametrize("seed", range(5))
def test_a_discount_of_one_is_solved_where_the_game_must_end(seed, method, states):
    game = gt.make("random-game", states=states, branching=3, seed=seed)
    after, chances = game.dynamics.next_state.copy(), np.tile([0.1, 0.4, 0.5], game.n_cells)
    after[::3] = END
    dynamics = game.dynamics._replace(next_state=after, probability=chances)
    assert_solves(game.replace(dynamics=dynamics, discount=1), duration=10, method=method)


@pytest.mark.parametrize(("scale", "offset"), [(1e-40, 0), (1e40, 0), (1, 1e9)])
def test_the_units_of_rewards_do_not_matter(scale, offset):
    game = gt.make("random-game", branching=1, levels=8)
    rewards = game.dynamics.rewards * [scale, 1] + offset
    moved = game.replace(dynamics=game.dynamics._replace(rewards=rewards))
    assert largest_gains(game, solved(moved)).max() < 1e-8


def test_many_states_with_turns_in_their_paths_are_solved():
    assert_solves(gt.make("random-game", states=64, actions=4, branching=64, discount=0.95))


def ring(states):
    """Both players move on by the sum of their actions, and are paid at random."""
    rng, cells = np.random.default_rng(0), 4 * states
    after = (np.arange(cells) // 4 + np.tile([0, 1, 1, 2], states)) % states
    dynamics = Dynamics(np.arange(cells + 1), after, np.ones(cells), rng.random((cells, 2)))
    return gt.StochasticGame(dynamics, [np.ones((states, 2), bool)] * 2, discount=0.5)


def test_sparse_transitions_are_solved_without_a_dense_matrix(monkeypatch):
    monkeypatch.setattr("scipy.linalg.lapack.dgetrf", None)
    game = ring(400)
    assert gt.evaluate(game, solved(game)).state_gains.max() < 2e-8


def test_a_game_whose_factors_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**30))
    with pytest.raises(gt.InputError, match="20,000 states.*GB"):
        solved(gt.make("random-game", states=20_000, actions=2, branching=3))


@pytest.mark.parametrize(
    "options",
    [
        {"states": 300, "actions": 4, "branching": 2, "discount": 0.95},
        {"states": 80, "actions": [2, 7], "branching": 1, "ragged": True},
        {"states": 60, "levels": 3},
        {"states": 40, "players": 3, "actions": 2},
        {"states": 40, "actions": 8, "branching": 20},
    ],
)
def test_relaxation_solves_large_games(options):
    assert_solves(gt.make("random-game", **options), method="relaxation")


def test_relaxation_is_not_misled_by_a_penalty_that_nobody_incurs():
    game = gt.make("random-game", states=40, actions=[4, 3], branching=1)
    rewards = game.dynamics.rewards.copy()
    rewards.reshape(40, 4, 3, 2)[:, 0, :, 0] = -1e6
    game = game.replace(dynamics=game.dynamics._replace(rewards=rewards))
    assert largest_gains(game, gt.solve(game, "relaxation").policy.strategies).max() < 1e-6


def test_the_homotopy_takes_over_where_relaxation_cannot_settle():
    nosde = gt.make("nosde")
    _, after, chances, rewards = nosde.dynamics
    copies = Dynamics(
        np.arange(20 * len(after) + 1),
        (after + 2 * np.arange(20)[:, None]).ravel(),
        np.tile(chances, 20),
        np.tile(rewards, (20, 1)),
    )
    legal = [np.tile(mask, (20, 1)) for mask in nosde.legal]
    game = gt.StochasticGame(copies, legal, discount=nosde.discount)
    with pytest.raises(gt.SolverError, match="not settled in 1,600 rounds"):
        gt.solve(game, "relaxation")
    plan = gt.solve(game)
    assert plan.method == "homotopy"
    assert plan.values == pytest.approx(np.tile([[4, 16 / 3], [16 / 3, 4]], (20, 1)))


def test_a_game_beyond_reach_ends_in_an_error_that_says_what_to_do():
    with pytest.raises(gt.SolverError, match="no equilibrium in 3 steps.*max_iterations"):
        gt.solve(gt.make("random-game", states=40, branching=2), max_iterations=3)
    with pytest.raises(gt.SolverError, match="too long on 2,000 states.*max_iterations"):
        solved(gt.make("random-game", states=2000, actions=2))


def test_a_horizon_and_a_discount_too_near_one_are_refused():
    with pytest.raises(gt.InputError, match="horizon"):
        solved(gt.make("nosde").replace(horizon=3))
    with pytest.raises(gt.InputError, match="Lower the discount"):
        solved(gt.make("nosde", discount=1 - 1e-10))


@pytest.fixture
def notes(monkeypatch):
    """What the progress bar is told, round by round."""
    told = []
    monkeypatch.setattr(Progress, "advance", lambda self, amount=1, note="": told.append(note))
    return told


@pytest.mark.parametrize(
    ("method", "phase"), [(None, "change"), ("homotopy", "guessing"), ("homotopy", "temperature")]
)
def test_ctrl_c_stops_any_phase_at_once(monkeypatch, method, phase):
    told = []

    def advance(self, amount=1, note=""):
        if phase in note:
            told.append(note)
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Progress, "advance", advance)
    with pytest.raises(KeyboardInterrupt):
        gt.solve(gt.make("random-game", states=40), method)
    assert len(told) == 1


def test_a_guess_shortens_the_path_of_a_large_sparse_game(notes):
    assert_solves(gt.make("random-game", states=300, branching=5, seed=1))
    assert "guessing" in notes
    assert 0 < sum("temperature" in note for note in notes) < 100


def test_a_guess_serves_ragged_actions_endings_and_three_players():
    game = gt.make("random-game", players=3, states=40, branching=3, ragged=True)
    after = game.dynamics.next_state.copy()
    after[::7] = END
    assert_solves(game.replace(dynamics=game.dynamics._replace(next_state=after)))


def test_the_tolerance_is_what_the_path_aims_for(monkeypatch):
    asked = []

    def spy(system, hottest, tolerance, *others):
        asked.append(tolerance)
        return find_nash(system, hottest, tolerance, *others)

    monkeypatch.setattr("gtsolve.planning.general_sum.find_nash", spy)
    game = gt.make("random-game", levels=2)
    for tolerance in 1e-2, 1e-10:
        assert largest_gains(game, solved(game, tolerance=tolerance)).max() <= 10 * tolerance
        assert tolerance / 10 < asked[-1] < tolerance
