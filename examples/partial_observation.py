"""Learning over what one sees: finding a goal on a new board, and evening out a route."""

import gtsolve as gt
from gtsolve_plugins.environments import vehicles
from gtsolve_plugins.environments.grid_worlds import grid_view

SMALL_BOARDS = [
    "...../...../..G../...../.....",
    "......./..#..../......./...G.../......./....#../.......",
    "......./....#../......./...G.../......./..#..../.......",
    "......./...#.../......./.#.G.#./......./...#.../.......",
]
LARGE_BOARD = """
    . . . . . . . . . . . . . . .
    . . . . . . . . . . . . . . .
    . . . # . . . . . . . # . . .
    . . . . . . . . . . . . . . .
    . . . . . . . # . . . . . . .
    . . . . . . . . . . . . . . .
    . . . # . . . G . . . . # . .
    . . . . . . . . . . . . . . .
    . . . . . . . . . . . . . . .
    . . . . # . . . . . # . . . .
    . . . . . . . . . . . . . . .
    . . . . . . . . . . . . . . .
"""


def transfer():
    """The share of starts on the large board from which the goal is reached."""
    # Where different squares look alike, a greedy policy can walk in circles; a soft one cannot.
    agent = gt.Agent("boltzmann")
    for board in SMALL_BOARDS:
        game = gt.make("grid-world", map=board, actions=4, random_start=True)
        agent = gt.learn(game, agent, 50_000, seed=0, observe=grid_view(game)).agent()

    large = gt.make("grid-world", map=LARGE_BOARD, actions=4, random_start=True)
    player = agent.replace(observe=grid_view(large), frozen=True)
    episodes = [gt.episode(large, player, steps=40, seed=seed) for seed in range(100)]
    return sum(moves[-1].next_state is None for moves in episodes) / len(episodes)


def balancing(steps=20_000):
    """The variance of the gaps with learned control, and with none."""
    route = gt.make("position-balancing", vehicles=5, positions=40)
    run = gt.learn(route, gt.Agent("q-learning", observe=vehicles.observe), steps, seed=0)
    steady = gt.Agent.fixed("steady", observe=vehicles.observe)
    results = [gt.play(route, drivers, episodes=20, seed=1) for drivers in (run, steady)]
    return [-result.returns.mean() / result.length for result in results]


if __name__ == "__main__":
    print(f"On the large board, {transfer():.0%} of the walks reach the goal within 40 steps.")
    print("The gaps' variance is {:.1f} with control and {:.1f} without.".format(*balancing()))
