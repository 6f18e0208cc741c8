"""`rulec sheet`."""

from pathlib import Path

import pytest

BOOK = 'section "Attacking"\ntarget = 8\nsection "Wounds"\nlimit = 3\nsection "Luck"\nluck = 1\n'


@pytest.mark.parametrize(("name", "start"), [("a.PDF", b"%PDF"), ("a.html", b"<!DOCTYPE"), ("out/a.md", b"<!--")])
def test_the_ending_picks_the_format(rulec, write, name, start):
    result = rulec("sheet", write("book.rulec", BOOK), "-o", name, "--paper", "Letter")
    assert (result.exit_code, result.output) == (0, f"Wrote {name}\n")
    assert Path(name).read_bytes().startswith(start)


def test_only_picks_sections(rulec, write):
    rulec("sheet", write("book.rulec", BOOK), "-o", "a.md", "--only", "luck", "--only", "Attacking")
    headings = [line for line in Path("a.md").read_text(encoding="utf-8").splitlines() if line.startswith("## ")]
    assert headings == ["## Attacking", "## Luck"]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["-o", "book.rulec"], 2, "must end in .pdf, .html or .md"),
        (["-o", "a.md", "--pages", "1"], 2, "--pages works only for a PDF"),
        (["-o", "a.pdf", "--pages", "0"], 2, "--pages"),
        (["-o", "a.pdf", "--only", "Magic"], 1, "no section called “Magic”"),
        (["-o", "a.pdf", "--font", "missing.ttf"], 1, "missing.ttf"),
    ],
)
def test_a_mistake_writes_nothing(rulec, write, words, code, message):
    result = rulec("sheet", write("book.rulec", BOOK), *words)
    assert result.exit_code == code
    assert message in result.output
    assert [path.name for path in Path().iterdir()] == ["book.rulec"]
