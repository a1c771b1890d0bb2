"""Sets, starts and tables in the forms that users have them in."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import equisel as es

WALK = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]]
NAMED = es.MarkovChain(WALK, ["a", "b", "c"])


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_truth_values_are_a_mask_and_not_the_states_0_and_1(form):
    times = es.hitting_time(es.MarkovChain(WALK), form([False, False, True]))
    assert np.asarray(times) == pytest.approx([8, 6, 0])


def test_states_may_themselves_be_truth_values():
    P = es.MarkovChain([[0.5, 0.5], [0.5, 0.5]], [False, True])
    assert es.hitting_time(P, [True])[False] == pytest.approx(2)


def test_a_series_is_read_by_its_labels():
    series = pd.Series({"c": 1.0, "a": 0.0, "b": 0.0})
    assert es.distribution(NAMED, series, 0)["c"] == 1
    assert es.hitting_time(NAMED, series > 0)["a"] == pytest.approx(8)
    assert es.expectations(NAMED, "c", [0], series).tolist() == [1]
    assert es.expectations(NAMED, "c", [0], [series, 1 - series]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "law",
    [
        [Fraction(1, 10), Fraction(1, 5), Fraction(7, 10)],
        (0.1, 0.2, 0.7),
        np.float32([0.1, 0.2, 0.7]),
        es.distribution(es.MarkovChain(WALK, ["c", "b", "a"]), [0.7, 0.2, 0.1], 0),
    ],
)
def test_forms_of_a_law(law):
    assert np.asarray(es.distribution(NAMED, law, 0)) == pytest.approx([0.1, 0.2, 0.7])


def test_a_law_over_histories_serves_as_a_start():
    P = es.chain(es.example("typewriter"), es.rules.AdaptivePlay(2, 1)).at(eps=0.1)
    law, history = es.stationary(P), P.states[1]
    assert np.asarray(es.distribution(P, law, 1).full) == pytest.approx(np.asarray(law.full))
    assert law.log[history] == pytest.approx(np.log(law[history]))


def test_the_empty_set_may_be_a_state():
    empty, one = frozenset(), frozenset([1])
    P = es.MarkovChain([[0.5, 0.5], [0.25, 0.75]], [empty, one])
    assert es.hitting_time(P, empty)[one] == pytest.approx(4)


def test_an_adjacency_table_is_read_by_its_labels():
    path = pd.DataFrame([[0, 1, 0], [1, 0, 1], [0, 1, 0]], index=[*"bac"], columns=[*"bac"])
    chain = es.Chain.from_landscape({"a": 1, "b": 0, "c": 5}, path)
    assert es.stability(chain).path("b", "c") == ["b", "a", "c"]


def test_a_masked_cost_is_no_move():
    chain = es.Chain.from_costs(np.ma.masked_equal([[0, 1, 0], [0, 0, 1], [20, 0, 0]], 0))
    assert es.stability(chain).potential.values() == [21, 21, 2]


def test_single_precision_scalars_tie_as_their_arrays_do():
    one, two, three = np.float32([0.1, 0.2, 0.3])
    chain = es.Chain.from_costs({"a": {"b": one}, "b": {"a": 0, "c": two}, "c": {"a": three}})
    assert es.stability(chain).stable == ["a", "c"]


def test_eps_has_a_square_root():
    chain = es.Chain.explore(0, lambda state, eps: [(1 - state, np.sqrt(eps) if state else +eps)])
    assert es.stability(chain).height.values() == [0, 0.5]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: es.distribution(NAMED, {"a": "x"}, 0), "must be a number"),
        (lambda: es.hitting_curve(NAMED, [], "a", [1]), "empty"),
        (lambda: es.MarkovChain(pd.DataFrame(np.eye(2), [*"ab"], [*"bc"])), "same states"),
        (lambda: es.Chain.from_costs(pd.DataFrame(np.eye(2)), [*"ab"]), "same states"),
        (lambda: es.Chain.from_costs({0: {1: 1}}, states=5), "list of labels"),
        (lambda: es.Chain.from_costs({0: {1: np.ones(2)}}), "one number"),
        (lambda: es.Chain.from_landscape([1, 2], {0: 1}), "neighbours"),
        (lambda: es.Chain.from_landscape([1, 2], [[0, np.nan], [1, 0]]), "finite"),
        (lambda: es.Chain.explore(0, None), "function"),
        (lambda: es.hierarchy(es.example("nine-states"))["a"], "by number"),
    ],
)
def test_bad_input_names_its_cause(job, cause):
    with pytest.raises(es.InputError, match=cause):
        job()
