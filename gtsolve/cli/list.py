"""`gtsolve list`"""

import argparse
import inspect
from typing import Any

from gtsolve import text
from gtsolve.cli import arguments
from gtsolve.cli.output import print_json
from gtsolve.registry import Catalog, Entry, Recipe, broken_plugins, environments
from gtsolve.registry.catalog import missing_modules
from gtsolve.solving import Solver, solvers
from gtsolve.solving.single import concept_name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="show one solver or game, with its options")


def run(given: argparse.Namespace) -> None:
    if given.name:
        is_game = arguments.names_a_game(given.name)
        catalog: Catalog[Any] = environments if is_game else solvers
        entry = next(each for each in catalog.entries() if each.record is catalog[given.name])
        facts = _common(entry) if is_game else _solver(entry)
        print_json(facts) if given.json else _print_one(facts, entry.record)
        return
    found = {
        "solvers": [_solver(entry) for entry in solvers.entries()],
        "games": [_common(entry) for entry in environments.entries()],
    }
    broken = [origin._asdict() | {"error": why} for origin, why in broken_plugins().items()]
    if given.json:
        print_json(found | {"broken": broken})
        return
    _print_table("Solvers", found["solvers"], "name", "aliases", "handles", "finds", "view", "runs")
    _print_table("\nGames", found["games"], "name", "summary")
    if broken:
        _print_table("\nBroken plugins", broken, "plugin", "error")
    print("\nFor options and details: gtsolve list NAME")


def _solver(entry: Entry[Solver]) -> dict[str, Any]:
    solver = entry.record
    players = text.count(solver.players, "player") if solver.players else "any players"
    concept = concept_name(solver.approaches or solver.concept, zero_sum=False) or ""
    runs = "compiled" if solver.is_compiled else "Python"
    if missing := missing_modules(solver.requires):
        runs = f"needs {', '.join(missing)}"
    return _common(entry) | {
        "handles": players + (", zero-sum" if solver.zero_sum_only else ""),
        "finds": concept.replace("_", " ") + (", by iterating" if solver.approaches else ""),
        "view": getattr(solver.view, "name", str(solver.view)).lower(),
        "runs": runs,
    }


def _common(entry: Entry[Any]) -> dict[str, Any]:
    record, required = entry.record, inspect.Parameter.empty
    return {
        "name": record.name,
        "aliases": list(record.aliases),
        "summary": record.summary,
        "options": {k: "required" if v is required else v for k, v in record.options.items()},
        "distribution": entry.origin.distribution,
    }


def _print_table(title: str, records: list[dict[str, Any]], *columns: str) -> None:
    rows = [[_cell(each[column]) for column in (*columns, "distribution")] for each in records]
    print(f"{title}\n{text.table([(*columns, 'from'), *rows])}")


def _print_one(facts: dict[str, Any], record: Recipe | Solver) -> None:
    shown = {name: value for name, value in facts.items() if value and name != "summary"}
    print(text.table([(name, _cell(value)) for name, value in shown.items()]))
    described = record.build if isinstance(record, Recipe) else getattr(record, "function", record)
    print("", *map(text.show, (inspect.getdoc(described) or "").splitlines()), sep="\n")


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={option!r}" for name, option in value.items())
    return ", ".join(value) if isinstance(value, list) else value
