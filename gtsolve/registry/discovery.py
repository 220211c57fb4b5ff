"""Loading plugins from entry points, each on its own so that a broken one hides no other."""

import threading
from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import Any, NamedTuple

import pluggy

from gtsolve.errors import PluginError
from gtsolve.registry import hooks

_HERE = "this program"


class Origin(NamedTuple):
    distribution: str
    plugin: str

    def __str__(self) -> str:
        return f"plugin {self.plugin!r} of {self.distribution}"


class Plugins:
    """The installed and the registered plugins. Entry points are loaded at the first look-up."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.revision = 0
        self.failures: dict[Origin, str] = {}
        self._manager = pluggy.PluginManager("gtsolve")
        self._manager.add_hookspecs(hooks)
        self._origins: dict[str, Origin] = {}
        self._discovered = False

    def add(self, plugin: object, origin: Origin) -> None:
        with self.lock:
            name = f"{origin.distribution}/{origin.plugin}"
            if origin.distribution == _HERE and self._manager.has_plugin(name):
                self.remove(self._manager.get_plugin(name))  # a notebook's cell, run again
            self._manager.register(plugin, name)
            self._origins[name] = origin
            self.revision += 1
            try:
                self._manager.check_pending()
                if not self._manager.get_hookcallers(plugin):
                    raise ValueError("none of its functions is marked with @gtsolve.hookimpl")
            except (ValueError, pluggy.PluginValidationError):
                self.remove(plugin)
                raise

    def remove(self, plugin: object) -> None:
        with self.lock:
            if name := self._manager.get_name(plugin):
                self._manager.unregister(plugin)
                self.failures.pop(self._origins.pop(name), None)
                self.revision += 1

    def records(self, hook: str, kind: type) -> Iterator[tuple[Any, Origin]]:
        """What each plugin hands over through `hook`. One that fails is noted and passed over."""
        self._discover()
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            origin = self._origins[implementation.plugin_name]
            try:
                records = _checked(implementation.function(), hook, kind)
            except (Exception, SystemExit) as error:
                self.failures[origin] = f"{type(error).__name__}: {error}"
            else:
                yield from ((record, origin) for record in records)

    def _discover(self) -> None:
        if self._discovered:
            return
        self._discovered = True
        distributions: dict[object, str] = {}  # reading a distribution's name parses its metadata
        for entry in entry_points(group="gtsolve"):
            if entry.dist not in distributions:
                distributions[entry.dist] = entry.dist.name if entry.dist else "unknown"
            origin = Origin(distributions[entry.dist], entry.name)
            try:
                self.add(entry.load(), origin)
            except (Exception, SystemExit) as error:
                self.failures[origin] = f"{type(error).__name__}: {error}"


def _checked(result: Any, hook: str, kind: type) -> list[Any]:
    is_one = isinstance(result, kind | str) or not hasattr(result, "__iter__")
    records = [result] if is_one else list(result)
    for record in records:
        if not isinstance(record, kind):
            raise TypeError(f"{hook} returned {record!r}, not a {kind.__name__}")
        if not isinstance(getattr(record, "name", None), str) or not getattr(record, "name", ""):
            raise TypeError(f"{hook} returned a {type(record).__name__} without a name")
        for field in ("aliases", "requires"):
            names = getattr(record, field, ())
            if not isinstance(names, tuple | list) or not all(isinstance(n, str) for n in names):
                raise TypeError(f"{field} must be a tuple of names, not {names!r}")
        _ = getattr(record, "options", None), getattr(record, "summary", None)  # may raise
    return records


plugins = Plugins()


def register(plugin: object) -> None:
    """Add a plugin without installing it: a module or an object with hook implementations."""
    name = getattr(plugin, "__name__", type(plugin).__name__)
    try:
        plugins.add(plugin, Origin(_HERE, name))
    except (ValueError, pluggy.PluginValidationError) as error:
        raise PluginError(f"The plugin {name!r} cannot be registered: {error}") from None


def unregister(plugin: object) -> None:
    """Undo `register`."""
    plugins.remove(plugin)


def broken_plugins() -> dict[Origin, str]:
    """The plugins that have failed in the look-ups so far, each with its error."""
    return dict(plugins.failures)
