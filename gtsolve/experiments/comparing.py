"""`compare`: learners x settings x seeds."""

import os
import warnings
from collections.abc import Iterable, Mapping, Set
from contextlib import closing, nullcontext
from functools import partial
from threading import Event
from typing import Any

from gtsolve.errors import InputError, PluginError
from gtsolve.experiments import metrics as metric_rules
from gtsolve.experiments import workers as pools
from gtsolve.experiments.design import Design, has_model
from gtsolve.experiments.fingerprint import fingerprint
from gtsolve.experiments.folder import Folder
from gtsolve.experiments.notes import notes
from gtsolve.experiments.outline import RECORD_FIELDS, SUMMARY_FIELDS, Outline, require_room
from gtsolve.experiments.results import Results
from gtsolve.experiments.stored_agents import pack_agent
from gtsolve.experiments.stored_games import pack_game, pack_stage_game
from gtsolve.experiments.study import Study
from gtsolve.experiments.sweep import Sweep, seeds_of
from gtsolve.experiments.trial import Result, Trial, TrialTraining, start
from gtsolve.experiments.values import or_custom
from gtsolve.games import StageGame, StochasticGame, inputs
from gtsolve.learning.history import Metrics
from gtsolve.paths import as_path
from gtsolve.planning import solve_stochastic
from gtsolve.progress import Progress
from gtsolve.registry.catalog import missing_modules


