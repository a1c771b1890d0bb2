import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from equisel import InputError
from equisel.numerics.ticks import settle


def exact_values(values):
    ticks, scale = settle(values)
    return [scale.fraction(tick) for tick in ticks.ravel()]


@given(st.lists(st.fractions(-50, 50, max_denominator=12), min_size=1, max_size=8))
def test_small_fractions_are_recovered_in_every_form(fractions):
    assert exact_values(fractions) == fractions
    assert exact_values([str(x) for x in fractions]) == fractions
    assert exact_values([float(x) for x in fractions]) == fractions


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.integers(-30, 30))
def test_short_decimals_are_recovered_at_any_scale(digits, power):
    expected = [x * Fraction(10) ** power for x in digits]
    assert exact_values([x * 10.0**power for x in digits]) == expected


def test_rounding_does_not_break_a_tie():
    ticks, _ = settle([0.1 + 0.2, 0.3, 1 / 3, 1, 0.1 + 0.2 - 0.3])
    assert ticks[0] == ticks[1]
    assert 3 * ticks[2] == ticks[3]
    assert ticks[4] == 0


@pytest.mark.parametrize("size", [1e-12, 1, 1e12, math.pi])
def test_a_gap_of_a_billionth_counts(size):
    ticks, scale = settle([1.000000001 * size, size, 0])
    assert ticks[0] - ticks[1] > scale.tolerance


def test_single_precision_decimals_are_recovered():
    assert exact_values(np.float32([0.1, 0.25, 3])) == [Fraction(1, 10), Fraction(1, 4), 3]


def test_a_rare_finer_value_is_not_rounded_away():
    values = np.full(100_000, 0.5)
    values[77_777] = 0.123
    assert exact_values(values)[77_777] == Fraction(123, 1000)


def test_other_floats_are_kept_with_a_tolerance():
    values = np.random.default_rng(0).random(1000)
    ticks, scale = settle(values)
    assert np.array_equal(ticks, values)
    assert not scale.exact
    assert 0 < scale.tolerance < 1e-15


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, math.nan], "finite"),
        ([1, "inf"], "finite"),
        ([1, None], "None"),
        ([1, 2j], "finite numbers"),
        (["1/0"], "1/0"),
        (["1e999999999"], "at most"),
        ([[1, 2], [3]], "ragged"),
        ([-1e18, 0.1, 0.2], "too many digits"),
        ([-1e18, math.pi, math.e], "too many digits"),
        ([10**18, 10**18 + 1], "too many digits"),
    ],
)
def test_bad_values_are_refused_with_the_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        settle(values)
