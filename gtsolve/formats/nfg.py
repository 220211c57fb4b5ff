"""Gambit's .nfg format. Profiles are listed with the first player's action changing fastest."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.formats import labels, numerals
from gtsolve.formats.sheet import MAX_CELLS
from gtsolve.formats.table import MAX_PLAYERS
from gtsolve.games import StageGame

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[{{}}"]|[^\s,{{}}"]+', re.DOTALL)
_WHOLE_DIGITS = 18


class _Scanner:
    """The tokens of a file, from the front. Commas count as spaces."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._matches = _TOKEN.finditer(source)
        self.token, self.position = "", 0
        self.take()

    def take(self) -> str:
        taken, match = self.token, next(self._matches, None)
        self.token, self.position = (match[0], match.start()) if match else ("", len(self.source))
        return taken

    def accept(self, *wanted: str) -> bool:
        return self.token.upper() in wanted and bool(self.take())

    def expect(self, *wanted: str) -> None:
        if not self.accept(*wanted):
            raise self.error(" or ".join(wanted))

    def at_string(self) -> bool:
        return len(self.token) > 1 and self.token[0] == '"'

    def string(self) -> str:
        if not self.at_string():
            raise self.error("text between double quotes")
        return re.sub(r'\\(["\\])', r"\1", self.take()[1:-1])

    def strings(self) -> list[str]:
        self.expect("{")
        found = [self.string()]
        while not self.accept("}"):
            found.append(self.string())
        return found

    def count(self) -> int:
        if not (self.token.isdecimal() and len(self.token) <= _WHOLE_DIGITS and int(self.token)):
            raise self.error("a number of strategies")
        return int(self.take())

    def rest(self) -> tuple[list[str], numerals.Place]:
        """The words that are left, and their places."""
        words = self.source[self.position :].replace(",", " ").split()
        matches = re.compile(r"[^\s,]+").finditer(self.source, self.position)
        return words, lambda index: self.place(next(islice(matches, index, None)).start())

    def place(self, position: int) -> str:
        line = self.source.count("\n", 0, position) + 1
        column = position - self.source.rfind("\n", 0, position)
        return f"Line {line}, column {column}"

    def error(self, wanted: str) -> InputError:
        found = f"has {self.token[:60]!r}" if self.token else "ends the file"
        return InputError(f"{self.place(self.position)} {found}, where .nfg needs {wanted}.")


def parse(source: str) -> StageGame:
    scanner = _Scanner(source.replace("\r\n", "\n").replace("\r", "\n"))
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


def _strategies(scanner: _Scanner, players: int) -> list[Sequence[Any]]:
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
        name = unicodedata.normalize("NFC", given) or str(position)
        while name in found:
            name += f" ({position})"
        found[name] = None
    return list(found)


def _body(scanner: _Scanner, size: int, noun: str) -> tuple[list[str], numerals.Place]:
    words, place = scanner.rest()
    if len(words) != size:
        where = place(size) if len(words) > size else scanner.place(len(scanner.source.rstrip()))
        raise InputError(
            f"{where}: the header calls for {text.count(size, noun)}, "
            f"but the file has {len(words):,}."
        )
    return words, place


def _from_outcomes(scanner: _Scanner, players: int, profiles: int) -> NDArray[Any]:
    """The payoffs of each profile in turn. Outcomes count from 1, and outcome 0 pays nothing."""
    words, positions = ["0"] * players, [0] * players
    while not scanner.accept("}"):
        scanner.expect("{")
        scanner.string()
        for _ in range(players):
            if scanner.token in ("", "}"):
                raise scanner.error(f"a payoff for each of {text.count(players, 'player')}")
            positions.append(scanner.position)
            words.append(scanner.take())
        scanner.expect("}")
    outcomes = numerals.parse(words, lambda index: scanner.place(positions[index]), ".")
    outcomes = outcomes.reshape(-1, players)
    words, place = _body(scanner, profiles, "outcome number")
    chosen = numerals.parse(words, place, ".", exact=False)
    if (stray := (chosen < 0) | (chosen >= len(outcomes)) | (chosen % 1 != 0)).any():
        index = int(stray.argmax())
        raise InputError(
            f"{place(index)} is {words[index][:60]}, not an outcome from 0 to {len(outcomes) - 1}."
        )
    return outcomes[chosen.astype(np.int64)].ravel()


def lines(game: StageGame, with_labels: bool) -> Iterator[str]:
    """The payoff variant. Default labels are given as counts, the only form OpenSpiel reads."""
    players = _listed(labels.spelled(game.players, "players"))
    strategies = " ".join(map(str, game.shape))
    if with_labels and game.actions != tuple(tuple(range(size)) for size in game.shape):
        strategies = " ".join(map(_listed, labels.spelled_actions(game.players, game.actions)))
    yield f"NFG 1 R {_quoted(labels.one_line(game.title))}\n{players} {{ {strategies} }}\n\n"
    payoffs = numerals.spell_payoffs(game).ravel(order="F")
    for line in payoffs.reshape(-1, game.n_players * game.shape[0]).tolist():
        yield " ".join(line).replace("e+", "e") + "\n"


def _listed(names: list[str]) -> str:
    return f"{{ {' '.join(map(_quoted, names))} }}"


def _quoted(name: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
