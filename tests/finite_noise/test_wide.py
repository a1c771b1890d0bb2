import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from equisel.numerics import wide
from equisel.numerics.wide import WIDE
from tests.finite_noise.chains import log_error

SIZES = st.sampled_from([1, 3, 8, 9, 130])


@given(SIZES, SIZES, SIZES, st.sampled_from([1, 30, 1e3, 1e9]), st.integers(0, 99))
def test_a_product_agrees_with_logarithms(rows, depth, columns, spread, seed):
    generator = np.random.default_rng(seed)
    left, right = (
        np.where(generator.random(shape) < 0.4, -np.inf, generator.normal(0, spread, shape))
        for shape in ((rows, depth), (depth, columns))
    )
    product = WIDE.product(wide.from_logs(left), wide.from_logs(right))
    expected = logsumexp(left[:, :, None] + right, axis=1)
    assert wide.to_logs(product) == pytest.approx(expected, abs=max(1e-13, 1e-14 * spread))


def test_floats_come_back_unchanged():
    floats = np.array([0, 5e-324, 1e-300, 0.1, 1, 1.7e308])
    assert wide.to_floats(wide.from_floats(floats)).tolist() == floats.tolist()
    assert log_error(wide.to_logs(wide.from_logs(np.array([-np.inf, -1e9]))), [-np.inf, -1e9]) < 1
