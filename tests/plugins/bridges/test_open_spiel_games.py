import json
from itertools import product

import numpy as np
import pytest

import gtsolve as gt

pyspiel = pytest.importorskip("pyspiel")

GOOFSPIEL = "goofspiel(num_cards=5,points_order=descending)"
OSHI_ZUMO = "oshi_zumo(coins=10,size=2)"
PATHS = {"grid": "B.A\n...\na.b", "players": 2}


def random_play_value(state):
    """OpenSpiel's own returns under uniform play, by walking the whole tree."""
    if state.is_terminal():
        return np.array(state.returns())
    if state.is_chance_node():
        return sum(p * random_play_value(state.child(move)) for move, p in state.chance_outcomes())
    values = []
    for joint in product(*map(state.legal_actions, range(state.num_players()))):
        after = state.clone()
        after.apply_actions(joint)
        values.append(random_play_value(after))
    return np.mean(values, axis=0)


def test_markov_soccer_has_its_known_states_and_values():
    game = gt.from_openspiel("markov_soccer", discount=0.9)
    assert (game.n_states, game.terminal.sum(), game.is_zero_sum) == (1444, 0, True)
    assert game.actions[0] == ("up", "down", "left", "right", "stand")
    values = gt.solve(game).values
    placed = {
        ".....\n..Ob.\n.a...\n.....\n": -0.21848444,
        ".....\n...b.\n.aO..\n.....\n": 0.21848444,
    }
    for state, value in placed.items():
        assert game.start[game.index(state)] == 0.5
        assert values[game.index(state)] == pytest.approx([value, -value], abs=1e-8)


@pytest.mark.parametrize(("name", "states"), [(GOOFSPIEL, 1626), (OSHI_ZUMO, 474)])
def test_bidding_games_are_solved_and_learned_with_legal_actions_only(name, states):
    game = gt.from_openspiel(name, discount=0.9)
    assert game.n_states == states
    plan = gt.solve(game)
    assert plan.exploitability < 1e-8
    assert plan.report.values == pytest.approx([0, 0], abs=1e-8)  # both games are symmetric
    run = gt.learn(game, "minimax-q", steps=3_000_000, random_starts=True, seed=0)
    assert gt.evaluate(game, run.policy).exploitability < 0.01

    rng = np.random.default_rng(0)
    for policy in [plan.policy, run.policy] * 20:
        state = pyspiel.load_game(name).new_initial_state()
        for _ in range(20):
            joint = []
            for player, strategy in enumerate(policy.at(str(state))):
                legal = {state.action_to_string(player, a): a for a in state.legal_actions(player)}
                assert sum(strategy[label] for label in legal) == pytest.approx(1)
                joint.append(rng.choice(list(legal.values())))
            state.apply_actions(joint)
            if state.is_terminal():
                break


@pytest.mark.parametrize(
    "name",
    [
        "matrix_bos",
        "matching_pennies_3p",
        "goofspiel(num_cards=3,returns_type=total_points)",
        "goofspiel(num_cards=3,players=3,points_order=ascending,returns_type=total_points)",
        "repeated_game(stage_game=matrix_pd(),num_repetitions=3)",
        "markov_soccer(grid=AO.\n..B,horizon=3)",
        "pathfinding(grid=A.a,horizon=4)",
        "oshi_zumo(coins=3,size=2,horizon=2)",
    ],
)
def test_random_play_earns_what_it_earns_in_openspiel(name):
    theirs = pyspiel.load_game(name)
    game = gt.from_openspiel(theirs, discount=1)
    expected = random_play_value(theirs.new_initial_state())
    assert gt.evaluate(game, gt.Policy.uniform(game)).values == pytest.approx(expected, abs=1e-12)


def test_a_horizon_that_is_asked_for_puts_the_step_in_the_state():
    game = gt.from_openspiel("oshi_zumo", coins=3, size=2, horizon=2)
    assert {step for step, _ in game.states} == {0, 1}
    assert game.outcomes(game.states[0], ("[P0]Bid: 1", "[P1]Bid: 0"))[0].state[0] == 1


