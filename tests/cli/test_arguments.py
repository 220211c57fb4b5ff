from importlib.metadata import version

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


def test_a_long_whole_number_keeps_its_digits():
    assert arguments.whole_number("1_000_000_000_000_000_001") == 10**18 + 1


def test_options_may_be_longer_than_a_files_name(cli):
    assert cli("learn", f"grid-world:map=S{'.' * 300}G", "random", "--steps", 5)[0] == 0


@pytest.mark.parametrize("verb", ["list", "check"])
def test_a_typo_may_be_for_a_game_or_for_a_solver(cli, verb):
    assert "Did you mean 'soccer'" in cli(verb, "socer")[2]
    assert "Did you mean 'minimax-q'" in cli(verb, "minimaxq")[2]


def test_a_seed_is_not_taken_for_a_number_of_seeds_and_the_verbs_flags_are_shown(cli):
    status, _, error = cli("compare", "chicken", "random", "--steps", 5, "--seed", 7)
    assert status == 2
    assert "unrecognized arguments: --seed 7" in error
    assert "--first-seed" in error


def test_a_count_that_is_no_number_is_answered_with_an_example(cli):
    error = cli("learn", "chicken", "random", "--steps", "10k")[2]
    assert "10k is not a whole number, such as 10000 or 1e4" in error


def test_the_version_is_the_installed_one(cli):
    assert cli("--version")[:2] == (0, f"gtsolve {version('gtsolve')}\n")
