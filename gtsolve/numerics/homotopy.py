"""Following logit equilibria from a high temperature to a low one.

Each step goes along the tangent, and Newton's method returns to the path at right angles to it, so
the path may turn back in temperature. The sign of the Jacobian's determinant orients the tangent,
which exposes a step that has jumped to another branch. Lengths are the largest relative change in
any unknown, so a step need not shrink as the game grows.

In a game of many states, each turn that one state makes forces all the others to retrace theirs,
and the path can grow exponentially long. So a search that has turned back for too long starts
again, with the furthest point that it reached as the prior: states that had settled stay so, and
the rest get past their turns. It is more patient each time, so in the end it keeps to one path.
"""

from enum import IntEnum
from math import exp, inf, log, log10, sqrt

from gtsolve.native import Floats, call_python, compiled, helper, inlined
from gtsolve.numerics.logit_layout import play_uniformly
from gtsolve.numerics.logit_system import TEMPERATURE, System, linearise, settle, slots_of

_LONGEST_STEP = 0.7
_SHORTEST_STEP = 1e-8
_BIFURCATION_STEP = 1e-5  # a reversal within so short a step is two branches crossing
_BEND = 0.15  # the length of the first correction that steps aim for, as a share of their own
_CORRECTIONS = 6
_FIRST_POLISH = 0.05  # above this temperature, the support is seldom that of the path's end
_POLISH_STEPS = 12
_COLDNESS = 1 / 20  # regret is at most T log(1 / prior), so this share of a tolerance meets it
_ROUNDING = 1e-15
_UNUSED = -1e-6  # the unknown of an action with a chance of 0, at the polishing temperatures
_BLURRED = 1e-3  # below this temperature, a lost path is put down to rounding
_DAMPING = 1e-3  # the most; attempts take turns with less
_SHORTEST_FALL, _LONGEST_FALL = 0.01, 30.0  # in the log of the temperature
_TRACE = 1e-4  # a smaller chance may be only what the temperature has left of an unused action
_WORK_BETWEEN_POLLS = 1e7

ATTEMPTS = 100
_GROWTH = 1.1  # of the patience, from one attempt to the next
_STEPS, _STEPS_PER_PATIENCE = 2000, 20
_NOISE = 0.05  # the random share of a prior that is otherwise the furthest point


class _Ending(IntEnum):
    FOUND = 0
    STALLED = 1
    LOST = 2


@compiled
def find_nash(
    system: System, hottest: float, tolerance: float, patience: int, noise: float
) -> bool:
    """Leave in `system.chances` strategies with a regret of at most `tolerance`, or say no.

    Parameters
    ----------
    hottest: a temperature at which the equilibrium is unique, and close to the prior.
    patience: how many steps the first attempt may take without getting any colder.
    noise: the share of the first prior that is random, though seeded; the rest is the strategies in
        `system.chances`. Later priors are always partly random, and from such a one a path almost
        surely never branches.
    """
    _copy(system.chances, system.furthest)
    for attempt in range(ATTEMPTS):
        _choose_prior(system, noise, attempt)
        waiting = int(patience * _GROWTH**attempt)
        ending = _follow(system, hottest, _COLDNESS * tolerance, tolerance, waiting)
        if ending == _Ending.FOUND:
            _sharpen(system)
            return True
        noise = _NOISE if ending == _Ending.STALLED else min(4 * noise or 1.0, 1.0)
    return False


@helper
def find_nash_nearby(system: System, tolerance: float) -> bool:
    """As `find_nash`, but by Newton's method alone, from the strategies in `system.chances`."""
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        system.point[value] = 0.0
        for slot in range(first, value):
            system.log_prior[slot] = -log(value - first)
            system.point[slot] = system.chances[slot] if system.chances[slot] > 0 else _UNUSED
    system.point[TEMPERATURE] = _COLDNESS * tolerance
    found = _polish(system, tolerance)
    if found:
        _sharpen(system)
    return found


@helper
def find_quantal_response(
    system: System, hottest: float, temperature: float, patience: int
) -> bool:
    """Leave in `system.chances` the first point of the principal branch at `temperature`."""
    play_uniformly(system)
    _copy(system.chances, system.furthest)
    _choose_prior(system, 0.0, 0)
    if _follow(system, hottest, temperature, 0.0, patience) == _Ending.FOUND:
        return True
    return 0 < system.anchor[TEMPERATURE] < _BLURRED and _cool(system, temperature)


