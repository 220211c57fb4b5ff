"""Checks that a solver or an environment keeps its side of the contract."""

from collections.abc import Callable, Hashable
from copy import copy
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np

from gtsolve import text
from gtsolve.errors import GtsolveError, PluginError
from gtsolve.games import Simulator, StageGame, StochasticGame, as_stochastic, inputs
from gtsolve.learning import learn
from gtsolve.registry import make
from gtsolve.solving import Solver, SolverLike, lookup, solve_batch, solve_stage

_LEARNING_STEPS, _SIMULATED_STEPS, _FEW = 40, 200, 10


class CheckError(GtsolveError, AssertionError):
    """A solver or an environment failed a check. `example` is the smallest case that was found."""

    def __init__(self, message: str, example: Any) -> None:
        super().__init__(message)
        self.example = example


class _Fault(Exception):
    """What is wrong with one example."""


def check_solver(solver: SolverLike, examples: int = 100) -> list[str]:
    """Try a solver on games of the kinds that it declares, harsh ones included.

    Returns what was checked, or raises `CheckError` with the smallest failing game. An adaptive
    solver need not converge, so it is tried in the learner only.
    """
    chosen, strategies = lookup.solver(solver), _strategies()
    kind = {"players": chosen.players, "zero_sum": chosen.zero_sum_only}
    lookup.require_fit(chosen, chosen.players or 2, chosen.zero_sum_only)
    harsh = strategies.stage_games(**kind)
    # A solver for any number of players may leave more than two to its fallback, as `nash` does.
    usual = kind | {"players": chosen.players or 2}
    generic = strategies.stage_games(**usual, min_actions=2, families=["generic"])
    on_its_own = {
        "passes the check on degenerate, tied and scaled games": (harsh, _answers),
        "needs no fallback on generic games": (generic, _answers_itself),
        "answers alike, whatever it solved before": (harsh, _answers_alike),
    }
    ragged = strategies.stochastic_games(**kind)
    in_the_learner = {"learns with ragged actions, alike for a seed": (ragged, _learns)}
    if chosen.is_compiled:  # before anything runs unchecked
        claim = f"{chosen.name} stays within its arrays"
        _search(ragged, partial(_stays_in_bounds, chosen), min(examples, _FEW), claim)
    checks = in_the_learner if chosen.approaches else on_its_own | in_the_learner
    for claim, (games, check) in checks.items():
        _search(games, partial(check, chosen), examples, f"{chosen.name} {claim}")
    return list(checks)


def check_environment(environment: Any, examples: int = 20) -> list[str]:
    """Try a game or a simulator, or the one that is registered under a name.

    Returns what was checked, or raises `CheckError`.
    """
    name = environment if isinstance(environment, str) else None
    built = make(name) if name else environment
    if isinstance(built, StageGame | StochasticGame):
        claim = "is built the same each time"
        if name and not _same_game(as_stochastic(built), as_stochastic(make(name))):
            raise CheckError(f"{name} is built differently each time. Give it a seed.", built)
        return ["has a valid model", *([claim] if name else [])]
    simulator, draw = Simulator(built), _strategies().st
    claim = "returns valid steps, and the same ones for the same seed"
    cases = draw.tuples(draw.integers(0, 1000), draw.integers(1, _SIMULATED_STEPS))
    _search(cases, lambda case: _replays(simulator, *case), examples, f"{simulator.title} {claim}")
    return [claim]


def _strategies() -> Any:
    try:
        from gtsolve.testing import strategies
    except ModuleNotFoundError:
        raise PluginError("The checks need Hypothesis: pip install hypothesis") from None
    return strategies


def _search(cases: Any, check: Callable[[Any], object], examples: int, claim: str) -> None:
    """Raise with the smallest case on which `check` does."""
    from hypothesis import HealthCheck, find, settings
    from hypothesis.errors import Flaky, NoSuchExample

    failures: list[tuple[Any, Exception]] = []

    def fails(case: Any) -> bool:
        try:
            check(case)
        except PluginError:
            raise
        except Exception as error:
            failures.append((case, error))
            return True
        return False

    effort = settings(
        max_examples=inputs.whole_number(examples, "examples"),
        database=None,
        deadline=None,  # the first case may have to compile
        suppress_health_check=list(HealthCheck),
    )
    try:
        find(cases, fails, settings=effort, random=Random(0))
    except NoSuchExample:
        return
    except Flaky:  # what is random fails at random, so the last failure must do
        pass
    case, error = failures[-1]
    cause = error if isinstance(error, GtsolveError | _Fault) else repr(error)
    raise CheckError(f"It is not true that {claim}.\n{cause}\n{_show(case)}", case) from error


