import os

import pytest

from gtsolve import InputError
from gtsolve.atomic import replacing


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    def write_half():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (path := tmp_path / "out.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_links_and_permissions_survive(tmp_path):
    (path := tmp_path / "out.txt").write_text("old")
    path.chmod(0o600)
    (link := tmp_path / "link.txt").symlink_to(path)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert link.is_symlink()


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError, match="out.txt"), replacing(tmp_path / "no" / "out.txt"):
        pass


@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", os.mkdir)])
def test_only_a_plain_file_is_replaced(tmp_path, make):
    make(tmp_path / "out")
    with pytest.raises(InputError, match="Cannot write"), replacing(tmp_path / "out"):
        pass
