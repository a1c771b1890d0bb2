"""Lists of plain Python values take short cuts, which must change no answer."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from equisel.numerics.ticks import settle
from equisel.result import Result


@pytest.mark.parametrize(
    "items",
    [[4, -6, 0], [1, 0.25, -3], [2**53, 2**53 - 2], [Fraction(-6, 29_989), Fraction(4, 7), 2]],
)
def test_objects_settle_to_their_exact_values(items):
    ticks, scale = settle(np.array(items, dtype=object))
    assert [scale.fraction(tick) for tick in ticks] == list(map(Fraction, items))


def test_json_is_strict_inside_lists_of_every_kind():
    class Lists(Result):
        def to_dict(self):
            floats = [[1e308, 1e308], [math.inf, -math.inf], [1.0, math.nan]]
            return {"lists": [*floats, [(1, "a")], [(np.int64(1), math.inf)]]}

    expected = [[1e308, 1e308], ["inf", "-inf"], [1.0, None], [[1, "a"]], [[1, "inf"]]]
    assert json.loads(Lists().to_json())["lists"] == expected
