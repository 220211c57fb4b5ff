"""Every learner's time for a step of self-play with its defaults, on games with 5x5 actions.

Soccer is zero-sum and path finding is general-sum. Most of their states have a pure equilibrium, so
each has a random game beside it. "Early" is the first 200,000 steps, and "late" is 200,000 more
after a million. Nash-Q and correlated-Q are held against minimax-Q on the same game, and the core
checks each of their answers as it runs.

A solver that calls a library is held against a plain Python loop that calls the same library at
each step, as its manual shows. Both play the same number of steps at random, with the rate
4 / (4 + visits), and both check each answer. For nashpy, which ties can stall, Q starts random.
"""

import warnings
from contextlib import suppress

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds
from gtsolve.games import END

STEPS, EARLIER_STEPS = 200_000, 1_000_000
TARGETS = {"nash-q": 1 / 10, "ce-q": 1 / 50}
OTHERS = [
    *("q-learning", "boltzmann", "td", "friend-q", "jal"),
    *("phc", "wolf-phc", "wolf-q", "regret-matching"),
]
LIBRARY_STEPS = 1_500
RATE = gt.Schedule.decay(1, scale=4)


def early_and_late(game, solver):
    gt.learn(game, solver, 1000, seed=0)  # compiles
    early, run = seconds(lambda: gt.learn(game, solver, STEPS, seed=0), repeats=3, budget=0.5)
    run.resume(EARLIER_STEPS - STEPS)
    late, _ = seconds(lambda: run.resume(STEPS), repeats=3, budget=0.5)
    gt.Policy.of(game, run.policy)  # refuses anything but a strategy for each state
    return {"early": early / STEPS, "late": late / STEPS}


def against_minimax_q(game):
    minimax = early_and_late(game, "minimax-q")
    for solver, target in TARGETS.items():
        for phase, ours in early_and_late(game, solver).items():
            job = f"{solver}, {game.title}, {phase}"
            yield Comparison(job, ours, "our minimax-q", minimax[phase], target)


def with_cvxpy(payoffs):
    import cvxpy as cp

    strategy, value = cp.Variable(len(payoffs[0]), nonneg=True), cp.Variable()
    ensured = strategy @ payoffs[0] >= value
    cp.Problem(cp.Maximize(value), [ensured, cp.sum(strategy) == 1]).solve(cp.HIGHS)
    return strategy.value, ensured.dual_value


def with_support_enumeration(payoffs):
    import nashpy

    return next(nashpy.Game(*payoffs).support_enumeration(), None)


def with_lemke_howson(payoffs):
    import nashpy

    # Its tableaux can overflow, after which the path would never end.
    with suppress(FloatingPointError), np.errstate(all="raise"):
        return nashpy.Game(*payoffs).lemke_howson(initial_dropped_label=0)


def plain_loop(game, solve, initial_q, steps):
    """Learn from `initial_q[player, state, a, b]`, and give the share of right answers."""
    rng, dynamics = np.random.default_rng(0), game.dynamics
    q = initial_q.swapaxes(0, 1).copy()
    visits, values = np.zeros(initial_q.shape[1:], int), np.zeros((game.n_states, 2))
    state, right = END, 0
    for _ in range(steps):
        if state == END:
            state = rng.choice(game.n_states, p=game.start)
        a, b = rng.integers(game.shape)
        cell = game.cell_start[state] + a * game.shape[1] + b
        first, stop = dynamics.outcome_start[cell : cell + 2]
        outcome = first + rng.choice(stop - first, p=dynamics.probability[first:stop])
        after = dynamics.next_state[outcome]
        target = dynamics.rewards[outcome] + (after != END) * game.discount * values[after]
        q[state, :, a, b] += RATE(visits[state, a, b]) * (target - q[state, :, a, b])
        visits[state, a, b] += 1
        if is_equilibrium(q[state], answer := solve(q[state])):
            values[state] = answer[0] @ q[state] @ answer[1]
            right += 1
        state = after
    return right / steps


def is_equilibrium(payoffs, answer):
    if answer is None or tuple(map(len, answer)) != payoffs.shape[1:]:
        return False
    mine, theirs = answer
    best = np.array([(payoffs[0] @ theirs).max(), (mine @ payoffs[1]).max()])
    return bool((best <= mine @ payoffs @ theirs + 1e-5).all())


def against_plain_loop(game, solver, solve):
    initial_q = np.zeros((2, game.n_states, *game.shape))
    if solver.startswith("nashpy"):
        initial_q = np.random.default_rng(0).random(initial_q.shape)
    agent = gt.Agent(solver, learning_rate=RATE, exploration=1, initial_q=initial_q)
    gt.learn(game, agent, 10, seed=0)
    ours, run = seconds(lambda: gt.learn(game, agent, LIBRARY_STEPS, seed=0), budget=1)
    with warnings.catch_warnings(action="ignore"):
        plain_loop(game, solve, initial_q, 10)
        theirs, right = seconds(lambda: plain_loop(game, solve, initial_q, LIBRARY_STEPS), 1)
    job = f"{solver}, {game.title} ({run.fallbacks} answers by a fallback)"
    peer = f"plain loop ({right:.1%} of its answers right)"
    return Comparison(job, ours / LIBRARY_STEPS, peer, theirs / LIBRARY_STEPS, target=5)


def random_game(states, zero_sum):
    game = gt.make("random-game", states=states, actions=5, zero_sum=zero_sum)
    return game.replace(title=f"Random {'zero' if zero_sum else 'general'}-sum, {states} states")


def comparisons():
    soccer = gt.make("soccer")
    for game in soccer, random_game(100, True), gt.make("path-finding"), random_game(100, False):
        yield from against_minimax_q(game)
    for solver in OTHERS:
        for phase, ours in early_and_late(soccer, solver).items():
            yield Comparison(f"{solver}, {soccer.title}, {phase}", ours)
    small_soccer = gt.make("soccer-2x4")
    for game in small_soccer, random_game(10, True):
        yield against_plain_loop(game, "cvxpy-maximin", with_cvxpy)
    for game in small_soccer, random_game(10, False):
        yield against_plain_loop(game, "nashpy-support-enumeration", with_support_enumeration)
        yield against_plain_loop(game, "nashpy-lemke-howson", with_lemke_howson)
