"""One learner for every solver and every game. The update rule is in `loop`."""

from gtsolve.learning.agent import Agent
from gtsolve.learning.learn import learn
from gtsolve.learning.playing import episode, play, tournament
from gtsolve.learning.run import Run
from gtsolve.learning.success import likeliest_path, success_rate

__all__ = [
    "Agent",
    "Run",
    "episode",
    "learn",
    "likeliest_path",
    "play",
    "success_rate",
    "tournament",
]
