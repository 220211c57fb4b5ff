"""A stored batch of experience."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.states import require_state


class Transition(NamedTuple):
    state: Hashable
    actions: tuple[Hashable, ...]
    rewards: tuple[float, ...]
    next_state: Hashable | None
    """None if the game ended."""


class Transitions:
    """Recorded steps, each `(state, actions, rewards, next_state)` by label.

    `actions` lists each player's labels, or their number. By default they are those that occur,
    sorted if they can be.
    """

    def __init__(
        self,
        steps: Iterable[Sequence[Any]],
        *,
        actions: Sequence[int | Sequence[Hashable]] | None = None,
        players: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(steps, Iterable):
            raise InputError(f"A batch is a list of transitions, not {steps!r}.")
        self.steps = tuple(_transition(step, number) for number, step in enumerate(steps))
        if not self.steps:
            raise InputError("The batch of transitions is empty.")
        self.n_players = len(self.steps[0].actions)
        for number, step in enumerate(self.steps):
            if len(step.actions) != self.n_players:
                raise InputError(f"Transition {number} needs {self.n_players} actions and rewards.")
        self.players = inputs.player_names(players, self.n_players)
        seen = [_in_order(played) for played in zip(*(step.actions for step in self.steps))]
        given = seen if actions is None else actions
        self.actions = inputs.action_labels(given, self.players, [None] * self.n_players)
        for player, played, known in zip(self.players, seen, self.actions):
            if strays := set(played).difference(known):
                stray = next(label for label in played if label in strays)
                raise InputError(f"{player} plays {stray!r}, which is not among its actions.")

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Transition]:
        return iter(self.steps)

    def __repr__(self) -> str:
        return f"{text.count(len(self), 'transition')} of {text.count(self.n_players, 'player')}"


def _transition(step: Sequence[Any], number: int) -> Transition:
    try:
        state, actions, rewards, after = step
        transition = Transition(state, tuple(actions), inputs.rewards(rewards, len(actions)), after)
        hash(transition)
        require_state(state)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Transition {number} is {step!r}, not (state, actions, rewards, next_state) "
            f"with hashable states: {error}."
        ) from None
    return transition


def _in_order(played: Iterable[Any]) -> list[Hashable]:
    distinct = list(dict.fromkeys(played))
    try:
        return sorted(distinct)
    except TypeError:
        return distinct
