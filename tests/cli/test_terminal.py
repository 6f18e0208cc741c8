import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rulec.cli import main
from rulec.project import checking

COMMAND = [sys.executable, "-m", "rulec"]


def test_colour_can_be_forced_and_no_color_wins(write, rulec, monkeypatch):
    book = write("a.rulec", "x = y\n")
    assert "\x1b" not in rulec("check", book).output
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[31m" in rulec("check", book).output
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in rulec("check", book).output


def test_a_console_that_is_not_utf8_gets_plain_twins(write):
    book = write("a.rulec", "x = 2 × épée ≥ 剣\n")
    done = subprocess.run(
        [*COMMAND, "check", book], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert (done.returncode, done.stderr) == (1, b"")
    assert rb"x = 2 x epee >= \u5263" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe differently")
@pytest.mark.parametrize("words", [["eval", "1..20000"], ["odds", "20d6"]])
def test_a_closed_pipe_is_quiet(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *words], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("failure", "status", "words"), [(KeyError("x"), 3, "report it"), (KeyboardInterrupt(), 130, "Stopped")]
)
def test_a_bug_or_an_interrupt_gives_no_traceback(write, rulec, monkeypatch, failure, status, words):
    def fail(*_):
        raise failure

    monkeypatch.setattr(checking, "open_book", fail)
    result = rulec("check", write("a.rulec"))
    assert result.exit_code == status
    assert words in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("line", "offered"),
    [("rulec pre", "plain,preview"), ("rulec eval --ex", "plain,--explain"), ("rulec odds --limit wo", "plain,work=")],
)
def test_shell_completion(line, offered):
    environment = {"_RULEC_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert CliRunner().invoke(main, env=environment, prog_name="rulec").stdout.split() == [offered]


def test_check_imports_nothing_that_it_does_not_use(write):
    script = "import sys, rulec.cli; rulec.cli.main(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "check", write("a.rulec", "x = 1\n")], text=True)
    assert not {"rich", "typst", "watchfiles", "rulec.sheets", "rulec.odds", "rulec.preview"} & set(loaded.split())


def test_findings_at_one_place_come_in_the_same_order_on_every_run(write):
    book = write("a.rulec", "record F:\n  hp: int\ncombat c for F:\n  ties: together\n")
    for seed in "1234":
        done = subprocess.run([*COMMAND, "check", book], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        assert done.stdout.index(b"no `out` line") < done.stdout.index(b"no `tactic` line")
