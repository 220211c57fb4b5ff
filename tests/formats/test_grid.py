import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt

PAIRS = [[[3, 0], [5, 1]], [[2, -4], [0, 7]]]
LABELS = (("U", "D"), ("L", "R"))
CLEAN = ',L,R\nU,"3,2","0,-4"\nD,"5,0","1,7"\n'
HALVES = [[1.5, -2], [0.25, 4]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("-", "\u2212"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        CLEAN.replace("\nD", "\n\n  \nD"),
        f"Chicken\n\n{CLEAN}",
        f"Chicken, a game\n{CLEAN}",
        f"Table 1\nAuthor,Ann\nVersion,2\n\n{CLEAN}",
        f",Bob,Bob\n{CLEAN}",
        f"```csv\n{CLEAN}```\n",
        f"{CLEAN}\nDraft\n",
        f"{CLEAN}Payoffs are in dollars, per year; roughly\n",
        f"{CLEAN}Source: Smith, 1982\n",
        ",L,R\nU,3,2,0,-4\nD,5,0,1,7",
        ",L,,R,\nU,3,2,0,-4\nD,5,0,1,7",
        ",L,R\nU,(3,2),(0,-4)\nD,(5,0),(1,7)",
        ", L, R\nU, (3, 2), (0, -4)\nD, [5, 0], [1, 7]",
        ",L,R\nU,3;2,0;-4\nD,5;0,1;7",
        ",L,R\nU,3|2,0|-4\nD,5|0,1|7",
        ";L;R\nU;3,2;0,-4\nD;5,0;1,7",
        ";L;R\nU;(3;2);(0;-4)\nD;(5;0);(1;7)",
        "sep=|\n|L|R\nU|3,2|0,-4\nD|5,0|1,7",
        "\tL\tR\nU\t3, 2\t0, -4\nD\t5, 0\t1, 7",
        "L\tR\nU\t3,2\t0,-4\nD\t5,0\t1,7",
        "    L     R\nU   3,2   0,-4\nD   5,0   1,7",
        "L R\nU 3, 2 0, -4\nD 5, 0 1, 7",
        ", L, R\nU, 3,2, 0,-4\nD, 5,0, 1,7",
        "L,R\nU,3,2,0,-4\nD,5,0,1,7",
        ",L,L,R,R\nU,3,2,0,-4\nD,5,0,1,7",
        "\tL\tR\nU\t3, 2*\t0, -4\nD\t5*, 0\t1*, 7*",
        "|   | L | R |\n|---|:-:|---|\n| U | 3, 2 | 0, -4 |\n| D | 5, 0 | 1, 7 |",
        "Move;L;R\nU;3,2;0,-4\nD;5,0;1,7",
        "Chicken\n;;;;\n;;L;;R\n;U;3,2;;0,-4\n;D;5,0;;1,7",
    ],
)
def test_a_grid_reads_the_same_however_it_was_typed(read, text):
    assert read(text) == gt.StageGame(PAIRS, actions=LABELS)


@pytest.mark.parametrize(
    "text",
    [
        '"3,2","0,-4"\n"5,0","1,7"',
        "3,2;0,-4\n5,0;1,7",
        "3;2,0;-4\n5;0,1;7",
        "3,2 0,-4\n5,0 1,7",
        "(3,2),(0,-4)\n(5,0),(1,7)",
        "3, 2 0, -4\n5, 0 1, 7",
        "3,2, 0,-4\r\n5,0, 1,7\r\n",
        '0,1\n"(3, 2)","(0, -4)"\n"(5, 0)","(1, 7)"',
        "A title\n3,2\t0,-4\n5,0\t1,7",
        ",0,1\n0,3;2,0;-4\n1,5;0,1;7",
    ],
)
def test_a_grid_needs_no_labels(read, text):
    assert read(text) == gt.StageGame(PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n1/4,4",
        "1.500000000000000000e+00 -2.0e+00\n2.5e-01 4",
        "1,5;-2\n0,25;4",
        "L,R\n$1.50,-$2\n25%,+4",
        "U,1.5,-2\nD,.25,4.",
        ",Bid 1,Bid 2\nBid 1,1.5,-2\nBid 2,0.25,4",
        ",10,20\n10,1.5,-2\n20,0.25,4",
        "Ann\\Bob,10,20\n10,1.5,-2\n20,0.25,4",
        ",10,20\nlow,1.5,-2\nhigh,0.25,4",
        "Price,10,20\n10,1.5,-2\n20,0.25,4",
        "Unnamed: 0,L,R\n0,1.5,-2\n1,0.25,4",
        "Ann/Bob,L,R\n10,1.5,-2\n20,0.25,4",
        '"V1" "V2"\n"1" 1.5 -2\n"2" 0.25 4',
        "      0  1\n0  1.50 -2\n1  0.25  4",
        "Prices\n,Bob\n,10,x\n10,1.5,-2\nx,0.25,4",
    ],
)
def test_one_number_in_each_cell_is_a_zero_sum_game(read, text):
    assert read(text).exact.tolist() == gt.StageGame.zero_sum(HALVES).exact.tolist()


