"""The solver contract, and the check of every answer."""

from gtsolve.solving.batch import BatchSolution, solve_batch
from gtsolve.solving.functions import as_solver
from gtsolve.solving.lookup import SolverLike, solver, solvers
from gtsolve.solving.schedules import Schedule, scheduled
from gtsolve.solving.single import solve_stage
from gtsolve.solving.solution import Solution
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, Stage, View, give_up, play_pure

__all__ = [
    "BatchSolution",
    "Concept",
    "Schedule",
    "Solution",
    "Solver",
    "SolverLike",
    "Stage",
    "View",
    "as_solver",
    "give_up",
    "play_pure",
    "scheduled",
    "solve_batch",
    "solve_stage",
    "solver",
    "solvers",
]
