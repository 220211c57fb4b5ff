import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve_plugins.environments.vehicles import observe

SPEEDS = {"slower": 1, "steady": 2, "faster": 3}


@given(st.integers(2, 6), st.integers(1, 30), st.integers(0, 1000))
def test_gaps_are_those_of_vehicles_that_drive_round_and_never_overtake(vehicles, free, seed):
    positions, rng = vehicles + free, np.random.default_rng(seed)
    route = gt.make("position-balancing", vehicles=vehicles, positions=positions, disturbance=0)
    places = np.cumsum([0, *route.reset(rng)[:-1]])
    for _ in range(10):
        actions = tuple(rng.choice(list(SPEEDS), vehicles))
        ahead = np.append(places[1:], places[0] + positions)
        places = np.minimum(places + [SPEEDS[action] for action in actions], ahead - 1)
        gaps, rewards, _, _ = route.step(actions)
        assert gaps == tuple((np.roll(places, -1) - places) % positions)
        assert min(gaps) >= 1
        assert np.mean(rewards) == pytest.approx(-np.var(gaps))


def test_a_disturbance_moves_a_vehicle_with_the_given_probability():
    route = gt.make("position-balancing", vehicles=2, positions=10**6, disturbance=0.3)
    route.reset(np.random.default_rng(0))
    changes = np.diff([route.step(("steady",) * 2)[0][0] for _ in range(5000)])
    assert (changes.mean(), changes.var()) == pytest.approx((0, 2 * 0.3), abs=0.05)


def test_an_episode_is_truncated_and_never_terminated():
    route = gt.make("position-balancing", steps=3)
    for _ in range(2):
        route.reset(np.random.default_rng(0))
        ends = [route.step(("steady",) * 5)[2:] for _ in range(3)]
        assert ends == [(False, False), (False, False), (False, True)]


def test_steering_by_the_own_gap_keeps_the_gaps_more_even():
    def variance(choose):
        route = gt.make("position-balancing")
        states = [route.reset(np.random.default_rng(0))]
        for _ in range(2000):
            states.append(route.step(tuple(choose(observe(states[-1], p)) for p in range(5)))[0])
        return np.var(states, axis=1).mean()

    steered = variance(lambda gap: list(SPEEDS)[1 + np.sign(gap - 8)])
    assert steered < variance(lambda gap: "steady") / 10


@pytest.mark.parametrize("actions", [("steady",) * 4, ("fly",) * 5])
def test_faulty_actions_are_refused(actions):
    with pytest.raises(gt.InputError, match="Each vehicle needs"):
        gt.make("position-balancing").step(actions)
