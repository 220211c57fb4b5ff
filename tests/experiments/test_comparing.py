import gc
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import gtsolve as gt
from gtsolve.experiments.bootstrap import band
from gtsolve.plots.curves import Curve, suit_a_log_scale

PENNIES = gt.StageGame.zero_sum([[2, -1], [-1, 1]], title="$Pennies$")
SMALL = {"seeds": 3, "steps": 400, "records": 4}


def fails_on_seed_1(run):
    return 1 / (run.seed - 1)


@pytest.fixture(scope="module")
def soccer():
    return gt.make("soccer", rows=2, columns=3)


@pytest.fixture(scope="module")
def sweep(soccer):
    return gt.compare(
        soccer,
        ["minimax-q", "wolf-phc", ["q-learning", "random"]],
        grid={"exploration": [0.01, 0.5], "ratio": [2, 4]},
        metrics=["exploitability", "value-error", "return", "win_rate"],
        seeds=[5, 2, 9],
        steps=6000,
        records=3,
    )


def test_each_run_is_the_one_that_learn_gives_for_its_seed(soccer, sweep):
    lines = sweep.table.query("learner == 'wolf-phc' and exploration == 0.5 and ratio == 2")
    lines = lines[lines["seed"] == 9]
    run = gt.learn(soccer, "wolf-phc", 6000, seed=9, exploration=0.5, ratio=2, records=3)
    assert lines["step"].tolist() == [2000, 4000, 6000]
    np.testing.assert_equal(lines[["return[0]", "return[1]"]].to_numpy(), run.history["return"])
    np.testing.assert_equal(lines["win_rate[1]"].to_numpy(), run.history["wins"][:, 1])
    assert lines["exploitability"].iloc[-1] == gt.evaluate(soccer, run.policy).exploitability
    gap = np.abs(run.values - gt.solve(soccer).values)[~soccer.terminal].mean()
    assert lines["value_error"].iloc[-1] == pytest.approx(gap)


def test_an_option_multiplies_only_the_learners_that_have_it(sweep):
    runs = sweep.final.groupby("learner").size().to_dict()
    assert runs == {"minimax-q": 6, "wolf-phc": 12, "q-learning vs random": 6}


def test_a_sweep_of_exploration_leaves_a_fixed_opponent_alone():
    pairing = ["q-learning", gt.Agent.fixed([1, 0])]
    game = gt.StageGame.zero_sum([[1, 0], [1, 0]])
    study = gt.compare(game, [pairing], grid={"exploration": [1.0]}, metrics="reward", **SMALL)
    assert set(study.table["reward[0]"]) == {1}


def test_the_summary_and_the_best_settings_agree_with_the_table(sweep):
    keys = ["learner", "exploration", "ratio"]
    means = sweep.final.groupby(keys, dropna=False, sort=False)["exploitability"].mean()
    lines = sweep.summary().query("metric == 'exploitability'")
    np.testing.assert_allclose(lines["mean"], means)
    assert ((lines["low"] <= lines["mean"]) & (lines["mean"] <= lines["high"])).all()
    np.testing.assert_allclose(sweep.best()["mean"], sorted(means.groupby("learner").min()))
    assert sweep.best("win-rate")["learner"][0] == "q-learning vs random"
    assert f"Best exploitability: {means.idxmin()[0]}" in repr(sweep)


@pytest.mark.parametrize("runs", [2, 3, 10])
def test_intervals_cover_the_true_mean_about_as_often_as_they_claim(runs):
    _, low, high = band(np.random.default_rng(1).normal(size=(runs, 1500)), 0.95)
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.025)


def test_intervals_keep_the_bounds_of_their_metric(sweep):
    lines = sweep.summary(0.9999)
    assert lines.query("metric == 'value_error'")["low"].min() == 0
    assert lines.query("metric == 'win_rate[0]'")["high"].max() == 1
    assert lines.query("metric == 'return[0]'")["high"].max() > 1


