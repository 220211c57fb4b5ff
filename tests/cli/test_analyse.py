import json
import subprocess
import sys

import pytest


@pytest.fixture
def chicken(tmp_path):
    path = tmp_path / "chicken.csv"
    path.write_text(',Dare,Yield\nDare,"0,0","7,2"\nYield,"2,7","6,6"\n')
    return path


@pytest.mark.parametrize("verb", ["analyse", "analyze"])
def test_the_report_has_the_labels_of_the_file(cli, chicken, verb):
    status, output, _ = cli(verb, chicken)
    assert status == 0
    assert "1/3 Dare + 2/3 Yield" in output


def test_json_has_the_same_in_exact_numbers(cli, chicken):
    report = json.loads(cli("analyse", chicken, "--json")[1])
    mixed = {"component": 3, "strategies": [["1/3", "2/3"]] * 2, "values": ["14/3"] * 2}
    assert report["complete"]
    assert report["equilibria"][2] == mixed
    assert report["pure_equilibria"] == [["Dare", "Yield"], ["Yield", "Dare"]]
    assert report["security_levels"][0] == {"value": "2", "strategy": ["0", "1"]}
    assert report["kind"]["symmetric"]


def test_one_number_a_cell_is_reported_as_zero_sum(cli, tmp_path):
    (tmp_path / "duel.csv").write_text(",L,R\nT,3,-1\nB,-2,1\n")
    output = cli("analyse", tmp_path / "duel.csv")[1]
    assert "The game is zero-sum: Player 2 gets minus what Player 1 gets." in output
    assert "(1/7, -1/7)" in output


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (
            ",1,2\n3,4,5\n6,7,8",
            "Read B2:C3 as the payoffs of a zero-sum game, with labels in row 1",
        ),
        ("10,20\n3,4\n5,6", "with no labels"),
        ("3,3,0,5\n5,0,1,1", "-o pairs=True"),
        (";C;D\nC;3,3;0,5\nD;5;1,1", "retype them as (3, 2)"),
    ],
)
def test_the_report_says_how_the_file_was_read(cli, tmp_path, content, note):
    (path := tmp_path / "game.csv").write_text(content)
    assert note in cli("analyse", path)[1]
    assert note in " ".join(json.loads(cli("analyse", path, "--json")[1])["reading"])


def test_a_plot_is_written(cli, chicken, tmp_path):
    assert cli("analyse", chicken, "--plot", tmp_path / "chicken.svg")[0] == 0
    assert "Best responses" in (tmp_path / "chicken.svg").read_text()


def test_a_time_limit_gives_a_report_that_says_it_is_incomplete(cli, chicken):
    status, output, _ = cli("analyse", chicken, "--time-limit", 0)
    assert status == 0
    assert "2 Nash equilibria so far (not complete" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["chicken", "--plot", "chicken.doc"], "must end in"),
        (["three-player-pennies", "--plot", "pennies.png"], "two players"),
        (["chicken", "--time-limit", "-1"], "number of seconds"),
        (["big-match"], "not a matrix game"),
    ],
)
def test_bad_input_is_refused_before_any_report(cli, words, message):
    status, output, errors = cli("analyse", *words)
    assert (status, output) == (2, "")
    assert message in errors


def test_a_small_file_loads_no_heavy_library(chicken):
    command = [sys.executable, "-X", "importtime", "-m", "gtsolve", "analyse", chicken]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "scipy", "matplotlib", "pandas"}
