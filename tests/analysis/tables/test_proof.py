"""The proof and the merging of amendments, against trying every input."""

import re
from fractions import Fraction
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from rulec import ir
from tests.support import compile_text

PRELUDE = "choice C: a, b, c\n"
HALVES = [Fraction(n, 2) for n in range(-1, 10)]
DOMAINS = {
    "1..5": [1, 2, 3, 4, 5],
    "C": ["a", "b", "c"],
    "bool": [True, False],
    "1..3 or none": [1, 2, 3, None],
    "number": HALVES,
    "text": ["p", "q", "unnamed"],
}
WORDS = {True: "yes", False: "no", None: "none"}
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def word(value):
    return WORDS[value] if value is None or isinstance(value, bool) else str(value)


def keys(type):
    """A key's text with the values that it matches."""
    domain = DOMAINS[type]
    if type == "number":
        forms = [(f"<={n}", {v for v in domain if v <= n}) for n in range(5)]
        forms += [(f">{n}", {v for v in domain if v > n}) for n in range(5)]
        forms += [(f"{n} to under {n + 1}", {n, n + Fraction(1, 2)}) for n in range(4)]
        some = st.sampled_from(forms)
    else:
        named = st.lists(st.sampled_from([v for v in domain if v != "unnamed"]), min_size=1, unique=True)
        some = named.map(lambda values: (", ".join(map(word, values)), set(values)))
    if type == "1..5":
        some |= st.sampled_from([(f"{a}-{b}", set(range(a, min(b, 5) + 1))) for a in range(1, 6) for b in range(a, 7)])
    return st.one_of(some, some, st.just(("any", set(domain))))


def rows_of(types, most):
    return st.lists(st.tuples(*map(keys, types)), min_size=1, max_size=most)


def matching(rows, point):
    return [n for n, row in enumerate(rows) if all(value in key[1] for key, value in zip(row, point, strict=True))]


def signature(types):
    return ", ".join(f"k{index}: {type}" for index, type in enumerate(types))


def lines(rows):
    return "".join(f"  | {' | '.join(row)} |\n" for row in rows)


def named_input(message, types):
    """The input that a message gives, if it is a single one."""
    found = dict(re.findall(r"k(\d) ([-\w./]+)", message.rstrip(".")))
    words = [found[str(index)] for index in range(len(types))]
    return [
        Fraction(text) if type == "number" else next(value for value in DOMAINS[type] if word(value) == text)
        for type, text in zip(types, words, strict=True)
    ]


@SEEDED
@given(st.data(), st.lists(st.sampled_from(list(DOMAINS)[:-1]), min_size=1, max_size=3), st.booleans(), st.booleans())
def test_coverage_agrees_with_brute_force(data, types, first_match, otherwise):
    rows = data.draw(rows_of(types, 6))
    written = [[*(f"K{index}" for index in range(len(types))), "Result"]]
    written += [[*(key[0] for key in row), "0"] for row in rows]
    written += [["otherwise", *[""] * (len(types) - 1), "0"]] * otherwise
    text = f"{PRELUDE}table t({signature(types)}){' first match' * first_match}:\n{lines(written)}"
    found = compile_text(text).diagnostics
    matches = [matching(rows, point) for point in product(*(DOMAINS[type] for type in types))]

    def reported(code):
        return {finding.span.line - 4 for finding in found if finding.code == code}

    assert bool(reported("table-gap")) == (not all(matches) and not otherwise)
    assert reported("table-overlap") == (set() if first_match else {row for match in matches for row in match[1:]})
    idle = set(range(len(rows))) - {match[0] for match in matches if match} if first_match else set()
    assert reported("table-unreachable") == idle | ({len(rows)} if otherwise and all(matches) else set())
    for finding in found:
        if finding.code == "table-overlap":
            point = [
                min(max(v, HALVES[0]), HALVES[-1]) if type(v) is Fraction else v
                for v in named_input(finding.message, types)
            ]
            assert {finding.span.line - 4, finding.notes[0].span.line - 4} <= set(matching(rows, point))


def holds(key, value):
    is_number = value is not None and not isinstance(value, str | bool)
    return key.matches_all or (any(i.holds(value) for i in key.intervals) if is_number else value in key.values)


def useful(rows, points, first_match):
    """The rows that are no mistake: with first match those that win something, else those that overlap none."""
    kept, taken = [], set()
    for row in rows:
        own = {point for point in points if matching([row], point)}
        if own - taken if first_match else not own & taken:
            kept.append(row)
            taken |= own
    return kept, taken


