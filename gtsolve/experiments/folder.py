"""A study on disk. No file is ever changed in place, so a crash at any moment spoils nothing.

`study.gts` has the settings and the results. While the study runs, new results go into
`part-*.gts` files beside it; at the end these are merged into it and removed. Writers take turns
by a lock, so several processes may fill one folder.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gtsolve.errors import InputError
from gtsolve.experiments import archive
from gtsolve.experiments.outline import Outline
from gtsolve.experiments.results import Results
from gtsolve.experiments.stored_games import Content
from gtsolve.experiments.stored_studies import pack_runs, pack_study, unpack_runs, unpack_study
from gtsolve.experiments.trial import Result, Trial

if TYPE_CHECKING:
    from filelock import BaseFileLock

STUDY_FILE = "study.gts"
_RANDOM_NAME = "[0-9a-f]" * 16
_PARTS, _DRAFTS = f"part-{_RANDOM_NAME}.gts", f".{_RANDOM_NAME}.gts"
_SECONDS_BETWEEN_PARTS = 1.0


def lock(file: Path) -> "BaseFileLock":
    """Make the folder of a file, and give its lock. The system frees it if its holder dies."""
    from filelock import FileLock

    if file.parent.is_file():
        raise InputError(f"Results go into a folder, but {file.parent} is a file.")
    file.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(file.with_name(f".{file.name}.lock"))


class Folder:
    """Keeps the results of one study as they come in. `results` starts as those already there."""

    def __init__(self, path: Path, outline: Outline, seeds: list[int]) -> None:
        self.path, self.outline, self.seeds = path, outline, seeds
        self._unsaved: dict[Trial, Result] = {}
        self._saved_at = time.monotonic()
        self._lock = lock(path / STUDY_FILE)
        with self._lock:
            self.results = self._merge().ended

    def add(self, finished: list[tuple[Trial, Result]]) -> None:
        self._unsaved.update(finished)
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_PARTS:
            self._save_part()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._save_part()
        with self._lock:
            self._merge()
            for draft in self.path.glob(_DRAFTS):  # left by a process that was killed as it wrote
                draft.unlink(missing_ok=True)

    def _save_part(self) -> None:
        if self._unsaved:
            seeds = sorted({trial.seed for trial in self._unsaved})
            runs = pack_runs(Results(self.outline, seeds, self._unsaved))
            part = self.path / _PARTS.replace(_RANDOM_NAME, os.urandom(8).hex())
            with self._lock:
                archive.write(part, "part", {"digests": self.outline.digests, "runs": runs})
            self._unsaved, self._saved_at = {}, time.monotonic()

    def _merge(self) -> Results:
        """Bring all results into the one file, unless it has them already."""
        file, parts = self.path / STUDY_FILE, sorted(self.path.glob(_PARTS))
        stored = _read(file) if file.exists() else Results(self.outline, [], {})
        _require_same(self.path, stored.outline.digests, self.outline.digests)
        merged = _with_parts(stored, _read_parts(parts), {*stored.seeds, *self.seeds})
        if parts or len(merged.seeds) > len(stored.seeds):
            archive.write(file, "study", pack_study(merged))
        for part in parts:
            part.unlink(missing_ok=True)
        return merged


def read_study(path: Path) -> Results:
    """All that a folder holds, finished or not. It needs no lock, and so no right to write."""
    parts = _read_parts(sorted(path.glob(_PARTS)))  # first: one that vanishes is then in the file
    stored = _read(path / STUDY_FILE)
    return _with_parts(stored, parts, stored.seeds)


def _read(file: Path) -> Results:
    content = _content(file, "study")
    with archive.understanding(file):
        return unpack_study(content)


def _content(file: Path, kind: str) -> Any:
    stored = archive.read(file)
    if stored.kind != kind:
        raise InputError(f"{file}: It holds a {stored.kind}, not a {kind}.")
    return stored.content


def _read_parts(files: list[Path]) -> dict[Path, Content]:
    parts = {}
    for file in files:
        with suppress(FileNotFoundError):
            parts[file] = _content(file, "part")
    return parts


def _with_parts(study: Results, parts: dict[Path, Content], seeds: Iterable[int]) -> Results:
    results = dict(study.ended)
    for part, content in parts.items():
        with archive.understanding(part):
            _require_same(part.parent, content["digests"], study.outline.digests)
            for trial, result in unpack_runs(content["runs"]).items():
                if trial not in results or results[trial].error is not None:
                    results[trial] = result
    return Results(study.outline, sorted(seeds), results)


def _require_same(path: Path, stored: dict[str, str], wanted: dict[str, str]) -> None:
    if differing := [name for name in wanted if stored.get(name) != wanted[name]]:
        raise InputError(
            f"{path} holds a study that differs in its {' and '.join(differing)}. "
            "Nothing was changed. Choose another folder, or use the same settings."
        )
