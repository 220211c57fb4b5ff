"""Self-play on OpenSpiel's `markov_soccer` at discount 0.9, per step, against OpenSpiel's own
learners, each side with its default settings. Theirs play its simulator for a few seconds, and
their Q must stay within the game's payoffs. Ours play the imported model, whose one-off import has
a line of its own. From either side they must then earn 0.5 against a random player, where an
equilibrium strategy earns 0.59.
"""

import time
import warnings
from importlib.util import find_spec

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

DISCOUNT, ACTIONS = 0.9, 5
STEPS, PEER_SECONDS = 10_000_000, 4


def peer_agent(name, player):
    from open_spiel.python.algorithms import tabular_multiagent_qlearner as joint
    from open_spiel.python.algorithms.tabular_qlearner import QLearner
    from open_spiel.python.algorithms.wolf_phc import WoLFPHC

    if name == "q-learning":
        return QLearner(player, ACTIONS, discount_factor=DISCOUNT)
    if name == "wolf-phc":
        return WoLFPHC(player, ACTIONS, discount_factor=DISCOUNT)
    solver = joint.TwoPlayerNashSolver() if name == "nash-q" else joint.CorrelatedEqSolver()
    return joint.MultiagentQLearner(player, 2, [ACTIONS] * 2, solver, discount_factor=DISCOUNT)


def peer_seconds_per_step(name):
    from open_spiel.python import rl_environment

    np.random.seed(0)
    environment = rl_environment.Environment("markov_soccer")
    environment.seed(0)
    agents = [peer_agent(name, player) for player in range(2)]
    sees_actions = name in ("nash-q", "ce-q")
    now, played, steps = environment.reset(), [None, None], 0
    began = time.process_time()
    while (elapsed := time.process_time() - began) < PEER_SECONDS:
        outputs = [agent.step(now, played) if sees_actions else agent.step(now) for agent in agents]
        if now.last():
            now = environment.reset()
        else:
            played = [output.action for output in outputs]
            now, steps = environment.step(played), steps + 1
    table = agents[0]._q_values[0] if sees_actions else agents[0]._q_values
    assert max(abs(q) for row in table.values() for q in row.values()) <= 1
    return elapsed / steps


def compare(game, name):
    gt.learn(game, name, 1_000_000)
    ours, run = seconds(lambda: gt.learn(game, name, STEPS, seed=0), repeats=3, budget=3)
    learned, random = run.policy.strategies, gt.Policy.uniform(game).strategies
    assert gt.evaluate(game, [learned[0], random[1]]).values[0] > 0.5
    assert gt.evaluate(game, [random[0], learned[1]]).values[1] > 0.5
    with warnings.catch_warnings(action="ignore"):  # nashpy's, about degenerate games
        theirs = peer_seconds_per_step(name)
    grade = gt.evaluate(game, run.policy).exploitability
    job = f"{name}, {STEPS:,} steps (exploitability {grade:.2g})"
    return Comparison(job, ours / STEPS, "OpenSpiel", theirs, target=1000)


def comparisons():
    if find_spec("pyspiel") is None:  # the game itself is OpenSpiel's
        return
    importing, game = seconds(lambda: gt.from_openspiel("markov_soccer", discount=DISCOUNT))
    assert game.n_states == 1444
    yield Comparison("importing markov_soccer", importing)
    for name in ("nash-q", "ce-q", "wolf-phc", "q-learning"):
        yield compare(game, name)
