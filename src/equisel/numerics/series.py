"""The first few terms of a quantity as eps tends to 0: a sum of ``c * eps**r`` for real r."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

Term = tuple[Fraction, Fraction]
_ROUNDING = 2.0**-52
_SIMPLE = 10**6


class UnresolvedError(ArithmeticError):
    """So much has cancelled that the leading term is not known."""


@dataclass(frozen=True)
class Series:
    """(exponent, coefficient) pairs, the lowest first, plus a remainder of order ``eps**error``.

    Arithmetic is exact, and keeps at most `length` terms. With no terms and no remainder it is 0.
    """

    terms: tuple[Term, ...]
    error: Fraction | float
    length: int

    @classmethod
    def single(cls, coefficient: Fraction, exponent: int, length: int) -> Self:
        return cls(((Fraction(exponent), coefficient),) if coefficient else (), math.inf, length)

    @property
    def order(self) -> Fraction | float:
        """The exponent of the leading term, or a lower bound on it."""
        return self.terms[0][0] if self.terms else self.error

    def leading(self) -> Term | None:
        """The leading term, or None for zero."""
        if not self.terms and self.error < math.inf:
            raise UnresolvedError
        return self.terms[0] if self.terms else None

    def _collected(self, terms: Iterable[Term], error: Fraction | float) -> "Series":
        groups: list[list[Term]] = []
        for term in sorted(terms):
            if groups and _tied(groups[-1][0][0], term[0]):
                groups[-1].append(term)
            else:
                groups.append([term])
        kept: list[Term] = []
        for (exponent, first), *others in groups:
            if exponent >= error or _tied(exponent, error):
                break
            total = sum((coefficient for _, coefficient in others), first)
            # What is left of floats that nearly cancel may be only their rounding.
            doubtful = total and _tied(first, first - total) and total.denominator > _SIMPLE**2
            if doubtful or (total and len(kept) == self.length):
                return Series(tuple(kept), exponent, self.length)
            if total:
                kept.append((exponent, total))
        return Series(tuple(kept), error, self.length)

    def __add__(self, other: "Series") -> "Series":
        return self._collected(self.terms + other.terms, min(self.error, other.error))

    def __sub__(self, other: "Series") -> "Series":
        return self + other._times(Fraction(0), Fraction(-1))

    def __mul__(self, other: "Series") -> "Series":
        products = (
            (Fraction(0) if _tied(r, -s) else r + s, c * d)
            for r, c in self.terms
            for s, d in other.terms
        )
        error = min(self.error + other.order, other.error + self.order)
        return self._collected(products, error)

    def __truediv__(self, other: "Series") -> "Series":
        return self * other ** Fraction(-1)

    def __pow__(self, power: Fraction) -> "Series":
        """By the binomial series for ``(1 + rest)**power``."""
        total = piece = one = Series.single(Fraction(1), 0, self.length)
        if power == 0:
            return one
        if (leading := self.leading()) is None:
            if power < 0:
                raise ZeroDivisionError("division by zero")
            return self
        exponent, coefficient = leading
        if coefficient < 0 and power.denominator > 1:
            raise ArithmeticError("a fractional power of a negative number")
        rest = self._times(-exponent, 1 / coefficient) - one
        for k in range(self.length + 1):
            if power == k or rest.order == math.inf:
                break
            piece = (piece * rest)._times(Fraction(0), (power - k) / (k + 1))
            total += piece if k < self.length else Series((), piece.order, self.length)
        return total._times(exponent * power, simplest(coefficient**power))

    def _times(self, exponent: Fraction, coefficient: Fraction) -> "Series":
        terms = tuple((r + exponent, c * coefficient) for r, c in self.terms)
        return Series(terms, self.error + exponent, self.length)


def simplest(number: float | Fraction) -> Fraction:
    """The fraction that a float such as 0.1 or 1/3 stands for; any other number, exactly."""
    exact = Fraction(number)
    if not isinstance(number, float):
        return exact
    candidates = (exact.limit_denominator(_SIMPLE // 100), Fraction(f"{number:.12e}"))
    return next((c for c in candidates if abs(c - exact) <= 2 * _ROUNDING * abs(number)), exact)


def _tied(one: Fraction, other: Fraction | float) -> bool:
    return math.isclose(one, other, rel_tol=4 * _ROUNDING)
