"""One learner for every solver and every game. The update rule is in `loop`."""

from gtsolve.learning.agent import Agent
from gtsolve.learning.learn import learn
from gtsolve.learning.run import Run

__all__ = ["Agent", "Run", "learn"]
