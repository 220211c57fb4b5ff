"""`python -m benchmarks [NAME ...]` prints a Markdown table of ratios for each module."""

import os
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Comparison


def duration(seconds: float) -> str:
    units = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
    unit = next((unit for unit, size in units.items() if seconds >= size), "ns")
    return f"{seconds / units[unit]:.3g} {unit}"


def line(comparison: Comparison) -> str:
    job, ours, peer, theirs, target = comparison
    cells = [job, duration(ours), peer, "not installed" if peer else "", "", ""]
    if theirs is not None:
        ratio = theirs / ours
        cells[3:5] = duration(theirs), f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"
        if target is not None:
            cells[5] = f"{target:g}x" + ("" if ratio >= target else ", missed")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):  # before NumPy is imported
        os.environ[f"{library}_NUM_THREADS"] = "1"
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    names = [file.stem for file in files if "def comparisons(" in file.read_text()]
    if strays := set(sys.argv[1:]) - set(names):
        sys.exit(f"No benchmark is called {', '.join(strays)}. Choose from: {', '.join(names)}.")
    for name in sys.argv[1:] or names:
        module = import_module(f"benchmarks.{name}")
        print(f"\n### {name}\n\n{module.__doc__.strip()}\n")
        print("| job | gtsolve | peer | peer's time | ratio | target |\n|---|---|---|---|---|---|")
        for comparison in module.comparisons():
            print(line(comparison), flush=True)


if __name__ == "__main__":
    main()
