"""OpenSpiel's games of simultaneous moves as stochastic games."""

from collections.abc import Callable, Hashable
from functools import partial
from numbers import Integral
from typing import Any

import gtsolve as gt
from gtsolve.bridges.extras import require
from gtsolve.errors import unknown
from gtsolve.games import inputs
from gtsolve_plugins.bridges.open_spiel_rules import Rules, joint_action_limit, too_large
from gtsolve_plugins.bridges.options import check_options

_NO_HORIZON = 10**8  # OpenSpiel holds small multiples of it in 32 bits
_MAX_STATES = 100_000
_MAX_PYTHON_STATES = 5000  # a game written in Python takes far longer to copy a state


def openspiel_game(
    game: Any,
    discount: Any = 0.99,
    state_key: Callable[[Any], Hashable] | None = None,
    max_states: int | None = None,
    max_joint_actions: int = 1_000_000,
    **parameters: Any,
) -> gt.StochasticGame:
    """An OpenSpiel game of simultaneous moves, such as game=markov_soccer."""
    pyspiel = require("pyspiel", "open_spiel")
    check_options(game, state_key, parameters)
    try:
        loaded = _loaded(pyspiel, game, parameters, max_joint_actions)
        _require_stochastic_game(loaded, has_key=state_key is not None)
        inputs.discounts(discount, loaded.num_players())
        played, timed = _without_hidden_clock(pyspiel, loaded)
        if max_states is None:
            is_native = type(loaded).__module__.startswith("pyspiel")
            max_states = _MAX_STATES if is_native else _MAX_PYTHON_STATES
        rules = partial(Rules, played, state_key or str, timed, max_states, max_joint_actions)
        rules().scout()
        return _enumerated(rules(), discount, str(loaded).removesuffix("()"))
    except pyspiel.SpielError as error:
        raise gt.InputError(f"OpenSpiel cannot play {game}: {error}") from error


def _loaded(pyspiel: Any, game: Any, parameters: dict[str, Any], most_actions: int) -> Any:
    if isinstance(game, pyspiel.Game):
        return game
    if not isinstance(game, str):
        raise gt.InputError(f"This needs a name or a pyspiel.Game, not a {type(game).__name__}.")
    given = pyspiel.game_parameters_from_string(game) | parameters
    name = given.pop("name", "")
    if name not in pyspiel.registered_names():
        require("open_spiel.python.games", "open_spiel")  # registers those written in Python
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        usable = [each for each, kind in kinds.items() if _is_simultaneous(kind)]
        raise unknown("game of OpenSpiel:", name, usable)
    given = {each: _parameter(kinds[name], each, value) for each, value in given.items()}
    if name == "blotto":
        _require_small_blotto(kinds[name].parameter_specification | given, most_actions)
    try:
        return pyspiel.load_game(name, given)
    except (TypeError, IndexError, ValueError):
        raise gt.InputError(f"OpenSpiel cannot load {name} with the parameters {given}.") from None


def _require_small_blotto(parameters: dict[str, Any], most_actions: int) -> None:
    """OpenSpiel lists every way to share out the coins as it loads, and cannot be interrupted."""
    from scipy.special import comb  # in floats, as the exact number may take hours

    coins, fields = parameters["coins"], parameters["fields"]
    if isinstance(coins, int) and isinstance(fields, int):
        ways = comb(coins + fields - 1, fields - 1)
        if ways > most_actions:
            raise too_large("blotto", parameters, joint_action_limit(most_actions))


def _parameter(kind: Any, name: str, value: Any) -> Any:
    defaults = kind.parameter_specification
    if name not in defaults:
        raise unknown(f"parameter of {kind.short_name}:", name, defaults)
    default = defaults[name]
    if not isinstance(value, Integral) or isinstance(value, bool):
        return value
    # OpenSpiel takes a count on trust, and a negative one can corrupt its memory.
    if type(default) is int and value < 0 <= default and name != "horizon":
        raise gt.InputError(f"The parameter {name} of {kind.short_name} cannot be negative.")
    if type(default) is int and abs(int(value)) >= 2**31:
        raise gt.InputError(f"The parameter {name} of {kind.short_name} must fit in 32 bits.")
    return float(value) if isinstance(default, float) else int(value)


def _is_simultaneous(kind: Any) -> bool:
    return kind.dynamics == kind.Dynamics.SIMULTANEOUS


def _require_stochastic_game(game: Any, has_key: bool) -> None:
    kind = game.get_type()
    if not _is_simultaneous(kind):
        raise gt.InputError(f"{kind.short_name} is not a game of simultaneous moves.")
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise gt.InputError(f"{kind.short_name} does not list the probabilities of its chances.")
    if kind.information == kind.Information.IMPERFECT_INFORMATION and not has_key:
        raise gt.InputError(
            f"{game} hides information from its players, but in a stochastic game all see the "
            "state. To let them see it, pass a state_key, such as str."
        )


def _without_hidden_clock(pyspiel: Any, game: Any) -> tuple[Any, bool]:
    """The game to play, and whether the step must be part of its states.

    No key shows the step counter behind `horizon`. The default limit only cuts episodes short,
    so it is lifted. One that was asked for is a rule of the game.
    """
    parameters = game.get_parameters()
    if parameters.get("horizon", -1) < 0:
        return game, False
    if "horizon=" in str(game):
        return game, True
    lifted = parameters | {"horizon": _NO_HORIZON}
    return pyspiel.load_game(game.get_type().short_name, lifted), False


def _enumerated(rules: Rules, discount: Any, title: str) -> gt.StochasticGame:
    game = gt.StochasticGame.from_function(
        rules.start(),
        rules.actions,
        rules.step,
        discount,
        max_states=rules.max_states,
        title=title,
    )
    rules.compare_twins()
    return game.replace(actions=[_names(game, rules, player) for player in range(game.n_players)])


def _names(game: gt.StochasticGame, rules: Rules, player: int) -> inputs.Labels:
    """OpenSpiel's names for a player's actions, or their numbers if two share a name."""
    first_legal = game.legal[player].argmax(axis=0)
    names = tuple(
        rules.first[game.states[state]].action_to_string(player, action)
        for state, action in zip(first_legal, game.actions[player])
    )
    return names if len(set(names)) == len(names) else game.actions[player]


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("openspiel", openspiel_game)]