def test_the_default_step_limit_is_lifted():
    game = gt.from_openspiel("pathfinding", grid="A" + "." * 1100 + "a", discount=0.999)
    assert game.n_states == 1101


def test_a_key_that_hides_who_was_paid_is_refused_and_one_that_shows_it_will_do():
    with pytest.raises(gt.InputError, match="not Markov.*different outcomes"):
        gt.from_openspiel("pathfinding", **PATHS)

    def key(state):
        return str(state), *(earned > 50 for earned in state.returns())

    assert gt.from_openspiel("pathfinding", state_key=key, **PATHS).n_states > 71


def test_a_key_that_hides_the_legal_actions_is_refused():
    with pytest.raises(gt.InputError, match="not Markov"):
        gt.from_openspiel(OSHI_ZUMO, state_key=lambda state: str(state).partition("Field")[2])


def test_a_key_that_hides_a_distant_end_is_refused():
    name = "repeated_game(stage_game=matrix_pd(),num_repetitions=50)"
    with pytest.raises(gt.InputError, match="not Markov"):
        gt.from_openspiel(name, state_key=lambda state: "same")


def test_a_game_written_in_python_can_be_keyed_by_a_constant():
    name = "python_iterated_prisoners_dilemma"
    game = gt.from_openspiel(name, termination_probability=0.5, state_key=lambda s: 0, discount=1)
    assert gt.evaluate(game, lambda state, player: "COOPERATE").values == pytest.approx([10, 10])


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("goofspiel", {}, "too large.*1,000,000 joint actions.*num_cards"),
        ("oshi_zumo", {}, "too large"),
        ("laser_tag", {}, "too large"),
        ("oshi_zumo", {"coins": 10**9}, "too large"),
        ("blotto(coins=100,fields=10)", {}, "too large.*coins"),
        (GOOFSPIEL, {"max_states": 1625}, "more than 1,625 states"),
        ("tic_tac_toe", {}, "not a game of simultaneous moves"),
        ("goofspiel(num_cards=3,imp_info=True)", {}, "hides information"),
        ("markov_socer", {}, "Did you mean 'markov_soccer'"),
        ("goofspiel", {"num_card": 3}, "Did you mean 'num_cards'"),
        ("goofspiel", {"num_cards": "three"}, "Wrong type"),
        ("goofspiel(", {}, "bracket"),
        ("matrix_rps", {"discount": 2}, "between 0 and 1"),
        ("matrix_rps", {"state_key": lambda state: [1]}, "hashable"),
        ("oshi_zumo(coins=2)", {"discount": 1}, "for ever"),
        ("matrix_rps", {"state_key": 3}, "must be a function"),
        (pyspiel.load_game("goofspiel"), {"num_cards": 3}, "takes no num_cards"),
        ("goofspiel", {"num_cards": 0}, "chance has no move"),
        ("goofspiel", {"num_cards": -1}, "cannot be negative"),
        ("blotto", {"fields": 0}, "no legal action"),
        (7, {}, "a name or a pyspiel.Game"),
    ],
)
def test_a_game_that_does_not_fit_is_refused_with_the_reason(game, options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.from_openspiel(game, **options)


def test_the_command_line_learns_a_game_with_its_parameters(cli):
    game = "openspiel:game=oshi_zumo,coins=4,size=1,discount=0.9"
    status, output, _ = cli("learn", game, "minimax-q", "--seed", 0, "--json")
    assert status == 0
    assert json.loads(output)["exploitability"] < 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [({"coins": 2**40}, "32 bits"), ({"state_key": lambda state: ([],)}, "hashable")],
)
def test_what_openspiel_or_a_dict_cannot_hold_is_refused(options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.from_openspiel("oshi_zumo", **options)
