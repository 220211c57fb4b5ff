"""The rules of an OpenSpiel game over the keys of its states, and tests that a key is Markov."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from operator import sub
from random import Random
from typing import Any

import numpy as np

import gtsolve as gt

Outcome = tuple[float, Any, tuple[float, ...]]
"""A probability, the next state's key or None at the end, and the rewards."""

_LEAST_SCOUTING, _SCOUTING_PER_STATE, _LONGEST_EPISODE = 2000, 3, 200
_MOST_CHANCES = 1_000_000


class Rules:
    """The first `pyspiel.State` that is met under a key stands for all that share it."""

    def __init__(
        self,
        game: Any,
        state_key: Callable[[Any], Hashable],
        timed: bool,
        max_states: int,
        max_joint_actions: int,
    ) -> None:
        self.game, self.state_key, self.timed = game, state_key, timed
        self.max_states, self.max_joint_actions = max_states, max_joint_actions
        self.name, self.players = game.get_type().short_name, range(game.num_players())
        self.first: dict[Any, Any] = {}
        self.latest: dict[Any, Any] = {}
        self.joint_actions = 0
        if game.num_distinct_actions() > max_joint_actions:  # too many to ask which are legal
            raise self._too_large(joint_action_limit(max_joint_actions))

    def start(self) -> dict[Any, float]:
        chances: dict[Any, float] = {}
        for chance, state in self._settled(self.game.new_initial_state()):
            if (key := self._meet(state, 0)) is None:
                raise gt.InputError(f"{self.game} can end before anyone moves.")
            chances[key] = chances.get(key, 0.0) + chance
        return chances

    def actions(self, key: Any) -> list[list[int]]:
        return self._legal(self.first[key])

    def step(self, key: Any, joint: Sequence[int]) -> list[Outcome]:
        return self._outcomes(self.first[key], key, joint, self._meet)

    def scout(self) -> None:
        """Play at random for as long as that finds new states, and compare those met twice.

        This finds a game too large far sooner than a search does. It also meets a key after long
        histories, which a breadth-first search never plays.
        """
        random, steps = Random(0), 0
        while steps < _LEAST_SCOUTING + _SCOUTING_PER_STATE * len(self.first):
            state = self.game.new_initial_state()
            for step in range(_LONGEST_EPISODE):
                steps += 1
                chances, states = zip(*self._settled(state))
                (state,) = random.choices(states, chances)
                if (key := self._meet(state, step)) is None:
                    break
                joint = [random.choice(legal) for legal in self._legal(state)]
                self._compare(key, state, [joint])
                state = state.clone()
                state.apply_actions(joint)

    def compare_twins(self) -> None:
        """Compare the first and the latest state under each key in every joint action."""
        for key, twin in self.latest.items():
            self._compare(key, twin, product(*self._legal(twin)))

    def _compare(self, key: Any, twin: Any, joint_actions: Iterable[Sequence[int]]) -> None:
        first = self.first[key]
        if twin is first:
            return
        if self._legal(twin) != self._legal(first):
            raise self._not_markov(key, "legal actions")
        for joint in joint_actions:
            ours, theirs = (self._outcomes(each, key, joint, self._key) for each in (first, twin))
            if ours != theirs and not _alike(ours, theirs):
                raise self._not_markov(key, f"outcomes for the actions {list(joint)}")

    def _not_markov(self, key: Any, what: str) -> gt.InputError:
        return gt.InputError(
            f"The key of {self.name} is not Markov: two states share {key!r}, "
            f"but have different {what}. Pass a state_key that tells them apart."
        )

    def _legal(self, state: Any) -> list[list[int]]:
        return [state.legal_actions(player) for player in self.players]

    def _outcomes(
        self, state: Any, key: Any, joint: Sequence[int], name: Callable[[Any, int], Any]
    ) -> list[Outcome]:
        before, moved = state.returns(), state.clone()
        moved.apply_actions(joint)
        step = key[0] + 1 if self.timed else 0
        return [
            (chance, name(after, step), tuple(map(sub, after.returns(), before)))
            for chance, after in self._settled(moved)
        ]

    def _settled(self, state: Any) -> Iterator[tuple[float, Any]]:
        """The states in which chance has finished moving, with their probabilities."""
        pending = [(1.0, state)]
        for chance, state in pending:  # the list grows as chance moves
            if not state.is_chance_node():
                yield chance, state
                continue
            if not (outcomes := state.chance_outcomes()):
                raise gt.InputError(f"In {self.game}, chance has no move after {state.history()}.")
            if len(pending) + len(outcomes) > _MOST_CHANCES:
                raise self._too_large(f"{_MOST_CHANCES:,} outcomes of one move")
            pending += [(chance * share, state.child(move)) for move, share in outcomes if share]

    def _key(self, state: Any, step: int) -> Any:
        if state.is_terminal():
            return None
        key = self.state_key(state)
        if key is None or not _is_hashable(key):
            raise gt.InputError(f"state_key must give a hashable value, such as a tuple: {key!r}.")
        return (step, key) if self.timed else key

    def _meet(self, state: Any, step: int) -> Any:
        """The key of a state, which is kept and counted against the limits."""
        key = self._key(state, step)
        if key in self.first:
            self.latest[key] = state
        elif key is not None:
            self.first[key] = state
            if not (joint_actions := prod(map(len, self._legal(state)))):
                raise gt.InputError(f"In {self.game}, a player has no legal action in {key!r}.")
            self.joint_actions += joint_actions
            if len(self.first) > self.max_states:
                raise self._too_large(f"{self.max_states:,} states (max_states)")
            if self.joint_actions > self.max_joint_actions:
                raise self._too_large(joint_action_limit(self.max_joint_actions))
        return key

    def _too_large(self, limit: str) -> gt.InputError:
        return too_large(self.name, self.game.get_parameters(), limit)


def too_large(name: str, parameters: Iterable[str], limit: str) -> gt.InputError:
    listed = ", ".join(parameters) or "none"
    return gt.InputError(
        f"{name} is too large: it has more than {limit}. Its parameters: {listed}."
    )


def joint_action_limit(most: int) -> str:
    return f"{most:,} joint actions in all (max_joint_actions)"


def _is_hashable(key: Any) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True


def _alike(ours: list[Outcome], theirs: list[Outcome]) -> bool:
    """Whether each next state is as likely and pays as much, up to rounding."""
    totals: dict[Any, Any] = {}
    for side, outcomes in enumerate((ours, theirs)):
        for chance, after, rewards in outcomes:
            total = totals.setdefault(after, np.zeros((2, 1 + len(rewards))))
            total[side] += np.multiply(chance, (1, *rewards))
    return all(np.allclose(total[0], total[1], rtol=1e-9, atol=1e-12) for total in totals.values())
