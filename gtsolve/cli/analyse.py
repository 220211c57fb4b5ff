"""`gtsolve analyse`: the report on a matrix game."""

import argparse

from gtsolve.analysis import analyse
from gtsolve.cli import arguments
from gtsolve.cli.output import print_json
from gtsolve.errors import InputError
from gtsolve.games import StageGame
from gtsolve.plots import figures
from gtsolve.plots.matrix_game import plot_analysis, require_two_players

_TIME_LIMIT = 10.0


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    parser.add_argument("--plot", metavar="FILE", help="draw the game in a .png, .svg or .pdf file")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=_TIME_LIMIT,
        metavar="SECONDS",
        help="report what was found by then (default: %(default)g; inf for no limit)",
    )


def run(given: argparse.Namespace) -> None:
    game, reading = arguments.game_and_reading(given)
    if not isinstance(game, StageGame):
        raise InputError(f"{given.game} is not a matrix game. Try `gtsolve solve` on it.")
    if given.plot is not None:
        arguments.output_file(given, given.plot, figures.FORMATS)
        require_two_players(game)
    analysis = analyse(game, given.time_limit)
    if given.plot is not None:  # first, as a reader such as `head` may end the printing
        figures.save(plot_analysis(analysis), given.plot)
    if given.json:
        print_json(analysis.to_dict() | {"reading": reading})
    else:
        if reading:
            print(*reading, "", sep="\n")
        print(analysis)
        if game.n_players == 2 and not analysis.equilibria.complete:
            print("\nA longer --time-limit may find more equilibria; `gtsolve solve` finds one.")
