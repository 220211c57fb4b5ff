"""The example distribution, installed into an environment of its own and used from the CLI."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"


@pytest.fixture(scope="module")
def gtsolve(tmp_path_factory):
    """The new environment borrows gtsolve and its dependencies, so it needs no network."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": str(home), "platbase": str(home)})
    borrow = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    Path(paths["purelib"], "borrow.pth").write_text(borrow)
    python = Path(paths["scripts"], "python")
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", EXAMPLE]
    subprocess.run([python, "-m", "pip", *install], check=True)

    def run(*words):
        command = [python, "-m", "gtsolve", *map(str, words), "--json"]
        return json.loads(subprocess.check_output(command, cwd=home))

    run.python = python
    return run


def test_it_is_listed_with_its_distribution(gtsolve):
    listed = gtsolve("list")
    records = listed["solvers"] + listed["games"]
    added = [each["name"] for each in records if each["distribution"] == "gtsolve-example"]
    assert added == ["hedge", "fishery"]


def test_it_solves_learns_and_passes_the_checks(gtsolve):
    assert gtsolve("solve", "fishery")["exploitability"] < 1e-6
    assert gtsolve("solve", "prisoners-dilemma", "hedge:speed=1000")["regret"] < 1e-6
    assert gtsolve("learn", "prisoners-dilemma", "hedge", "--seed", 0)["exploitability"] < 0.05
    assert gtsolve("check", "hedge")["failure"] is None


def test_it_works_in_a_study_here_and_on_dask_workers(gtsolve):
    study = ["compare", "fishery", "hedge", "--seeds", 2, "--steps", 2000]
    local = gtsolve(*study)
    assert local["summary"][0]["learner"] == "hedge"

    distributed = pytest.importorskip("distributed")
    here = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, **here) as cluster:
        address = cluster.scheduler_address
        options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        worker = subprocess.Popen([gtsolve.python, "-m", "dask", "worker", address, *options])
        try:
            assert gtsolve(*study, "--scheduler", address)["summary"] == local["summary"]
        finally:
            worker.kill()
            worker.wait()