@inlined
def _cool(system: System, coldest: float) -> bool:
    """Go on from the anchor by Newton's method at ever lower temperatures, with no tangent.

    Where payoffs are tied, the cold path lies in a flat valley of near solutions. Rounding then
    swamps the tangent and the corrections, but not the errors in the equations.
    """
    fall = _LONGEST_STEP
    for attempt in range(_STEPS):
        _copy(system.anchor, system.point)
        temperature = max(system.anchor[TEMPERATURE] * exp(-fall), coldest)
        system.point[TEMPERATURE] = temperature
        system.damping = _DAMPING / 100 ** (attempt % 5)
        solved, system.damping = _polish(system, 0.0), 0.0
        if not solved:
            fall = fall / 2 if fall > _SHORTEST_FALL else _LONGEST_FALL
        elif temperature == coldest:
            return True
        else:
            _copy(system.point, system.anchor)
            fall *= 1.9
    return False


@helper
def _follow(
    system: System, hottest: float, coldest: float, tolerance: float, patience: int
) -> _Ending:
    """Trace down to `coldest`, or until a polished point has a regret within `tolerance`."""
    _start(system, max(hottest, coldest))
    orientation = -system.sign
    _drop_anchor(system, orientation)
    length, next_polish = _LONGEST_STEP, _FIRST_POLISH if tolerance else 0.0
    record, record_step = inf, 0
    for step in range(_STEPS + _STEPS_PER_PATIENCE * patience):
        temperature, cooling = system.anchor[TEMPERATURE], -system.tangent[TEMPERATURE]
        if temperature < record:
            _copy(system.chances, system.furthest)
        if temperature <= record:
            record, record_step = temperature, step
        if temperature <= coldest or (temperature <= next_polish and cooling > 0.1 * temperature):
            _leave_anchor(system, (temperature - coldest) / cooling)
            system.point[TEMPERATURE] = coldest
            if _polish(system, tolerance):
                return _Ending.FOUND
            next_polish = temperature / 2
        if not (coldest < temperature < 100 * hottest and length > _SHORTEST_STEP):
            return _Ending.LOST
        if step - record_step > patience:
            break
        if cooling > 0:
            length = min(length, (temperature - 0.999 * coldest) / cooling)
        length, orientation = _step(system, length, orientation)
        if system.coupled or system.work > _WORK_BETWEEN_POLLS:
            system.work = 0.0
            call_python(system.poll, int(log10(temperature)))
    return _Ending.STALLED


@inlined
def _step(system: System, length: float, orientation: float) -> tuple[float, float]:
    """Try to move the anchor by `length`. Give the next step's length and orientation."""
    _leave_anchor(system, length)
    bend = _correct(system, length)
    if bend < inf:
        alignment = orientation * system.sign * _alignment(system)
        if alignment < -0.9 and length < _BIFURCATION_STEP:
            orientation, alignment = -orientation, -alignment
        if alignment > 0.7:
            _drop_anchor(system, orientation)
            return min(length * min(_BEND / bend, 3.0), _LONGEST_STEP), orientation
    return length / 2.5, orientation


@helper
def _choose_prior(system: System, noise: float, seed: int) -> None:
    """Mix the furthest point with a share of random chances."""
    draw, prior = 7919 * (seed + 1), system.log_prior
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        total = 0.0
        for slot in range(first, value):
            draw = draw * 48271 % 2147483647  # Park and Miller's generator
            prior[slot] = 0.5 + draw / 2147483647
            total += prior[slot]
        for slot in range(first, value):
            prior[slot] = log((1 - noise) * system.furthest[slot] + noise * prior[slot] / total)


@inlined
def _start(system: System, temperature: float) -> None:
    """Go to the path from the prior, which is close to it at a high temperature."""
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        system.point[value] = 0.0
        for slot in range(first, value):
            system.point[slot] = exp(system.log_prior[slot]) + temperature * system.log_prior[slot]
    system.point[TEMPERATURE] = temperature
    for _ in range(3):
        linearise(system)
        _add(system.point, 1.0, system.newton, system.point)


