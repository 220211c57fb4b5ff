import pytest
from hypothesis import HealthCheck, settings

import gtsolve as gt
from gtsolve.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def cli(capsys):
    """Runs `gtsolve WORDS...` in this process, and gives its status, output and error output."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def register():
    """Registers plugins for one test."""
    plugins = []

    def add(plugin):
        gt.register(plugin)
        plugins.append(plugin)

    yield add
    for plugin in plugins:
        gt.unregister(plugin)
