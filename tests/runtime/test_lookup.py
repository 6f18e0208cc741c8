"""The index of a big table, against trying each row in turn."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec.runtime.errors import RuleError
from rulec.runtime.lookup import ANY, lookup
from rulec.runtime.shapes import Between

NUMBERS = st.integers(0, 4)
KEYS = st.one_of(
    st.just(ANY),
    st.none(),
    NUMBERS,
    st.builds(Between, NUMBERS, st.none()),
    st.builds(Between, st.none(), NUMBERS),
    st.builds(lambda low, more: [None, Between(low, low + more), low + more + 1], NUMBERS, NUMBERS),
)


def matches(key, value):
    if isinstance(key, list):
        return any(matches(part, value) for part in key)
    if isinstance(key, Between):
        return value is not None and (key.low is None or key.low <= value) and (key.high is None or value <= key.high)
    return key is ANY or key == value


@settings(max_examples=60)
@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[KEYS] * width), min_size=1, max_size=6)))
def test_the_first_matching_row_wins(rows):
    find = lookup([(keys, index) for index, keys in enumerate(rows)])
    for values in product([None, -1, 0, 2, 4, 5], repeat=len(rows[0])):
        matching = [index for index, keys in enumerate(rows) if all(map(matches, keys, values))]
        if matching:
            assert find(*values) == matching[0]
        else:
            with pytest.raises(RuleError, match="no row"):
                find(*values)


def test_thousands_of_rows():
    find = lookup([((Between(3 * n, 3 * n + 2),), n) for n in range(5_000)])
    assert all(find(x) == x // 3 for x in range(0, 15_000, 7))
