"""A plugin that adds the solver `hedge` and the game `fishery`."""

import math
from dataclasses import dataclass

import gtsolve as gt


@dataclass(frozen=True)
class Hedge(gt.Solver):
    """Plays each action in proportion to exp(speed * the sum of its Q so far)."""

    name = "hedge"
    view = gt.View.OWN
    averaged = True

    speed: float = 0.1

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return actions[0]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q, score = stage.payoffs[0], stage.memory
        for action in range(len(q)):
            score[action] += q[action]
        top, total = score.max(), 0.0
        for action in range(len(q)):
            stage.strategy[action] = math.exp(self.speed * (score[action] - top))
            total += stage.strategy[action]
        for action in range(len(q)):
            stage.strategy[action] /= total
        stage.values[0] = q.max()


def fishery(capacity: int = 6, discount: float = 0.9) -> gt.StochasticGame:
    """Two boats share a stock of fish, which grows back unless they take the last one."""

    def actions(stock: int) -> list[list[str]]:
        return [["rest", "fish"] if stock >= 2 else ["rest"]] * 2

    def step(stock: int, played: tuple[str, ...]) -> list[tuple[float, int | None, list[int]]]:
        catches = [int(action == "fish") for action in played]
        left = stock - sum(catches)
        if left == 0:
            return [(1, None, catches)]
        return [(0.5, left, catches), (0.5, min(left + 1, capacity), catches)]

    return gt.StochasticGame.from_function(capacity, actions, step, discount, title="Fishery")


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Hedge()]


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("fishery", fishery)]
