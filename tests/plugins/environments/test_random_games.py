import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), *[st.integers(1, 8)] * 2, st.booleans())
def test_each_joint_action_leads_to_so_many_distinct_states(actions, states, branching, ragged):
    options = {"states": states, "branching": branching, "ragged": ragged}
    game = gt.make("random-game", players=len(actions), actions=actions, **options)
    assert (game.n_states, game.shape) == (states, tuple(actions))
    reached = game.dynamics.next_state.reshape(game.n_cells, -1)
    assert {len(set(row)) for row in reached.tolist()} == {min(states, branching)}
    assert reached.min() >= 0


def test_every_state_is_as_likely_to_follow():
    game = gt.make("random-game", states=10, actions=40, branching=3)
    assert np.bincount(game.dynamics.next_state) / game.n_cells == pytest.approx(0.3, abs=0.02)


def test_the_seed_fixes_the_game():
    first, again, other = (gt.make("random-game", seed=seed).dynamics for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first.rewards, other.rewards)
    first, again, other = (gt.make("random-stage-game", seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_ragged_games_have_every_number_of_actions():
    assert set(gt.make("random-game", states=50, ragged=True).action_counts.flat) == {1, 2, 3}
    assert set(gt.make("random-game", states=50).action_counts.flat) == {3}


def test_zero_sum_games_sum_to_zero():
    assert gt.make("random-game", zero_sum=True).is_zero_sum
    assert not gt.make("random-game").is_zero_sum
    assert not gt.make("random-stage-game", players=3, zero_sum=True).payoffs.sum(axis=0).any()


def test_levels_make_ties():
    assert set(gt.make("random-game", levels=3).dynamics.rewards.flat) == {0, 1, 2}
    assert set(gt.make("random-stage-game", actions=(4, 6), levels=2).payoffs.flat) == {0, 1}
