import matplotlib
import pytest

from gtsolve import InputError, make, plots
from gtsolve.plots.figures import legend, new_figure, plain, save


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_chooses_the_format(name, start, tmp_path):
    save(new_figure()[0], tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "must end in"), ("a", "must end in"), ("no/a.png", "no folder")]
)
def test_a_file_that_cannot_be_drawn_in_is_refused(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save(new_figure()[0], tmp_path / name)


@pytest.mark.parametrize("label", ["$x", "$5 or $6", "_a", r"$\nonsense$", r"\$1\$"])
def test_a_label_is_drawn_as_it_was_written(label, tmp_path):
    figure, (axes,) = new_figure()
    legend(axes, [(axes.plot([0, 1])[0], plain(label))])
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save(figure, tmp_path / "a.svg")
    assert f">{label}</text>" in (tmp_path / "a.svg").read_text()


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    figure = new_figure()[0]
    monkeypatch.setenv("HOME", str(tmp_path))
    save(figure, "~/a.png")
    assert (tmp_path / "a.png").exists()


@pytest.mark.parametrize(
    ("plot", "needed"), [(plots.plot_analysis, "Analysis"), (plots.plot_probabilities, "Run")]
)
def test_a_game_in_place_of_a_result_is_refused(plot, needed):
    with pytest.raises(InputError, match=f"{needed}, not a StageGame"):
        plot(make("chicken"))
