"""Studies as the content of a stored file."""

from dataclasses import fields

import numpy as np

from gtsolve.experiments.outline import Outline, require_room
from gtsolve.experiments.results import Results
from gtsolve.experiments.stored_games import Content
from gtsolve.experiments.trial import Result, Trial


def pack_study(study: Results) -> Content:
    return vars(study.outline) | {"seeds": list(study.seeds), "runs": pack_runs(study)}


def unpack_study(content: Content) -> Results:
    outline = Outline(**{field.name: content[field.name] for field in fields(Outline)})
    seeds, runs = content["seeds"], unpack_runs(content["runs"])
    require_room(len(seeds) * len(outline.variants), outline.records, len(outline.metrics))
    study = Results(outline, seeds, runs)
    if len(study.ended) != len(content["runs"]["seed"]) or len(set(seeds)) < len(seeds):
        raise ValueError("the runs do not match the seeds and the learners")
    return study


def pack_runs(study: Results) -> Content:
    trials, results = list(study.ended), study.ended.values()
    no_values = np.zeros((0, len(study.columns)))
    return {
        "variant": np.array([trial.variant for trial in trials], np.int64),
        "seed": np.array([trial.seed for trial in trials], np.int64),
        "error": [result.error for result in results],
        "fallbacks": np.array([result.fallbacks for result in results], np.int64),
        "records": np.array([len(result.steps) for result in results], np.int64),
        "columns": list(study.columns),
        "step": np.concatenate([np.zeros(0, np.int64), *(result.steps for result in results)]),
        "values": np.concatenate([no_values, *map(study.values_of, results)]),
    }


def unpack_runs(runs: Content) -> dict[Trial, Result]:
    columns, ends = tuple(runs["columns"]), np.cumsum(runs["records"])
    if runs["values"].shape != (runs["records"].sum(), len(columns)):
        raise ValueError("the values do not match the runs")
    trials = map(Trial, runs["variant"].tolist(), runs["seed"].tolist())
    spans = map(slice, ends - runs["records"], ends)
    return {
        trial: Result(runs["step"][span], columns, runs["values"][span], fallbacks, error)
        if error is None
        else Result.failed(error)
        for trial, span, fallbacks, error in zip(
            trials, spans, runs["fallbacks"].tolist(), runs["error"], strict=True
        )
    }
