"""Finding solvers, environments and readers by name."""

from gtsolve.registry.catalog import Catalog, Entry
from gtsolve.registry.discovery import broken_plugins, register, unregister
from gtsolve.registry.hooks import hookimpl
from gtsolve.registry.recipes import Recipe, environments, make

__all__ = [
    "Catalog",
    "Entry",
    "Recipe",
    "broken_plugins",
    "environments",
    "hookimpl",
    "make",
    "register",
    "unregister",
]
