import re
from fractions import Fraction

import pytest

import gtsolve as gt

PAYOFFS = 'NFG 1 R "title" { "P1" "P2" } { 3 2 } "comment"\n1 1  0 2  0 2  1 1  0 3  2 0\n'
OUTCOMES = """NFG 1 R "title" { "P1" "P2" } { { "a" "b" "c" } { "l" "r" } } ""
{ { "" 1, 1 } { "" 0, 2 } { "" 0 3 } { "}" 2,0} }
1 2 2 1 3 4
"""


@pytest.mark.parametrize(
    "text", [PAYOFFS, OUTCOMES, PAYOFFS.replace(" R ", " D "), OUTCOMES.replace("\n", "\r\n")]
)
def test_the_first_players_action_changes_fastest(read, text):
    game = read(text, ".nfg")
    assert game.payoffs.tolist() == [[[1, 1], [0, 0], [0, 2]], [[1, 1], [2, 3], [2, 0]]]
    assert (game.title, game.players) == ("title", ("P1", "P2"))


def test_outcome_zero_pays_nothing_and_numbers_are_exact(read):
    game = read('NFG 1 R "" { "P" } { 3 } { { "" 1/3 } { "" 1e-2 } } 2 0 1', ".nfg")
    assert game.exact.tolist() == [[Fraction(1, 100), 0, Fraction(1, 3)]]


def test_blank_and_repeated_names_are_told_apart(read):
    game = read(r'NFG 1 R "a \"b\"" { "" } { { "x" "x" "" } } 1 2 3', ".nfg")
    assert (game.title, game.players, game.actions) == ('a "b"', ("1",), (("x", "x (2)", "3"),))


def test_without_labels_the_file_has_the_counts_and_payoffs_that_openspiel_reads(read, tmp_path):
    gt.write(read(OUTCOMES, ".nfg"), tmp_path / "out.nfg", labels=False)
    assert (tmp_path / "out.nfg").read_text().split() == PAYOFFS.replace('"comment"', "").split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAYOFFS.replace(" 2 0\n", ""), "calls for 12 payoffs, but the file has 10"),
        (PAYOFFS + "7", "Line 3, column 1: the header calls for 12 payoffs, but the file has 13"),
        (PAYOFFS.replace("0 3", "0 x"), "Line 2, column 23 is 'x', not a number"),
        (PAYOFFS.replace("0 3", "0 1e999999999"), "exponent is beyond"),
        (PAYOFFS.replace("3 2 }", "1000000 1000000 }"), "more than 50,000,000 payoffs"),
        (PAYOFFS.replace("3 2 }", "3 }"), "needs a number of strategies"),
        (PAYOFFS.replace("NFG", "EFG"), "Line 1, column 1 has 'EFG', where .nfg needs NFG"),
        (OUTCOMES.replace("3 4", "3 5"), "Line 3, column 11 is 5, not an outcome from 0 to 4"),
        (OUTCOMES.replace("0 3 }", "0 }"), "needs a payoff for each of 2 players"),
        ('NFG 1 R "open', "Line 1, column 9 opens a quote that never ends"),
        ("NFG 1 R title", "needs text between double quotes"),
        ("", "ends the file"),
    ],
)
def test_a_fault_is_refused_with_its_line(read, text, message):
    with pytest.raises(gt.InputError, match=re.escape(message)):
        read(text, ".nfg")
