import numpy as np
import pytest

import gtsolve as gt

STEPS = [("s", ["up", 1], [1, -1], "t"), ("t", ["down", "pass"], np.array([0, 2]), None)]


def test_steps_are_kept_in_order_even_from_a_generator():
    batch = gt.Transitions(step for step in STEPS)
    assert list(batch) == [("s", ("up", 1), (1, -1), "t"), ("t", ("down", "pass"), (0, 2), None)]
    assert (len(batch), repr(batch)) == (2, "2 transitions of 2 players")


def test_actions_are_those_that_occur_sorted_if_they_can_be():
    assert gt.Transitions(STEPS).actions == (("down", "up"), (1, "pass"))


def test_given_actions_keep_their_order_and_need_not_occur():
    batch = gt.Transitions(STEPS[:1], actions=[["up", "down"], 3])
    assert batch.actions == (("up", "down"), (0, 1, 2))


@pytest.mark.parametrize(
    ("steps", "labels", "message"),
    [
        ([], {}, "empty"),
        ([*STEPS, ("s", [0, 0], [0, 0])], {}, "Transition 2 is"),
        ([(["s"], [0], [0], "t")], {}, "hashable"),
        ([("s", [0], ["much"], "t")], {}, "Transition 0 is"),
        ([*STEPS, ("s", [0], [0], "t")], {}, "Transition 2 needs 2 actions"),
        ([("s", [0, 0], [0], "t")], {}, "Transition 0 .* 2 finite rewards"),
        ([*STEPS, ("s", [0, 0], [0, np.nan], "t")], {}, r"Transition 2 .* 2 finite rewards"),
        (STEPS, {"actions": [["up"], [1, "pass"]]}, "Player 1 plays 'down'"),
        (STEPS, {"actions": [2]}, "each of the 2 players"),
        (STEPS, {"players": ["one"]}, "1 labels for 2 players"),
    ],
)
def test_a_faulty_batch_is_refused_with_the_place(steps, labels, message):
    with pytest.raises(gt.InputError, match=message):
        gt.Transitions(steps, **labels)
