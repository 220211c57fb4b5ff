"""`gtsolve evaluate STORED [GAME]`"""

import argparse

from gtsolve.cli import arguments
from gtsolve.cli.output import print_json
from gtsolve.errors import InputError
from gtsolve.experiments.storage import RUN_FILE, load
from gtsolve.games import Policy
from gtsolve.learning import Run
from gtsolve.paths import as_path
from gtsolve.planning import evaluate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "stored", help="a saved run, the folder of learn --out, or a policy and then its game"
    )
    arguments.add_game(parser, optional=True)


def run(given: argparse.Namespace) -> None:
    run_file = as_path(given.stored) / RUN_FILE  # a study may share its folder
    stored = load(run_file if run_file.exists() else given.stored)
    if not isinstance(stored, Run | Policy):
        raise InputError(f"{given.stored} holds a {type(stored).__name__}, not a run or a policy.")
    if given.game is not None:
        game = arguments.game(given)
    elif given.option:
        raise InputError("An option belongs to a game, so name the game too.")
    elif isinstance(stored, Run) and stored.game is not None:
        game = stored.game
    else:
        raise InputError(
            f"{given.stored} holds no model to grade it in. "
            f"Name the game: gtsolve evaluate {given.stored} GAME"
        )
    report = evaluate(game, stored.policy if isinstance(stored, Run) else stored)
    if given.json:
        facts = ("players", "values", "gains", "exploitability")
        print_json({"game": game.title} | {name: getattr(report, name) for name in facts})
    else:
        print(report)
