import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt
from gtsolve.plots import save
from gtsolve.plots.training import Strategies, plot_probabilities, plot_simplex


def recorded(game, agents="wolf-phc", state=None):
    return gt.learn(game, agents, 2000, seed=0, metrics=Strategies(state), records=10)


class Stairs:
    actions, discount = [["wait", "climb"]], 0.5

    def reset(self, rng):
        self.time = 0
        return "bottom"

    def step(self, actions):
        self.time += 1
        return "top" if self.time > 1000 else "bottom", [actions[0] == "climb"], False, False


def test_the_start_is_recorded_with_gaps_for_illegal_actions():
    run = recorded(gt.make("grid-game-1"))
    last, start = run.history["strategies"][-1], run.policy.at((2, 0, 2, 2))[0]
    assert_array_equal(last[0], [start["up"], np.nan, np.nan, start["right"]])


def test_several_states_can_be_recorded_in_one_run():
    states = [(1, 1, 1, 0, 0), (1, 3, 2, 1, 1)]
    run = gt.learn(gt.make("soccer"), "phc", 20_000, seed=0, metrics=map(Strategies, states))
    for state in states:
        lines = plot_probabilities(run, state).axes[1].lines
        assert [line.get_ydata()[-1] for line in lines] == list(run.policy.at(state)[1].values())
        assert_array_equal(lines[0].get_xdata(), run.history["step"])


def test_a_simulators_state_is_blank_until_it_is_met():
    chances = recorded(Stairs(), "q-learning", "top").history["strategies in top"][:, 0, 1]
    assert_array_equal(chances, [np.nan] * 5 + [1] * 5)


def test_two_actions_each_are_drawn_against_each_other():
    run = recorded(gt.make("matching-pennies"))
    path = np.array(plot_simplex(run).axes[0].collections[0].get_segments())
    assert_array_equal(path[:, 1], run.history["strategies"][1:, :, 0])


def test_a_point_of_the_triangle_is_the_mixture_of_its_named_corners():
    agents = [gt.Agent.fixed([0, 0.25, 0.75]), "random"]
    figure = plot_simplex(recorded(gt.make("rock-paper-scissors"), agents), None, np.eye(3)[:2])
    corners = {text.get_text(): text.get_position()[0] for text in figure.axes[0].texts}
    marks = {line.get_label(): line.get_xydata()[0] for line in figure.axes[0].lines}
    assert_allclose(marks["last record"], [0.25 * corners["Paper"] + 0.75 * corners["Scissors"], 0])
    assert_allclose(marks["equilibrium"], [corners["Rock"], 3**0.5 / 2])


@pytest.mark.parametrize("plot", [plot_probabilities, plot_simplex])
def test_labels_stay_text(plot, tmp_path):
    game = gt.StageGame([np.eye(3)] * 2, actions=[["$1 or $2", "_a", "b"]] * 2, title=r"$\oops$")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save(plot(recorded(game)), tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert all(f">{label}</text>" in drawn for label in ["$1 or $2", "_a", r"$\oops$"])


def test_what_cannot_be_drawn_is_refused_with_the_remedy():
    pennies = gt.make("matching-pennies")
    with pytest.raises(gt.InputError, match=r"metrics=Strategies\(\)"):
        plot_probabilities(gt.learn(pennies, "phc", 10))
    with pytest.raises(gt.InputError, match="have 5, 5. Use plot_probabilities"):
        plot_simplex(recorded(gt.make("soccer")))
    with pytest.raises(gt.InputError, match=r"lengths \[2, 2\]"):
        plot_simplex(recorded(pennies), equilibrium=[[0.5, 0.5]])
    with pytest.raises(gt.InputError, match="never came to that state"):
        plot_probabilities(recorded(Stairs(), state="roof"), "roof")
    with pytest.raises(gt.InputError, match="roof"):
        recorded(pennies, state="roof")
