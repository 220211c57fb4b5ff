import csv
import unicodedata
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gtsolve as gt

AWKWARD = [
    "=1+1",
    "'=1",
    "-1",
    "+x",
    "@x",
    "$x",
    "1/3",
    "3,2",
    "(3",
    "2)",
    "a\u00a0b",
    "1;2;3",
    "1 2",
    "a;b",
    'a "b"',
    "a\nb",
]
AWKWARD += ["a_x", "u_x", "state", "Note: x", "# x", "a\\b", "a \\ b", "007", "1.500", "sep=;", "Ä"]
TEXT = st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=4)
LABEL = st.sampled_from(AWKWARD) | TEXT.map(lambda text: unicodedata.normalize("NFC", text).strip())
LABEL = LABEL.filter(lambda label: label not in ("", "0"))
PAYOFF = (
    st.integers(-(10**20), 10**20) | st.floats(-1e150, 1e150) | st.fractions(-(10**9), 10**9)
) | st.integers(-3, 3)


def players(size):
    def column(name):
        return "".join(name.casefold().replace("_", " ").split())

    return st.lists(LABEL.filter(column), min_size=size, max_size=size, unique_by=column)


@st.composite
def stage_games(draw, sizes):
    shape = draw(st.lists(st.integers(1, 3), min_size=sizes[0], max_size=sizes[1]))
    size = len(shape) * prod(shape)
    payoffs = np.array(draw(st.lists(PAYOFF, min_size=size, max_size=size)), object)
    actions = st.tuples(*(st.lists(LABEL, min_size=n, max_size=n, unique=True) for n in shape))
    return gt.StageGame(
        payoffs.reshape(len(shape), *shape),
        players=draw(st.none() | players(len(shape))),
        actions=draw(st.none() | actions),
        title=draw(st.sampled_from(["", "Chicken", "2024", "=1; 2, 3", "a \\ b", "a_x"])),
    )


@st.composite
def stochastic_games(draw):
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    n_players = draw(st.integers(1, 3))
    names = st.sampled_from(["=s", "S", "s", "s t", "-1", "Delta", "1.500", "'s"])
    states = draw(st.lists(names, min_size=2, max_size=4, unique=True))
    actions = draw(st.lists(LABEL, min_size=3, max_size=3, unique=True))

    def step(state, joint):
        chances = random.dirichlet([1, 1, 1]) if random.random() < 0.5 else [0.33, 0.66, 0.01]
        after = [states[index] for index in random.integers(len(states), size=2)] + [None]
        return zip(chances, after, random.normal(size=(3, n_players)))

    return gt.StochasticGame.from_function(
        dict(zip(states[:2], (0.25, 0.75))),
        lambda state: [
            [actions[index] for index in random.permutation(3)[: random.integers(1, 3)]]
            for _ in range(n_players)
        ],
        step,
        random.random(n_players),
        terminal=draw(st.sampled_from([None, lambda state: state == states[1]])),
        horizon=draw(st.none() | st.integers(1, 9)),
        players=draw(players(n_players)),
    )


def model(game):
    """The expected rewards, then the chance of each next state, by state and joint action."""
    found = {}
    for index, state in enumerate(game.states):
        for joint in product(*game.legal_actions(index)):
            outcomes = game.outcomes(state, joint)
            rewards = sum(chance * np.array(paid) for chance, _, paid in outcomes)
            chances = [
                sum(chance for chance, after, _ in outcomes if after == target)
                for target in (*game.states, None)
            ]
            found[state, joint] = [*rewards, *chances]
    return found


def again(thing, path, **options):
    gt.write(thing, path, **options)
    return gt.read(path)


def table(thing, path, **options):
    gt.write(thing, path, **options)
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(max_examples=40)
@given(game=stage_games((2, 2)))
def test_a_grid_round_trips(folder, suffix, game):
    back = again(game, folder / f"grid{suffix}")
    assert back == game
    assert back.title == (game.title or "grid") or "\\" in "".join(game.players)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".nfg"])
@settings(max_examples=30)
@given(game=stage_games((1, 3)))
def test_a_game_of_any_number_of_players_round_trips(folder, suffix, game):
    assert again(game, folder / f"long{suffix}", layout="long") == game


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@settings(max_examples=30)
@given(game=stochastic_games())
def test_a_stochastic_game_round_trips(folder, suffix, game):
    back = again(game, folder / f"dynamic{suffix}")
    for name in ("states", "players", "discount", "horizon"):
        assert getattr(back, name) == getattr(game, name)
    assert back.start.tolist() == game.start.tolist()
    assert back.terminal.tolist() == game.terminal.tolist()
    assert model(back) == {cell: pytest.approx(row, abs=1e-12) for cell, row in model(game).items()}


