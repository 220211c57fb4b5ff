"""The decision problem of a player who may deviate from a policy, and its exact solution."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.games import StochasticGame
from gtsolve.games.dynamics import offsets
from gtsolve.limits import require_memory
from gtsolve.native import Bools, Floats, IntMatrix, Ints, Matrix, compiled
from gtsolve.numerics.graphs import narrow_order
from gtsolve.planning.chains import FINEST, ROUNDING, TINY, approximate_values
from gtsolve.planning.process import (
    Blend,
    Process,
    blend_into,
    blended,
    expectation,
    rebase,
    room_for,
)
from gtsolve.solving.regret import stride
from gtsolve.solving.stage import Concept

_LOOK_AHEAD = 2  # sweeps before options are chosen; they cost less than a round does
_LOOSE = 1e-3  # the share of a round's gain that its solve may miss, while options still change
_MANY_ROUNDS = 24  # after which states are swept along the graph, and no longer by number
_SETTLED = 3  # a residual within so many times a solve's accuracy is put down to that solve


@dataclass
class Deviations:
    """What one player can do while the others keep to a policy.

    A state has one decision, among the player's legal actions. Under a coarse policy a last option
    is to obey. Under a correlated one there is a decision for each recommendation, and the chance
    of hearing it is part of the options' probabilities and rewards.
    """

    process: Process
    rewards: Floats
    discount: float
    decision_start: Ints
    """By state."""
    widths: Ints
    """By state, the number of options in each of its decisions."""
    chosen: Ints
    """By decision, the best option that has been found."""
    rounds: int = 0
    """Of policy iteration, so far."""
    order: Ints = field(init=False)
    """The states, as sweeps visit them."""

    def __post_init__(self) -> None:
        self.order = np.arange(len(self.widths))

    @classmethod
    def of(
        cls,
        game: StochasticGame,
        process: Process,
        player: int,
        rewards: Floats,
        joint: Floats,
        concept: Concept,
    ) -> Self:
        """`rewards` and `joint`, the policy's probabilities, are by cell."""
        own = game.action_counts[:, player]
        listens, obeys = concept == Concept.CORRELATED, concept == Concept.COARSE
        decisions, widths = own if listens else np.ones_like(own), own + obeys
        option_start = offsets(decisions * widths)
        room = min(np.count_nonzero(joint) * (game.shape[player] + 1), game.n_cells * 2)
        if listens:
            room = np.count_nonzero(joint) * game.shape[player]
        require_memory(16 * room, f"Grading the deviations of {game.players[player]}")
        terms = np.zeros(option_start[-1] + 1, np.int64), np.empty(room, np.int64), np.empty(room)
        _list_deviations(game.cell_start, game.action_counts, player, joint, listens, obeys, *terms)
        term_start, source, weight = terms
        blend = Blend(option_start, term_start, source[: term_start[-1]], weight)
        decision_start = offsets(decisions)
        return cls(
            *blended(process, rewards, blend),
            game.discounts[player],
            decision_start,
            widths,
            np.empty(decision_start[-1], np.int64),
        )

    @classmethod
    def among(cls, process: Process, rewards: Floats, discount: float) -> Self:
        """The problem of one who picks among all of a state's options. It changes `rewards`."""
        widths = np.diff(process.option_start)
        each_state = np.arange(len(widths) + 1)
        return cls(process, rewards, discount, each_state, widths, np.empty_like(widths))

    def back_up(self, values: Floats, out: Floats, backwards: bool = False) -> None:
        """Choose the best options if `values` follow, and write what they are worth."""
        self._choose(self.discount, values, out, backwards)

    def _choose(self, discount: float, values: Floats, out: Floats, backwards: bool) -> float:
        problem = self.process, self.rewards, discount, self.decision_start, self.widths
        return _choose(*problem, self.order, values, backwards, out, self.chosen)

    def best_gains(self, values: Floats, scale: float) -> Floats:
        """The most that can be had beyond `values`, by policy iteration.

        Each round's values are taken out of the rewards. What is left shrinks, and its rounding
        errors with it, so ties need no threshold. `scale` is the size of the policy's rewards.
        """
        process, discount = self.process, self.discount
        gains, step = np.zeros_like(values), values
        loose, previous = max(_LOOSE * (1 - discount), 1e-9), 0.0
        each_state, ones = np.arange(len(values)), np.ones(len(self.chosen))
        choosing = Blend(each_state, self.decision_start, self.chosen, ones)
        chain = room_for(choosing, int(process.outcome_start[-1]))
        for turn in range(1000 + 2 * len(values)):
            rebase(process, discount, step, self.rewards)
            ahead = np.zeros(len(values))
            size = self._choose(0.0, ahead, ahead, False)
            if size <= (enough := max(ROUNDING * scale, TINY)):
                return gains
            if turn == _MANY_ROUNDS:
                self.order = narrow_order(process.moves())
            # If only the last solve's error is left, the options are right, and one more will do.
            is_settled, previous = size < _SETTLED * loose * previous, size
            for sweep in range(0 if is_settled else _LOOK_AHEAD):
                self.back_up(ahead, ahead, backwards=(turn + sweep) % 2 == 0)
            paid = blend_into(chain, process, self.rewards, choosing)
            scale = max(scale, np.abs(paid).max())
            accuracy = max(FINEST if is_settled else loose, 0.03 * enough / size)
            step = approximate_values(chain, discount, paid, accuracy)
            gains += step
            self.rounds += 1
        raise SolverError("The best response did not settle in floating point. Lower the discount.")

    def strategy(self, legal: Bools, policy: Matrix, concept: Concept) -> Matrix:
        """How often the chosen options play each action, given the player's part of the policy."""
        strategy, listens = np.zeros(legal.shape), concept == Concept.CORRELATED
        starts = self.process.option_start, self.decision_start
        _write_strategy(*starts, self.chosen, legal, policy, listens, strategy)
        return strategy


