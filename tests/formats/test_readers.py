import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.formats import Reader, sheet, source

SAMPLES = [
    (".csv", 'Title\nAnn \\ Bob,L,R\nU,"3,2","(0, 1/3)"\nD,5;0,"1,1"\n\nA note'),
    (".csv", ";;Bob\n;;1;2\nAnn;1;1,5;-2\n;2;1e3;4"),
    (".csv", "a_x,a_y,u_x,u_y\nU,L,3,2\nU,R,0.5,-4\nD,L,5,0\nD,R,1,7"),
    (
        ".csv",
        'state,a_x,u_x,to_state,end,start\ndelta,,0.9\na,go,1,"a: 0.5, b: 1/4",0.25,1\nb,go,0',
    ),
    (".csv", "state,a_x,u_x,phi_a,phi_b,terminal,horizon\ndelta,,1,,,,3\na,g,1,0,1\nb,g,0,0,0,1"),
    (".nfg", 'NFG 1 R "t" { "x" "y" } { 2 1 } ""\n1 1/3 0 2e1'),
    (".nfg", 'NFG 1 R "" { "x" } { { "a" "b" } }\n{ { "" 1 } { "" 2.5 } }\n2 0'),
]
PIECES = [*',;\t\n\r "\\/(){}:.-=_%0129e', "", "", "1e999", "nan", "delta", "a_", "u_", "state"]


@st.composite
def damaged(draw):
    suffix, text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(PIECES) | st.text(max_size=2))
        text = text[:start] + piece + text[start + draw(st.sampled_from([0, 1, 2, 9])) :]
    return suffix, text


def read_or_refuse(read, content, suffix):
    try:
        return isinstance(read(content, suffix), gt.StageGame | gt.StochasticGame)
    except gt.InputError as error:
        return f"game{suffix}: " in str(error)


@pytest.mark.parametrize(("suffix", "text"), SAMPLES)
def test_the_fuzzers_samples_are_games(read, suffix, text):
    assert read(text, suffix).n_players in (1, 2)


@settings(max_examples=600)
@given(damaged())
def test_a_damaged_file_gives_a_game_or_our_error(read, sample):
    suffix, text = sample
    assert read_or_refuse(read, text, suffix)


@settings(max_examples=200)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), min_size=5).map("".join),
    st.sampled_from([".csv", ".nfg", ".xlsx"]),
)
def test_any_content_gives_a_game_or_our_error(read, content, suffix):
    assert read_or_refuse(read, content, suffix)


@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_gives_a_game_or_our_error(read, folder, start, patch):
    if not (path := folder / "sound.xlsx").exists():
        gt.write(gt.StageGame.zero_sum([[1, 2]]), path)
    data = path.read_bytes()
    assert read_or_refuse(read, data[:start] + patch + data[start + len(patch) :], ".xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("labels", [("£5", "€6"), ("Niño", "Sí"), ("Größe", "é")])
def test_short_labels_survive_the_usual_encodings(read, encoding, labels):
    assert read(f",{','.join(labels)}\r\nU,1,2".encode(encoding)).actions[1] == labels


def test_other_encodings_can_be_named(read):
    assert read(",Да,Нет\nU,1,2".encode("cp1251"), encoding="cp1251").actions[1] == ("Да", "Нет")
    for encoding in (None, "no-such"):
        with pytest.raises(gt.InputError, match="-o encoding="):
            read("1,2".encode("utf-16-le"), encoding=encoding)


def test_the_suffix_or_the_format_option_chooses_the_reader(read):
    assert read("1,2", ".CSV") == read("1!2", ".dat", format="csv", separator="!")
    with pytest.raises(gt.InputError, match=r"suffix '.ods'.*\.xlsx.*-o format=csv"):
        read("1,2", ".ods")


def test_a_separator_need_not_be_ascii(read):
    assert read('§"§L"§R\nU§1§2', separator="§").actions == (("U",), ("§L", "R"))


def test_a_stage_game_with_a_discount_is_repeated(read):
    assert read("1,2", discount=0.5).discount == 0.5


@pytest.mark.parametrize("options", [{"sheet": 1}, {"decimal": "dot"}, {"separator": "ab"}])
def test_a_bad_option_is_refused(read, options):
    with pytest.raises(gt.InputError, match=next(iter(options))):
        read("1,2", **options)


def test_what_is_no_file_is_refused(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for path in (tmp_path / "absent.csv", tmp_path / "folder.csv", None):
        with pytest.raises(gt.InputError, match="file"):
            gt.read(path)


def test_files_past_the_limits_are_refused(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(gt.InputError, match="the limit is 512 MB"):
        gt.read(tmp_path / "huge.csv")
    with pytest.raises(gt.InputError, match="50,000,000 cells"):
        read("1," * 10_000 + "\n1,1" * 10_000)
    monkeypatch.setattr(sheet, "MAX_CELLS", 100)
    with pytest.raises(gt.InputError, match="100 cells"):
        read("1,2" + "\n" * 200)


@pytest.mark.parametrize("number", ["1e999999999", "1e-999999999", "7" * 10**4, "1/0"], ids=len)
@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".csv", "1,2\n3,@"),
        (".csv", "(1;2),(3;@)"),
        (".csv", "a_x,u_x\na,@"),
        (".csv", "state,a_x,u_x,to_state\ndelta,,0.9\ns,a,@,s"),
        (".csv", "state,a_x,u_x,to_state\ndelta,,0.9\ns,a,1,s: @"),
        (".nfg", 'NFG 1 R "" { "x" } { 1 } { { "" @ } } 1'),
    ],
)
def test_a_number_past_the_limits_is_refused_in_every_layout(read, suffix, text, number):
    with pytest.raises(gt.InputError, match="exponent is beyond|may have 1,000|by zero|not a num"):
        read(text.replace("@", number), suffix)


def test_a_stray_cell_far_away_is_named_without_filling_the_gap(read):
    with pytest.raises(gt.InputError, match=r"\(XFD1\) is empty"):
        read("1,2\n" * 4000 + "," * 16_383 + "5")


def test_a_plugin_adds_a_format(read, register):
    def diagonal(path, *, scale: int = 1):
        first, second = (scale * int(word) for word in path.read_text().split())
        return gt.StageGame.zero_sum([[first, 0], [0, second]])

    class Plugin:
        @gt.hookimpl
        def gtsolve_readers(self):
            return [Reader("diagonal", (".diag",), diagonal), Reader("odd", (".odd",), repr)]

    register(Plugin())
    assert read("1 2", ".diag", scale=3).payoffs[0].tolist() == [[3, 0], [0, 6]]
    with pytest.raises(gt.PluginError, match="not a game"):
        read("", ".odd")


def test_reading_text_imports_no_heavy_library(tmp_path):
    for index, (suffix, text) in enumerate(SAMPLES):
        (tmp_path / f"{index}{suffix}").write_text(text)
    program = (
        "import sys, gtsolve; list(map(gtsolve.read, sys.argv[1:]));"
        "print({'ftfy', 'numba', 'openpyxl', 'pandas', 'scipy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, *tmp_path.iterdir()]
    assert subprocess.check_output(command, text=True).strip() == "set()"
