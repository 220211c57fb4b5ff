import pytest

import gtsolve as gt
from examples import pricing, soccer_comparison, wolf_sweep


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Starting processes would take longer than these runs."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def test_minimax_q_is_less_exploitable_than_q_learning(tmp_path):
    study = soccer_comparison.main(seeds=2, steps=300_000, figure=tmp_path / "soccer.png")
    runs = study.final.set_index("learner")["exploitability"]
    assert runs["minimax-q"].max() < runs["q-learning"].min()
    assert (tmp_path / "soccer.png").exists()


def test_the_sweep_names_its_best_settings(tmp_path, capsys):
    study = wolf_sweep.main(seeds=1, steps=2000, figure=tmp_path / "sweep.svg")
    assert len(study.summary()) == 9
    assert "Best exploitability: wolf-phc, step_size=" in capsys.readouterr().out


def test_the_firms_earn_more_than_at_nash_and_punish_a_cut():
    study = pricing.main(runs=4)
    assert isinstance(study, gt.Study)
    gain, *prices = study.summary()["mean"]
    deviator, rival = prices[::2], prices[1::2]
    assert 0.6 < gain < 1
    assert deviator[1] < deviator[0]
    assert rival[2] < rival[0] - 0.05
