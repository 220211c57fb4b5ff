import numpy as np
import pytest
from numpy.testing import assert_allclose

import gtsolve as gt

EXACT = {"learning_rate": 1, "exploration": 1, "seed": 0}


def values_by_state(run):
    return dict(zip(run.states, run.values[:, 0]))


def test_a_simulator_is_learned_with_states_found_on_the_way(corridor):
    run = gt.learn(corridor(), "q-learning", 500, **EXACT)
    assert values_by_state(run) == pytest.approx({cell: 0.9 ** (3 - cell) for cell in range(4)})
    assert run.policy.at(2) == ({"left": 0, "right": 1},)


def test_truncation_is_not_mistaken_for_the_end(corridor):
    run = gt.learn(corridor(time_limit=4), "q-learning", 3000, **EXACT)
    assert values_by_state(run) == pytest.approx({cell: 0.9 ** (3 - cell) for cell in range(4)})
    assert run.history["length"].max() == 4


def test_tables_grow_with_a_simulators_states(corridor):
    run = gt.learn(corridor(length=300), gt.Agent.fixed("right", learning_rate=1), 600)
    assert run.states == list(range(300))
    assert_allclose(run.values[-3:, 0], [0, 0.9, 1])


def test_a_policy_learned_on_a_simulator_is_graded_on_the_model(corridor):
    def step(cell, played):
        after = cell + (1 if played == ("right",) else -1)
        return [(1, None if after == 4 else after, [after == 4])]

    model = gt.StochasticGame.from_function([3], corridor().legal_actions, step, 0.9)
    report = gt.evaluate(model, gt.learn(corridor(), "q-learning", 500, **EXACT).policy)
    assert (report.values[0], report.exploitability) == pytest.approx((1, 0))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ((1, [np.nan], False, False), "finite"),
        (([1], [0], False, False), "not hashable"),
        ((1, [0], False), "terminated, truncated"),
    ],
)
def test_nonsense_from_a_simulator_is_named(corridor, result, message):
    broken = corridor()
    broken.step = lambda actions: result
    with pytest.raises(gt.InputError, match=message):
        gt.learn(broken, "random", 10)


def test_a_simulator_needs_a_discount(corridor):
    vague = corridor()
    vague.discount = None
    with pytest.raises(gt.InputError, match="no discount"):
        gt.learn(vague, "random", 10)


def test_a_stored_batch_is_learned_offline():
    steps = [("go", ["safe"], [1], None), ("go", ["far"], [0], "end"), ("end", ["far"], [4], None)]
    run = gt.learn(gt.Transitions(steps), "q-learning", 30, discount=0.5, learning_rate=1)
    assert values_by_state(run) == {"go": 2, "end": 4}
    assert run.policy.at("go") == ({"far": 1, "safe": 0},)
    assert run.visits[0].tolist() == [[10, 10], [10, 0]]


def test_a_run_whose_step_failed_refuses_to_go_on(corridor):
    run = gt.learn(corridor(), gt.Agent.fixed({0: "right", 1: "right"}), 1)
    with pytest.raises(gt.InputError, match="nothing about the state 2"):
        run.resume(5)
    with pytest.raises(gt.InputError, match="cannot go on"):
        run.resume(5)