def test_the_legend_tells_long_settings_apart():
    rate = [gt.Schedule.decay(0.5, scale=4)]
    grid = {"learning_rate": rate, "exploration": rate, "step_size": rate, "ratio": [2, 4]}
    study = gt.compare(PENNIES, "wolf-phc", grid=grid, **SMALL)
    assert set(study.table["exploration"]) == {"decay(start=0.5,scale=4)"}
    names = [each.get_text() for each in study.plot().axes[0].get_legend().get_texts()]
    assert [name[-7:] for name in names] == ["ratio=2", "ratio=4"]


@pytest.mark.parametrize(("least", "log"), [(0.2, False), (1e-3, True), (1e-17, False), (0, False)])
def test_only_errors_that_span_a_real_range_get_a_log_scale(least, log):
    means = np.array([1, least])
    assert suit_a_log_scale([Curve("", means, means, means)]) == log


def test_of_many_curves_only_the_best_are_named():
    grid = {"initial_q": range(30)}
    study = gt.compare(PENNIES, "minimax-q", grid=grid, metrics="value_error", seeds=1, steps=1)
    (axes,) = study.plot().axes
    names = [each.get_text() for each in axes.get_legend().get_texts()]
    best = study.final.nsmallest(7, "value_error")["initial_q"]
    assert names == [*(f"minimax-q, initial_q={each}" for each in best), "23 others"]
    assert len(axes.lines) == 30


def test_a_metric_that_remembers_starts_afresh_in_each_run():
    class Calls:
        count = 0

        def __call__(self, run):
            self.count += 1
            return self.count

    study = gt.compare(PENNIES, "phc", metrics=Calls(), workers=1, **SMALL)
    assert study.table["Calls"].tolist() == [1, 2, 3, 4] * 3


def test_a_mean_that_is_not_a_number_is_explained():
    study = gt.compare(PENNIES, "phc", metrics="length", **SMALL)
    assert "length ended as NaN in 3 runs" in repr(study)


def test_no_learner_is_lost_to_a_clash_of_names():
    study = gt.compare(PENNIES, {1: "phc", "1": "phc", "1 #1": "phc"}, **SMALL)
    assert study.summary()["learner"].nunique() == 3


def test_an_option_cannot_take_the_place_of_a_column():
    @dataclass(frozen=True)
    class Stepping(Unused):
        step: float = 0.1

    with pytest.raises(gt.InputError, match="have a column 'step'"):
        gt.compare(PENNIES, Stepping(), grid={"step": [0.1, 0.2]})


def test_labels_are_written_as_text_and_numbers_in_full(tmp_path):
    learners, grid = {"=1+1": "wolf-phc", "a,b": "phc"}, {"ratio": [2], "initial_q": [-1e-9]}
    study = gt.compare(PENNIES, learners, grid=grid, metrics={"@x": "reward"}, **SMALL)
    study.write(tmp_path / "runs.csv")
    read = pd.read_csv(tmp_path / "runs.csv")
    assert read["learner"].unique().tolist() == ["'=1+1", "a,b"]
    assert read.columns[-1] == "'@x[1]"
    np.testing.assert_allclose(read.iloc[:, 1:], study.table.iloc[:, 1:], rtol=1e-12)


def test_a_single_record_is_drawn_with_its_interval():
    study = gt.compare(PENNIES, "phc", **SMALL | {"records": 1})
    figure = study.plot(confidence=0.999)
    (bar,) = figure.axes[0].collections[0].get_segments()
    np.testing.assert_allclose(bar[:, 1], study.summary(0.999).loc[0, ["low", "high"]].tolist())
    assert "99.9% bands" in figure.get_suptitle()


