import pytest

import gtsolve as gt

BATCH = [
    ("home", ["go"], [1], "away"),
    ("away", ["go"], [0], None),
    ("home", ["go"], [3], "away"),
    ("away", ["rest"], [5], "away"),
    ("home", ["go"], [7], "lost"),
]


class Coin:
    """In state 0 a flip leads to 1 with probability 0.3; there, only cashing in is legal."""

    actions, discount = [["wait", "flip", "cash"]], 0.5

    def legal_actions(self, state):
        return [["cash"] if state else ["wait", "flip"]]

    def reset(self, rng):
        self.rng = rng
        return 0

    def step(self, actions):
        if actions == ("cash",):
            return "over", [10], True, False
        return int(actions == ("flip",) and self.rng.random() < 0.3), [0], False, False


def test_a_batch_gives_frequencies_mean_rewards_and_what_was_never_seen():
    model = gt.estimate(gt.Transitions(BATCH), discount=0.9)
    assert model.game.outcomes("home", ["go"]) == [(2 / 3, "away", (2,)), (1 / 3, "lost", (7,))]
    assert model.unseen == [("home", ("rest",)), ("lost", ("go",)), ("lost", ("rest",))]
    assert model.game.outcomes("home", ["rest"]) == [(1, None, (0,))]
    assert model.game.start.tolist() == [1, 0, 0]
    assert "3 of 6 state-action pairs were never seen" in repr(model)


def test_sampling_a_simulator_recovers_its_value():
    model = gt.estimate(Coin(), steps=20_000, seed=1)
    assert model.unseen == []
    assert model.visits.sum() == 20_000
    assert gt.solve(model.game).report.values[0] == pytest.approx(1.5 / 0.65, rel=0.05)


def test_a_capped_episode_does_not_count_as_an_end():
    model = gt.estimate(Coin(), steps=200, max_episode_steps=1)
    assert model.unseen == [(1, ("cash",))]
    assert model.game.outcomes(0, ["wait"]) == [(1, 0, (0,))]


def test_a_batch_needs_a_discount():
    with pytest.raises(gt.InputError, match="needs a discount"):
        gt.estimate(gt.Transitions(BATCH))
