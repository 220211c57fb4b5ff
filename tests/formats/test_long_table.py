import re
from itertools import product

import pytest

import gtsolve as gt

CLEAN = "a_Ann,a_Bob,u_Ann,u_Bob\nU,L,3,2\nU,R,0.5,-4\nD,L,5,0\nD,R,1,7\n"
GAME = gt.StageGame(
    [[[3, 0.5], [5, 1]], [[2, -4], [0, 7]]],
    players=["Ann", "Bob"],
    actions=[["U", "D"], ["L", "R"]],
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("a_", "A ").replace("u_Ann", "U_ANN "),
        f"Entry game\nVersion,2\n\n{CLEAN}\nNote: a draft\n",
        "u_Bob,a_Ann,A note,u_Ann,a_Bob\n2,U,ok,3,L\n7,D,,1,R\n-4,U,,0.5,R\n0,D,,5,L",
    ],
)
def test_columns_are_matched_by_name_and_rows_by_label(read, text):
    assert read(text) == GAME


def test_each_of_three_players_gets_an_axis(read):
    rows = [f"{z},{x},{y},{x},{10 * y},{100 * z}" for z, y, x in product((1, 2), (3, 4, 5), (6, 7))]
    game = read("\n".join(["a_z,a_x,a_y,u_x,u_y,u_z", *rows]))
    assert (game.players, game.shape) == (("z", "x", "y"), (2, 2, 3))
    assert game.payoffs[:, 1, 0, 2].tolist() == [200, 6, 50]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("D,R,1,7\n", "", "no row for the profile ('D', 'R')"),
        ("D,R", "U,L", "Row 5 repeats the profile ('U', 'L') of row 2"),
        ("D,R,1,7", "D,R,1,7\nD,R,1,7", "Row 6 repeats"),
        ("D,R", "d,R", "Are 'D' and 'd' the same?"),
        ("D,R", ",R", "Row 5, column a_Ann is empty"),
        ("1,7", "1,seven", "Row 5, column u_Bob is 'seven', not a number"),
        ("1,7", ",", "Row 5, column u_Ann is empty"),
        ("0.5", "0,5", "Row 3, column 5 (E3) is '-4', but that column has no name"),
        ("u_Bob", "u_Rob", "has no column a_Rob"),
        ("a_Ann,a_Bob,u_Ann,u_Bob", "state,b,c,u_", "has 0 a_<player> columns"),
        ("a_Bob", "a_Ann", "repeats the name a_Ann"),
    ],
)
def test_a_fault_is_refused_with_its_place(read, old, new, message):
    with pytest.raises(gt.InputError, match=re.escape(message)):
        read(CLEAN.replace(old, new))


def test_rows_that_imply_astronomically_many_profiles_are_refused_without_listing_them(read):
    header = ",".join(f"{kind}_{player}" for kind in "au" for player in range(20))
    rows = [",".join([str(row)] * 40) for row in range(100)]
    with pytest.raises(gt.InputError, match="no row for the profile"):
        read("\n".join([header, *rows]))


def test_numbered_players_need_no_underscore(read):
    game = read("a1,a2,u1,u2\n0,0,3,2\n0,1,0,5\n1,0,5,0\n1,1,1,7")
    assert game == gt.StageGame([[[3, 0], [5, 1]], [[2, 5], [0, 7]]], players=["1", "2"])


@pytest.mark.parametrize(("low", "high"), [("1", "2"), ("lo", "hi")])
def test_a_long_table_under_other_headings_is_not_taken_for_a_grid(tmp_path, low, high):
    rows = [f"{low},{low},3,3", f"{low},{high},0,5", f"{high},{low},5,0", f"{high},{high},1,1"]
    (tmp_path / "firms.csv").write_text("\n".join(["Firm A,Firm B,Payoff A,Payoff B", *rows]))
    with pytest.raises(gt.InputError, match="a_<player> and u_<player>"):
        gt.read(tmp_path / "firms.csv")
