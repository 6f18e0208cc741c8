"""The grammar has no conflicts, and its cache is only ever a short cut."""

import logging

import lark
import pytest

from rulec.syntax import automaton
from rulec.syntax.parser import STARTS, engine


def test_the_grammar_has_no_conflicts(caplog):
    with caplog.at_level(logging.WARNING, lark.logger.name):
        lark.Lark(automaton.grammar_text("rulec.lark"), parser="lalr", lexer="basic", start=list(STARTS), debug=True)
    assert caplog.messages == []


def test_every_rule_has_its_builder():
    productions = engine().automaton.productions
    needed = {rule.builder for rule in productions if rule.builder and not (rule.inline and rule.children[1:] == ())}
    assert needed <= engine().builders.keys() <= {rule.builder for rule in productions}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a grammar of one word, where the first cache folder cannot be made; says if Lark was needed."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(automaton, "cache_folders", lambda: [tmp_path / "file" / "cache", tmp_path / "cache"])
    compile_tables, calls = automaton._compile, []
    monkeypatch.setattr(automaton, "_compile", lambda *given: calls.append(given) or compile_tables(*given))

    def run(word):
        calls.clear()
        monkeypatch.setattr(automaton, "grammar_text", lambda name: f'start: "{word}"')
        assert automaton.load("tiny.lark", ("start",)).literals == (word,)
        return bool(calls)

    return run


def test_the_cache_is_used_until_the_grammar_changes(load):
    assert [load("a"), load("a"), load("b"), load("b")] == [True, False, True, False]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"?"])
def test_a_damaged_cache_is_made_again(load, tmp_path, damage):
    load("a")
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [load("a"), load("a")] == [True, False]
