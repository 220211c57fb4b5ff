"""Two Q-learners set prices, learn to charge more than Nash, and punish a price cut.

After Calvano, Calzolari, Denicolò and Pastorello (2020). The profit gain is 0 at the one-shot
Nash equilibrium and 1 at the monopoly price.
"""

import argparse
import math

import numpy as np

import gtsolve as gt
from gtsolve_plugins.environments import pricing

GAME = gt.make("pricing")
PRICES = np.array(GAME.actions[0])
PROFITS = np.array(
    [[GAME.outcomes(GAME.states[0], (a, b))[0].rewards for b in PRICES] for a in PRICES]
)
NASH, MONOPOLY = pricing.nash(), pricing.monopoly()
PATIENCE = 100_000
SHOWN_STEPS = 12

FIRM = gt.Agent(
    "q-learning",
    learning_rate=0.15,
    exploration=gt.Schedule.exponential(1, math.exp(-4e-6)),
    initial_q=PROFITS[..., 0].mean(axis=1) / (1 - GAME.discount),  # against a uniform rival
)


def greedy_play(run, state, steps):
    """The pairs of prices, by index, from `state` on. A state is the last pair."""
    choices = np.stack([each.argmax(axis=1) for each in run.policy.strategies], axis=1).tolist()
    path = [tuple(state)]
    for _ in range(steps):
        first, second = path[-1]
        path.append(tuple(choices[first * len(PRICES) + second]))
    return path


def cycle(run):
    """The prices that the firms end up repeating, from the state that they played most."""
    usual = divmod(int(run.visits[0].sum(axis=1).argmax()), len(PRICES))
    path = greedy_play(run, usual, 2 * GAME.n_states)[GAME.n_states :]
    return path[: path.index(path[0], 1)]


def profit_gain(run):
    profit = np.mean([PROFITS[pair] for pair in cycle(run)])
    return (profit - NASH.profit) / (MONOPOLY.profit - NASH.profit)


def response(run):
    """Both prices by step, when the first firm is made to undercut its rival once, at step 1."""
    paths = []
    for before in cycle(run):
        rival = greedy_play(run, before, 1)[1][1]
        cut = (PROFITS[:, rival, 0].argmax(), rival)
        paths.append([before, *greedy_play(run, cut, SHOWN_STEPS - 2)])
    return PRICES[np.array(paths)].mean(axis=0)


def main(runs=200, most_steps=100_000_000):
    study = gt.compare(
        GAME,
        [FIRM],
        seeds=int(runs),
        steps=int(most_steps),
        until_stable=PATIENCE,
        metrics=[profit_gain, response],
        records=1,
    )
    summary = study.summary().set_index("metric")
    gain, steps = summary.loc["profit_gain"], study.final["step"].mean()
    interval = f" [{gain['low']:.3f}, {gain['high']:.3f}]" if gain["runs"] > 1 else ""
    print(f"Profit gain {gain['mean']:.3f}{interval}")
    print(f"over {gain['runs']} runs, of {steps:,.0f} steps on average.\n")
    print(f"Nash price {NASH.price:.3f}, monopoly price {MONOPOLY.price:.3f}. After a forced cut:")
    print("step  deviator  rival")
    for step, (own, rival) in enumerate(summary["mean"].to_numpy()[1:].reshape(-1, 2)):
        print(f"{step:4}  {own:8.3f}  {rival:5.3f}")
    return study


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--runs", type=float)
    parser.add_argument("--most-steps", type=float)
    main(**vars(parser.parse_args()))