def compare(
    environment: Any,
    learners: Any,
    *,
    seeds: int | Iterable[int] = 10,
    steps: int = 1_000_000,
    grid: Mapping[str, Any] | None = None,
    metrics: Metrics | None = None,
    records: int = 20,
    workers: int | None = None,
    client: Any = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Study:
    """Run each learner with each combination of settings and each seed.

    A run is the one that `learn` gives for its seed, wherever it is played. One that fails is
    reported, and the others go on. Ctrl-C returns the runs that have ended.

    Parameters
    ----------
    environment: as for `learn`, or a function that builds a simulator.
    learners: a list, or a dict by name. Each is what `learn` takes as agents: a solver or an
        `Agent` for self-play, or a list with one for each player.
    seeds: how many, counted from 0, or the seeds themselves.
    grid: for each setting, the values to try: a list, or a dict by label.
    metrics: "exploitability", "value_error", "return", "reward", "win_rate", "length" or functions
        of a `Run`, in a list or by name in a dict. By default exploitability, or else reward.
    records: how many times each run is measured, at even intervals.
    workers: how many runs to play at once; by default, one for each core.
    client: a Dask `Client`, or a scheduler's address, to play them there instead.
    out: a folder to keep the results in. Runs that it already holds are not played again.
    progress: whether to show a bar; by default in a terminal or a notebook.
    settings: of `learn` or `Agent`, or options of a solver. They go to every agent that has them.
    """
    steps = inputs.whole_number(steps, "steps")
    if metrics is None:
        metrics = metric_rules.EXPLOITABILITY if has_model(environment) else "reward"
    records = min(inputs.whole_number(records, "records"), steps)
    chosen = metric_rules.choose(metrics)
    seeds = seeds_of(seeds, records, len(chosen))
    sweep = Sweep(learners, {} if grid is None else grid, settings)
    require_room(sweep.size * len(seeds), records, len(chosen))
    design = Design(environment, sweep.variants(), steps, records, chosen)
    outline = _outline(design, _prepare(design), identified=out is not None)
    open_pool = _opener(design, workers, client, sweep.size * len(seeds))
    folder = None if out is None else Folder(as_path(out), outline, seeds)
    study = Study(Results(outline, seeds, _play(open_pool, sweep.size, seeds, folder, progress)))
    if not study.complete:
        warnings.warn(" ".join(notes(study.results)), IncompleteStudy, stacklevel=2)
    return study


class IncompleteStudy(UserWarning):
    """Some runs failed or were not played, so the means are over fewer than were asked for."""


def _prepare(design: Design) -> str:
    """Set each variant up once, so that bad settings are refused before any work.

    If the value error is asked for, solve the game. Return the environment's title.
    """
    gaps: dict[Any, metric_rules.ValueGap] = {}
    for variant in design.variants:
        _require_distinct_columns(variant.point.keys(), design.metrics.keys())
        training = TrialTraining(design.environment, variant, 0, Event())
        training.stop_at(**training.stops)
        game, title = training.source.game, training.source.title
        if metric_rules.VALUE_ERROR in design.metrics.values():
            if game is None:
                raise InputError("The value error needs a game with a known model.")
            if game.discount not in gaps:
                gaps[game.discount] = metric_rules.ValueGap(solve_stochastic(game).values)
            variant.gap = gaps[game.discount]
        start(design, variant, training)
        training.release()
    return title or "Study"


def _require_distinct_columns(axes: Set[str], metrics: Set[str]) -> None:
    if clashes := {*RECORD_FIELDS, *axes}.intersection(metrics):
        raise InputError(f"The table has a column {clashes.pop()!r}. Name the metric otherwise.")
    if clashes := {*RECORD_FIELDS, *SUMMARY_FIELDS, "error"}.intersection(axes):
        raise InputError(
            f"The results have a column {clashes.pop()!r}, so the grid cannot have an option of "
            "that name. Give a dict with a learner for each value."
        )


def _outline(design: Design, title: str, identified: bool) -> Outline:
    described = [
        {
            "learner": variant.learner,
            "point": variant.point,
            "self_play": not isinstance(variant.agents, list),
            "agents": list(map(pack_agent, variant.each_agent)),
            "settings": {name: or_custom(value) for name, value in variant.settings.items()},
        }
        for variant in design.variants
    ]
    undescribed = [
        (agent.solver, agent.solver.learning_rate, agent.knowledge)
        for variant in design.variants
        for agent in variant.each_agent
    ]
    parts = {
        "game": _as_stored(design.environment),
        "learners or settings": (described, undescribed),
        "steps or records": (design.steps, design.records),
        "metrics": design.metrics,
    }
    digests = {name: fingerprint(part) for name, part in parts.items()} if identified else {}
    metrics = {name: None if callable(each) else each for name, each in design.metrics.items()}
    return Outline(title, design.steps, design.records, metrics, described, digests)


def _as_stored(environment: Any) -> Any:
    """A game's stored form outlasts changes to its class."""
    if isinstance(environment, StageGame):
        return pack_stage_game(environment)
    return pack_game(environment) if isinstance(environment, StochasticGame) else environment


def _opener(design: Design, workers: int | None, client: Any, runs: int) -> pools.Opener:
    if client is None:
        return pools.local(design, workers, runs)
    if workers is not None:
        raise InputError("Give workers or a cluster, not both: a cluster has its own workers.")
    if missing_modules(["distributed"]):
        raise PluginError("A cluster needs Dask. Install it with: pip install 'gtsolve[dask]'")
    from gtsolve.experiments import cluster

    return partial(cluster.pool, pools.Parcel.of(design), client)


def _play(
    open_pool: pools.Opener,
    variant_count: int,
    seeds: list[int],
    folder: Folder | None,
    progress: bool | None,
) -> dict[Trial, Result]:
    results = folder.results if folder else {}
    # Seed by seed, so that a study that is cut short has treated all its learners alike.
    trials = [Trial(variant, seed) for seed in seeds for variant in range(variant_count)]
    trials = [each for each in trials if each not in results or results[each].error is not None]
    bar = Progress("Comparing", len(trials), unit="run", show=progress)
    with bar, folder or nullcontext(), closing(pools.results(open_pool, trials)) as batches:
        for finished in batches:
            results.update(finished)
            if folder:
                folder.add(finished)
            bar.advance(len(finished))
            if bar.interrupted:
                break
    return results
