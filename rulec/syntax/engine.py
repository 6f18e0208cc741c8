"""Runs the LALR tables over tokens, building the tree as it goes and never recursing."""

from collections.abc import Callable, Mapping
from typing import Any

from rulec.diagnostics import Span
from rulec.syntax.automaton import END, Automaton
from rulec.syntax.keywords import CONTEXTUAL, is_keyword
from rulec.syntax.tokens import Token

Builder = Callable[..., Any]  # Called with the span and the children of one production.
_new = tuple.__new__  # Several times as fast as calling Span.


class Stuck(Exception):
    """The token at `index` cannot follow those before it."""

    def __init__(self, index: int) -> None:
        self.index = index


class Engine:
    """A parser for one grammar."""

    def __init__(self, automaton: Automaton, builders: Mapping[str, Builder]) -> None:
        self.automaton = automaton
        self.builders = builders
        # Most reductions only rename their one symbol, as a sum of one term does; these hold the new name.
        self.renames = [
            origin if inline and size == 1 and children == ((0, False),) else ""
            for origin, size, _, children, inline in automaton.productions
        ]

    def parse(self, tokens: list[Token], start: str) -> Any:
        """What the builders make of the tokens. Each contextual word's kind is settled in place."""
        table, productions, renames = self.automaton.states, self.automaton.productions, self.renames
        state, accepting = self.automaton.starts[start]
        states, values = [state], list[Any]()
        spans: list[Span] = []  # Of the first token of each value.
        last = tokens[0].span
        tokens = [*tokens, *[Token(END, "", tokens[-1].span)] * 3]  # Enough for `is_keyword` to look ahead.
        for index, token in enumerate(tokens):
            kind = token.kind
            if kind in CONTEXTUAL:
                row = table[state]
                if kind not in row or ("NAME" in row and not is_keyword(tokens, index)):
                    kind = token.kind = "NAME"
            while True:
                action = table[state].get(kind)
                if action is None:
                    raise Stuck(index)
                if action >= 0:
                    break
                if origin := renames[~action]:
                    state = states[-1] = table[states[-2]][origin]
                    continue
                origin, size, builder, wanted, inline = productions[~action]
                base = len(values) - size
                children: list[Any] = []
                for child in wanted:
                    if child is None:
                        children.append(None)
                    elif not child[1]:
                        children.append(values[base + child[0]])
                    elif children:
                        children += values[base + child[0]]
                    else:
                        children = values[base + child[0]]
                first = spans[base] if size else token.span
                if not builder:
                    value = children
                elif inline and len(children) == 1:
                    value = children[0]
                else:
                    span = _new(Span, (first[0], first[1], first[2], last[3], last[4]))
                    value = self.builders[builder](span, *children)
                del values[base:], spans[base:], states[base + 1 :]
                state = table[states[-1]][origin]
                if state == accepting and kind == END:
                    return value
                states.append(state)
                values.append(value)
                spans.append(first)
            state, last = action, token.span
            states.append(state)
            values.append(token.value)
            spans.append(last)
        raise AssertionError("The end of the tokens is never shifted.")

    def expected(self, tokens: list[Token], start: str) -> set[str]:
        """The kinds of token that can really follow some that have been parsed."""
        states = [self.automaton.starts[start][0]]
        for token in tokens:
            self._feed(states, token.kind)
        kinds = [kind for kind in self.automaton.states[states[-1]] if kind[0] != "$"]
        return {kind for kind in kinds if self._feed(states.copy(), kind)}

    def _feed(self, states: list[int], kind: str) -> bool:
        table = self.automaton.states
        while (action := table[states[-1]].get(kind)) is not None:
            if action >= 0:
                states.append(action)
                return True
            production = self.automaton.productions[~action]
            del states[len(states) - production.size :]
            states.append(table[states[-1]][production.origin])
        return False
