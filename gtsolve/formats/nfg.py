"""Gambit's .nfg format. Profiles are listed with the first player's action changing fastest."""

import re
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.formats import labels, numerals
from gtsolve.formats.nfg_tokens import Scanner
from gtsolve.formats.sheet import MAX_CELLS
from gtsolve.formats.table import MAX_PLAYERS
from gtsolve.formats.texts import Texts, first
from gtsolve.games import StageGame
from gtsolve.limits import require_memory


def parse(data: bytearray) -> StageGame:
    scanner = Scanner(data)
    scanner.expect("NFG")
    scanner.expect("1")
    scanner.expect("R", "D")
    title, players = scanner.string(), _distinct(scanner.strings())
    if len(players) > MAX_PLAYERS:
        raise InputError(f"There are {len(players)} players; the limit is {MAX_PLAYERS}.")
    actions = _strategies(scanner, len(players))
    shape = [len(each) for each in actions]
    if len(players) * prod(shape) > MAX_CELLS:
        size = "x".join(map(str, shape))
        raise InputError(f"A game of {size} has more than {MAX_CELLS:,} payoffs, the limit.")
    if scanner.at_string():
        scanner.take()  # the comment
    if scanner.accept("{"):
        payoffs = _from_outcomes(scanner, len(players), prod(shape))
    else:
        payoffs = numerals.parse(*_body(scanner, len(players) * prod(shape), "payoff"), ".")
    payoffs = payoffs.reshape((len(players), *shape), order="F")
    return StageGame(payoffs, players=players, actions=actions, title=title)


def _strategies(scanner: Scanner, players: int) -> list[Sequence[Any]]:
    scanner.expect("{")
    actions = [
        labels.restored(_distinct(scanner.strings()))
        if scanner.token == "{"
        else range(scanner.count())
        for _ in range(players)
    ]
    scanner.expect("}")
    return actions


def _distinct(names: list[str]) -> list[str]:
    """Gambit allows blank and repeated names, so those get their position."""
    found: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = given or str(position)
        while name in found:
            name += f" ({position})"
        found[name] = None
    return list(found)


def _body(scanner: Scanner, size: int, noun: str) -> tuple[Texts, numerals.Place]:
    """The tokens that are left, and their places."""
    words = scanner.rest()
    if len(words) != size:
        raise InputError(
            f"{scanner.place(words, size)}: the header calls for {text.count(size, noun)}, "
            f"but the file has {len(words):,}."
        )
    return words, lambda index: scanner.place(words, index)


def _from_outcomes(scanner: Scanner, players: int, profiles: int) -> NDArray[Any]:
    """The payoffs of each profile in turn. Outcomes count from 1, and outcome 0 pays nothing."""
    words = scanner.outcomes(players).ravel()
    outcomes = numerals.parse(words, lambda index: scanner.place(words, index), ".")
    outcomes = np.concatenate([np.zeros(players), outcomes]).reshape(-1, players)
    numbers, place = _body(scanner, profiles, "outcome number")
    chosen = numerals.parse(numbers, place, ".", exact=False)
    if (stray := (chosen < 0) | (chosen >= len(outcomes)) | (chosen != chosen.round())).any():
        index = first(stray)
        raise InputError(
            f"{place(index)} is {numbers.item(index)[:60]}, "
            f"not an outcome from 0 to {len(outcomes) - 1}."
        )
    require_memory(24 * players * profiles, f"A game of {profiles:,} profiles")
    return outcomes.take(chosen.astype(np.int64), axis=0).ravel()


def lines(game: StageGame, with_labels: bool) -> Iterator[str]:
    """The payoff variant. Default labels are given as counts, the only form OpenSpiel reads."""
    players = _listed(labels.spelled(game.players, "players"))
    strategies = " ".join(map(str, game.shape))
    if with_labels and game.actions != tuple(tuple(range(size)) for size in game.shape):
        strategies = " ".join(map(_listed, labels.spelled_actions(game.players, game.actions)))
    yield f"NFG 1 R {_quoted(labels.one_line(game.title))}\n{players} {{ {strategies} }}\n\n"
    spellings, codes = numerals.spell_all(numerals.payoffs_of(game).ravel(order="F"))
    words = np.array(spellings, object)
    for line in codes.reshape(-1, game.n_players * game.shape[0]):
        yield " ".join(words[line].tolist()).replace("e+", "e") + "\n"


def _listed(names: list[str]) -> str:
    return f"{{ {' '.join(map(_quoted, names))} }}"


def _quoted(name: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
