"""Games and policies as the content of a stored file."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from gtsolve.games import Board, Dynamics, Policy, StageGame, StochasticGame, inputs
from gtsolve.games.stage import to_fractions
from gtsolve.games.states import RowLabels

Content = dict[str, Any]

_OUTCOMES = ("outcome_start", "next_state", "probability", "rewards")
_BOARD = ("shape", "positions", "moves", "marks", "holder")


def pack_labels(labelled: Any) -> Content:
    return {"players": list(labelled.players), "actions": [list(each) for each in labelled.actions]}


def pack_stage_game(game: StageGame) -> Content:
    """Fractions are listed only if the floats do not stand for them."""
    needs_fractions = game._given is not None and (game.exact != to_fractions(game.payoffs)).any()
    exact = game.exact.tolist() if needs_fractions else None
    return {"title": game.title, **pack_labels(game), "payoffs": game.payoffs, "exact": exact}


def unpack_stage_game(content: Content) -> StageGame:
    labels = {name: content[name] for name in ("title", "players", "actions")}
    return StageGame(content["exact"] or content["payoffs"], **labels)


def pack_game(game: StochasticGame) -> Content:
    return {
        "title": game.title,
        **pack_labels(game),
        "states": _pack_states(game.states),
        "legal": list(game.legal),
        "terminal": game.terminal,
        "start": game.start,
        "discount": game.discounts.tolist(),
        "horizon": game.horizon,
        "outcomes": {name: getattr(game.dynamics, name) for name in _OUTCOMES},
        "board": game.board and {name: getattr(game.board, name) for name in _BOARD},
    }


def unpack_game(content: Content) -> StochasticGame:
    names = ("title", "players", "actions", "states", "terminal", "start", "discount", "horizon")
    return StochasticGame(
        Dynamics(**content["outcomes"]),
        content["legal"],
        board=Board(**content["board"]) if content["board"] else None,
        **{name: content[name] for name in names},
    )


def pack_policy(policy: Policy) -> Content:
    return {
        **pack_labels(policy),
        "states": _pack_states(policy.states),
        "strategies": list(policy.strategies),
        "joint": policy.joint,
        "coarse": policy.coarse,
    }


def unpack_policy(content: Content) -> Policy:
    states = content["states"]
    policy = Policy(
        content["strategies"],
        states=RowLabels(states) if isinstance(states, np.ndarray) else states,
        **{name: content[name] for name in ("players", "actions", "joint", "coarse")},
    )
    policy.strategies = tuple(map(inputs.frozen, content["strategies"]))  # as for a game's start
    return policy


def _pack_states(states: Sequence[Hashable]) -> Any:
    if isinstance(states, RowLabels):
        return states.rows
    return states if isinstance(states, range) else list(states)
