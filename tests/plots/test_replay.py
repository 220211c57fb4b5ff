import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

import gtsolve as gt
from gtsolve.plots.figures import BLUE
from gtsolve.plots.replays import replay, save_replay


@pytest.fixture(scope="module")
def walk():
    game = gt.make("grid-world", map="S.G/#P.")
    return game, gt.episode(game, gt.Agent.fixed("right"))


def test_a_walk_is_printed_step_by_step_up_to_the_goal(walk, capsys):
    replay(*walk)
    assert capsys.readouterr().out.split("\n\n") == [
        "Step 1 of 2\n A  . [ ]\n###( ) .\nAgent plays right\nRewards: Agent -1",
        "Step 2 of 2\n .  A [ ]\n###( ) .\nAgent plays right\nRewards: Agent 10",
        "Over after 2 steps\n .  . [A]\n###( ) .\nReturns: Agent 9",
        "",
    ]


def test_the_ball_and_goals_outside_the_field_are_shown(capsys):
    game = gt.make("soccer", rows=2, columns=3)
    replay(game, [((0, 2, 1, 0, 1), ("W", "stand"), (0, 0), (0, 1, 1, 0, 1))])
    last = capsys.readouterr().out.split("\n\n")[1]
    assert last == "Cut off after 1 step\n[a] .  A  . [b]\n[a] B* .  . [b]\nReturns: A 0, B 0"


def test_a_terminal_gets_one_board_at_a_time(walk, capsys, monkeypatch):
    pauses = []
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(time, "sleep", pauses.append)
    replay(*walk, delay=0.25)
    assert pauses == [0.25, 0.25]
    assert capsys.readouterr().out.count("\x1b[H\x1b[J") == 3


@pytest.mark.parametrize(
    "name", ["soccer-2x4", "grid-game-2", "grid-game-3", "path-finding", "tag-2x2", "territory-6x6"]
)
def test_random_play_has_a_board_for_each_step_and_one_for_the_result(name, capsys):
    game = gt.make(name)
    moves = gt.episode(game, "random", seed=0)
    replay(game, moves)
    assert capsys.readouterr().out.count("\n\n") == len(moves) + 1


def test_a_players_name_cannot_steer_the_terminal(capsys):
    game = gt.make("tag-2x2").replace(players=["\x1b[2J", "\x1b]0;"])
    replay(game, gt.episode(game, "random", seed=0))
    assert "\x1b" not in capsys.readouterr().out


def test_the_gif_shows_the_walker_a_cell_further_in_each_frame(walk, tmp_path):
    save_replay(*walk, tmp_path / "walk.gif", delay=0.5)
    columns, durations = [], []
    with Image.open(tmp_path / "walk.gif") as gif:
        for frame in ImageSequence.Iterator(gif):
            difference = np.array(frame.convert("RGB"), int) - ImageColor.getrgb(BLUE)
            blue = np.abs(difference).max(axis=2) < 10
            columns.append(int(3 * np.median(np.nonzero(blue)[1]) / frame.width))
            durations.append(frame.info["duration"])
    assert columns == [0, 1, 2]
    assert durations == [500, 500, 1500]


@pytest.mark.parametrize(
    ("name", "delay", "message"),
    [("a.png", 1, "end in .gif"), ("no/a.gif", 1, "no folder"), ("a.gif", 0, "delay must be")],
)
def test_a_gif_that_cannot_be_written_is_refused(walk, tmp_path, name, delay, message):
    with pytest.raises(gt.InputError, match=message):
        save_replay(*walk, tmp_path / name, delay)


def test_an_episode_of_another_game_is_refused(walk):
    with pytest.raises(gt.InputError, match="not among its actions"):
        replay(gt.make("grid-world", actions=4), [((0, 0), ["stay"], [-1], (0, 0))])
    with pytest.raises(gt.InputError, match="played on a board"):
        replay(gt.make("chicken"), walk[1])
