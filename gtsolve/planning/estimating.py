"""A model of a game, from recorded or sampled play."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import (
    END,
    Dynamics,
    Environment,
    Simulator,
    StageGame,
    StochasticGame,
    Transition,
    Transitions,
    inputs,
)
from gtsolve.games.dynamics import offsets
from gtsolve.limits import require_memory
from gtsolve.native import Ints

_SHOWN = 10
Pair = tuple[Hashable, tuple[Hashable, ...]]


@dataclass(eq=False, repr=False)
class Estimate(text.Printable):
    """A game of observed frequencies and mean rewards. What was never tried ends it, unpaid."""

    game: StochasticGame
    visits: Ints
    """How often each cell of the game was played."""

    @property
    def unseen(self) -> list[Pair]:
        """The states and joint actions that were never seen, by label."""
        return list(self._unseen())

    def _unseen(self) -> Iterator[Pair]:
        game = self.game
        fewest = np.minimum.reduceat(self.visits, game.cell_start[:-1])
        for index in np.flatnonzero(fewest == 0).tolist():
            for cell, joint in enumerate(
                product(*game.legal_actions(index)), game.cell_start[index]
            ):
                if not self.visits[cell]:
                    yield game.states[index], joint

    def _headline(self) -> str:
        game, missing = self.game, np.count_nonzero(self.visits == 0)
        return (
            f"A model of {text.count(game.n_states, 'state')} from "
            f"{text.count(self.visits.sum(), 'transition')}: {missing:,} of {game.n_cells:,} "
            f"state-action pairs were never seen{', and end the game unpaid' if missing else ''}"
        )

    def _rows(self) -> list[Sequence[Any]]:
        first = list(islice(self._unseen(), _SHOWN))
        return [("state", "unseen actions"), *first] if first else []


def estimate(
    source: Transitions | Environment,
    discount: Any = None,
    *,
    steps: int = 100_000,
    max_episode_steps: int | None = None,
    seed: int = 0,
) -> Estimate:
    """Estimate a game from a batch of transitions, or from `steps` of random play in a simulator.

    `discount` is by default the simulator's. The game starts where the episodes did: in a batch,
    wherever a transition does not go on from the one before it.
    """
    if isinstance(source, StageGame | StochasticGame):
        raise InputError("estimate needs Transitions or a simulator; this game has its model.")
    if discount is None and (discount := getattr(source, "discount", None)) is None:
        raise InputError("estimate needs a discount.")
    tally = _Tally(source if isinstance(source, Transitions) else Simulator(source))
    inputs.discounts(discount, tally.source.n_players)
    if isinstance(tally.source, Transitions):
        reached = None
        for transition in tally.source:
            tally.add(transition, starts=transition.state != reached)
            reached = transition.next_state
    else:
        steps = inputs.whole_number(steps, "steps")
        cap = steps if max_episode_steps is None else max_episode_steps
        rng = np.random.default_rng(inputs.whole_number(seed, "seed", least=0))
        play = _random_play(tally.source, inputs.whole_number(cap, "max_episode_steps"), rng)
        for transition, starts in islice(play, steps):
            tally.add(transition, starts)
    return tally.estimate(discount)


def _random_play(
    simulator: Simulator, cap: int, rng: np.random.Generator
) -> Iterator[tuple[Transition, bool]]:
    """Transitions without end, each with whether it starts an episode."""
    while True:
        state = simulator.reset(rng)
        for step in range(cap):
            choices = zip(
                simulator.actions, simulator.legal(state), rng.random(simulator.n_players)
            )
            joint = tuple(labels[legal[int(draw * len(legal))]] for labels, legal, draw in choices)
            after, rewards, terminated, truncated = simulator.step(joint)
            if after is None and not terminated:
                raise InputError(f"{simulator.title} has the state None, which means the end.")
            yield Transition(state, joint, tuple(rewards), None if terminated else after), step == 0
            if terminated or truncated:
                break
            state = after


class _Tally:
    """Counts and total rewards by state, joint action and next state."""

    def __init__(self, source: Transitions | Simulator) -> None:
        self.source = source
        self.states: dict[Hashable, int] = {}
        self.starts: Counter[int] = Counter()
        self.outcomes: dict[tuple[int, tuple[Hashable, ...], int], list[float]] = {}

    def add(self, transition: Transition, starts: bool) -> None:
        state, joint, rewards, after = transition
        index = self.states.setdefault(state, len(self.states))
        target = END if after is None else self.states.setdefault(after, len(self.states))
        self.starts[index] += starts
        totals = self.outcomes.setdefault((index, joint, target), [0.0] * (1 + len(rewards)))
        for place, amount in enumerate((1, *rewards)):
            totals[place] += amount

    def estimate(self, discount: Any) -> Estimate:
        source, legal = self.source, self._legal()
        states, joints, targets = zip(*self.outcomes)
        cell_start = offsets(np.prod([mask.sum(axis=1) for mask in legal], axis=0))
        rows, cells = np.array(states), np.zeros(len(states), np.int64)
        for mask, labels, played in zip(legal, source.actions, zip(*joints)):
            numbers = {label: number for number, label in enumerate(labels)}
            ranks = mask.cumsum(axis=1)
            cells = cells * ranks[rows, -1] + ranks[rows, [numbers[each] for each in played]] - 1
        cells += cell_start[rows]
        totals = np.array(list(self.outcomes.values()))
        counts = totals[:, 0]
        visits = np.bincount(cells, counts, minlength=cell_start[-1]).astype(np.int64)

        unseen = np.flatnonzero(visits == 0)
        order = np.argsort(owners := np.append(cells, unseen), kind="stable")
        dynamics = Dynamics(
            offsets(np.bincount(owners)),
            np.append(targets, np.full(len(unseen), END))[order],
            np.append(counts / visits[cells], np.ones(len(unseen)))[order],
            np.pad(totals[:, 1:] / counts[:, None], ((0, len(unseen)), (0, 0)))[order],
        )
        starts = np.array([self.starts[index] for index in range(len(self.states))])
        game = StochasticGame(
            dynamics,
            legal,
            discount=discount,
            start=starts / starts.sum(),
            states=list(self.states),
            players=source.players,
            actions=source.actions,
            title="Estimated game",
        )
        return Estimate(game, visits)

    def _legal(self) -> list[np.ndarray]:
        source, size = self.source, len(self.states)
        cells = size * prod(map(len, source.actions))
        require_memory(cells * (64 + 16 * source.n_players), f"A model of {cells:,} joint actions")
        masks = [
            np.full((size, len(each)), not isinstance(source, Simulator)) for each in source.actions
        ]
        if isinstance(source, Simulator):
            for index, state in enumerate(self.states):
                for mask, actions in zip(masks, source.legal(state)):
                    mask[index, actions] = True
        return masks
