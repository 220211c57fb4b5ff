"""The games of OpenSpiel, PettingZoo and Gymnasium. Plugins do the importing."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

from gtsolve.bridges.extras import require
from gtsolve.games import Environment, StageGame, StochasticGame
from gtsolve.registry import make

if TYPE_CHECKING:
    from gtsolve.bridges.parallel import ParallelGame


def from_openspiel(game: Any, **options: Any) -> StochasticGame:
    """An OpenSpiel game of simultaneous moves, with every state that can be reached.

    Parameters
    ----------
    game: a name, such as "goofspiel(num_cards=4)", or a `pyspiel.Game`.
    discount: 0.99 unless given. OpenSpiel's own returns are those for 1.
    state_key: gives the label of a `pyspiel.State`; by default `str`. A key under which two
        states are found to behave differently is refused.
    max_states: a game with more is refused; by default 100,000, or 5,000 if written in Python.
    max_joint_actions: the same for the joint actions of all states; by default a million.
    Any other option is a parameter of the game. Its step limit is lifted, unless you give a
    `horizon`: then a state's label is `(step, key)`.
    """
    return make("gtsolve/openspiel", game=game, **options)


def from_pettingzoo(game: Any, **options: Any) -> Environment:
    """A PettingZoo Parallel environment with discrete actions, as a simulator to learn on.

    Parameters
    ----------
    game: a name, such as "classic/rps-v2", or a `ParallelEnv`.
    discount: 0.99 unless given.
    state_key: gives a state's label from the dict of observations. By default the label is
        `state()` if the environment has a `state_space`, and else the agents' observations.
        Where a mask rules an action out or an agent is absent, it is `(key, legal actions)`.
    zero_sum: declares that there are two agents, and one wins what the other loses.
    Any other option goes to `pettingzoo.make`.
    """
    return make("gtsolve/pettingzoo", game=game, **options)


def from_gymnasium(game: Any, **options: Any) -> Any:
    """A Gymnasium environment with discrete actions: its exact model, or else a simulator.

    Parameters
    ----------
    game: a name, such as "FrozenLake-v1", or a `gymnasium.Env`.
    discount: 0.99 unless given.
    model: True insists on a `StochasticGame`, and False on a simulator.
    state_key: gives a state's label from an observation. It makes the result a simulator.
    Any other option goes to `gymnasium.make`.
    """
    return make("gtsolve/gymnasium", game=game, **options)


def to_pettingzoo(
    game: StageGame | StochasticGame | Environment,
    *,
    observe: Callable[[Hashable, int], Any] | None = None,
    max_cycles: int | None = None,
) -> "ParallelGame":
    """Any game as a PettingZoo Parallel environment, whose agents are "player_0" and so on.

    Each agent sees `{"observation": floats, "action_mask": 0s and 1s}`, and plays the index of an
    action. To grade what it learned, pass `exported.policy(function)` to `evaluate`.

    Parameters
    ----------
    game: a simulator is copied. A stage game is played once in an episode.
    observe: `observe(state, player)` gives numbers, equally many in every state. By default a
        state of a known game is one-hot, and that of a simulator is its own numbers.
    max_cycles: episodes are truncated after so many steps; by default the horizon or 1,000.
    """
    require("pettingzoo", "pettingzoo")
    from gtsolve.bridges.parallel import ParallelGame

    return ParallelGame(game, observe, max_cycles)