@SEEDED
@given(st.data(), st.lists(st.sampled_from(list(DOMAINS)), min_size=2, max_size=3), st.booleans())
def test_the_last_amendment_to_cover_an_input_wins(data, types, first_match):
    *sides, top = types
    points = list(product(*(DOMAINS[type] for type in sides)))
    across = [(value,) for value in DOMAINS[top]]
    files, expected, fallback = {}, {}, {}
    for layer in range(3):
        rows, taken = useful(data.draw(rows_of(sides, 4)), points, first_match)
        tops, covered = useful(data.draw(rows_of([top], 3)), across, first_match)
        if not layer and len(covered) < len(across):
            tops.append((("otherwise", {value for (value,) in set(across) - covered}),))
        has_otherwise = len(taken) < len(points) and (not layer or data.draw(st.booleans()))
        written = [[*(f"K{index}" for index in range(len(sides))), *(key[0] for (key,) in tops)], ["---"] * 2]
        texts = [[key[0] for key in row] for row in rows] + [["otherwise", *["any"] * (len(sides) - 1)]] * has_otherwise
        written += [[*row, *(f"{layer + 1}{r}{c}" for c in range(len(tops)))] for r, row in enumerate(texts)]
        head = f"{PRELUDE}table t({signature(types)}){' first match' * first_match}:"
        files[f"l{layer}.rulec"] = (
            (f'extends "l{layer - 1}.rulec"\namend table t:' if layer else head) + "\n" + lines(written)
        )
        for point, value in product(points, across):
            for column in matching(tops, value)[:1]:
                for row in matching(rows, point)[:1]:
                    expected[point + value] = int(f"{layer + 1}{row}{column}")
                if has_otherwise:
                    fallback[point + value] = int(f"{layer + 1}{len(rows)}{column}")
    analysis = compile_text('extends "l2.rulec"\n', files)
    if has_otherwise and not any(str(result).startswith(f"3{len(rows)}") for result in (fallback | expected).values()):
        assert [found.code for found in analysis.diagnostics] == ["table-unreachable"]
        return
    assert not analysis.diagnostics
    table = analysis.rulebook.functions["t"]
    entries = list(table.entries())
    for point, result in (fallback | expected).items():
        found = [(row, value) for row, value in entries if all(map(holds, row, point))]
        assert found[0][1].value == result
        if not first_match:
            assert all(any(key.matches_all for key in row) for row, _ in found[1:])


def messages(text):
    return [found.message for found in compile_text(text).diagnostics]


def test_each_gap_is_named_once():
    assert messages("table t(n: 1..):\n" + lines([["N", "R"], ["1-12", "0"], ["14-1000000000000", "1"]])) == [
        "The table t has no row for n 13.",
        "The table t has no row for n 1000000000001 or more.",
    ]
    rows = [["N", "C", "R"], ["1-3", "a, b", "0"], ["4-6", "a", "1"], ["4-5", "b", "1"]]
    assert messages(PRELUDE + "table t(n: d6, kind: C):\n" + lines(rows)) == [
        "The table t has no row for kind c.",
        "The table t has no row for n 6 and kind b.",
    ]


def test_only_real_faces_count():
    rows = [["d66", "R"], ["11-16", "0"], ["21-36", "0"], ["42-66", "0"]]
    assert messages("table t(n: d66):\n" + lines(rows)) == ["The table t has no row for n 41."]


def test_a_text_needs_no_row_but_a_named_one_needs_all_its_numbers():
    rows = [["Foe", "N", "R"], ["Orc", "any", "0"], ["Elf", "1-5", "0"]]
    assert messages("table t(foe: text, n: d6):\n" + lines(rows)) == ['The table t has no row for foe "Elf" and n 6.']


def test_thousands_of_rows_take_few_steps(monkeypatch):
    from rulec.runtime.limits import LIMITS

    monkeypatch.setattr(LIMITS, "work", 1)  # What is left is the allowance for each cell.
    rows = [["A", "B", "R"], *([str(n), str(n), "0"] for n in range(1000)), ["otherwise", "", "1"]]
    changes = [["A", "B", "R"], *([str(n), f"{n}+", "2"] for n in range(0, 2000, 2))]
    files = {"base.rulec": "table t(a: int, b: int):\n" + lines(rows)}
    table = compile_text('extends "base.rulec"\namend table t:\n' + lines(changes), files).rulebook.functions["t"]
    assert isinstance(table, ir.Table) and len(table.rows) == 1501
