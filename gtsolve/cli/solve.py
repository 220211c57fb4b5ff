"""`gtsolve solve`: a checked answer to a matrix game or a stochastic game."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.cli import arguments
from gtsolve.cli.output import print_json
from gtsolve.errors import InputError
from gtsolve.formats import write
from gtsolve.games import END, Policy, StageGame, StochasticGame, as_stochastic, inputs
from gtsolve.planning import Plan
from gtsolve.planning.policies import as_policy
from gtsolve.solving import Solution

_POLICY_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".gts")


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    parser.add_argument(
        "solver",
        nargs="?",
        help="a solver with any options, such as correlated:coarse=true; for a stochastic game "
        "also value-iteration, policy-iteration, rcpi, relaxation or homotopy "
        "(default: what suits the game)",
    )
    parser.add_argument(
        "--discount",
        type=arguments.value,
        help="in place of the game's own, or one for each player; a matrix game is then repeated",
    )
    parser.add_argument(
        "--horizon",
        type=arguments.whole_number,
        help="end the game after so many steps; a matrix game is then repeated",
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="write the policy: .csv or .xlsx as a table, .gts for evaluate",
    )


def run(given: argparse.Namespace) -> None:
    game, reading = _game(given)
    name, options = (None, {}) if given.solver is None else arguments.named(given.solver)
    arguments.refuse(options, str(name), "game", "solver")
    file = None if given.out is None else arguments.output_file(given, given.out, _POLICY_SUFFIXES)
    result = gt.solve(game, name, **options)
    if file is not None:  # first, as a reader such as `head` may end the printing
        policy = as_policy(as_stochastic(game), result)
        if file.suffix.lower() == ".gts":
            gt.save(policy, file)
        else:
            write(policy, file, game=game)
    if given.json:
        is_plan = isinstance(result, Plan)
        document = _plan_document(game, result) if is_plan else _solution_document(result)
        print_json(document | {"reading": reading})
    else:
        print(*reading, f"{game!r}{_ending(game)}\n\n{result!r}", sep="\n")


def _game(given: argparse.Namespace) -> tuple[Any, list[str]]:
    discount, horizon = given.discount, given.horizon
    # A game is built with a discount, which a table may lack and rewards may depend on. But
    # Gambit's and stored files take none, named games only one, and 1 may need the horizon.
    if discount is not None and Path(given.game).suffix.lower() not in (".nfg", ".gts"):
        highest = float(inputs.numbers(discount, "--discount").max())
        if not (horizon and highest == 1):
            given.option = [*given.option, f"discount={highest}"]
    game, reading = arguments.game_and_reading(given)
    if not isinstance(game, StageGame | StochasticGame):
        raise InputError(f"{given.game} is a simulator with no model. Try `gtsolve learn` on it.")
    if horizon is None and discount is None:
        return game, reading
    if discount is None:
        discount = 1 if isinstance(game, StageGame) else game.discount
    game = as_stochastic(game)
    horizon = game.horizon if horizon is None else horizon
    return game.replace(discount=discount, horizon=horizon), reading


def _chances_of_ending(game: StochasticGame) -> np.ndarray:
    """By cell, and zero where the game is already over."""
    starts, after, chances, _ = game.dynamics
    ending = np.add.reduceat(np.where(after == END, chances, 0), starts[:-1])
    ending[game.cell_start[:-1][game.terminal]] = 0
    return ending


def _ending(game: StageGame | StochasticGame) -> str:
    if isinstance(game, StageGame) or not (chances := _chances_of_ending(game)).any():
        return ""
    low, high = (f"{end:.6g}" for end in (chances[chances > 0].min(), chances.max()))
    cells = f"{np.count_nonzero(chances):,} of its {game.n_cells:,} joint actions"
    if low == "1":
        return f"\nThe game ends after {cells}."
    return (
        f"\nThe game can end after {cells}: their chances of a next state fall short of 1 by "
        f"{low if low == high else f'{low} to {high}'}."
    )


def _solution_document(solution: Solution) -> dict[str, Any]:
    game = solution.game
    return {
        "game": game.title,
        "players": game.players,
        "actions": game.actions,
        "solver": solution.solver,
        "concept": solution.concept,
        "regret": solution.regret,
        "values": solution.values,
        "strategies": solution.strategies,
        "joint": solution.correlation,
    }


def _plan_document(game: StochasticGame, plan: Plan) -> dict[str, Any]:
    policy: Policy = plan.policy
    return {
        "game": game.title,
        "players": game.players,
        "actions": game.actions,
        "states": list(game.states),
        "discount": game.discount,
        "horizon": policy.horizon,
        "can_end": _chances_of_ending(game).any(),
        "method": plan.method,
        "concept": plan.concept,
        "iterations": plan.iterations,
        "error_bound": plan.error_bound,
        "exploitability": plan.exploitability,
        "gains": plan.report.gains,
        "values": plan.report.values,
        "state_values": plan.values,
        "strategies": policy.strategies,
        "joint": policy.joint,
    }
