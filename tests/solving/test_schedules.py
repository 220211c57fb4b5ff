import pickle

import pytest

import gtsolve as gt
from gtsolve import Schedule


@pytest.mark.parametrize(
    ("schedule", "formula"),
    [
        (Schedule.constant(0.3), lambda n: 0.3),
        (Schedule.decay(1), lambda n: 1 / (n + 1)),
        (Schedule.decay(1, power=0.5), lambda n: (n + 1) ** -0.5),
        (Schedule.decay(0.5, 10, 0.7, end=0.1), lambda n: 0.1 + 0.4 * (1 + n / 10) ** -0.7),
        (Schedule.exponential(1, 0.9999954), lambda n: 0.9999954**n),
        (Schedule.linear(1, 0.2, 100), lambda n: max(0.2, 1 - 0.008 * n)),
    ],
)
def test_a_schedule_follows_its_formula_and_survives_a_copy(schedule, formula):
    copy = pickle.loads(pickle.dumps(schedule))
    assert copy == schedule == eval(repr(schedule))
    for count in (0, 1, 50, 10**6):
        assert copy(count) == pytest.approx(formula(count))


@pytest.mark.parametrize(
    ("by", "rates"), [("visits", [1, 1]), ("state-visits", [1, 1 / 2]), ("step", [1, 1 / 3])]
)
def test_a_learning_rate_counts_what_it_is_told_to(by, rates):
    steps = [("s", [0], [1], None), ("t", [0], [1], None), ("s", [1], [1], None)]
    rate = Schedule.decay(1, by=by)
    run = gt.learn(gt.Transitions(steps), "greedy", 3, discount=0, learning_rate=rate)
    assert run.q[0][0] == pytest.approx(rates)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Schedule.decay(1, scale=0),
        lambda: Schedule.decay(float("nan")),
        lambda: Schedule.decay(1, by="time"),
        lambda: Schedule.exponential(1, 1.5),
    ],
)
def test_a_senseless_schedule_is_refused(make):
    with pytest.raises(gt.InputError):
        make()