def test_the_value_error_follows_the_discount():
    game = gt.StageGame.zero_sum([[1.0]])
    settings = {"learning_rate": 1, "metrics": "value_error", "seeds": 1, "steps": 1}
    study = gt.compare(game, "minimax-q", grid={"discount": [0.5, 0.75]}, **settings)
    np.testing.assert_allclose(study.final["value_error"], [2 - 1, 4 - 1])


def test_results_do_not_depend_on_the_workers_or_the_order_of_seeds(soccer):
    def table(**settings):
        study = gt.compare(soccer, ["minimax-q", "wolf-phc"], steps=2000, records=2, **settings)
        return study.table.sort_values(["learner", "seed", "step"], ignore_index=True)

    pd.testing.assert_frame_equal(table(seeds=4, workers=1), table(seeds=[3, 1, 0, 2], workers=3))


SCRIPT = """
import os, warnings
import numpy as np
import gtsolve as gt

class Drifting:
    actions, discount, played = (2, 2), 0.5, 0
    def reset(self, rng):
        self.rng = rng
        return 0
    def step(self, actions):
        self.played += 1
        return 0, [self.rng.normal(self.played * actions[0]), actions[1]], False, False

def leaning(game):
    return [[0.2, 0.8] if game.payoffs.sum() > 0 else [0.5, 0.5]] * 2

def process(run):
    if run.seed == 2:
        os._exit(3)
    return os.getpid()

warnings.simplefilter("ignore")
sizes = {"steps": 50, "records": 2}
many = gt.compare(Drifting(), leaning, seeds=5, metrics=["reward", process], workers=2, **sizes)
one = gt.compare(Drifting(), leaning, seeds=[0, 1, 3, 4], workers=1, **sizes)
assert many.table.drop(columns="process").equals(one.table)
assert os.getpid() not in set(many.table["process"])
print(many.failures[["seed", "error"]].values.tolist())
"""


