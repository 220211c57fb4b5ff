import numpy as np
import pytest

import gtsolve as gt


def pull(bandit, arm, times, seed=0):
    bandit.reset(np.random.default_rng(seed))
    return np.array([bandit.step((arm,))[1][0] for _ in range(times)])


def test_an_arm_pays_its_mean_with_the_given_noise():
    bandit = gt.make("bandit", arms=4, noise=0.5)
    means = bandit.means.copy()
    rewards = pull(bandit, 2, 4000)
    assert (rewards.mean(), rewards.std()) == pytest.approx((means[2], 0.5), abs=0.03)
    assert np.array_equal(bandit.means, means)


def test_drifting_means_take_a_random_walk():
    bandit = gt.make("drifting-bandit", arms=2000, drift=0.1)
    means = bandit.means.copy()
    pull(bandit, 0, 100)
    assert (bandit.means - means).std() == pytest.approx(0.1 * 100**0.5, rel=0.05)


def test_a_used_bandit_repeats_itself_for_the_same_generator():
    bandit = gt.make("drifting-bandit")
    first, again, other = (pull(bandit, 1, 20, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("arm", [-1, 10, "a"])
def test_an_arm_that_does_not_exist_is_refused(arm):
    with pytest.raises(gt.InputError, match="arms are 0 to 9"):
        pull(gt.make("bandit"), arm, 1)
