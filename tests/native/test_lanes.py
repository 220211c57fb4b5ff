import numpy as np
import pytest

from gtsolve.native import compiled, lanes
from gtsolve.native.lanes import LANES
from gtsolve.numerics.steepest_edge import solve_program


@compiled
def every_operation(numbers, start, out):
    whole, part = lanes.load(numbers, 1), lanes.load_or(numbers, start, -3)
    lanes.store(out[0], 0, (whole + part) * 2 - part / lanes.full(4))
    lanes.store(out[1], 0, lanes.lesser(whole, part))
    lanes.store(out[2], 0, lanes.greater(whole, 0))
    lanes.store(out[3], 0, lanes.replaced(whole, start - 2, 9))
    out[4, 0] = lanes.least(whole)
    out[4, 1] = lanes.find(whole, lanes.least(whole))
    out[4, 2] = lanes.find(whole, 0.5)


@pytest.mark.parametrize("start", range(12))
def test_machine_code_does_what_the_python_definitions_say(start):
    numbers = np.random.default_rng(start).integers(-5, 5, 12).astype(float)
    native, plain = np.zeros((2, 5, LANES))
    every_operation(numbers, start, native)
    every_operation.function(numbers, start, plain)
    assert np.array_equal(native, plain)


def test_the_simplex_method_runs_uncompiled():
    strategies = np.zeros((2, 2))
    assert solve_program(np.diag([1.0, 3]), 0, 3, strategies)
    assert strategies == pytest.approx(np.array([[0.75, 0.25]] * 2))