def test_python_from_an_unguarded_script_runs_in_processes_and_a_crash_loses_one_run(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert printed.startswith("[[2, 'Its process died")
    assert printed.count("died") == 1


def test_a_simulator_that_cannot_be_copied_can_be_built_for_each_run():
    def build():
        bandit = gt.make("bandit")
        bandit.lock = threading.Lock()
        return bandit

    with pytest.raises(gt.InputError, match="Pass a function that builds it"):
        gt.compare(build(), "q-learning", workers=1, **SMALL)
    built = gt.compare(build, "q-learning", workers=1, **SMALL)
    assert built.table.equals(gt.compare(gt.make("bandit"), "q-learning", workers=1, **SMALL).table)


def test_a_failed_run_is_reported_wherever_a_mean_is():
    with pytest.warns(UserWarning, match="phc with seed 1. ZeroDivisionError"):
        study = gt.compare(PENNIES, "phc", metrics=fails_on_seed_1, workers=1, **SMALL)
    assert study.final["fails_on_seed_1"].tolist() == [-1, 1]
    assert study.failures.values.tolist() == [["phc", 1, "ZeroDivisionError: division by zero"]]
    assert study.summary()[["runs", "failed", "missing"]].values.tolist() == [[2, 1, 0]]
    assert study.best(lowest=True).empty
    for shown in (repr(study), study._repr_html_()):
        assert "2 of 3" in shown
        assert "ZeroDivisionError" in shown
    assert "2 of 3" in study.plot().axes[0].get_legend().get_texts()[0].get_text()


def test_the_warning_spells_out_control_characters():
    with pytest.warns(UserWarning, match=r"Left out: \\x1b\[2J with seed 1"):
        gt.compare(PENNIES, {"\x1b[2J": "phc"}, metrics=fails_on_seed_1, workers=1, **SMALL)


def test_a_study_in_which_every_run_fails_still_prints():
    with pytest.warns(UserWarning, match="and 2 more"):
        study = gt.compare(PENNIES, lambda game: None, workers=1, **SMALL)
    assert "0 of 3" in repr(study)
    assert study.table.empty
    assert study.summary().empty


def test_ctrl_c_returns_the_runs_that_have_ended():
    def interrupt(run):
        if (run.seed, run.steps) == (1, 10):
            os.kill(os.getpid(), signal.SIGINT)
            run.resume(10**12, records=1)  # ends only if the study calls it off
        return 0

    with pytest.warns(UserWarning, match="has not been run"):
        study = gt.compare(PENNIES, "phc", metrics=interrupt, seeds=9, steps=10, workers=1)
    assert study.summary()[["runs", "failed", "missing"]].values.tolist() == [[1, 0, 8]]


def test_a_run_that_stops_early_keeps_its_last_value_in_the_curve():
    study = gt.compare(PENNIES, "minimax-q", seeds=2, steps=100_000, until_stable=500)
    assert study.final["step"].max() < 5000
    curve = study.plot().axes[0].lines[0]
    assert curve.get_ydata().tolist() == [study.final["exploitability"].mean()] * 20


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_curves_are_drawn_with_labels_as_plain_text(tmp_path, suffix, mark):
    study = gt.compare(PENNIES, {r"_$\oops$ <b>": "phc"}, **SMALL)
    study.plot(tmp_path / f"curves.{suffix}")
    assert mark in (tmp_path / f"curves.{suffix}").read_bytes()
    assert "<b>" not in study._repr_html_()


@dataclass(frozen=True)
class Unused(gt.Solver):
    name = "unused"

    def update(self, stage):
        pytest.fail("A run was started.")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid": {"explorasion": [0.1]}}, "Did you mean 'exploration'"),
        ({"grid": {"exploration": [0.1, 2]}}, "between 0 and 1"),
        ({"grid": {"exploration": 0.1}}, "list of values"),
        ({"grid": {"discount": [0.1]}, "discount": 0.2}, "both"),
        ({"grid": {"until_stable": [5, -1]}}, "until_stable"),
        ({"grid": {"exploration": np.array(0.1)}}, "list of values"),
        ({"out": __file__}, "is a file"),
        ({"metrics": "regret"}, "Unknown metric"),
        ({"metrics": {"seed": len}}, "has a column 'seed'"),
        ({"seeds": [1, 1]}, "none twice"),
        ({"seeds": 10**15}, "memory"),
        ({"seeds": range(10**30)}, "too many seeds"),
        ({"seeds": iter(range(10**15))}, "memory"),
        ({"grid": {"initial_q": range(10**15)}}, "combinations needs"),
        ({"grid": {"initial_q": range(10**5)}, "seeds": 10**5}, "10,000,000,000 runs"),
        ({"steps": 10**15, "records": 10**15}, "records each"),
        ({"seeds": 10**5, "workers": 10**5, "records": 1}, "Starting 100,000 workers"),
        ({"grid": {"seeds": [1, 2]}}, "Unknown setting 'seeds'. (?!Did you mean 'seeds')"),
        ({"metric": "return"}, "Did you mean 'metrics'"),
        ({"workers": 0}, "workers"),
        ({"workers": 2, "client": "address"}, "not both"),
    ],
)
def test_bad_settings_are_refused_before_any_run(settings, message):
    with pytest.raises(gt.InputError, match=message):
        gt.compare(PENNIES, Unused(), **settings)


def peak_bytes(job):
    gc.disable()  # the tables must go without the collector's help
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        gc.enable()


def test_memory_grows_neither_with_steps_nor_by_a_table_for_each_run():
    game = gt.make("soccer")

    def peak(seeds, steps):
        sizes = {"seeds": seeds, "steps": steps, "records": 2, "workers": 1}
        return peak_bytes(lambda: gt.compare(game, "minimax-q", metrics="reward", **sizes))

    peak(1, 10), peak(1, 1_000_000)  # each loads its own machine code
    one = peak(1, 10)
    assert peak(1, 1_000_000) < one + 50_000
    assert peak(60, 10) < one + 60 * 5_000
