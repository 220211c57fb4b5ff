import subprocess
import sys

import pytest

import gtsolve as gt
from gtsolve import bridges


@pytest.mark.parametrize(
    ("bridge", "module", "package"),
    [
        (bridges.from_openspiel, "pyspiel", "open_spiel"),
        (bridges.from_gymnasium, "gymnasium", "gymnasium"),
        (bridges.from_pettingzoo, "pettingzoo", "pettingzoo"),
        (bridges.to_pettingzoo, "pettingzoo", "pettingzoo"),
        (bridges.to_quantecon, "quantecon.game_theory", "quantecon"),
        (bridges.from_quantecon, "quantecon.game_theory", "quantecon"),
    ],
)
def test_a_missing_library_is_named(bridge, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(gt.PluginError, match=f"pip install {package}$"):
        bridge("anything")


def test_no_library_is_imported_before_it_is_used():
    libraries = {"pyspiel", "gymnasium", "pettingzoo", "quantecon", "nashpy"}
    script = (
        "import sys, gtsolve.bridges; gtsolve.registry.environments['openspiel'];"
        f"print({libraries} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
