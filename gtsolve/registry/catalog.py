"""Looking up one kind of record by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

from gtsolve.errors import InputError, PluginError, unknown
from gtsolve.registry.discovery import Origin, plugins

Record = TypeVar("Record")


@dataclass(frozen=True)
class Entry(Generic[Record]):
    record: Record
    origin: Origin


class Catalog(Generic[Record]):
    """The records that plugins give through one hook.

    A record answers to its `name` and its `aliases`, in any letter case and with `_` for `-`.
    `distribution/name` picks one of two that share a name.
    """

    def __init__(self, noun: str, hook: str, kind: type[Record]) -> None:
        self._noun, self._hook, self._kind = noun, hook, kind
        self._revision = -1
        self._entries: list[Entry[Record]] = []
        self._by_name: dict[str, list[Entry[Record]]] = {}

    def entries(self) -> list[Entry[Record]]:
        """Every record with its origin, by name."""
        self._refresh()
        return list(self._entries)

    def names(self) -> list[str]:
        """Every name and alias, in order."""
        self._refresh()
        return sorted(key for key in self._by_name if "/" not in key)

    def __contains__(self, name: str) -> bool:
        self._refresh()
        return _key(name) in self._by_name

    def __getitem__(self, name: str) -> Record:
        self._refresh()
        found = self._by_name.get(_key(name), [])
        if not found:
            error = unknown(self._noun, name, self.names())
            broken = (
                f"The {origin} is broken: {why}. " for origin, why in plugins.failures.items()
            )
            raise InputError(f"{''.join(broken)}{error}")
        if len(found) > 1:
            raise PluginError(
                f"The {self._noun} {name!r} comes from the "
                f"{' and the '.join(str(entry.origin) for entry in found)}. "
                f"Choose one, as in '{found[0].origin.distribution}/{name}'."
            )
        return found[0].record

    def _refresh(self) -> None:
        if self._revision == plugins.revision:
            return
        with plugins.lock:
            found = sorted(plugins.records(self._hook, self._kind), key=lambda pair: pair[0].name)
            entries = [Entry(record, origin) for record, origin in found]
            by_name: dict[str, list[Entry[Record]]] = {}
            for entry in entries:
                for name in _names(entry.record):
                    for key in (name, _key(f"{entry.origin.distribution}/{name}")):
                        by_name.setdefault(key, []).append(entry)
            self._entries, self._by_name, self._revision = entries, by_name, plugins.revision


def _key(name: str) -> str:
    return str(name).lower().replace("_", "-")


def _names(record: Any) -> set[str]:
    return {_key(name) for name in (record.name, *getattr(record, "aliases", ()))}


def missing_modules(modules: Iterable[str]) -> list[str]:
    """Those of `modules` that are not installed, found out without importing them."""
    return [module for module in modules if not _installed(module)]


@cache
def _installed(module: str) -> bool:
    return find_spec(module.partition(".")[0]) is not None
