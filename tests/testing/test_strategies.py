import numpy as np
import pytest
from hypothesis import find, given

import gtsolve as gt
from gtsolve.testing.strategies import payoff_tables, stage_games, stochastic_games


@given(stage_games(3, min_actions=2, max_actions=3))
def test_stage_games_have_the_size_asked_for(game):
    assert game.n_players == 3
    assert set(game.shape) <= {2, 3}


@given(stage_games(zero_sum=True), stochastic_games(zero_sum=True))
def test_zero_sum_games_are_zero_sum(stage, stochastic):
    assert np.array_equal(stage.payoffs[0], -stage.payoffs[1])
    assert stochastic.is_zero_sum


@given(stage_games(families=["generic"]))
def test_generic_games_have_no_ties(game):
    assert len(np.unique(game.payoffs)) == game.payoffs.size


def test_stochastic_games_include_ragged_actions_and_terminal_states():
    def is_awkward(game):
        counts = game.action_counts[~game.terminal]
        return game.terminal.any() and (counts != counts[0]).any()

    assert is_awkward(find(stochastic_games(2), is_awkward))


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [(payoff_tables((2, 2, 2), "tinny"), "'tiny'"), (stage_games(3, zero_sum=True), "2 players")],
)
def test_impossible_requests_are_refused(strategy, cause):
    with pytest.raises(gt.InputError, match=cause):
        find(strategy, lambda drawn: True)
