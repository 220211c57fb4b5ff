import numpy as np
import pytest

import gtsolve as gt

PURE_EQUILIBRIA = {
    "matching-pennies": {},
    "rock-paper-scissors": {},
    "three-player-pennies": {},
    "shapley": {},
    "prisoners-dilemma": {("Defect", "Defect"): [1, 1]},
    "battle-of-the-sexes": {("Opera", "Opera"): [3, 2], ("Football", "Football"): [2, 3]},
    "chicken": {("Swerve", "Dare"): [2, 7], ("Dare", "Swerve"): [7, 2]},
    "stag-hunt": {("Stag", "Stag"): [4, 4], ("Hare", "Hare"): [3, 3]},
    "climbing": {("A", "A"): [11, 11], ("B", "B"): [7, 7]},
    "penalty": {("A", "A"): [10, 10], ("B", "B"): [2, 2], ("C", "C"): [10, 10]},
}


@pytest.mark.parametrize("name", PURE_EQUILIBRIA)
def test_pure_equilibria_are_the_known_ones(name):
    game = gt.make(name)
    best = [own == own.max(axis=player, keepdims=True) for player, own in enumerate(game.payoffs)]
    found = {
        tuple(labels[a] for labels, a in zip(game.actions, cell)): game.payoffs[:, *cell].tolist()
        for cell in np.argwhere(np.all(best, axis=0))
    }
    assert found == PURE_EQUILIBRIA[name]


@pytest.mark.parametrize("name", [name for name, pure in PURE_EQUILIBRIA.items() if not pure])
def test_uniform_play_is_an_equilibrium_of_the_cyclic_games(name):
    for player, own in enumerate(gt.make(name).payoffs):
        assert np.ptp(np.moveaxis(own, player, 0).reshape(len(own), -1).mean(axis=1)) == 0


def test_paper_beats_rock():
    assert gt.make("rock-paper-scissors").payoffs[:, 1, 0].tolist() == [1, -1]


def test_the_third_penny_wants_to_differ_from_the_first():
    assert gt.make("three-player-pennies").payoffs[:, 0, 0, 0].tolist() == [1, 1, -1]


def test_the_penalty_is_paid_for_mixing_up_the_best_outcomes():
    payoffs = gt.make("penalty", k=-2.5).payoffs
    assert payoffs[:, 0, 2].tolist() == payoffs[:, 2, 0].tolist() == [-2.5, -2.5]
