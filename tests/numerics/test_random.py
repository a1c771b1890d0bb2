import math

import numpy as np
import pytest
from scipy import stats

from equisel.numerics.jit import kernel
from equisel.numerics.random import first_words, stream

DRAWS, COUNT, CHANCE = 5000, 1_000_003, 0.3


@kernel
def draw(source, bits, numbers):
    """Every column takes one word, so it can be held against the words alone."""
    for row in range(len(bits)):
        bits[row] = source.bits()
        numbers[row, 0], numbers[row, 1] = source.uniform(), source.below(COUNT)
        numbers[row, 2], numbers[row, 3] = source.split(COUNT)
        numbers[row, 4], numbers[row, 5] = source.wait(CHANCE), source.wait(1e-300)
    return source.wait(0.0), source.wait(1.0)


@pytest.fixture(scope="module")
def drawn():
    source, bits, numbers = stream(7), np.zeros(DRAWS, np.uint64), np.zeros((DRAWS, 6))
    peer = np.random.SFC64()
    peer.state = peer.state | {"state": {"state": source.words.copy()}}
    extremes = draw(source, bits, numbers)
    return peer.random_raw((DRAWS, 6)).T.tolist(), bits, numbers.T, extremes


def test_the_words_are_numpys_sfc64(drawn):
    words, bits, *_ = drawn
    assert bits.tolist() == words[0]


def test_numbers_come_from_the_leading_bits(drawn):
    words, _, numbers, _ = drawn
    assert numbers[0].tolist() == [(word >> 11) / 2**53 for word in words[1]]
    assert numbers[1].tolist() == [word * COUNT >> 64 for word in words[2]]
    assert numbers[2].tolist() == [word * COUNT >> 64 for word in words[3]]
    assert numbers[3].tolist() == [(word * COUNT % 2**64 >> 11) / 2**53 for word in words[3]]


def test_a_wait_is_geometric_at_any_chance(drawn):
    *_, numbers, extremes = drawn
    seen = np.bincount(numbers[4].astype(int).clip(max=10))[1:]
    law = [*stats.geom.pmf(range(1, 10), CHANCE), stats.geom.sf(9, CHANCE)]
    assert stats.chisquare(seen, DRAWS * np.array(law)).pvalue > 1e-3
    assert stats.kstest(numbers[5] * 1e-300, "expon").pvalue > 1e-3
    assert extremes == (math.inf, 1)


def test_a_run_has_one_stream_however_the_runs_are_shared_out():
    together = first_words(7, 0, 100)
    assert np.array_equal(together[40:], first_words(7, 40, 60))
    assert np.array_equal(together[99], stream(7, 99).words)
    assert len(np.unique([together, first_words(8, 0, 100)])) == 800
