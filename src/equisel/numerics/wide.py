"""Wide-range numbers: ``mantissa * 2**exponent``, held as ``complex(mantissa, exponent)``.

They keep a float's 53 bits at any size, where a logarithm loses a digit for each of its own, and
they add without calling `exp`. The exponent is a whole number in a float. A sum brings the mantissa
back to [1, 2); a product leaves it a few bits off, which does no harm.
"""

import math
from typing import Any

import numpy as np

from equisel.numerics.arithmetic import FAR, Arithmetic, Numbers
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import inlined, lean_kernel

_LN2 = math.log(2)
_BIAS = 1023
# Added to a small whole number, this leaves its biased exponent in the lowest bits.
_SHIFTER = 2.0**52 + _BIAS
# Terms this many bits down are dropped: far below rounding, and far above slow subnormals.
_DROPPED = -900.0
# A tile of the right factor stays in the second-level cache.
_TILE_ROWS, _TILE_COLUMNS = 64, 256


@inlined
def _power_of_two(exponent: float) -> float:
    """For a whole exponent of at most 0. Loops over it vectorise."""
    clipped = exponent if exponent > _DROPPED else _DROPPED
    return np.int64(np.float64(clipped + _SHIFTER).view(np.int64) << 52).view(np.float64)


@inlined
def _normalised(mantissa: float, exponent: float) -> tuple[float, float]:
    shift = (np.float64(mantissa).view(np.int64) >> 52) - _BIAS
    mantissa *= np.int64((_BIAS - shift) << 52).view(np.float64)
    return mantissa, (exponent + shift if mantissa > 0 else -FAR)


class Wide(Arithmetic):
    def zero(self) -> complex:
        return complex(0.0, -FAR)

    def one(self) -> complex:
        return complex(1.0, 0.0)

    def is_zero(self, number: complex) -> bool:
        return number.real == 0

    def add(self, left: complex, right: complex) -> complex:
        top = left.imag if left.imag > right.imag else right.imag
        total = left.real * _power_of_two(left.imag - top)
        total += right.real * _power_of_two(right.imag - top)
        mantissa, exponent = _normalised(total, top)
        return complex(mantissa, exponent)

    def times(self, left: complex, right: complex) -> complex:
        return complex(left.real * right.real, left.imag + right.imag)

    def reciprocal(self, number: Any) -> Any:
        return 1 / number.real - 1j * number.imag

    def add_product(self, totals: Numbers, left: Numbers, right: Numbers) -> None:
        if right.shape[1] < min(len(left), 16):
            # The kernel is fast along rows, so make them the long side.
            totals, left, right = totals.T, right.T, left.T
        rows = np.arange(len(left), dtype=np.int32)
        tiles = []
        for first in range(0, len(right), _TILE_ROWS):
            weights = left[:, first : first + _TILE_ROWS]
            depth = weights.shape[1]
            firsts = np.arange(len(left)) * depth
            picks = np.tile(np.arange(depth, dtype=np.int32), len(left))
            tiles.append((first, (rows, firsts, firsts + depth, picks, weights.ravel())))
        for column in range(0, right.shape[1], _TILE_COLUMNS):
            columns = slice(column, column + _TILE_COLUMNS)
            target = to_planes(totals[:, columns])
            for first, entries in tiles:
                source = to_planes(right[first : first + _TILE_ROWS, columns])
                combine_rows(*entries, source, target, keep=True)
            totals[:, columns] = from_planes(target)


WIDE = Wide()


def from_logs(logs: Floats) -> Numbers:
    numbers = np.empty(logs.shape, dtype=np.complex128)
    _from_logs(logs.ravel(), numbers.reshape(-1))
    return numbers


@lean_kernel
def _from_logs(logs: Floats, numbers: Numbers) -> None:
    for index in range(len(logs)):
        exponent = np.floor(logs[index] / _LN2)
        if exponent > -FAR:
            numbers[index] = complex(math.exp(logs[index] - exponent * _LN2), exponent)
        else:
            numbers[index] = complex(0.0, -FAR)


def to_logs(numbers: Numbers) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(numbers.real) + numbers.imag * _LN2


def from_floats(floats: Floats) -> Numbers:
    mantissas, exponents = np.frexp(floats)
    numbers = np.empty(floats.shape, dtype=np.complex128)
    numbers.real, numbers.imag = mantissas, exponents
    numbers.imag[floats == 0] = -FAR
    return numbers


