import pytest

import gtsolve as gt


@pytest.fixture(scope="session")
def soccer():
    return gt.make("soccer")


@pytest.fixture(scope="session")
def ragged():
    """Three players, two to three actions each, some of them illegal, and a terminal state."""

    def actions(state):
        return [["a", "b", "c"][state % 2 :], ["x", "y"], ["p", "q", "r"][: 2 + state % 2]]

    def step(state, played):
        code = [ord(label) for label in played]
        rewards = [(state + code[0] * 7 + code[1] * 3 + code[2] * (5 + i)) % 4 for i in range(3)]
        return [(1, (state + sum(code)) % 5, rewards)]

    return gt.StochasticGame.from_function(
        [0, 1, 2, 3], actions, step, [0.5, 0.6, 0.7], terminal=lambda state: state == 4
    )


class Corridor:
    """One player walks from cell 0 and earns 1 for leaving the last cell to the right."""

    actions = (("left", "right"),)
    discount = 0.9

    def __init__(self, length=4, time_limit=None):
        self.length, self.time_limit = length, time_limit

    def reset(self, rng):
        self.cell, self.time = 0, 0
        return self.cell

    def legal_actions(self, state):
        return [["right"] if state == 0 else ["left", "right"]]

    def step(self, actions):
        assert actions[0] in self.legal_actions(self.cell)[0]
        self.cell += 1 if actions[0] == "right" else -1
        self.time += 1
        out = self.cell == self.length
        return self.cell, [float(out)], out, self.time == self.time_limit


@pytest.fixture
def corridor():
    return Corridor
