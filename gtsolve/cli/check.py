"""`gtsolve check NAME`"""

import argparse

from gtsolve import text
from gtsolve.cli import FAILED, arguments
from gtsolve.cli.output import print_json
from gtsolve.registry import make
from gtsolve.solving import solver
from gtsolve.testing.checks import CheckError, check_environment, check_solver


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="a solver or a game, with any options, as in nash:rule=kth")
    parser.add_argument(
        "--examples", type=arguments.whole_number, default=100, help="cases for each check"
    )


def run(given: argparse.Namespace) -> int:
    name, options = arguments.named(given.name)
    passed, failure = [], None
    try:
        if arguments.names_a_game(name):
            passed = check_environment(make(name, **options) if options else name, given.examples)
        else:
            passed = check_solver(solver(name, **options), given.examples)
    except CheckError as error:
        failure = str(error)
    if given.json:
        print_json({"name": name, "passed": passed, "failure": failure})
    else:
        lines = failure.splitlines() if failure else [f"ok: {name} {claim}" for claim in passed]
        print(*map(text.show, lines), sep="\n")
    return FAILED if failure else 0
