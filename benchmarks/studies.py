"""A study of minimax-Q, Nash-Q, WoLF-PHC and Q-learning on soccer: 30 seeds of a million steps,
with 20 exact grades each.

Two workers are timed against one by the wall clock, so this needs two idle cores; both must give
the same table. The cost of grading is the processor time that the study takes beyond one which
measures nothing; a ratio of 3 to the rest is a quarter of the whole.
"""

import time

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

LEARNERS = ["minimax-q", "nash-q", "wolf-phc", "q-learning"]
SEEDS, STEPS = 30, 1_000_000


def timed(game, **settings):
    """The wall-clock time, the processor time and the study."""
    began = time.perf_counter()
    used, study = seconds(
        lambda: gt.compare(game, LEARNERS, seeds=SEEDS, steps=STEPS, progress=False, **settings),
        repeats=1,
    )
    assert study.complete
    return time.perf_counter() - began, used, study


def comparisons():
    game = gt.make("soccer")
    gt.compare(game, LEARNERS, seeds=1, steps=STEPS)
    one, graded, alone = timed(game, workers=1)
    two, _, together = timed(game, workers=2)
    assert alone.table.equals(together.table)
    yield Comparison("Soccer study on two cores, by the wall clock", two, "one core", one, 1.8)
    _, ungraded, _ = timed(game, workers=1, metrics="reward")
    yield Comparison("Grading in that study", graded - ungraded, "all the rest", ungraded, 3)
