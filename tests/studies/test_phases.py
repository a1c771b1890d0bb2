import itertools
import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es


def wells(*energies):
    """States 0, 1, ... all linked: those of least energy are stable."""
    links = np.ones((len(energies),) * 2)
    return lambda x: es.Chain.from_landscape([energy(x) for energy in energies], links)


def stable(phases):
    return [phase.stable for phase in phases]


def test_risk_dominance_flips_at_an_exact_fraction():
    phases = es.phases(
        lambda x: es.chain(es.games.symmetric([[3 * x, 0], [0, 1]]), "log-linear"), 0, 1
    )
    assert [(x.low, x.high, x.stable) for x in phases] == [
        (0, 1 / 3, [(1, 1)]),
        (1 / 3, 1, [(0, 0)]),
    ]
    (point,) = phases.breakpoints
    assert point.fraction == Fraction(1, 3)
    assert point.stable == phases.stable_at(1 / 3) == [(0, 0), (1, 1)]
    assert phases.stable_at(0.34) == [(0, 0)]
    assert "at 1/3" in str(phases)
    assert phases.resolution == 1 / 64


@pytest.mark.parametrize("root", [math.sqrt(2), math.pi / 3, 1.5 + 3e-11, 4 / 3 + 1e-12])
def test_a_breakpoint_that_is_no_simple_fraction_is_not_snapped(root):
    (point,) = es.phases(wells(lambda x: x, lambda x: root), 0, 2).breakpoints
    assert point.value == pytest.approx(root, abs=1e-13)
    assert (point.fraction, point.stable) == (None, [0, 1])


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=2, max_size=6))
@settings(max_examples=15)
def test_agrees_with_the_exact_lower_envelope_of_lines(lines):
    def lowest(x):
        energies = [slope * x + level for slope, level in lines]
        return [state for state, energy in enumerate(energies) if energy == min(energies)]

    pairs = itertools.combinations(lines, 2)
    crossings = {Fraction(d - b, a - c) for (a, b), (c, d) in pairs if a != c}
    step = Fraction(1, 10**6)
    points = [x for x in sorted(crossings) if abs(x) <= 3 and lowest(x - step) != lowest(x + step)]
    edges = sorted({-3, 3, *points})
    phases = es.phases(wells(*(np.poly1d(line) for line in lines)), -3, 3, grid=2)
    assert [(x.low, x.high) for x in phases] == list(itertools.pairwise(map(float, edges)))
    assert stable(phases) == [lowest(low + step) for low in edges[:-1]]
    assert [(x.fraction, x.stable) for x in phases.breakpoints] == [(x, lowest(x)) for x in points]


@pytest.mark.parametrize("width", [1e-3, 1e-6, 2e-9])
@pytest.mark.parametrize("shape", ["vee", "lopsided", "smooth", "between"])
def test_a_narrow_phase_is_found(shape, width):
    low, high = 0.7071, 0.7071 + width
    rivals = {
        "vee": [lambda x: max(low - x, x - high)],
        "lopsided": [lambda x: max(1000 * (low - x), (x - high) / 1000)],
        "smooth": [lambda x: (x - low) * (x - high)],
        "between": [lambda x: low - x, lambda x: low + high - 2 * x],
    }[shape]
    phases = es.phases(wells(lambda x: 0, *rivals), 0, 1, grid=8)
    assert stable(phases) == [[0], [1], [2 if shape == "between" else 0]]
    assert (phases[1].low, phases[1].high) == pytest.approx((low, high), abs=1e-12)
    assert not phases.cut_short


def test_a_tie_at_one_value_is_a_breakpoint_and_a_tie_on_an_interval_is_a_phase():
    touching = es.phases(wells(lambda x: 1, lambda x: 1 + abs(7 * x - 2)), 0, 1, grid=4)
    assert stable(touching) == [[0]]
    assert [(x.fraction, x.stable) for x in touching.breakpoints] == [(Fraction(2, 7), [0, 1])]
    flat = es.phases(wells(lambda x: 1, lambda x: 1 + max(0, 0.3 - x, x - 0.3000001)), 0, 1, grid=4)
    assert stable(flat) == [[0], [0, 1], [0]]
    assert (flat[1].low, flat[1].high) == (0.3, 0.3000001)


@pytest.mark.parametrize(("offset", "size"), [(1e6, 1), (0, 1e-12), (0, 1e12)])
def test_the_scale_of_the_problem_makes_no_phase_of_its_own(offset, size):
    chain_of = wells(lambda x: offset + x, lambda x: offset + 0.3 * size)
    phases = es.phases(chain_of, -size, size, grid=4)
    assert stable(phases) == [[0], [1]]
    assert phases[0].high == pytest.approx(0.3 * size, rel=1e-12, abs=0)


def test_costs_that_jump():
    # Among 9 others, A is the best reply to k of A when k x > 9 - k. So leaving all-B takes more
    # mistakes than leaving all-A below x = 4/5, fewer above 5/4, and as many in between.
    def chain_of(x):
        return es.chain(es.games.population([[x, 0], [0, 1]], 10), "best-reply")

    phases = es.phases(chain_of, 0.6, 1.5, grid=4)
    assert stable(phases) == [
        [(0, 10)],
        sorted(phases[1].stable, key=chain_of(1).states.index),
        [(10, 0)],
    ]
    assert set(phases[1].stable) == {(0, 10), (10, 0)}
    assert [x.fraction for x in phases.breakpoints] == [Fraction(4, 5), Fraction(5, 4)]


def test_a_jump_with_no_tie_says_which_side_holds_the_breakpoint():
    for root, fraction in [(0.2, Fraction(1, 5)), (math.sqrt(0.5), None)]:
        chain_of = wells(lambda x: 1, lambda x, root=root: 2 * (x < root))
        (point,) = es.phases(chain_of, 0, 1, grid=2).breakpoints
        assert point.value == pytest.approx(root, abs=1e-15)
        assert point.fraction == fraction
        assert point.stable == es.stability(chain_of(point.value)).stable


def test_a_function_that_never_settles_is_stopped(monkeypatch):
    monkeypatch.setattr("equisel.studies.phases.search._HUNTING_EVALUATIONS", 10)
    monkeypatch.setattr("equisel.studies.phases.search._MOST_EVALUATIONS_A_STEP", 100)
    generator = np.random.default_rng(0)
    noisy = es.phases(wells(lambda x: 0, lambda x: generator.random() ** 4), 0, 1, grid=8)
    assert "not every trace was followed" in noisy.note
    with pytest.raises(es.TooLargeError, match="seed any random numbers"):
        es.phases(wells(*[lambda x: generator.random()] * 5), 0, 1)


def test_the_result_converts_pickles_and_draws():
    phases = es.phases(wells(lambda x: x, lambda x: 0.25), 0, 1, grid=2)
    assert phases.to_pandas().to_dict("list") == {
        "low": [0, 0.25],
        "high": [0.25, 1],
        "stable": [[0], [1]],
    }
    assert json.loads(phases.to_json())["breakpoints"] == [
        {"value": 0.25, "fraction": "1/4", "stable": [0, 1]}
    ]
    assert list(pickle.loads(pickle.dumps(phases))) == list(phases)
    assert [label.get_text() for label in phases.plot().axes[0].get_yticklabels()] == ["0", "1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((wells(abs), 1, 1), "low below high"),
        ((wells(abs), 0, math.inf), "finite"),
        ((wells(abs)(0), 0, 1), "needs a function"),
        ((lambda x: es.games.symmetric([[x]]), 0, 1), "parameter at 0.0: phases needs a Chain"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(es.InputError, match=message):
        es.phases(*arguments)
