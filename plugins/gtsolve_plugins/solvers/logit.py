"""McKelvey and Palfrey's logit equilibria, and the Nash equilibrium that they lead to."""

from dataclasses import dataclass
from math import inf

import numpy as np

import gtsolve as gt
from gtsolve.native import Floats, Ints, helper, window
from gtsolve.numerics.homotopy import ATTEMPTS, find_nash, find_nash_nearby, find_quantal_response
from gtsolve.numerics.logit_layout import (
    lay_out,
    play_uniformly,
    read_strategies,
    storage,
    write_strategies,
)
from gtsolve.numerics.logit_system import System
from gtsolve.solving import give_up

_MOST_ACTIONS = 2000
_TOLERANCE = 2.5e-10
_PATIENCE, _PATIENCE_PER_ACTION = 300, 30
_HAS_ANSWERED = 0


@dataclass(frozen=True)
class Logit(gt.Solver):
    """A Nash equilibrium for any number of players, or a quantal response equilibrium.

    It follows the logit equilibria from uniform play as the players grow more precise, and stops as
    soon as Newton's method gets from there to a Nash equilibrium. That is usually the limit of the
    path, with each player's payoffs scaled to one range, but need not be. If the path is lost, it
    starts again from a seeded random prior. In a learner it first tries Newton's method from the
    state's last answer.

    With `precision`, each player takes an action with a chance in proportion to
    `exp(precision * expected payoff)`, in the game's own units. The answer is the first such point
    on the principal branch, which starts at uniform play and goes straight through bifurcations.
    It is no Nash equilibrium, so its regret is only reported; the solver checks that each log
    chance is right to within about `1e-12 + 1e-14 * precision * payoff range`. Where payoffs are
    tied and `precision * payoff range` is 1e5 or more, rounding can hide the branch. The answer
    then meets the same check but may lie off the branch; in rare cases it raises instead.

    A step takes time in proportion to the number of payoffs plus the cube of the number of actions,
    of which the players together may have 2,000.
    """

    precision: float | None = None

    name = "logit"
    reusable = True

    def __post_init__(self) -> None:
        if self.precision is not None and not 0 <= self.precision < inf:
            raise gt.InputError(
                f"The precision of logit must be finite and at least 0, not {self.precision}. "
                "Leave it out for a Nash equilibrium."
            )

    @property
    def concept(self) -> gt.Concept:  # type: ignore[override]
        return gt.Concept.NASH if self.precision is None else gt.Concept.NONE

    @property
    def target(self) -> float:
        """The precision as compiled code takes it: infinite for a Nash equilibrium."""
        return inf if self.precision is None else float(self.precision)

    @property
    def system(self) -> System:
        """A workspace for one table. Any call into Python lets Ctrl-C through."""
        return System(poll=lambda _: None)

    def memory_size(self, actions: tuple[int, ...]) -> int:
        if sum(actions) > _MOST_ACTIONS:
            raise gt.InputError(
                f"logit takes at most {_MOST_ACTIONS:,} actions over all players, "
                f"and the game has {sum(actions):,}."
            )
        return 1

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        players = slots = len(stage.actions)
        for player in range(players):
            slots += stage.actions[player]
        floats, integers = storage(1, players, slots, slots**2)
        work = np.empty(stage.payoffs.size + floats), np.empty(integers, np.int64)
        _answer(self.system, self.target, stage, work[0], work[1])

    def recover(self, stage: gt.Stage) -> None:
        if self.precision is None:
            raise gt.SolverError(f"it lost the path from each of {ATTEMPTS} priors")
        raise gt.SolverError(f"it lost the principal branch before a precision of {self.precision}")


@helper
def _answer(
    system: System, precision: float, stage: gt.Stage, floats: Floats, integers: Ints
) -> None:
    players, size = len(stage.actions), stage.payoffs.size
    system.payoffs = window(floats, 0, (size,))
    lay_out(system, window(stage.actions, 0, (1, players)), floats[size:], integers)
    patience = _PATIENCE + _PATIENCE_PER_ACTION * len(system.point)
    widest = _scale_payoffs(system, stage, 0.0)
    strategies = window(stage.strategies, 0, (1, players, stage.strategies.shape[1]))
    if precision == inf:
        write_strategies(system, strategies)
        found = stage.memory[_HAS_ANSWERED] > 0 and find_nash_nearby(system, _TOLERANCE)
        if not found:
            play_uniformly(system)
            found = find_nash(system, float(players), _TOLERANCE, patience, 0.0)
    else:
        _scale_payoffs(system, stage, widest)
        temperature = 1 / min(max(precision * widest, 1e-18), 1e300)
        found = find_quantal_response(system, float(players), temperature, 100 * patience)
    read_strategies(system, strategies)
    stage.memory[_HAS_ANSWERED] = found
    if not found:
        give_up(stage)


@helper
def _scale_payoffs(system: System, stage: gt.Stage, unit: float) -> float:
    """Divide each player's payoffs by its range, or by `unit` if larger. Give the widest range."""
    players, cells = stage.payoffs.shape
    widest = 0.0
    for player in range(players):
        payoffs = stage.payoffs[player]
        low = high = payoffs[0]
        for cell in range(cells):
            low, high = min(low, payoffs[cell]), max(high, payoffs[cell])
        widest, divisor = max(widest, high - low), max(unit, high - low)
        for cell in range(cells):
            system.payoffs[player * cells + cell] = (payoffs[cell] - low) / (divisor or 1.0)
    return widest


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Logit()]
