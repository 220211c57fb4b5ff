"""The manual's examples run, page by page, in an empty folder.

A `python` block is executed and a `pycon` block is a doctest. In a `console` block each
`$ gtsolve` command must succeed and print what is shown, where `...` stands for any text.
A block with `title="NAME"` is saved as that file.
"""

import doctest
import importlib
import re
import shlex
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
    for package in (ROOT / "gtsolve", ROOT / "plugins" / "gtsolve_plugins")
    for file in sorted(package.rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]
EXTRAS = {"bridges.md": ("pyspiel", "pettingzoo", "pygame", "gymnasium", "quantecon")}
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(block, cli):
    for command, shown in re.findall(r"^\$ gtsolve (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        status, output, errors = cli(*shlex.split(command))
        assert status == 0, errors
        assert not shown or doctest.OutputChecker().check_output(shown, output, FLAGS), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, cli, capsys):
    for extra in EXTRAS.get(page.name, ()):
        pytest.importorskip(extra)
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, f"<{page.name}>", "exec"), vars(module))
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            test.globs = vars(module)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
        elif language == "console":
            capsys.readouterr()
            run_commands(block, cli)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_in_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(importlib.import_module(name), optionflags=FLAGS)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
