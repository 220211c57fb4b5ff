import pickle
from pathlib import Path

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.games import Simulator
from gtsolve.registry import environments

RECIPES = [
    entry.record
    for entry in environments.entries()
    if entry.record.build.__module__.startswith("gtsolve_plugins.environments.")
]
MANUAL = Path(__file__).parents[3] / "docs" / "games.md"


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_every_game_is_in_the_manual_with_its_options(recipe):
    lines = MANUAL.read_text(encoding="utf-8").splitlines()
    (row,) = [line for line in lines if line.startswith(f"| `{recipe.name}`")]
    assert [option for option in recipe.options if f"`{option}" not in row] == []


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_every_game_survives_pickling_and_fits_its_board_or_protocol(recipe):
    game = pickle.loads(pickle.dumps(gt.make(recipe.name)))
    assert repr(game) == repr(gt.make(recipe.name))
    if isinstance(game, gt.Environment):
        simulator = Simulator(game)
        simulator.reset(np.random.default_rng(0))
        rewards = simulator.step(tuple(labels[0] for labels in simulator.actions))[1]
        assert len(rewards) == simulator.n_players
    elif board := getattr(game, "board", None):
        assert board.positions.shape == (game.n_states, game.n_players, 2)
        assert ((board.positions >= 0) & (board.positions < board.shape)).all()
        assert {label for labels in game.actions for label in labels} <= set(board.moves)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("soccer", {"rows": 1}, "rows must be a whole number from 2"),
        ("soccer", {"rows": 10**9, "columns": 10**9}, "memory"),
        ("soccer", {"discount": 1}, "for ever"),
        ("grid-game-1", {"walls": "soft"}, "'illegal' or 'stay'"),
        ("tag", {"rewards": "none"}, "'terminal' or"),
        ("path-finding", {"actions": 3}, "5 or 4 or 'goal-ward'"),
        ("path-finding", {"map": "abcdefABCDEF" + "." * 100}, "6 agents on 112 squares"),
        ("path-finding", {"map": "aAbBcCdDeEfF#" + "." * 999, "actions": "goal-ward"}, "memory"),
        ("path-finding", {"discount": 2}, "between 0 and 1"),
        ("penalty", {"k": 1}, "at most 0"),
        ("big-match", {"discount": 1}, "go on for ever"),
        ("pricing", {"prices": 1}, "prices must be"),
        ("pricing", {"firms": 10**15}, "memory"),
        ("random-game", {"states": 10**15}, "memory"),
        ("random-game", {"players": 10**15}, "at most 31 players"),
        ("random-game", {"actions": [2, 2, 2]}, "one number, or 2"),
        ("random-game", {"actions": 2.5}, "actions must be"),
        ("random-game", {"branching": 0}, "branching must be"),
        ("random-game", {"seed": -1}, "seed must be"),
        ("random-stage-game", {"players": 30}, "memory"),
        ("random-stage-game", {"players": 1, "zero_sum": True}, "at least 2 players"),
        ("random-stage-game", {"levels": 0}, "levels must be"),
        ("bandit", {"arms": 0}, "arms must be"),
        ("bandit", {"arms": 10**15}, "memory"),
        ("bandit", {"noise": -1}, "noise must be"),
        ("drifting-bandit", {"drift": 1e149}, "drift must be"),
        ("position-balancing", {"positions": 5}, "positions must be a whole number from 6"),
        ("position-balancing", {"disturbance": 2}, "probability"),
        ("position-balancing", {"vehicles": 10**15}, "memory"),
    ],
)
def test_a_faulty_option_is_refused_with_the_cause(name, options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.make(name, **options)
