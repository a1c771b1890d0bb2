"""The sieve of network games, against the exact chain and against steps taken one by one."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

import equisel as es
from equisel.games.families.network_weights import SignedPlay
from equisel.numerics.random import stream
from equisel.process.sampling.draws import BLOCK, TICKETS, new_draws
from equisel.simulation import runner, sieve
from equisel.simulation.conformance import misfit

UNLIKELY = 1e-5
STAG = [[4, 0], [3, 2]]
slow = pytest.mark.slow


class Saturating(es.rules.Acceptance):
    def is_monotone(self):
        return True

    def acceptance(self, gain, beta):
        return 0.0, 1 / (1 + min(gain, 0.0) ** 2 * min(beta, 1e6))


class SaturatingRule(es.rules.RevisionRule):
    def choice(self):
        return Saturating()


def network(kind, players):
    """Degrees run from 0 up, so that every remainder of an unrolled loop is met."""
    generator = np.random.default_rng(0)
    links = np.tril(np.add.outer(range(players), range(players)) >= players, -1)
    amounts = [-1, 1] if kind == "signed" else [-1, 1, 2]
    draw = generator.normal if kind == "real" else lambda size: generator.choice(amounts, size)
    if kind == "plain":
        return es.games.network(STAG, 1 * (links + links.T))
    weights = links * draw(size=links.shape)
    return es.games.network(STAG, weights + weights.T, bias=draw(size=(players, 2)))


CASES = [
    ("signed", "metropolis"),
    pytest.param("whole", "metropolis", marks=slow),
    pytest.param("plain", "log-linear", marks=slow),
    pytest.param("real", "log-linear", marks=slow),
    pytest.param("real", "metropolis", marks=slow),
    pytest.param("real", "best-reply", marks=slow),
    pytest.param("real", SaturatingRule(), marks=slow),
    pytest.param("real", es.rules.Fixation(population=5), marks=slow),
    pytest.param("plain", "binary-log-linear", marks=slow),
]


@pytest.mark.parametrize(("kind", "rule"), CASES)
@pytest.mark.parametrize("T", [[2.0] * 9, [9, 7, 5, 3, 2, 1, 0.5, 0, 4]])
def test_runs_follow_the_exact_matrices(kind, rule, T, monkeypatch):
    monkeypatch.setattr(runner, "_WORTH_A_SIEVE", 0)
    game = network(kind, 4)
    schedule = T[0] if len(set(T)) == 1 else T
    runs = es.simulate(game, rule, schedule, 9, (0,) * 4, 20_000, 1, record="states", times=10)
    seen = runs.recorded["states"] @ [8, 4, 2, 1]
    law = np.eye(16)[0]
    for step, temperature in enumerate(T, 1):
        law = law @ es.chain(game, rule).at(temperature).to_sparse().toarray()
        assert misfit(np.bincount(seen[:, step], minlength=16), law) > UNLIKELY
    pairs = 16 * seen[::2, -1] + seen[1::2, -1]
    assert misfit(np.bincount(pairs, minlength=256), np.outer(law, law).ravel()) > UNLIKELY


@pytest.mark.parametrize(("kind", "rule"), CASES)
@pytest.mark.parametrize("T", [0, 3, np.inf, es.schedules.Geometric(30, 1)])
def test_bounds_pauses_and_threads_change_no_run(kind, rule, T, monkeypatch):
    game = network(kind, 14)
    settings = {"steps": 70_000, "runs": 6, "seed": 1, "record": ["states", "welfare"]}
    runs = es.simulate(game, rule, T, times=11, threads=2, **settings)
    assert runs.recorded["welfare"][0] == pytest.approx(
        [game.welfare(state) for state in runs.recorded["states"][0]]
    )
    # With bounds for every beta at once, most draws need their mover's own law.
    over = sieve.SituationSieve.over
    monkeypatch.setattr(sieve.SituationSieve, "over", lambda own, betas: widened(over(own, betas)))
    again = es.simulate(game, rule, T, times=1001, threads=1, **settings)
    assert np.array_equal(again.recorded["states"][:, ::100], runs.recorded["states"])


@slow
def test_the_pace_changes_no_run():
    """With these degrees, some lists of places are filled up and some overflow."""
    game = network("signed", 60)
    assert game.play().places.shape[1] < 59
    betas = np.linspace(0, 0.5, 70_000)
    take = numba.njit(lambda own, *arguments: own.take(*arguments))

    def states(pace):
        own = sieve.sieve_for(es.rules.Metropolis().dynamics(game), False).over(betas)
        source = stream(1)
        own.play.reset()
        own.draws.words[:] = np.random.SFC64(1).random_raw(128)
        own.draws.taken[0] = BLOCK
        position = 0
        while position < len(betas):
            own.pace[0] = pace
            position += take(own, source, betas, position, 1, min(len(betas) - position, 700))[0]
            yield own.play.state.tolist()

    assert list(states(0)) == list(states(1))


def test_signed_edges_keep_every_payoff():
    generator = np.random.default_rng(0)
    links = np.tril(np.add.outer(range(60), range(60)) >= 60, -1) * generator.choice([-1, 1], 60)
    weights = links + links.T
    play = es.games.network(STAG, weights).play()
    assert isinstance(play, SignedPlay)
    play.reset()
    for mover, action in generator.integers([60, 2], size=(200, 2)).tolist():
        play.move(mover, action)
    payoffs = [[play.payoff(mover, action) for action in (0, 1)] for mover in range(60)]
    assert np.array_equal(payoffs, weights @ np.array(STAG).T[play.state])


def widened(own):
    own.extremes[:] = 0, np.inf
    return own


@slow
@pytest.mark.parametrize("halves", [False, True])
def test_draws_are_those_of_numpys_generator(halves):
    draws = new_draws(1000, halves)
    draws.words[:] = np.random.SFC64(1).random_raw(128)
    generators = [np.random.SFC64() for _ in range(32)]
    for generator, words in zip(generators, draws.words.reshape(4, -1).T, strict=True):
        generator.state |= {"state": {"state": words.copy()}}
    numba.njit(lambda draws, source: draws.renew(source))(draws, stream(1))
    steps = np.flatnonzero(np.unpackbits(draws.drawn.view(np.uint8), bitorder="little"))
    find = numba.njit(lambda draws, draw: (draws.step_of(draw), draws.before(draws.step_of(draw))))
    for draw, step in enumerate(steps):
        assert find(draws, draw) == (step, draw)
        mover, rest = divmod(int(generators[draw % 32].random_raw()) * 1000, 2**64)
        assert draws.movers[draw] == mover
        assert draws.tickets[draw] == rest * TICKETS >> 64 + halves


class Fickle(es.rules.Acceptance):
    def acceptance(self, gain, beta):
        return 0.0, np.sin(beta * gain) ** 2


class FickleRule(es.rules.RevisionRule):
    def choice(self):
        return Fickle()


def test_it_steps_aside_where_its_bounds_would_not_hold():
    def kind(game, rule, is_constant=True):
        return type(sieve.sieve_for(es.rules.parse_rule(rule).dynamics(game), is_constant))

    whole = network("whole", 4)
    real = network("real", 4)
    fickle = FickleRule()
    assert kind(whole, fickle) is sieve.SituationSieve
    assert kind(whole, es.rules.Fermi(1)) is kind(whole, "imitate-best") is sieve.Sieve
    assert kind(real, "log-linear") is kind(real, SaturatingRule()) is sieve.GainSieve
    assert kind(whole, fickle, False) is kind(real, fickle) is sieve.Sieve
    assert kind(whole, es.rules.LogLinear(clocks=[1, 2, 3, 4])) is sieve.Sieve
    assert kind(es.games.network(np.eye(3), [(0, 1)]), "log-linear") is sieve.Sieve


@slow
@pytest.mark.parametrize("setting", [{"NUMBA_DISABLE_JIT": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_runs_are_the_same_without_vectors(setting, tmp_path):
    code = (
        "import equisel as es\n"
        "ring = [(k, (k + 1) % 40, (-1) ** (k % 3)) for k in range(40)]\n"
        "game = es.games.network([[1, 0], [0, 1]], ring)\n"
        "print(es.simulate(game, 'metropolis', 'geometric:3,1', 2**16, seed=1).final.tolist())"
    )
    other = os.environ | setting | {"EQUISEL_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", code]
    assert subprocess.check_output(command, env=other) == subprocess.check_output(command)
