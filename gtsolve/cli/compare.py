"""`gtsolve compare GAME LEARNER...`"""

import argparse
import re
import warnings
from typing import Any

from gtsolve.cli import FAILED, INTERRUPTED, agents, arguments
from gtsolve.cli.output import print_json
from gtsolve.errors import InputError
from gtsolve.experiments import compare
from gtsolve.experiments.comparing import IncompleteStudy
from gtsolve.experiments.csv_table import TABLE_SUFFIXES
from gtsolve.paths import as_path
from gtsolve.plots.figures import FORMATS

_AGAINST = "vs"
_OUTER_COMMA = re.compile(r",(?![^(\[]*[)\]])")


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    add, whole_number = parser.add_argument, arguments.whole_number
    add(
        "learners",
        nargs="+",
        metavar="learner",
        help="a solver for self-play, such as wolf-phc:ratio=2, or a pairing: q-learning vs random",
    )
    agents.add_settings(parser, "1,000,000")
    add("--seeds", type=whole_number, default=10, help="how many runs of each; by default 10")
    add("--first-seed", type=whole_number, default=0, metavar="N", help="by default 0")
    add(
        "--grid",
        action="append",
        default=[],
        metavar="NAME=A,B,...",
        help="a setting and the values to try; repeat it for more settings",
    )
    add(
        "--metric",
        action="append",
        help="exploitability, value-error, return, reward, win-rate or length; repeat it for more",
    )
    add("--records", type=whole_number, help="how often a run is measured; by default 20 times")
    add("--workers", type=whole_number, help="runs at once; by default one for each core")
    add("--scheduler", metavar="ADDRESS", help="play the runs on this Dask cluster")
    add("--out", metavar="DIR", help="keep the results there, and play only those that it lacks")
    add("--plot", metavar="FILE", help="draw the learning curves: .png, .svg or .pdf")
    add("--table", metavar="FILE", help="write every record of every run as CSV")


def run(given: argparse.Namespace) -> int:
    game, learners, grid = arguments.game(given), _learners(given), _grid(given)
    _check_files(given)
    sizes = {name: getattr(given, name) for name in ("steps", "records", "workers")}
    with warnings.catch_warnings(action="ignore", category=IncompleteStudy):  # it is printed
        study = compare(
            game,
            learners,
            seeds=range(given.first_seed, given.first_seed + given.seeds),
            grid=grid,
            metrics=given.metric and [name for each in given.metric for name in each.split(",")],
            client=given.scheduler,
            out=given.out,
            **{name: size for name, size in sizes.items() if size is not None},
            **agents.run_settings(given),
        )
    try:
        print_json(study.to_dict()) if given.json else print(study)
    finally:  # also if nobody reads the output
        if given.table:
            study.write(given.table)
        if given.plot and study.columns:
            study.plot(given.plot, study.results.outline.metrics)
    if study.complete:
        return 0
    return INTERRUPTED if study.results.is_cut_short else FAILED


def _check_files(given: argparse.Namespace) -> None:
    """They may lie in the folder of `--out`."""
    if given.out is not None:
        as_path(given.out).mkdir(parents=True, exist_ok=True)
    if given.plot is not None:
        arguments.output_file(given, given.plot, FORMATS)
    if given.table is not None:
        arguments.output_file(given, given.table, TABLE_SUFFIXES)


def _learners(given: argparse.Namespace) -> dict[str, Any]:
    """By name. `a vs b` is one pairing, whether it is quoted or not."""
    words = [word for each in given.learners for word in re.split(rf"\s+({_AGAINST})\s+", each)]
    groups: list[list[str]] = []
    for before, word, after in zip([None, *words], words, [*words[1:], None]):
        if word == _AGAINST:
            if before is None or after in (None, _AGAINST):
                raise InputError(f"'{_AGAINST}' needs a solver on each side.")
        elif before == _AGAINST:
            groups[-1].append(word)
        else:
            groups.append([word])
    learners = {}
    for group in groups:
        name, each = f" {_AGAINST} ".join(group), [agents.agent(word, given) for word in group]
        if name in learners:
            raise InputError(f"{name} is listed twice.")
        learners[name] = each if len(each) > 1 else each[0]
    return learners


def _grid(given: argparse.Namespace) -> dict[str, list[Any]]:
    grid = {}
    for text in given.grid:
        typed, _, values = text.partition("=")
        if not values:
            raise InputError(f"Write a grid's setting as NAME=A,B,..., not {text!r}.")
        name = typed.strip().replace("-", "_")
        if name in grid or isinstance(getattr(given, name, None), str):
            raise InputError(f"{typed} is given twice. List all its values in one --grid.")
        grid[name] = list(map(arguments.value, _OUTER_COMMA.split(values)))
    return grid
