"""Importing a library that gtsolve does not depend on."""

from importlib import import_module
from typing import Any

from gtsolve.errors import PluginError


def require(module: str, package: str) -> Any:
    """Import `module`, or say that `package` must be installed."""
    try:
        return import_module(module)
    except ImportError as error:
        raise PluginError(
            f"This needs {package} ({error}). Install it with: pip install {package}"
        ) from error
