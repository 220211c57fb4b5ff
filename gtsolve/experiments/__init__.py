"""Studies over many seeds and settings, and the storage of games, policies, runs and studies."""

from gtsolve.experiments.comparing import compare
from gtsolve.experiments.storage import load, save
from gtsolve.experiments.study import Study

__all__ = ["Study", "compare", "load", "save"]
