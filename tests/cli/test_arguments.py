import pytest

import gtsolve as gt
from gtsolve.cli import arguments


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("name", {}),
        ("name:a=1,long-name=TRUE,c=none", {"a": 1, "long_name": True, "c": None}),
        ("name:discount=(0.9,0.8),map=S.#/..G", {"discount": (0.9, 0.8), "map": "S.#/..G"}),
        ("name:a=decay(1,by=state-visits)", {"a": gt.Schedule.decay(1, by="state-visits")}),
    ],
)
def test_options_follow_a_name(typed, options):
    assert arguments.named(typed) == ("name", options)


def test_a_stored_game_is_named_like_any_file(cli, tmp_path):
    gt.save(gt.make("chicken"), tmp_path / "chicken.gts")
    assert "of Chicken" in cli("learn", tmp_path / "chicken.gts", "random", "--steps", 5)[1]
