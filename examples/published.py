"""Repeat the experiments of the founding papers, and print published beside measured figures.

    python examples/published.py              # the table of docs/published.md
    python examples/published.py soccer tag   # some of its parts

Each experiment uses its paper's settings, or the defaults where it says so. Seeds count from 0.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import gtsolve as gt

MILLION = 1_000_000
SEEDS = 50
FEW_SEEDS = 9
"""For a median, where a run is long."""


class Row(NamedTuple):
    experiment: str
    published: str
    measured: str
    agrees: bool | None = None
    """None if no published figure can be compared."""

    def __str__(self) -> str:
        verdict = {True: "agrees", False: "**differs**", None: ""}[self.agrees]
        return f"| {self.experiment} | {self.published} | {self.measured} | {verdict} |"


def by_step(first: float, slope: float) -> gt.Schedule:
    """1 / (first + slope * t), the form in which the papers on WoLF give their rates."""
    return gt.Schedule.decay(1 / first, scale=first / slope, by="step")


def is_near(measured: Any, published: Any, share: float = 0.1) -> bool:
    return bool(np.allclose(measured, published, rtol=share, atol=0))


# Littman, Markov games as a framework for multi-agent reinforcement learning, 1994.

LITTMAN = {
    "MR": ("minimax-q", "random", (99.3, 6500), (35.0, 4300)),
    "MM": ("minimax-q", "itself", (99.3, 7200), (37.5, 4400)),
    "QR": ("q-learning", "random", (99.4, 11300), (0.0, 5500)),
    "QQ": ("q-learning", "itself", (99.5, 8600), (0.0, 1200)),
}
"""The learner, its opponent in training, and (% won, games) against random and its challenger."""


def littman_agent(solver: str) -> gt.Agent:
    rate = gt.Schedule.exponential(1, factor=0.01 ** (1 / MILLION))
    return gt.Agent(solver, learning_rate=rate, exploration=0.2, initial_q=1)


def soccer_score(game: gt.StochasticGame, policy: gt.Policy) -> tuple[float, float]:
    """A's percentage of the decided games, and their number in 100,000 steps.

    Littman calls a draw with probability 0.1 at each step. That is what the discount of 0.9 does,
    so each expectation is the exact value of the policy under other rewards.
    """

    def expected(rewards: np.ndarray) -> float:
        counting = game.replace(dynamics=game.dynamics._replace(rewards=rewards))
        return float(gt.evaluate(counting, policy).values[0])

    goals = game.dynamics.rewards
    wins, decided, steps = map(expected, (np.maximum(goals, 0), abs(goals), np.ones_like(goals)))
    return 100 * wins / decided if decided else np.nan, 100_000 * decided / steps


def littman_trial(solver: str, opponent: str, seed: int) -> list[tuple[float, float]]:
    """The scores of a trained policy against random play and against its own challenger."""
    game, agent = gt.make("soccer"), littman_agent(solver)
    run = gt.learn(game, [agent, agent if opponent == "itself" else opponent], MILLION, seed=seed)
    rivals = [run.agent(0, frozen=True), littman_agent("q-learning")]
    challenge = gt.learn(game, rivals, MILLION, seed=seed)
    uniform = gt.Policy.uniform(game).strategies[1]
    against_random = gt.Policy.of(game, [run.policy.strategies[0], uniform])
    return [soccer_score(game, against_random), soccer_score(game, challenge.policy)]


def soccer() -> Iterator[Row]:
    for name, (solver, opponent, *published) in LITTMAN.items():
        trials = [littman_trial(solver, opponent, seed) for seed in range(FEW_SEEDS)]
        medians = np.nanmedian(trials, axis=0)
        for rival, (won, games), ours in zip(("random", "its challenger"), published, medians):
            title = f"Soccer, {name} against {rival}"
            yield Row(f"{title}: % won", f"{won}", f"{ours[0]:.1f}", abs(ours[0] - won) <= 5)
            yield Row(f"{title}: games", f"{games:,}", f"{ours[1]:,.0f}", is_near(ours[1], games))


# Hu and Wellman, Nash Q-learning for general-sum stochastic games, 2003.

NASH_RULES: dict[str, dict[str, Any]] = {
    "single": {"solver": "q-learning"},
    "first": {"solver": "nash-q", "rule": "kth", "index": 0},
    "second": {"solver": "nash-q", "rule": "kth", "index": 1},
    "best-expected": {"solver": "nash-q", "rule": "selfish"},
}
HU_WELLMAN = {
    ("single", "single"): (20, 50),
    ("single", "first"): (60, 54),
    ("single", "second"): (50, 62),
    ("single", "best-expected"): (76, 38),
    ("first", "second"): (60, 64),
    ("first", "best-expected"): (76, 78),
    ("second", "best-expected"): (84, 36),
    ("best-expected", "best-expected"): (100, 42),
    ("first", "first"): (100, 68),
    ("second", "second"): (100, 90),
}
"""The percentage of runs that end on an equilibrium path, in grid games 1 and 2."""
SAMPLING_ERROR = 14  # percentage points: the widest 95% interval of 50 runs


def nash_q() -> Iterator[Row]:
    settings: dict[str, Any] = {"learning_rate": gt.Schedule.decay(1), "exploration": 1}
    for number in 1, 2:
        game = gt.make(f"grid-game-{number}")
        for pair, figures in HU_WELLMAN.items():
            agents = [gt.Agent(**NASH_RULES[rule], **settings) for rule in pair]
            ours = 100 * gt.success_rate(game, agents, seeds=SEEDS, episodes=5000, random_starts=1)
            theirs = figures[number - 1]
            title = f"Grid game {number}, {' with '.join(pair)}: % in equilibrium"
            yield Row(title, f"{theirs}", f"{ours:.0f}", abs(ours - theirs) <= SAMPLING_ERROR)


# Greenwald and Hall, Correlated Q-learning, 2003, with the settings of their report of 2005.

GREENWALD = {"utilitarian": (116, 116), "egalitarian": (117, 117), "republican": (100, 125)}


def grid_game_3_scores(objective: str, seed: int = 0) -> np.ndarray:
    """The mean scores of a game, the lower first."""
    game = gt.make("grid-game-3")
    agent = gt.Agent("ce-q", objective=objective, learning_rate=1, exploration=1)
    run = gt.learn(game, agent, 200_000, seed=seed)
    return np.sort(gt.play(game, run, 100_000, seed=seed).returns)


def correlated_q() -> Iterator[Row]:
    for objective, theirs in GREENWALD.items():
        ours = grid_game_3_scores(objective)
        figures = f"{theirs[0]}, {theirs[1]}", f"{ours[0]:.1f}, {ours[1]:.1f}"
        title = f"Grid game 3, {objective} correlated-Q: scores"
        yield Row(title, *figures, is_near(ours, theirs, 0.02))


# Bowling and Veloso, Multiagent learning using a variable learning rate, 2002.

CONVERGED = 0.05
WOLF_RATES = {
    "matching-pennies": (MILLION, by_step(100, 1e-4), by_step(20_000, 1)),
    "three-player-pennies": (400_000, by_step(10, 1e-4), by_step(100, 1)),
}
"""The steps, the learning rate and the winning step."""


def distance_from_even(run: gt.Run) -> float:
    return float(np.abs(np.array(run.policy.strategies) - 0.5).max())


def late_distance(game: str, ratio: float, seeds: int = FEW_SEEDS) -> float:
    """The median over seeds of the farthest that play is from 1/2 in the last fifth of a run."""
    steps, rate, step_size = WOLF_RATES[game]
    settings: dict[str, Any] = {"learning_rate": rate, "exploration": 0.05, "policy": [0.2, 0.8]}
    agent = gt.Agent("wolf-phc", step_size=step_size, ratio=ratio, **settings)
    farthest = []
    for seed in range(seeds):
        run = gt.learn(gt.make(game), agent, steps * 4 // 5, seed=seed)
        farthest.append(max(distance_from_even(run.resume(steps // 500)) for _ in range(100)))
    return float(np.median(farthest))


def wolf() -> Iterator[Row]:
    for title, game, ratio, converges in [
        ("Pennies, PHC", "matching-pennies", 1, False),
        ("Pennies, WoLF-PHC", "matching-pennies", 2, True),
        ("Three-player pennies, ratio 2", "three-player-pennies", 2, False),
        ("Three-player pennies, ratio 3", "three-player-pennies", 3, True),
    ]:
        ours, theirs = late_distance(game, ratio), "converges" if converges else "circles"
        agrees = (ours < CONVERGED) == converges
        yield Row(f"{title}: distance from 1/2", theirs, f"{ours:.3f}", agrees)


# Schwartz, Multi-Agent Machine Learning, 2014, chapter 4.


def territory() -> Iterator[Row]:
    minimax = gt.Agent("minimax-q", learning_rate=0.1, exploration=0.1)
    small = gt.make("territory-2x2")
    runs = [gt.learn(small, minimax, 15_000, seed=seed) for seed in range(FEW_SEEDS)]
    value = np.median([run.values[small.start.argmax(), 0] for run in runs])
    yield Row("Territory 2x2, minimax-Q: value", "-4", f"{value:.2f}", is_near(value, -4))

    rates: dict[str, Any] = {"learning_rate": by_step(10, 1e-4), "step_size": by_step(10, 1 / 2)}
    climber = gt.Agent("wolf-phc", ratio=3, exploration=0.1, **rates)
    runs = [gt.learn(small, climber, 15_000, seed=seed) for seed in range(FEW_SEEDS)]
    starts = np.array([run.policy.strategies for run in runs])[:, :, small.start.argmax()]
    ours = np.median(np.abs(starts - 0.5).max(axis=(1, 2)))
    title = "Territory 2x2, WoLF-PHC: distance from 1/2"
    yield Row(title, "converges", f"{ours:.3f}", ours < CONVERGED)

    rates = {"learning_rate": by_step(4, 1 / 50), "step_size": by_step(1, 1 / 5000)}
    climber = gt.Agent("wolf-phc", ratio=4, exploration=0.1, **rates)
    for name, agent, opponent, steps, theirs in [
        ("minimax-Q against itself", minimax, minimax, 50_000, 2),
        ("WoLF-PHC against itself", climber, climber, 200_000, 2),
        ("minimax-Q against random", minimax, "random", 200_000, 5.9),
        ("WoLF-PHC against random", climber, "random", 200_000, 6.6),
    ]:
        ours = np.median([guarding([agent, opponent], steps, seed) for seed in range(FEW_SEEDS)])
        title = f"Territory 6x6, {name}: distance at the end"
        yield Row(title, f"{theirs}", f"{ours:.2f}", is_near(ours, theirs))


def guarding(agents: list[Any], steps: int, seed: int) -> float:
    """How far from the territory the intruder is caught on average. Getting in counts as 0."""
    game = gt.make("territory-6x6")
    run = gt.learn(game, agents, steps, seed=seed, random_starts=1)
    distances = game.dynamics._replace(rewards=np.maximum(game.dynamics.rewards, 0))
    return float(gt.play(game.replace(dynamics=distances), run.policy, seed=seed).returns[0])


# Isaksson, Multi Agent Reinforcement Learning, 2019. All but the bandit use the defaults.

LEARNERS = [
    *("minimax-q", "nash-q", "ce-q", "friend-q", "jal", "q-learning", "boltzmann"),
    *("phc", "wolf-phc", "wolf-q", "regret-matching"),
]
TAG_SCHEMES = ("terminal", "pay-defender", "pay-intruder", "cost-both")


def bandit_reward(rate: float | gt.Schedule, seeds: int = 20, steps: int = 10_000) -> float:
    """The mean reward in the second half of a run, over some drifting bandits."""
    agent, rewards = gt.Agent("q-learning", learning_rate=rate, exploration=0.1), []
    for seed in range(seeds):
        run = gt.learn(gt.make("drifting-bandit", seed=seed), agent, steps, seed=seed, records=2)
        rewards.append(run.history["reward"][-1, 0])
    return float(np.mean(rewards))


def bandit() -> Iterator[Row]:
    constant, averaging = bandit_reward(0.1), bandit_reward(gt.Schedule.decay(1))
    title = "Drifting bandit, a rate of 0.1 and of 1/k: reward"
    yield Row(
        title, "the first is higher", f"{constant:.2f}, {averaging:.2f}", constant > averaging
    )


def even_tag_rate(solver: str, steps: int = MILLION) -> float:
    """The share of runs that end within 0.02 of (1/2, 1/2). A hill climber starts at (0.2, 0.8)."""
    agent = gt.Agent(solver, policy=[0.2, 0.8] if solver == "wolf-phc" else None)
    return gt.success_rate(
        gt.make("tag-2x2"), agent, lambda run: distance_from_even(run) <= 0.02, steps=steps
    )


def defaults() -> Iterator[Row]:
    for number, theirs in (1, "100"), (2, "90 at best"):
        ours = gt.success_rate(gt.make(f"grid-game-{number}"), "nash-q")
        yield Row(
            f"Defaults, grid game {number}, nash-q: % in equilibrium", theirs, f"{100 * ours:.0f}"
        )
    for solver, actions, theirs in (
        ("nash-q", 5, "rarely"),
        ("nash-q", 4, "75"),
        ("wolf-phc", 5, ""),
    ):
        ours = gt.success_rate(gt.make("path-finding", actions=actions), solver, "shortest-path")
        title = f"Defaults, path finding with {actions} actions, {solver}: % shortest"
        yield Row(title, theirs, f"{100 * ours:.0f}")
    forward = gt.make("path-finding", actions="goal-ward")
    ours = gt.success_rate(forward, "nash-q", "shortest-path")
    title = "Defaults, path finding with goal-ward actions, nash-q: % shortest"
    yield Row(title, "100", f"{100 * ours:.0f}", ours >= 0.98)
    for solver in "minimax-q", "nash-q", "wolf-phc":
        title = f"Defaults, tag 2x2, {solver}: % within 0.02 of 1/2"
        yield Row(title, "converges", f"{100 * (ours := even_tag_rate(solver)):.0f}", ours >= 0.98)


def defender_wins(scheme: str, solver: str) -> float:
    """The percentage of its games that the defender wins, over some runs of self-play."""
    game = gt.make("tag-6x6", rewards=scheme)
    # Without the steps' rewards, a game that is cut off is a draw, whoever was paid for waiting.
    judged = gt.make("tag-6x6", rewards="terminal")
    runs = (gt.learn(game, solver, seed=seed) for seed in range(3))
    games = (gt.play(judged, run.policy, episode_length=100, seed=run.seed) for run in runs)
    return 100 * float(np.mean([each.wins[0] for each in games]))


def tag() -> Iterator[Row]:
    for solver in LEARNERS:
        ours = [defender_wins(scheme, solver) for scheme in TAG_SCHEMES]
        measured = ", ".join(f"{each:.0f}" for each in ours)
        title = f"Defaults, tag 6x6, {solver}: % won by the defender"
        yield Row(title, "100, 100, -, -", measured, min(ours[:2]) >= 95)


PARTS: list[Callable[[], Iterator[Row]]]
PARTS = [soccer, nash_q, correlated_q, wolf, territory, bandit, defaults, tag]


def main(names: list[str]) -> None:
    parts = {part.__name__: part for part in PARTS}
    if strays := [name for name in names if name not in parts]:
        sys.exit(f"No part is called {strays[0]!r}. Choose from: {', '.join(parts)}.")
    print("| experiment | published | measured | verdict |\n|---|---|---|---|")
    for name in names or parts:
        for row in parts[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