def test_a_stochastic_game_is_written_as_sgamesolver_reads_it(tmp_path):
    def step(state, joint):
        return [(0.5, (0, 1), (4, -4)), (0.25, (0, 1), (0, 0)), (0.25, None, (0, 0))]

    game = gt.StochasticGame.from_function((0, 1), [["a"], ["b"]], step, 0.9, players=["x", "y"])
    assert table(game, tmp_path / "out.csv") == [
        ["state", "a_x", "a_y", "u_x", "u_y", "to_state", "end", "start"],
        ["delta", "", "", "0.9", "0.9", "", "", ""],
        ["(0 1)", "a", "b", "2", "-2", "(0 1): 0.75", "0.25", "1"],
    ]


def test_a_grid_whose_names_recall_a_long_table_round_trips(tmp_path):
    game = gt.StageGame.zero_sum([[1, 2]], players=["a_x", "y"], actions=[["U"], ["u_x", "state"]])
    assert again(game, tmp_path / "out.csv") == game


def test_no_cell_of_a_csv_file_starts_a_formula(tmp_path):
    actions = [["=1+1", "-2+3"], ["@x", "+y"]]
    game = gt.StageGame.zero_sum([[-1, 2], [3, 4]], players=["=A1", "B"], actions=actions)
    for layout in ("grid", "long"):
        cells = [cell for row in table(game, tmp_path / "out.csv", layout=layout) for cell in row]
        assert all(cell[0] not in "=+-@" or cell[1:].isdigit() for cell in cells)


def test_a_policy_has_a_row_for_each_step_and_state(tmp_path):
    labels = {"states": ["s"], "players": ["Ann"], "actions": [["U", "D"]]}
    assert table(gt.Policy([[[0.25, 0.75]]], **labels), tmp_path / "out.csv") == [
        ["state", "Ann: U", "Ann: D"],
        ["s", "0.25", "0.75"],
    ]
    assert table(gt.Policy([[[[1, 0]], [[0, 1]]]], **labels), tmp_path / "out.csv") == [
        ["step", "state", "Ann: U", "Ann: D"],
        ["0", "s", "1", "0"],
        ["1", "s", "0", "1"],
    ]


def test_a_correlated_policy_lists_its_joint_actions(tmp_path):
    legal = [[[1, 0, 1]], [[1, 1]]]
    game = gt.StochasticGame.from_arrays(
        np.zeros((1, 2, 3, 2)), np.ones((1, 3, 2, 1)), 0.5, legal=legal, players=["x", "y"]
    )
    policy = gt.Policy.of(game, [[0.5, 0, 0.5], [0.5, 0.5]], joint=[0.5, 0, 0, 0.5])
    with pytest.raises(gt.InputError, match="game=game"):
        gt.write(policy, tmp_path / "out.csv")
    assert table(policy, tmp_path / "out.csv", game=game) == [
        ["state", "a_x", "a_y", "probability"],
        ["0", "0", "0", "0.5"],
        ["0", "2", "1", "0.5"],
    ]


@pytest.mark.parametrize(
    ("thing", "name", "options", "message"),
    [
        (gt.StageGame([[1, 2]], actions=[[1, "1"]]), "out.xlsx", {}, "both be written as '1'"),
        (gt.StageGame([[1, 2]], actions=[["a", " "]]), "out.nfg", {}, "blank"),
        (gt.StageGame([[1, 2]], actions=[["a", "\x1b"]]), "out.csv", {}, "control characters"),
        (gt.StageGame([[Fraction(1, 3**2000)]]), "out.csv", {}, "too many digits"),
        (gt.StageGame([[1, 2]]), "out.csv", {"layout": "grid"}, "two players"),
        (gt.StageGame([[1, 2]]), "out.json", {}, "must end in .csv or"),
        (gt.Policy([[1.0]]), "out.nfg", {}, "cannot hold a Policy"),
        ([[1, 2]], "out.csv", {}, "not a list"),
    ],
)
def test_a_refused_write_leaves_the_old_file(tmp_path, thing, name, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(gt.InputError, match=message):
        gt.write(thing, tmp_path / name, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]
