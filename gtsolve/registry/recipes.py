"""Games and simulators by name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gtsolve.errors import InputError, PluginError
from gtsolve.games import Environment, StageGame, StochasticGame, as_stochastic
from gtsolve.registry import options as option_rules
from gtsolve.registry.catalog import Catalog


@dataclass(frozen=True)
class Recipe:
    """A name for a function that builds a `StageGame`, a `StochasticGame` or an `Environment`.

    The function's keyword parameters are the options, and its docstring's first line the summary.
    """

    name: str
    build: Callable[..., Any]
    aliases: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.build) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Any]:
        return option_rules.defaults(self.build)


environments = Catalog("game", "gtsolve_environments", Recipe)


def make(name: str, /, **options: Any) -> Any:
    """Build the game or simulator that is registered as `name`.

    A matrix game that is given a `discount` comes back as a repeated game.

    >>> make("soccer", rows=4, columns=5, discount=0.9).n_states
    760
    """
    recipe = environments[name]
    known = recipe.options
    discount = None if "discount" in known else options.pop("discount", None)
    options = option_rules.checked(recipe.build, options, recipe.name)
    for option, default in known.items():
        if default is inspect.Parameter.empty and option not in options:
            raise InputError(f"{recipe.name} needs the option {option}.")
    game = recipe.build(**options)
    if not isinstance(game, StageGame | StochasticGame | Environment):
        raise PluginError(f"The recipe {recipe.name!r} built {game!r}, which is not a game.")
    if discount is None:
        return game
    if isinstance(game, Environment):
        raise InputError(f"{recipe.name} has no option discount. Give it to the learner.")
    return as_stochastic(game, discount)
