"""Tile coding for a continuous state, from the public interfaces alone.

The agent observes which tiles are active, and its Q is the sum of their weights. With a learning
rate of 1 the loop hands the solver each step's target, and the solver moves the weights towards it.
A combination of tiles takes its strategy from the weights when it is first met, and again after
each step from it.
"""

import math

import numpy as np

import gtsolve as gt

TILINGS, BINS = 8, 8


class Raft:
    """Paddle from anywhere on the unit square to the north-east corner, round a whirlpool."""

    actions = (("north", "south", "east", "west"),)
    discount = 0.95

    def reset(self, rng):
        self.rng, self.place = rng, tuple(rng.random(2).tolist())
        return self.place

    def step(self, actions):
        way = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}[actions[0]]
        moved = self.place + 0.05 * np.array(way) + self.rng.normal(0, 0.01, 2)
        self.place = tuple(moved.clip(0, 0.999).tolist())
        cost = 10 if math.dist(self.place, (0.5, 0.5)) < 0.2 else 1
        return self.place, [-cost], min(self.place) > 0.9, False


class TileCoder(gt.Solver):
    """Q-learning on weights that all states share, so one instance serves one run."""

    name = "tile-coder"
    view = gt.View.OWN
    learning_rate = 1.0

    def __init__(self, actions, step_size=0.5):
        self.weights = np.zeros((TILINGS * (BINS + 1) ** 2, actions))
        self.step_size, self.seen = step_size, None

    def observe(self, place, player):
        x, y = (BINS * each for each in place)
        self.seen = tuple(
            (k * (BINS + 1) + int(x + k / TILINGS)) * (BINS + 1) + int(y + (3 * k / TILINGS) % 1)
            for k in range(TILINGS)
        )
        return self.seen

    def memory_size(self, actions):
        return TILINGS

    def update(self, stage):
        if stage.count == 0:  # the first answer is asked for as soon as the tiles are seen
            stage.memory[:] = self.seen
        tiles = stage.memory.astype(int)
        if stage.played >= 0:
            error = stage.payoffs[0, stage.played] - self.weights[tiles, stage.played].sum()
            self.weights[tiles, stage.played] += self.step_size * error / TILINGS
        q = self.weights[tiles].sum(axis=0)
        stage.strategy[:] = np.arange(len(q)) == q.argmax()
        stage.values[0] = q.max()


def main(steps=30_000, seed=0):
    """The mean return in the last quarter of training, with tiles and with a table as large."""
    coder = TileCoder(actions=4)
    side = math.ceil(math.sqrt(len(coder.weights)))

    def square(place, player):
        return tuple(int(side * each) for each in place)

    agents = {
        "tiles": gt.Agent(coder, observe=coder.observe),
        "table": gt.Agent("q-learning", observe=square, learning_rate=coder.step_size),
    }
    settings = {"exploration": 0.1, "episode_length": 200, "records": 4, "seed": seed}
    runs = {name: gt.learn(Raft(), agent, steps, **settings) for name, agent in agents.items()}
    return {name: run.history["return"][-1, 0] for name, run in runs.items()}


if __name__ == "__main__":
    for name, mean_return in main().items():
        print(f"{name}: a mean return of {mean_return:.1f}")
