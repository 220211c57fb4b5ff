"""The classic games in normal form."""

from typing import Any

import numpy as np

import gtsolve as gt

_COIN = ("Heads", "Tails")
_THREE = ("A", "B", "C")


def matching_pennies() -> gt.StageGame:
    """Zero-sum: the first player wins if the coins match, and the second if they differ."""
    return gt.StageGame.zero_sum([[1, -1], [-1, 1]], actions=[_COIN] * 2, title="Matching pennies")


def rock_paper_scissors() -> gt.StageGame:
    """Zero-sum: each action beats one of the others and loses to the third."""
    payoffs = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
    return _symmetric("Rock-paper-scissors", ("Rock", "Paper", "Scissors"), payoffs)


def prisoners_dilemma() -> gt.StageGame:
    """Defecting is dominant, yet both would rather that both cooperate."""
    return _symmetric("Prisoner's dilemma", ("Cooperate", "Defect"), [[3, 0], [5, 1]])


def battle_of_the_sexes() -> gt.StageGame:
    """Both want to meet, but each prefers another place."""
    return gt.StageGame(
        [[[3, 0], [0, 2]], [[2, 0], [0, 3]]],
        actions=[("Opera", "Football")] * 2,
        title="Battle of the sexes",
    )


def chicken() -> gt.StageGame:
    """Each gains by daring if the other swerves, and both lose if both dare."""
    return _symmetric("Chicken", ("Swerve", "Dare"), [[6, 2], [7, 0]])


def stag_hunt() -> gt.StageGame:
    """The stag pays more but takes both hunters, and the hare is safe."""
    return _symmetric("Stag hunt", ("Stag", "Hare"), [[4, 0], [3, 3]])


def climbing() -> gt.StageGame:
    """Claus and Boutilier's common-payoff game, whose best outcome lies between heavy losses."""
    payoffs = [[11, -30, 0], [-30, 7, 6], [0, 0, 5]]
    return gt.StageGame([payoffs] * 2, actions=[_THREE] * 2, title="Climbing game")


def penalty(k: float = -100) -> gt.StageGame:
    """Claus and Boutilier's common-payoff game with two best outcomes; mixing them up pays k."""
    if not -np.inf < k <= 0:
        raise gt.InputError(f"The penalty k must be finite and at most 0, not {k!r}.")
    return _symmetric("Penalty game", _THREE, np.array([[10, 0, k], [0, 2, 0], [k, 0, 10]]))


def three_player_pennies() -> gt.StageGame:
    """The first player wants to match the second, the second the third, the third not the first."""
    first, second, third = np.indices((2, 2, 2))
    wins = [first == second, second == third, third != first]
    return gt.StageGame(np.where(wins, 1, -1), actions=[_COIN] * 3, title="Three-player pennies")


def shapley() -> gt.StageGame:
    """Rock-paper-scissors in which losing costs nothing; fictitious play cycles for ever."""
    return _symmetric("Shapley's game", _THREE, [[0, 1, 0], [0, 0, 1], [1, 0, 0]])


def _symmetric(title: str, actions: tuple[str, ...], payoffs: Any) -> gt.StageGame:
    return gt.StageGame(
        np.array([payoffs, np.transpose(payoffs)]), actions=[actions] * 2, title=title
    )


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [
        gt.Recipe("matching-pennies", matching_pennies),
        gt.Recipe("rock-paper-scissors", rock_paper_scissors),
        gt.Recipe("prisoners-dilemma", prisoners_dilemma),
        gt.Recipe("battle-of-the-sexes", battle_of_the_sexes),
        gt.Recipe("chicken", chicken),
        gt.Recipe("stag-hunt", stag_hunt),
        gt.Recipe("climbing", climbing),
        gt.Recipe("penalty", penalty),
        gt.Recipe("three-player-pennies", three_player_pennies),
        gt.Recipe("shapley", shapley),
    ]