def test_numeric_labels_stand_out_from_pairs_under_any_corner(read):
    game = read("Price;10;20\n10;(3, 2);(0, -4)\n20;(5, 0);(1, 7)")
    assert game == gt.StageGame(PAIRS, actions=[["10", "20"]] * 2)


@pytest.mark.parametrize(
    "text",
    [
        "Chicken\nAnn \\ Bob;L;R\nU;3,2;0,-4\nD;5,0;1,7",
        "Chicken\n;;Bob\n;;L;R\nAnn;U;3,2;0,-4\n;D;5,0;1,7",
        "Chicken\n;;Bob;Bob\n;;L;R\nAnn;U;3,2;0,-4\nAnn;D;5,0;1,7",
        "Chicken\n;Bob\nAnn;L;R\nU;3,2;0,-4\nD;5,0;1,7",
        "Chicken\nAnn/Bob;L;R\nU;3,2;0,-4\nD;5,0;1,7",
        "Chicken\n;L;;R\n;Ann;Bob;Ann;Bob\nU;3;2;0;-4\nD;5;0;1;7",
    ],
)
def test_the_title_and_the_players_are_kept(read, text):
    game = read(text)
    assert game == gt.StageGame(PAIRS, players=["Ann", "Bob"], actions=LABELS)
    assert game.title == "Chicken"


def test_pairs_may_have_decimal_commas_and_fractions(read):
    game = read("\tL\tR\nU\t1,5; 1/3\t(0,25, 2)")
    assert game.exact.tolist() == [[[1.5, 0.25]], [[Fraction(1, 3), 2]]]


def test_an_option_decides_between_pairs_and_decimal_commas(read):
    text = "3,2;0,5\n5,0;1,1"
    with pytest.raises(gt.InputError, match=r"decimal='point' \(-o decimal=point\)"):
        read(text)
    assert read(text, decimal="point").payoffs.tolist() == [[[3, 0], [5, 1]], [[2, 5], [0, 1]]]
    assert read(text, decimal="comma").payoffs[0].tolist() == [[3.2, 0.5], [5, 1.1]]


@pytest.mark.parametrize(("ending", "value"), [("%", 0.125), ("E-03", 0.0125), ("*", 12.5)])
def test_an_ending_does_not_turn_a_decimal_comma_into_a_pair(read, ending, value):
    text = f"12,5{ending};3,5"
    with pytest.raises(gt.InputError, match="-o decimal=comma"):
        read(text)
    assert read(text, decimal="comma").payoffs[0].tolist() == [[value, 3.5]]


def test_aligned_text_may_have_labels_of_several_words(read):
    game = read("        Go left   R\nGo up   3, 2      0, -4\nD       5, 0      1, 7")
    assert game == gt.StageGame(PAIRS, actions=[["Go up", "D"], ["Go left", "R"]])


@pytest.mark.parametrize(
    ("text", "option", "shapes"),
    [
        ("0,1,2\n3,-1,4\n-2,1,2", "labels", {"columns": (2, 3), "neither": (3, 3)}),
        ("0,3,-1\n1,-2,1", "labels", {"rows": (2, 2), "neither": (2, 3)}),
        ("id,L,R\n0,3,4\n1,5,6", "labels", {"both": (2, 2), "columns": (2, 3)}),
        ("Price,1,2\n5,3,4\n7,5,6", "labels", {"both": (2, 2)}),
        ("Ann/Bob,1,2\n5,3,4\n7,5,6", "labels", {"both": (2, 2)}),
        (",(1;1),(2;2)\n(3;3),(4;4),(5;5)", "labels", {"both": (1, 2)}),
        ("3,0\n5,1\n\n3,5\n0,1", "pairs", {False: (4, 2)}),
        ("3,0,,3,5\n5,1,,0,1", "pairs", {False: (2, 4)}),
        ("L,R\n3,2,0,-4\n5,0,1,7", "pairs", {True: (2, 2)}),
        ('"$1,500.25","$2,500"\n"-$3,250","$4,100"', "pairs", {True: (2, 2), False: (2, 2)}),
        ("3/3,0/5\n5/1,1/1", "pairs", {True: (2, 2), False: (2, 2)}),
    ],
)
def test_a_grid_that_reads_two_ways_is_refused_with_options_that_work(read, text, option, shapes):
    with pytest.raises(gt.InputError) as refusal:
        read(text)
    for value, shape in shapes.items():
        assert f"-o {option}={value}" in str(refusal.value)
        assert read(text, **{option: value}).shape == shape


