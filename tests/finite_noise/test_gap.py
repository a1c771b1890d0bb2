"""Relaxation times of chains too large for dense powers."""

import numpy as np
import pytest

import equisel as es
from equisel.markov.finite_noise.gap import visible_gap


def test_independent_players_relax_once_each_has_revised():
    game = es.games.common_payoff(np.indices((2,) * 13).sum(axis=0))
    assert es.relaxation_time(es.chain(game, "log-linear").at(T=0.3)) == pytest.approx(13, rel=1e-9)


@pytest.mark.parametrize("rule", ["log-linear", "metropolis"])
@pytest.mark.parametrize("T", [0.2, 50])
def test_the_gap_agrees_with_dense_eigenvalues(rule, T):
    game = es.games.common_payoff(np.random.default_rng(0).random((2,) * 9))
    P = es.chain(game, rule).at(T=T)
    moduli = np.sort(np.abs(np.linalg.eigvals(P.to_dense())))
    assert visible_gap(P) == pytest.approx(1 - moduli[-2], rel=1e-9)


def test_a_gap_near_rounding_or_an_irreversible_chain_is_left_to_the_powers():
    payoffs = np.random.default_rng(0).random((9, *(2,) * 9))
    assert visible_gap(es.chain(es.games.normal_form(payoffs), "log-linear").at(T=1)) is None
    wells = es.games.common_payoff(np.abs(np.indices((2,) * 9).sum(axis=0) - 4.5))
    assert visible_gap(es.chain(wells, "log-linear").at(T=0.1)) is None
