"""Minimax-Q on soccer, per step, against a numba loop written for that job alone around QuantEcon's
`minmax`. Both use exploration 0.5 and the rate 4 / (4 + visits), and must reach about the same
exploitability. Ours includes setting the run up and checking every answer.
"""

import numba
import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

EXPLORATION, SCALE = 0.5, 4


def peer_loop(minmax):
    @numba.njit
    def draw(strategy):
        if np.random.random() < EXPLORATION:
            return np.random.randint(len(strategy))
        left = np.random.random()
        for action in range(len(strategy) - 1):
            left -= strategy[action]
            if left < 0:
                return action
        return len(strategy) - 1

    @numba.njit
    def learn(outcome_start, next_state, probability, rewards, starts, discount, steps):
        np.random.seed(0)
        states = (len(outcome_start) - 1) // 25
        q, visits, values = np.zeros((states, 5, 5)), np.zeros((states, 5, 5)), np.zeros(states)
        mine, theirs = np.full((states, 5), 0.2), np.full((states, 5), 0.2)
        state = -1
        for _ in range(steps):
            if state < 0:
                state = starts[np.random.randint(len(starts))]
            a, b = draw(mine[state]), draw(theirs[state])
            outcome = outcome_start[state * 25 + a * 5 + b]
            outcome += np.random.random() >= probability[outcome]
            after = next_state[outcome]
            target = rewards[outcome, 0] + (discount * values[after] if after >= 0 else 0.0)
            q[state, a, b] += SCALE / (SCALE + visits[state, a, b]) * (target - q[state, a, b])
            visits[state, a, b] += 1
            values[state], x, y = minmax(q[state])
            for action in range(5):
                mine[state, action], theirs[state, action] = x[action], y[action]
            state = after
        return mine, theirs

    return learn


def compare(game, steps, peer):
    settings = {"exploration": EXPLORATION, "learning_rate": gt.Schedule.decay(1, SCALE), "seed": 0}
    gt.learn(game, "minimax-q", 1_000_000, **settings)
    ours, run = seconds(lambda: gt.learn(game, "minimax-q", steps, **settings))
    job = f"{game.title}, {steps:,} steps"
    if peer is None:
        return Comparison(job, ours / steps, "QuantEcon loop")
    model = (*game.dynamics, np.flatnonzero(game.start), game.discount)
    peer(*model, 10)
    theirs, strategies = seconds(lambda: peer(*model, steps))
    their_policy = [
        np.maximum(each, 0) / np.maximum(each, 0).sum(1)[:, None] for each in strategies
    ]
    grades = [gt.evaluate(game, policy).exploitability for policy in (run.policy, their_policy)]
    assert grades[0] <= 3 * grades[1], grades
    job += f" (exploitability {grades[0]:.2g} against {grades[1]:.2g})"
    return Comparison(job, ours / steps, "QuantEcon loop", theirs / steps, target=3)


def comparisons():
    try:
        from quantecon.optimize import minmax
    except ImportError:
        peer = None
    else:
        peer = peer_loop(minmax)
    yield compare(gt.make("soccer"), 1_000_000, peer)
    yield compare(gt.make("soccer"), 10_000_000, peer)
    yield compare(gt.make("soccer", rows=10, columns=14), 10_000_000, peer)
