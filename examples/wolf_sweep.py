"""Does "win or learn fast" help on soccer? With a ratio of 1, WoLF-PHC is plain hill-climbing.

Usage: python examples/wolf_sweep.py [SEEDS [STEPS [FIGURE]]]
"""

import sys

import gtsolve as gt


def main(seeds=10, steps=1_000_000, figure="wolf_sweep.png"):
    step_sizes = {start: gt.Schedule.decay(start, scale=100) for start in (0.003, 0.01, 0.03)}
    study = gt.compare(
        gt.make("soccer"),
        ["wolf-phc"],
        grid={"step_size": step_sizes, "ratio": [1, 4, 16]},
        seeds=int(seeds),
        steps=int(steps),
    )
    print(study)
    study.plot(figure)
    return study


if __name__ == "__main__":
    main(*sys.argv[1:])