@helper
def _drop_anchor(system: System, orientation: float) -> None:
    """Accept the point, and take the weights and the unit tangent there."""
    temperature, weights = system.point[TEMPERATURE], system.weights
    # An action enters or leaves the support where its chance is about the temperature.
    corner, largest = min(log(temperature), 0.0), 1.0
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        weights[value], largest = 0.0, max(largest, abs(system.point[value]) / 4)
        for slot in range(first, value):
            distance = 2 + max(corner - system.logs[slot], 0.0)
            weights[slot] = 1 / (system.chances[slot] + temperature * distance)
    weights[TEMPERATURE] = 1 / temperature
    system.noise = min(_ROUNDING * largest / temperature, 0.1)
    scale = orientation * system.sign / _length(system, system.slope)
    for slot in range(len(weights)):
        system.anchor[slot] = system.point[slot]
        system.tangent[slot] = scale * system.slope[slot]


@inlined
def _leave_anchor(system: System, length: float) -> None:
    _add(system.anchor, length, system.tangent, system.point)


@helper
def _correct(system: System, length: float) -> float:
    """Return to the path after a step. Give the first correction over `length`, or inf if lost."""
    noise = system.noise
    close_enough = min(1e-3, 0.01 * length) + noise
    first, allowed = 0.0, 3 * _BEND * length + noise
    for count in range(_CORRECTIONS):
        if not system.point[TEMPERATURE] > 0:
            break
        linearise(system)
        drift = _dot(system, system.tangent, system.newton)
        warming = -drift / _dot(system, system.tangent, system.slope)
        _add(system.newton, warming, system.slope, system.newton)
        size = _length(system, system.newton)
        if not size < allowed:
            break
        _add(system.point, 1.0, system.newton, system.point)
        first, allowed = first if count else size, 0.7 * size
        if size < close_enough:
            return max(first - noise, _ROUNDING) / length
    return inf


@helper
def _polish(system: System, tolerance: float) -> bool:
    """Newton's method at a fixed temperature, to a regret of `tolerance` or else to a root."""
    solved = 1e-12 * system.point[TEMPERATURE] + 10 * _ROUNDING
    for _ in range(_POLISH_STEPS):
        linearise(system)
        if system.regret <= tolerance if tolerance else system.residual <= solved:
            return True
        if not system.residual < inf:
            break
        _add(system.point, 1.0, system.newton, system.point)
    return False


@helper
def _sharpen(system: System) -> None:
    """Take an equilibrium on to exact zeros and full precision, if Newton's method can."""
    point, goal = system.point, system.regret / 100 + 10 * _ROUNDING
    _copy(point, system.anchor)
    _add(point, -point[TEMPERATURE], system.slope, point)
    point[TEMPERATURE] = _ROUNDING / 10
    for _ in range(_CORRECTIONS):
        _add(point, 1.0, system.newton, point)
        for agent in range(len(system.slot_start) - 1):
            first, value = slots_of(system, agent)
            for slot in range(first, value):
                point[slot] = point[slot] if point[slot] > _TRACE else _UNUSED
        linearise(system)
        if system.regret <= goal:
            return
    _copy(system.anchor, point)
    settle(system)


@inlined
def _alignment(system: System) -> float:
    """The cosine of the angle between the anchor's tangent and the slope at the point."""
    old, new = system.tangent, system.slope
    return _dot(system, old, new) / sqrt(_dot(system, old, old) * _dot(system, new, new))


@helper
def _length(system: System, vector: Floats) -> float:
    longest = 0.0
    for slot in range(len(vector)):
        size = abs(vector[slot]) * system.weights[slot]
        longest = max(longest, size) if size < inf else inf
    return longest


@helper
def _dot(system: System, left: Floats, right: Floats) -> float:
    total = 0.0
    for slot in range(len(left)):
        total += left[slot] * right[slot] * system.weights[slot] ** 2
    return total


@helper
def _copy(source: Floats, out: Floats) -> None:
    for slot in range(len(out)):
        out[slot] = source[slot]


@helper
def _add(base: Floats, multiple: float, direction: Floats, out: Floats) -> None:
    for slot in range(len(out)):
        out[slot] = base[slot] + multiple * direction[slot]