@compiled
def _write_strategy(
    option_start: Ints,
    decision_start: Ints,
    chosen: Ints,
    legal: Bools,
    policy: Matrix,
    listens: bool,
    out: Matrix,
) -> None:
    actions = np.empty(legal.shape[1], np.int64)
    for state in range(len(legal)):
        own = 0
        for action in range(len(actions)):
            actions[own] = action
            own += legal[state, action]
        for told in range(decision_start[state + 1] - decision_start[state]):
            option = chosen[decision_start[state] + told] - option_start[state] - told * own
            if option < own:
                out[state, actions[option]] += policy[state, actions[told]] if listens else 1.0
            else:
                for action in range(len(actions)):
                    out[state, action] = policy[state, action]


@compiled
def _list_deviations(
    cell_start: Ints,
    action_counts: IntMatrix,
    player: int,
    joint: Floats,
    listens: bool,
    obeys: bool,
    term_start: Ints,
    source: Ints,
    weight: Floats,
) -> None:
    """Write each option as a blend of cells."""
    option = size = 0
    for state in range(len(action_counts)):
        own, after = action_counts[state, player], stride(action_counts[state], player)
        pooled = 1 if listens else own  # recommendations that the player cannot tell apart
        for told in range(own // pooled):
            first = size
            for block in range(cell_start[state], cell_start[state + 1], own * after):
                for cell in range(block, block + after):
                    chance = 0.0
                    for heard in range(told, told + pooled):
                        chance += joint[cell + heard * after]
                    if chance > 0:
                        source[size], weight[size] = cell, chance
                        size += 1
            others = size - first
            for term in range(size, first + own * others):
                source[term], weight[term] = source[term - others] + after, weight[term - others]
            for action in range(own):
                term_start[option + action + 1] = first + (action + 1) * others
            option, size = option + own, first + own * others
        if obeys:
            for cell in range(cell_start[state], cell_start[state + 1]):
                if joint[cell] > 0:
                    source[size], weight[size] = cell, joint[cell]
                    size += 1
            option += 1
            term_start[option] = size


@compiled
def _choose(
    process: Process,
    rewards: Floats,
    discount: float,
    decision_start: Ints,
    widths: Ints,
    order: Ints,
    values: Floats,
    backwards: bool,
    out: Floats,
    chosen: Ints,
) -> float:
    """Give the largest size in `out`. If that is `values`, news crosses the game in one sweep."""
    states, size = len(widths), 0.0
    for turn in range(states):
        state = order[states - 1 - turn if backwards else turn]
        first, total = process.option_start[state], 0.0
        for decision in range(decision_start[state], decision_start[state + 1]):
            best, most = first, -np.inf
            for option in range(np.uint64(first), np.uint64(first + widths[state])):
                worth = rewards[option]
                if discount:
                    worth += discount * expectation(process, option, values)
                if worth > most:
                    best, most = np.int64(option), worth
            chosen[decision] = best
            first, total = first + widths[state], total + most
        out[state], size = total, max(size, abs(total)) if total == total else np.inf
    return size
