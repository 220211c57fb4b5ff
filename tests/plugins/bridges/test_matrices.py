import numpy as np
import pytest

import gtsolve as gt
from gtsolve import bridges


def random_game(shape):
    return gt.StageGame(np.random.default_rng(0).integers(100, size=(len(shape), *shape)))


def test_nashpy_reads_the_same_payoffs():
    game = random_game((2, 3))
    theirs = bridges.to_nashpy(game)
    assert theirs[[0, 1], [0, 0, 1]].tolist() == game.payoffs[:, 1, 2].tolist()
    assert bridges.from_nashpy(theirs) == game


def test_one_matrix_in_nashpy_is_a_zero_sum_game():
    import nashpy

    ours = bridges.from_nashpy(nashpy.Game([[1, 2]]), players=["a", "b"])
    assert ours == gt.StageGame.zero_sum([[1, 2]], players=["a", "b"])


@pytest.mark.parametrize("shape", [(1,), (3,), (1, 1), (2, 2), (2, 3), (2, 3, 4), (2, 2, 2, 2)])
def test_quantecon_reads_the_same_payoffs(shape):
    pytest.importorskip("quantecon")
    game = random_game(shape)
    theirs = bridges.to_quantecon(game)
    for profile in np.ndindex(shape):
        paid = theirs[profile if len(shape) > 1 else profile[0]]
        assert np.ravel(paid).tolist() == game.payoffs[:, *profile].tolist()
    assert bridges.from_quantecon(theirs) == game


def test_the_wrong_kind_of_game_is_refused():
    with pytest.raises(gt.InputError, match="2 players, not 3"):
        bridges.to_nashpy(random_game((2, 2, 2)))
    with pytest.raises(gt.InputError, match="nashpy's Game, not a StageGame"):
        bridges.from_nashpy(random_game((2, 2)))
    with pytest.raises(gt.InputError, match="not a StochasticGame"):
        bridges.to_nashpy(gt.make("nosde"))
