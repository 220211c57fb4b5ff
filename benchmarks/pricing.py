"""The pricing example's learners, per step, against a numba loop written for that game alone.

Both have the same rate, exploration, initial Q and stopping rule, and must reach a profit gain well
above Nash's. The peer keeps each state's greedy action and decays exploration by multiplying.
Ours includes setting the run up and checking every answer.
"""

import math

import numba
import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds
from examples import pricing

RUNS, RATE, DECAY = 8, 0.15, math.exp(-4e-6)


@numba.njit
def peer(profits, initial_q, discount, patience, rng):
    """The number of steps until the greedy actions were stable, and the profit of greedy play."""
    prices = len(profits)
    q = np.empty((2, prices * prices, prices))
    q[:] = initial_q
    greedy = np.full((2, prices * prices), initial_q.argmax())
    played = np.zeros(2, np.int64)
    state, exploration, steps, last_change = int(rng.random() * prices**2), 1.0, 0, 0
    while steps - last_change < patience:
        for firm in range(2):
            draw = rng.random()
            explores = draw < exploration
            played[firm] = int(draw / exploration * prices) if explores else greedy[firm, state]
        after = played[0] * prices + played[1]
        for firm in range(2):
            action, best = played[firm], greedy[firm, state]
            later = q[firm, after, greedy[firm, after]]
            target = profits[played[0], played[1], firm] + discount * later
            q[firm, state, action] += RATE * (target - q[firm, state, action])
            if action == best or q[firm, state, action] > q[firm, state, best]:
                for other in range(prices):
                    if q[firm, state, other] > q[firm, state, best]:
                        best = other
            if best != greedy[firm, state]:
                greedy[firm, state], last_change = best, steps
        state, exploration, steps = after, exploration * DECAY, steps + 1
    profit = 0.0
    for _ in range(1000):
        first, second = greedy[0, state], greedy[1, state]
        profit += (profits[first, second, 0] + profits[first, second, 1]) / 2000
        state = first * prices + second
    return steps, profit


def ours(seed):
    settings = {"seed": seed, "until_stable": pricing.PATIENCE, "records": 1, "progress": False}
    return gt.learn(pricing.GAME, pricing.FIRM, 10**8, **settings)


def theirs(seed, patience=pricing.PATIENCE):
    model = (pricing.PROFITS, pricing.FIRM.initial_q, pricing.GAME.discount)
    return peer(*model, patience, np.random.default_rng(seed))


def comparisons():
    ours(0), theirs(0, patience=1)
    our_time, runs = seconds(lambda: list(map(ours, range(RUNS))))
    their_time, ends = seconds(lambda: list(map(theirs, range(RUNS))))
    their_steps, their_profit = np.mean(ends, axis=0)
    nash, monopoly = pricing.NASH.profit, pricing.MONOPOLY.profit
    gains = np.mean(list(map(pricing.profit_gain, runs))), (their_profit - nash) / (monopoly - nash)
    assert min(gains) > 0.7, gains
    yield Comparison(
        f"Pricing, {RUNS} runs until stable (profit gain {gains[0]:.2f} against {gains[1]:.2f})",
        our_time / sum(run.steps for run in runs),
        "numba loop for this game",
        their_time / (RUNS * their_steps),
        target=0.5,
    )
