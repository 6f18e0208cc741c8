import errno
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.project.writing import change_files, write_file

CHANGES = {Path("a.txt"): b"new a", Path("gone.txt"): None, Path("deep/er/b.txt"): b"b", Path("z.txt"): b"new z"}


def snapshot():
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def before(write):
    for name in ("a.txt", "gone.txt", "z.txt"):
        write(name, f"old {name}")
    return snapshot()


def test_every_change_is_made_and_nothing_is_left_over(before):
    change_files(CHANGES)
    assert snapshot() == {"a.txt": b"new a", "deep": False, "deep/er": False, "deep/er/b.txt": b"b", "z.txt": b"new z"}


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("step", ["fsync", "mkdir", "replace"])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "Disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("too_late", [False, True])
def test_a_failure_at_any_step_leaves_everything_as_it_was(before, monkeypatch, links, step, failure, too_late):
    if not links:
        monkeypatch.setattr(os, "link", lambda *_: os.stat("no such file"))
    original = getattr(os, step)
    for turn in itertools.count():
        calls = itertools.count()

        def failing(*arguments, turn=turn, calls=calls):
            fails = next(calls) == turn
            if too_late or not fails:
                original(*arguments)
            if fails:
                raise failure

        monkeypatch.setattr(os, step, failing)
        try:
            change_files(CHANGES)
        except type(failure):
            assert snapshot() == before
        else:
            break
    assert Path("z.txt").read_bytes() == b"new z"


def test_an_error_names_the_users_file(before, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="a.txt"):
        change_files(CHANGES)


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_named_file_keeps_its_link_and_its_mode(write):
    write("real.rulec", "old").chmod(0o640)
    Path("link.rulec").symlink_to("real.rulec")
    write_file(Path("link.rulec"), b"new")
    assert Path("link.rulec").is_symlink()
    assert (Path("real.rulec").read_text(), Path("real.rulec").stat().st_mode & 0o777) == ("new", 0o640)


def test_python_sees_a_module_that_is_rewritten_within_a_second(write):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    for number in b"123":
        write_file(Path("rules.py"), b"print(%c)" % number)
        assert subprocess.check_output([sys.executable, "-Sc", "import rules"], env=environment)[0] == number
