import re

import pytest

import gtsolve as gt
from gtsolve.formats import table

ENTRY = """state,a_inc,a_ent,u_inc,u_ent,to_state
delta,,,0.95,0.9,
mono,high,out,10,0,mono
mono,high,enter,10,-6,duo
mono,low,out,7,0,
mono,low,enter,7,-6,"duo: 0.5, mono: 0.25"
duo,share,stay,4,2,"duo: 0.7, mono: 0.3"
"""
AS_PHI = """phi_duo,u_ent,u_inc,state,a_inc,a_ent,phi_mono
0,0,10,mono,high,out,1
0.7,2,4,duo,share,stay,0.3
1,-6,10,mono,high,enter,0
0,0,7,mono,low,out,0
1/2,-6,7,mono,low,enter,25%
,0.9,0.95,delta,,,
"""


def chances(game, state, *actions):
    return {outcome.state: outcome.probability for outcome in game.outcomes(state, actions)}


def three_states(transition):
    return f'state,a_x,u_x,to_state\ndelta,,0.9\na,go,1,"{transition}"\nb,go,0,a\nc,go,0,a'


@pytest.mark.parametrize(
    "text",
    [
        ENTRY,
        AS_PHI,
        ENTRY.replace('"', ""),
        ENTRY.replace('"duo: 0.7, mono: 0.3"', "\"{'duo': 0.7, 'mono': 0.3,}\""),
        ENTRY.replace(",", ";").replace("; ", ", ").replace(".", ",").replace('"', ""),
        ENTRY.replace("state", "State").replace("delta", "Delta").replace("to_", "To "),
    ],
)
def test_both_forms_of_transitions_give_the_game(read, text):
    game = read(text)
    assert (game.players, game.states) == (("inc", "ent"), ("mono", "duo"))
    assert game.discount == (0.95, 0.9)
    assert game.legal_actions(1) == (("share",), ("stay",))
    assert game.outcomes("mono", ("high", "enter")) == [(1, "duo", (10, -6))]
    assert chances(game, "mono", "low", "out") == {None: 1}
    assert chances(game, "mono", "low", "enter") == {"duo": 0.5, "mono": 0.25, None: 0.25}
    assert chances(game, "duo", "share", "stay") == {"duo": 0.7, "mono": 0.3}


def test_a_shortfall_that_may_be_rounding_needs_the_option(read):
    text = three_states("a: 0.33, b: 0.33, c: 0.33")
    with pytest.raises(gt.InputError, match=r"row 3 sum to 0.99.*-o shortfall=rescale.*=end"):
        read(text)
    assert chances(read(text, shortfall="end"), "a", "go")[None] == pytest.approx(0.01)
    thirds = chances(read(text, shortfall="rescale"), "a", "go")
    assert thirds == pytest.approx(dict.fromkeys("abc", 1 / 3))


@pytest.mark.parametrize(
    ("transition", "end"),
    [
        ("a: 1/3, b: 1/3, c: 1/3", 0),
        ("a: 0.3333333, b: 0.3333333, c: 0.3333333", 0),
        ("a: 0.1, b: 0.2, c: 0.7", 0),
        ("a: 0.99", 0.01),
        ("a: 0.5, b: 0.4", 0.1),
        ("a: 0.45, b: 0.5", 0.05),
    ],
)
def test_other_shortfalls_are_the_chance_that_the_game_ends(read, transition, end):
    found = chances(read(three_states(transition)), "a", "go").get(None, 0)
    assert found == pytest.approx(end, abs=1e-15)


def test_states_times_actions_have_a_limit(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_CHOICES", 5)
    with pytest.raises(gt.InputError, match="2 states and 3 different actions is past the limit"):
        read(ENTRY)


def test_what_r_writes_for_an_empty_number_is_empty(read):
    game = read("state,a_x,u_x,to_state,start\ndelta,NA,0.9,,NA\na,1,1,b,NA\nb,1,0,a,1")
    assert game.start.tolist() == [0, 1]


def test_numbered_states_are_not_taken_for_decimal_commas(read):
    game = read('state,a_x,u_x,to_state\n1,go,1,"1:0,2:1"\n2,go,0,1', discount=0.5)
    assert (chances(game, "1", "go"), game.discount) == ({"2": 1}, 0.5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mono,low,out,7,0,\n", "", "no row for the profile ('low', 'out') in state 'mono'"),
        (
            "low,out",
            "high,out",
            "Row 5 repeats the profile ('high', 'out') in state 'mono' of row 3",
        ),
        ("-6,duo\n", "-6,dou\n", "Row 4, column to_state: Unknown state 'dou'"),
        ("0.25", "0.75", "row 6 sum to 1.25, more than 1"),
        ("0.25", "-0.25", "Row 6, column to_state has a probability that is -0.25"),
        ("mono: 0.25", "duo: 0.25", "Row 6, column to_state: The state 'duo' is listed twice"),
        ("mono: 0.25", "mono", "Row 6, column to_state: 'mono' has no probability"),
        ("0.95", "95", "Row 2, column u_inc is 95, not a discount"),
        ("delta,,,0.95,0.9,\n", "", "-o discount=0.9"),
        ("mono,low,out", "delta,,", "Row 5 repeats the delta row"),
        ("to_state", "next", "needs a to_state column or phi_<state> columns"),
        ("to_state", "to_state,phi_mono", "but not both"),
        ("mono,low", "Mono,low", "Row 5, column state is 'Mono', to which no other state leads"),
    ],
)
def test_a_fault_is_refused_with_its_row(read, old, new, message):
    with pytest.raises(gt.InputError, match=re.escape(message)):
        read(ENTRY.replace(old, new))


def test_a_comma_in_the_horizon_may_part_thousands(read):
    text = 'state,a_x,u_x,to_state,horizon\ndelta,,0.9,,"1,000"\ns,a,1,s'
    with pytest.raises(gt.InputError, match="column horizon .* could be 1.000 or 1000"):
        read(text)
    assert read(text, decimal="point").horizon == 1000
