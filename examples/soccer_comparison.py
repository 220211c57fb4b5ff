"""Four learners in self-play on Littman's soccer, graded by exact best response."""

import argparse

import gtsolve as gt


def main(seeds=30, steps=1_000_000, figure="soccer.png"):
    learners = ["minimax-q", "nash-q", "wolf-phc", "q-learning"]
    study = gt.compare(gt.make("soccer"), learners, seeds=int(seeds), steps=int(steps))
    print(study)
    study.plot(figure)
    return study


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--seeds", type=float)
    parser.add_argument("--steps", type=float)
    parser.add_argument("--figure")
    main(**vars(parser.parse_args()))