def to_floats(numbers: Numbers) -> Floats:
    """The nearest floats, which may be 0 or infinite."""
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(numbers.real, np.clip(numbers.imag, -4000, 4000).astype(np.int32))


def to_planes(matrix: Numbers) -> Floats:
    """Each row as a row of mantissas and a row of exponents, which is how vector units want it."""
    planes = np.empty((len(matrix), 2, matrix.shape[1]))
    planes[:, 0], planes[:, 1] = matrix.real, matrix.imag
    return planes


def from_planes(planes: Floats) -> Numbers:
    matrix = np.empty((len(planes), planes.shape[2]), dtype=np.complex128)
    matrix.real, matrix.imag = planes[:, 0], planes[:, 1]
    return matrix


def combine_rows(
    rows: Ints,
    firsts: Longs,
    lasts: Longs,
    picks: Ints,
    weights: Numbers,
    source: Floats,
    target: Floats,
    *,
    keep: bool,
) -> float:
    """A sparse matrix times a dense one, in planes; returns the largest relative growth.

    Row ``rows[k]`` of `target` becomes the sum of ``weights[e] * source[picks[e]]`` over e in
    ``firsts[k]:lasts[k]``, plus itself if `keep`. With `source` as `target`, it is a Gauss-Seidel
    sweep.
    """
    scratch = np.zeros((3, target.shape[2]))
    _combine_rows(rows, firsts, lasts, picks, weights, source, target, keep, *scratch)
    return float(scratch[2].max())


@lean_kernel
def _combine_rows(
    rows: Ints,
    firsts: Longs,
    lasts: Longs,
    picks: Ints,
    weights: Numbers,
    source: Floats,
    target: Floats,
    keep: bool,
    totals: Floats,
    tops: Floats,
    growth: Floats,
) -> None:
    width = len(totals)
    for item in range(len(rows)):
        mantissas, exponents = target[rows[item], 0], target[rows[item], 1]
        # First the largest exponent of each sum, then its terms on that scale.
        for column in range(width):
            tops[column] = exponents[column]
        for entry in range(firsts[item], lasts[item]):
            shift, picked = weights[entry].imag, source[picks[entry], 1]
            for column in range(width):
                exponent, top = picked[column] + shift, tops[column]
                tops[column] = exponent if exponent > top else top
        for column in range(width):
            totals[column] = (
                keep * mantissas[column] * _power_of_two(exponents[column] - tops[column])
            )
        for entry in range(firsts[item], lasts[item]):
            weight, shift = weights[entry].real, weights[entry].imag
            values, picked = source[picks[entry], 0], source[picks[entry], 1]
            for column in range(width):
                scale = _power_of_two(picked[column] + shift - tops[column])
                totals[column] += weight * values[column] * scale
        for column in range(width):
            before = mantissas[column] * _power_of_two(exponents[column] - tops[column])
            change = 1 - before / totals[column]
            growth[column] = change if change > growth[column] else growth[column]
        for column in range(width):
            mantissas[column], exponents[column] = _normalised(totals[column], tops[column])


@lean_kernel
def combine_numbers(
    rows: Ints,
    starts: Longs,
    picks: Ints,
    weights: Numbers,
    base: Numbers,
    source: Numbers,
    target: Numbers,
) -> float:
    """`combine_rows` for one column: ``target[rows] = (base + matrix @ source)[rows]``."""
    growth = 0.0
    for row in rows:
        top = base[row].imag
        for entry in range(starts[row], starts[row + 1]):
            exponent = weights[entry].imag + source[np.uint32(picks[entry])].imag
            top = exponent if exponent > top else top
        total = base[row].real * _power_of_two(base[row].imag - top)
        for entry in range(starts[row], starts[row + 1]):
            weight, value = weights[entry], source[np.uint32(picks[entry])]
            total += weight.real * value.real * _power_of_two(weight.imag + value.imag - top)
        change = 1 - target[row].real * _power_of_two(target[row].imag - top) / total
        growth = change if change > growth else growth
        mantissa, exponent = _normalised(total, top)
        target[row] = complex(mantissa, exponent)
    return growth


@inlined
def two_sum(left: float, right: float) -> tuple[float, float]:
    """The rounded sum of two floats, and exactly what rounding took from it."""
    total = left + right
    from_right = total - left
    return total, (left - (total - from_right)) + (right - from_right)
