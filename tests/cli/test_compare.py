import json

import pandas as pd
import pytest

import gtsolve as gt

GAME = "soccer:rows=2,columns=3"
SIZES = ("--seeds", 2, "--steps", 1000, "--records", 2)


def test_it_gives_the_numbers_that_compare_gives(cli):
    grid = ("--grid", "exploration=0.1,decay(1,scale=4)", "--grid", "ratio=2,4")
    learners = ("wolf-phc", "q-learning", "vs", "random")
    status, output, _ = cli("compare", GAME, *learners, *grid, *SIZES, "--json")
    study = gt.compare(
        gt.make("soccer", rows=2, columns=3),
        ["wolf-phc", ["q-learning", "random"]],
        grid={"exploration": [0.1, gt.Schedule.decay(1, scale=4)], "ratio": [2, 4]},
        seeds=2,
        steps=1000,
    )
    assert status == 0
    assert json.loads(output)["summary"] == study.to_dict()["summary"]
    assert json.loads(output)["best"][0]["mean"] == study.summary()["mean"].min()


def test_it_writes_a_folder_a_figure_and_a_table(cli, tmp_path):
    out = tmp_path / "study"
    words = ("compare", GAME, "phc vs random", "--metric", "win-rate", *SIZES, "--out", out)
    status, output, _ = cli(*words, "--plot", out / "curves.svg", "--table", out / "table.csv")
    assert status == 0
    assert "phc vs random" in output
    assert "<svg" in (out / "curves.svg").read_text()
    pd.testing.assert_frame_equal(pd.read_csv(out / "table.csv"), gt.load(out).table)
    assert cli(*words) == (0, output, "")
    status, _, errors = cli(*words, "--discount", 0.5)
    assert status == 2
    assert "differs in its learners or settings" in errors


def test_other_seeds_can_be_played(cli):
    output = cli("compare", GAME, "phc", *SIZES, "--first-seed", 7, "--json")[1]
    assert json.loads(output)["seeds"] == [7, 8]


def test_the_table_does_not_replace_the_game(cli, tmp_path):
    game = tmp_path / "game.csv"
    game.write_text("1,-1\n-1,1\n")
    status, _, errors = cli("compare", game, "phc", *SIZES, "--table", game)
    assert (status, game.read_text()) == (2, "1,-1\n-1,1\n")
    assert "would replace the game" in errors


def test_a_failed_run_is_printed_and_sets_the_status(cli, register):
    class Plugin:
        @gt.hookimpl
        def gtsolve_solvers(self):
            return [gt.as_solver(lambda game: 1 / 0, name="faulty")]

    register(Plugin())
    status, output, errors = cli("compare", GAME, "phc", "faulty", *SIZES, "--workers", 1)
    assert (status, errors) == (1, "")
    assert "0 of 2" in output
    assert "ZeroDivisionError" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["phc", "vs"], "each side"),
        (["phc", "phc"], "twice"),
        (["phc", "vs", "phc", "vs", "phc"], "2 players"),
        (["phc", "--grid", "ratio"], "NAME=A,B"),
        (["phc", "--grid", "ratio=1,2"], "Unknown setting 'ratio'"),
        (["phc", "--grid", "discount=0", "--grid", "discount=0.5"], "given twice"),
        (["phc", "--grid", "exploration=0,1", "--exploration", "0.5"], "given twice"),
        (["phc", "--table", "study.gts"], "must end in .csv"),
        (["phc", "--out", ""], "path is empty"),
        (["phc", "--plot", "curves.bmp"], "must end in"),
        (["phc", "--table", "no/such/table.csv"], "there is no folder"),
    ],
)
def test_a_mistake_is_named(cli, words, message):
    status, _, errors = cli("compare", GAME, *words)
    assert status == 2
    assert message in errors
