import math
import operator
from fractions import Fraction

import pytest

from rulec.runtime.errors import RuleError
from rulec.runtime.estimate import Estimate

THIRD_TO_HALF = Estimate(Fraction(1, 3), Fraction(1, 2), Fraction(1, 3))


@pytest.mark.parametrize(
    ("found", "low", "high"),
    [
        (1 - THIRD_TO_HALF, Fraction(1, 2), Fraction(2, 3)),
        (THIRD_TO_HALF * -6, -3, -2),
        (1 / THIRD_TO_HALF, 2, 3),
        (THIRD_TO_HALF - THIRD_TO_HALF, Fraction(-1, 6), Fraction(1, 6)),
        ((THIRD_TO_HALF * 12 - 5) ** 2, 0, 1),
        (THIRD_TO_HALF**-2, 4, 9),
        (0 * Estimate(1, math.inf, Fraction(1)), 0, 0),
    ],
)
def test_arithmetic_keeps_the_bounds(found, low, high):
    assert (found.low, found.high) == (low, high)


def test_comparisons_that_the_bounds_settle():
    assert Fraction(1, 2) >= THIRD_TO_HALF and THIRD_TO_HALF > 0 and THIRD_TO_HALF != 1
    assert not Fraction(1, 3) > THIRD_TO_HALF
    assert math.floor(THIRD_TO_HALF) == 0


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt])
def test_a_comparison_that_the_cut_could_change_is_an_error(compare):
    with pytest.raises(RuleError, match="endless tail was cut"):
        compare(Fraction(2, 5), THIRD_TO_HALF)