@pytest.mark.parametrize("text", ["3,2,0,-4\n5,0,1,7", "3/2,0/-4\n5/0,1/7", "3,2;0,-4\n5,0;1,7"])
def test_pairs_can_be_asked_for(read, text):
    assert read(text, pairs=True) == gt.StageGame(PAIRS)


@pytest.mark.parametrize("text", ["1,2,3\n4,5,6", "L,R\n1,2\n3,4"])
def test_pairs_need_two_columns_for_each_action(read, text):
    with pytest.raises(gt.InputError, match="two columns for each"):
        read(text, pairs=True)


@pytest.mark.parametrize("text", ["0,1\n1,0", "1,2,3\n4,5,6\n7,8,9", "0,-1,1\n1,0,-1\n-1,1,0"])
def test_familiar_games_are_not_taken_for_labels(read, text):
    assert read(text).payoffs[0].tolist() == [
        list(map(int, row.split(","))) for row in text.split()
    ]


def test_a_leading_zero_shows_decimal_commas(read):
    assert read("3,02;0,50\n5,10;1,10").payoffs[0].tolist() == [[3.02, 0.5], [5.1, 1.1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",L,R\nU,1,\nD,3,4", "Row 2, column 3 (C2) is empty"),
        (",L,R\nU,,\nD,3,4", "Row 2, column 2 (B2) is empty"),
        (",L,R\nU,1,2\nD,,", "Row 3, column 2 (B3) is empty"),
        (",L,R\nU,x,y\nD,3,4", "Row 2, column 2 (B2) is 'x', not a number"),
        ("Move,L,R\nU,x,y\nD,3,4", "Row 2, column 2 (B2) is 'x', not a number"),
        (",L,R\nU,1,2\nD,x,y", "Row 3, column 2 (B3) is 'x', not a number"),
        (",L,R\n,1,2\nD,3,4", "Row 2, column 1 (A2) is empty, but needs a label"),
        ("Ann \\ Bob,L,R\n,1,2\n,3,4", "Row 2, column 1 (A2) is empty, but needs a label"),
        ("x,1\n2,3", "Row 1, column 1 (A1) is 'x'"),
        ("1,2\n3", "Row 2, column 2 (B2) is empty"),
        ("1\n2,3", "Row 1, column 2 (B1) is empty"),
        (",L,L\nU,1,2", "Row 1, column 3 (C1) repeats the label 'L'"),
        (",L,R\nU,1,2\nU,3,4", "Row 3, column 1 (A3) repeats the label 'U'"),
        (",L,R\nU,1,5,2\nD,3,4", "Row 2, column 4 (D2) is '2', but row 1 has no label"),
        (",L,R\nU,03-Jan,2\nD,3,4", "into dates"),
        (",L,R\nU,03-Jan,1/2/2024", "into dates"),
        (',L,R\nU,"3,2",5\nD,"1,1","0,0"', "Row 2, column 3 (C2) is the one number 5"),
        (',L,R\nU,"3,2","1,2,3"', "Row 2, column 3 (C2) is '1,2,3', not a number or a pair"),
        (',L,R\nU,"3,2","1,x"', "Row 2, column 3 (C2) has a payoff that is 'x'"),
        (",L,R\nU,(2),1", "minus sign in front"),
        (",L,R\nU,1,2\nD,3,4\nTotal,4,6", "Row 4 holds the 'Total' of the others"),
        (",L,R,Row min\nU,1,2,1\nD,4,3,3", "Column 4 holds the 'Row min' of the others"),
        (",L,R\nU,1,2\nD,3,4\n\n,L,R\nU,5,6\nD,7,8", "(B5) seems to start a second table"),
        ("just,words\nand,more", "No payoffs were found"),
        ("\n,,\n", "The file is empty"),
    ],
)
def test_a_fault_is_refused_with_its_place(read, text, message):
    with pytest.raises(gt.InputError, match=re.escape(message)):
        read(text)


@given(
    st.tuples(st.integers(2, 4), st.integers(2, 4)),
    st.sampled_from(["", "Move", "Ann \\ Bob"]),
    st.sampled_from(["7", "(1, 2)"]),
    st.sampled_from(["", "x", "n/a", "?", "1e999", "nan"]),
    st.sampled_from(["", "A title\n", "A title\n\n"]),
    st.data(),
)
def test_damaged_cells_never_leave_a_smaller_game(read, shape, corner, cell, damage, title, data):
    height, width = shape
    body = [[cell] * width for _ in range(height)]
    row = data.draw(st.sampled_from(body))
    for column in data.draw(st.sets(st.integers(0, width - 1), min_size=1)):
        row[column] = damage
    lines = [[corner, *"ABCD"[:width]], *([label, *cells] for label, cells in zip("abcd", body))]
    with pytest.raises(gt.InputError, match=r"[Rr]ow \d"):
        read(title + "\n".join(map("\t".join, lines)))
