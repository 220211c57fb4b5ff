"""The hooks that a plugin may implement. Each returns a list of light records."""

from collections.abc import Iterable

import pluggy

hookspec = pluggy.HookspecMarker("gtsolve")
hookimpl = pluggy.HookimplMarker("gtsolve")


@hookspec
def gtsolve_solvers() -> Iterable[object]:  # type: ignore[empty-body]
    """Instances of `Solver`, with their default options."""


@hookspec
def gtsolve_environments() -> Iterable[object]:  # type: ignore[empty-body]
    """A `Recipe` for each game or simulator."""


@hookspec
def gtsolve_readers() -> Iterable[object]:  # type: ignore[empty-body]
    """A `Reader` for each file format."""
