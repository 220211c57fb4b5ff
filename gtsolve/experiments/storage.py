"""`save` and `load`."""

import os
from pathlib import Path
from typing import Any

from gtsolve.errors import InputError
from gtsolve.experiments import archive, folder, stored_games, stored_runs, stored_studies
from gtsolve.experiments.study import Study
from gtsolve.formats.readers import readers
from gtsolve.games import Policy, StageGame, StochasticGame
from gtsolve.learning import Run
from gtsolve.learning.history import Metrics
from gtsolve.paths import as_path

RUN_FILE = "run.gts"
"""What a run is called in the folder that `gtsolve learn --out` writes."""

_PACKERS: dict[str, tuple[type, Any]] = {
    "stage game": (StageGame, stored_games.pack_stage_game),
    "stochastic game": (StochasticGame, stored_games.pack_game),
    "policy": (Policy, stored_games.pack_policy),
    "run": (Run, stored_runs.pack_run),
    "study": (Study, lambda study: stored_studies.pack_study(study.results)),
}
_UNPACKERS = {
    "stage game": stored_games.unpack_stage_game,
    "stochastic game": stored_games.unpack_game,
    "policy": stored_games.unpack_policy,
    "study": lambda content: Study(stored_studies.unpack_study(content)),
}


def save(
    thing: StageGame | StochasticGame | Policy | Run | Study, path: str | os.PathLike[str]
) -> None:
    """Store a game, a policy, a run or a study in one file, by custom named `*.gts`.

    The file is replaced whole or not at all, and holds no pickle.
    """
    file = as_path(path)
    if file.suffix.lower() in readers:
        raise InputError(
            f"{file}: gtsolve.save has a format of its own, so name the file *.gts. "
            "For a table, use gtsolve.write."
        )
    for kind, (accepted, pack) in _PACKERS.items():
        if isinstance(thing, accepted):
            return archive.write(file, kind, pack(thing))
    hint = " Save its policy." if hasattr(thing, "policy") else ""
    raise InputError(
        f"A game, a Policy, a Run or a Study can be saved, not a {type(thing).__name__}.{hint}"
    )


def load(
    path: str | os.PathLike[str],
    *,
    environment: Any = None,
    agents: Any = None,
    metrics: Metrics = (),
) -> Any:
    """Open a file that `save` wrote, or the folder of a study or of `gtsolve learn --out`.

    A run always opens and shows its results. To `resume` it, pass again what no file can hold,
    as it was passed to `learn`. All other settings come from the file.

    Parameters
    ----------
    environment: the simulator, if the run had one.
    agents: if they have a solver of your own or, on a simulator, a script or `observe`.
    metrics: your own functions.
    """
    file = as_path(path)
    if file.is_dir():
        if (file / folder.STUDY_FILE).exists():
            return Study(folder.read_study(file))
        file = _run_in(file)
    kind, content = archive.read(file)
    with archive.understanding(file):
        if kind == "run":
            return stored_runs.unpack_run(content, environment, agents, metrics)
        if kind not in _UNPACKERS:
            raise InputError(f"It holds a {kind}, which cannot be opened on its own.")
        if environment is not None or agents is not None or metrics:
            raise InputError(f"It holds a {kind}. Only a run takes further arguments.")
        return _UNPACKERS[kind](content)


def _run_in(directory: Path) -> Path:
    if not (directory / RUN_FILE).exists():
        raise InputError(f"{directory} holds neither {folder.STUDY_FILE} nor {RUN_FILE}.")
    return directory / RUN_FILE