def _show(case: Any) -> str:
    if isinstance(case, StageGame):
        return f"The smallest failing game is StageGame({case.payoffs.tolist()}):\n{case}"
    if isinstance(case, StochasticGame):
        rows: list[tuple[Any, ...]] = [("state", "actions", "(probability, next state, rewards)")]
        for state in case.states:
            for actions in product(*case.legal_actions(case.index(state))):
                rows.append((state, actions, [*map(tuple, case.outcomes(state, actions))]))
        return f"The smallest failing game is {case}\n{text.table(rows)}"
    return f"The smallest failing case is seed {case[0]} with {text.count(case[1], 'step')}."


def _answers(solver: Solver, game: StageGame) -> None:
    solve_stage(game, solver)


def _answers_itself(solver: Solver, game: StageGame) -> None:
    if (name := solve_stage(game, solver).solver) != solver.name:
        raise _Fault(f"{name} had to answer for it.")


def _answers_alike(solver: Solver, game: StageGame) -> None:
    batch = solve_batch([game.payoffs, -game.payoffs, game.payoffs], solver, workers=1)
    if any(not np.array_equal(each[0], each[2]) for each in batch.strategies):
        raise _Fault("Two answers differ. Keep state in stage.memory, and draw from stage.draw.")


def _learns(solver: Solver, game: StochasticGame) -> None:
    one, other = (learn(game, solver, _LEARNING_STEPS, seed=0, records=1) for _ in range(2))
    pairs = zip((one.values, *one.policy.strategies), (other.values, *other.policy.strategies))
    if not all(np.array_equal(*pair) for pair in pairs):
        raise _Fault("Two runs differ. Keep state in stage.memory, and draw from stage.draw.")
    if not learn(game, solver, 0, initial_q=1).values[~game.terminal].all():
        raise _Fault("A state whose payoffs are all 1 is valued at 0. Write stage.values[0].")


def _stays_in_bounds(solver: Solver, game: StochasticGame) -> None:
    """Plain Python names the faulty index, and checks `@inlined` steps too."""
    kernel: Any = type(solver).update
    plain = copy(solver)
    object.__setattr__(
        plain, "__class__", type("Plain", (type(solver),), {"update": kernel.function})
    )
    try:
        learn(game, plain, _FEW, seed=0, records=1)
    except GtsolveError as error:  # other faults may be due to running it uncompiled
        if isinstance(error.__cause__, IndexError) and "out of bounds" in str(error):
            raise


def _same_game(one: StochasticGame, other: StochasticGame) -> bool:
    arrays = ([*game.dynamics, *game.legal, game.start] for game in (one, other))
    return all(map(np.array_equal, *arrays))


def _replays(simulator: Simulator, seed: int, steps: int) -> None:
    legal: dict[Hashable, Any] = {}
    first, second = (_random_play(simulator, seed, steps, legal) for _ in range(2))
    for step, (one, other) in enumerate(zip(first, second)):
        if one != other:
            raise _Fault(
                f"Step {step + 1} was {one} and then {other}. "
                "Set everything afresh in reset, and draw only from the generator that it gets."
            )


def _random_play(
    simulator: Simulator, seed: int, steps: int, legal: dict[Hashable, Any]
) -> list[Any]:
    rng, chooser = np.random.default_rng(seed), Random(seed)
    state, log = simulator.reset(rng), []
    for _ in range(steps):
        allowed = simulator.legal(state)
        if legal.setdefault(state, allowed) != allowed:
            raise _Fault(
                f"The legal actions in state {state!r} change. Put the cause in the state."
            )
        played = tuple(names[chooser.choice(own)] for names, own in zip(simulator.actions, allowed))
        after, _, terminated, truncated = result = simulator.step(played)
        log.append((state, played, result))
        state = simulator.reset(rng) if terminated or truncated else after
    return log
