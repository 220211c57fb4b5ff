import json
from dataclasses import dataclass

import pytest

import gtsolve as gt


def test_the_main_job_prints_the_exploitability(cli):
    status, output, _ = cli("learn", "soccer", "minimax-q", "--steps", "1e4", "--seed", 0)
    assert status == 0
    assert "10,000 steps" in output
    assert "Exploitability" in output


def test_options_and_settings_mean_what_they_do_in_python(cli):
    words = ["soccer:rows=2,columns=4", "wolf-phc:ratio=2,exploration=0.3", "minimax-q"]
    words += ["--learning-rate", "decay(1,scale=9,by='step')", "--discount", 0.8, "--json"]
    status, output, _ = cli("learn", *words, "--steps", 5000, "--seed", 1)
    game = gt.make("soccer", rows=2, columns=4, discount=0.8)
    agents = [gt.Agent("wolf-phc", ratio=2, exploration=0.3), "minimax-q"]
    run = gt.learn(game, agents, 5000, seed=1, learning_rate=gt.Schedule.decay(1, 9, by="step"))
    assert status == 0
    assert json.loads(output)["exploitability"] == gt.evaluate(game, run.policy).exploitability


def test_a_simulator_is_learned_but_not_graded(cli):
    status, output, _ = cli("learn", "bandit", "q-learning", "--steps", 100)
    assert status == 0
    assert "cannot be graded" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("socer minimax-q", "Did you mean 'soccer'"),
        ("soccer minimaxq", "Did you mean 'minimax-q'"),
        ("soccer:row=3 random", "Did you mean 'rows'"),
        ("soccer:rows random", "NAME=VALUE"),
        ("soccer random --discount 2", "between 0 and 1"),
        ("soccer random --discount lots", "not a real number"),
        ("soccer random --learning-rate decay(1,speed=2)", "not a schedule"),
        ("soccer random --learning-rate decay(1)(0.5)", "not a schedule"),
        ("soccer random --steps many", "--steps"),
        ("soccer random random random", "2 players, but 3"),
        ("three-player-pennies lemke-howson", "needs 2 players"),
        ("missing.csv random", "missing.csv"),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(cli, words, message):
    status, output, errors = cli("learn", *words.split())
    assert (status, output) == (2, "")
    assert message in errors


def test_a_run_whose_states_are_objects_can_be_continued(cli, register, tmp_path):
    @dataclass(frozen=True)
    class Room:
        number: int

    def rooms():
        return gt.StochasticGame.from_function(Room(0), [2], lambda *_: [(1, Room(1), [1])], 0.5)

    class Plugin:
        @gt.hookimpl
        def gtsolve_environments(self):
            return [gt.Recipe("rooms", rooms)]

    register(Plugin())
    for steps in (10, 30):
        assert (
            f"{steps} steps" in cli("learn", "rooms", "td", "--steps", steps, "--out", tmp_path)[1]
        )
