"""Everything about a matrix game, as one report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import islice
from textwrap import indent
from typing import Any

import numpy as np

from gtsolve import text
from gtsolve.analysis import wording
from gtsolve.analysis.clock import Stopped
from gtsolve.analysis.dominance import Dominance, remove_dominated
from gtsolve.analysis.found import Equilibria
from gtsolve.analysis.kinds import Kind, find_kind
from gtsolve.analysis.nash import find_equilibria, timer
from gtsolve.analysis.pareto import undominated_outcomes
from gtsolve.analysis.payoffs import Payoffs, labelled
from gtsolve.analysis.security import SecurityLevel, find_security_levels
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels

_ACTIONS_SHOWN, _OUTCOMES_SHOWN = 12, 64


def analyse(game: StageGame, time_limit: float | None = None) -> "Analysis":
    """A game's kind, equilibria, security levels, Pareto-optimal outcomes and dominated actions.

    After `time_limit` seconds or Ctrl-C, the report says which of its parts are unfinished.

    >>> analyse(StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])).pure_equilibria
    [(1, 1)]
    """
    payoffs = Payoffs(game)
    security = pareto = None
    with timer(game, time_limit) as clock:
        with suppress(Stopped):
            security = find_security_levels(payoffs, clock.allow(1 / 2))
        with suppress(Stopped):
            pareto = labelled(game, undominated_outcomes(payoffs, clock.allow(1 / 4)))
        strict, weak = (
            remove_dominated(payoffs, weak, mixtures=True, clock=clock.allow(1 / 4))
            for weak in (False, True)
        )
        kind = find_kind(payoffs, clock.allow(1 / 4))
        found = find_equilibria(payoffs, clock.allow(1))
    pure = labelled(game, payoffs.mutual_best_replies())
    return Analysis(game, kind, found, pure, security, pareto, strict, weak)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyse` found. An outcome is a tuple with the label of each player's action."""

    game: StageGame
    kind: Kind
    equilibria: Equilibria
    pure_equilibria: list[Labels]
    security_levels: list[SecurityLevel] | None
    pareto_optimal: list[Labels] | None
    """Each of these two is None if time ran out."""
    strict_dominance: Dominance
    weak_dominance: Dominance

    def __repr__(self) -> str:
        parts = (repr(section).partition("\n") for section in self._sections())
        return "\n\n".join(head + end + indent(body, "  ") for head, end, body in parts)

    def _repr_html_(self) -> str:
        return "".join(section._repr_html_() for section in self._sections())

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, in full. A strategy lists a probability for each action."""
        game, components = self.game, self.equilibria.components
        return {
            "title": game.title,
            "players": game.players,
            "actions": game.actions,
            "payoffs": game.exact,
            "kind": asdict(self.kind),
            "complete": self.equilibria.complete,
            "equilibria": [
                {"component": number, "strategies": each.strategies, "values": each.values}
                for number, component in enumerate(components, 1)
                for each in component
            ],
            "pure_equilibria": self.pure_equilibria,
            "security_levels": [each._asdict() for each in self.security_levels or ()] or None,
            "pareto_optimal": self.pareto_optimal,
            "strict_dominance": _dominance_data(self.strict_dominance),
            "weak_dominance": _dominance_data(self.weak_dominance),
        }

    def _sections(self) -> Iterator[text.Printable]:
        game, payoffs = self.game, Payoffs(self.game)
        size = "x".join(map(str, game.shape))
        title = f"{game.title or 'Game'} ({size}): {_describe(self.kind, game.n_players)}"
        yield _Section(title, [[line] for line in _notes(game, self.kind)])
        yield _payoff_table(payoffs)
        yield self.equilibria
        if game.n_players == 2:
            yield _outcomes(payoffs, "Pure equilibria", self.pure_equilibria)
        yield _security(game, self.security_levels)
        if self.pareto_optimal is None:
            yield _Section("Pareto-optimal outcomes: not found in time", [])
        elif len(self.pareto_optimal) == game.payoffs[0].size:
            yield _Section("Pareto-optimal outcomes: all", [])
        else:
            yield _outcomes(payoffs, "Pareto-optimal outcomes", self.pareto_optimal)
        yield self.strict_dominance
        yield self.weak_dominance


@dataclass(repr=False)
class _Section(text.Printable):
    headline: str
    rows: list[Sequence[Any]]

    def _headline(self) -> str:
        return self.headline

    def _rows(self) -> list[Sequence[Any]]:
        return self.rows


def _describe(kind: Kind, players: int) -> str:
    if players == 1:
        return "one player"
    words = ["general-sum"]
    if kind.constant_sum is not None:
        words = ["zero-sum" if kind.zero_sum else "constant-sum"]
    words += ["common-payoff"] * kind.common_payoff + ["symmetric"] * kind.symmetric
    if players == 2:
        verdicts = {
            True: "degenerate",
            False: "nondegenerate",
            None: "degeneracy not determined",
        }
        words.append(verdicts[kind.degenerate])
    return ", ".join(words)


def _notes(game: StageGame, kind: Kind) -> Iterator[str]:
    if game.n_players == 2:
        row, column = game.players
        yield f"{row} picks the row and {column} the column."
        if kind.zero_sum:
            yield f"The game is zero-sum: {column} gets minus what {row} gets."
    if kind.constant_sum and game.n_players > 1:
        yield f"In every outcome the payoffs add up to {wording.payoff(kind.constant_sum)}."


def _payoff_table(payoffs: Payoffs) -> _Section:
    game = payoffs.game

    def cell(*profile: int) -> str:
        marked = []
        for player, (table, paid) in enumerate(zip(payoffs.values, payoffs.at(profile))):
            choices = table[(*profile[:player], slice(None), *profile[player + 1 :])]
            marked.append(wording.payoff(paid) + "*" * bool(table[profile] == choices.max()))
        return ", ".join(marked)

    rows: list[Sequence[Any]]
    if game.n_players == 2:
        down, across = (labels[:_ACTIONS_SHOWN] for labels in game.actions)
        rows = [["", *across]]
        rows += [[row, *(cell(i, j) for j in range(len(across)))] for i, row in enumerate(down)]
        is_cut = max(game.shape) > _ACTIONS_SHOWN
    else:
        shown = list(islice(np.ndindex(game.shape), _OUTCOMES_SHOWN))
        rows = [[*game.players, "payoffs"]]
        rows += [[*labels, cell(*profile)] for labels, profile in zip(labelled(game, shown), shown)]
        is_cut = game.payoffs[0].size > _OUTCOMES_SHOWN
    return _Section(f"Payoffs{', in part' * is_cut} (* marks a best response)", rows)


def _outcomes(payoffs: Payoffs, name: str, outcomes: list[Labels]) -> _Section:
    game = payoffs.game
    rows: list[Sequence[Any]] = []
    for labels in outcomes[:_ACTIONS_SHOWN]:
        paid = payoffs.at(tuple(map(tuple.index, game.actions, labels)))
        rows.append((*labels, wording.outcome(map(wording.payoff, paid))))
    if len(outcomes) > len(rows):
        rows.append((f"and {len(outcomes) - len(rows):,} more", *[""] * game.n_players))
    return _Section(
        f"{name}: {len(outcomes) or 'none'}", rows and [(*game.players, "payoffs"), *rows]
    )


def _security(game: StageGame, levels: list[SecurityLevel] | None) -> _Section:
    if levels is None:
        return _Section("Security levels: not found in time", [])
    rows = [
        (player, wording.payoff(value), wording.mixture(actions, strategy))
        for player, actions, (value, strategy) in zip(game.players, game.actions, levels)
    ]
    return _Section("Security levels", [("player", "can ensure", "by playing"), *rows])


def _dominance_data(dominance: Dominance) -> dict[str, Any]:
    return {
        "steps": [step._asdict() for step in dominance.steps],
        "remaining": dominance.remaining,
        "complete": dominance.complete,
    }
