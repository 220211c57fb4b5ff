"""Does "win or learn fast" help on soccer? With a ratio of 1, WoLF-PHC is plain hill-climbing."""

import argparse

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
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--seeds", type=float)
    parser.add_argument("--steps", type=float)
    parser.add_argument("--figure")
    main(**vars(parser.parse_args()))
