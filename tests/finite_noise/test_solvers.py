"""Every method against the same references, in both directions, from hot to very cold."""

import gc
import math
import pickle
from contextlib import nullcontext
from typing import get_args

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from equisel.markov.finite_noise.absorbing_chain import NotConvergedError, jumps_within
from equisel.markov.finite_noise.bicgstab import BiCGSTAB
from equisel.markov.finite_noise.censoring import Censoring
from equisel.markov.finite_noise.conductances import balance_of
from equisel.markov.finite_noise.dense import DenseElimination
from equisel.markov.finite_noise.detailed_balance import balanced_logs
from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.krylov import Krylov
from equisel.markov.finite_noise.methods import Method
from equisel.markov.finite_noise.passage import first_passage
from equisel.markov.finite_noise.traps import add_slow_loops, find_traps, is_behind_barrier
from equisel.markov.graph import Graph
from equisel.numerics import wide
from equisel.numerics.budget import patience
from equisel.numerics.wide import WIDE
from equisel.progress import listening
from tests.finite_noise.chains import (
    from_edges,
    gibbs,
    log_error,
    logit_cube,
    precise_stationary,
    precise_total,
    shuffled_product,
)

TEMPERATURES = [10, 0.1, 0.01, 1e-4, 1e-6]
METHODS = {
    "dense": lambda jumps, traps: DenseElimination(jumps),
    "sparse": lambda jumps, traps: Elimination(jumps),
    "sweeps": lambda jumps, traps: Censoring(jumps, add_slow_loops(jumps, traps), 4000),
    "iteration": lambda jumps, traps: Censoring(jumps, traps, 4000, 1000),
}


def jumps_until_zero(P):
    return jumps_within(P.graph, P.chances(), np.arange(P.size) > 0)


@pytest.mark.parametrize(("players", "T"), [(7, 1e-3), *((5, T) for T in TEMPERATURES)])
def test_every_method_agrees_with_mpmath(players, T):
    P, _ = logit_cube(players, T)
    times, masses = precise_total(P, [0], 1), precise_stationary(P)
    jumps, stays = jumps_until_zero(P)
    first = wide.from_logs(P.to_dense(log=True)[0, 1:])
    for name, build in METHODS.items():
        solver = build(jumps, find_traps(jumps, stays, 0.3))
        assert log_error(wide.to_logs(solver.solve(stays, left=False)), times[1:]) < 1, name
        found = wide.to_logs(WIDE.scaled(solver.solve(first, left=True), stays))
        assert log_error(found, masses[1:] - masses[0]) < 1, name


@st.composite
def irreducible_chains(draw):
    size, spread = draw(st.integers(2, 9)), draw(st.sampled_from([1, 50, 3000, 1e6]))
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    linked = generator.random((size, size)) < draw(st.sampled_from([0.1, 0.5, 1]))
    linked[np.arange(size), np.arange(1, size + 1) % size] = True
    sources, targets = np.nonzero(linked & ~np.eye(size, dtype=bool))
    logs = -spread * generator.integers(0, 4, len(sources)) - generator.random(len(sources))
    return from_edges(size, sources, targets, logs - math.log(size))


@given(irreducible_chains())
def test_public_answers_agree_with_mpmath(P):
    assert log_error(es.stationary(P), precise_stationary(P)) < 1
    assert log_error(es.hitting_time(P, 0), precise_total(P, [0], 1)) < 1
    committor = precise_total(P, [1, 0], 0)
    assert log_error(es.committor(P, 0, 1), committor) < 1
    assert log_error([es.first_hit(P, [0, 1], P.size - 1).log[0]], committor[-1:]) < 1


@pytest.mark.parametrize(
    ("players", "conflict", "T", "method"),
    [
        (5, 0.1, 10, "blocked elimination"),
        (5, 0.1, 0.01, "elimination"),
        (5, 0.1, 1e-6, "wide-range elimination"),
        (7, 0.1, 0.1, "verified iteration"),
        (7, 0.1, 1e-6, "traps by verified sweeps"),
        (7, 1, 1e-6, "trap by verified iteration"),
    ],
)
def test_shuffled_products_of_irreversible_chains(players, conflict, T, method):
    first, second = (logit_cube(players, T, conflict, seed)[0] for seed in (1, 2))
    P, numbers = shuffled_product(first, second)
    law = es.stationary(P)
    expected = np.add.outer(es.stationary(first).log, es.stationary(second).log)
    assert method in law.method
    assert log_error(np.asarray(law.log)[numbers], expected) < 1


@pytest.mark.parametrize("T", TEMPERATURES)
def test_reversible_chains_need_no_solve_and_obey_kac(T):
    P, potential = logit_cube(10, T, conflict=0)
    law = es.stationary(P)
    assert law.method == "detailed balance"
    assert log_error(law, gibbs(potential, T)) < 1
    # The mean time of return to a state is the reciprocal of its mass.
    times, moves = np.asarray(es.hitting_time(P, 0).log), slice(P.starts[1])
    log_return = np.logaddexp.reduce([0, *(P.log_moves[moves] + times[P.targets[moves]])])
    assert log_return == pytest.approx(-gibbs(potential, T)[0], abs=max(1e-10, 1e-14 / T))


def test_a_slight_circulation_is_not_taken_for_balance():
    P = es.MarkovChain([[0.5 - 1e-8, 0.25 + 1e-8, 0.25], [0.25, 0.5, 0.25], [0.25, 0.25, 0.5]])
    assert log_error(es.stationary(P), precise_stationary(P)) < 1


def test_floats_that_underflow_only_during_elimination_are_abandoned():
    # Each move is an ordinary float, but the far end has mass 1e-3000.
    size = 300
    up, down = np.arange(size - 1), np.arange(1, size)
    logs = np.repeat([math.log(5e-11), math.log(0.5)], size - 1)
    jumps, stays = jumps_until_zero(from_edges(size, np.r_[up, down], np.r_[down, up], logs))
    solver, first = DenseElimination(jumps), wide.from_floats(5e-11 * (down == 1))
    masses = wide.to_logs(WIDE.scaled(solver.solve(first, left=True), stays))
    assert solver.method == "wide-range elimination"
    assert log_error(masses, down * math.log(1e-10)) < 1


@pytest.mark.parametrize("iterations", [0, 200])
def test_an_iteration_that_misses_a_trap_raises(iterations):
    jumps, stays = jumps_until_zero(logit_cube(7, 0.002)[0])
    with pytest.raises(NotConvergedError):
        Censoring(jumps, np.empty(0, np.int32), 200, iterations).solve(stays, left=False)


def test_an_iteration_solves_a_reversible_chain_with_no_basin_but_the_target():
    P = es.Chain.from_landscape(np.arange(6.0), nx.to_scipy_sparse_array(nx.path_graph(6))).at(1)
    assert log_error(es.hitting_time(P, 0, method="iteration"), precise_total(P, [0], 1)) < 1


@pytest.mark.parametrize("seed", [101, 125, 261])
def test_an_iteration_goes_on_where_its_corrections_fall_below_the_last_digit(seed):
    logs = -3 - 40 * np.random.default_rng(seed).random(56)
    P = from_edges(8, *(1 - np.eye(8)).nonzero(), logs)
    assert log_error(es.committor(P, 0, 1, method="iteration"), precise_total(P, [1, 0], 0)) < 1


def test_the_errors_that_an_iteration_may_make_do_not_pile_up_over_many_traps(monkeypatch):
    energy = np.tile([0, 3, 3, 3], 40)
    P = es.Chain.from_landscape(energy, nx.to_scipy_sparse_array(nx.path_graph(160))).at(0.25)
    solve = Krylov.solve

    def solve_at_worst(self, base, accuracy):
        # Every passage to the right is too likely, and every one to the left too rare.
        values = solve(self, base, accuracy)
        end = wide.to_logs(values).argmax()
        values.real *= 1 + accuracy * np.sign(end - np.arange(len(values)))
        return values

    monkeypatch.setattr(Krylov, "solve", solve_at_worst)
    jumps, _ = jumps_until_zero(P)
    solver = Censoring(jumps, np.arange(3, 159, 4, dtype=np.int32), 500, 150)
    start = wide.from_floats(np.eye(159)[0])
    expected = wide.to_logs(Elimination(jumps).solve(start, left=True))
    assert 0.01 < log_error(wide.to_logs(solver.solve(start, left=True)), expected) < 1


def test_an_iteration_frees_its_memory_at_once():
    P, _ = logit_cube(5, 1)
    gc.disable()
    try:
        es.hitting_time(P, 0, method="iteration")
        assert BiCGSTAB not in map(type, gc.get_objects(0))
    finally:
        gc.enable()


def test_traps_are_found_when_states_border_on_several_targets():
    P, potential = logit_cube(6, 0.01, conflict=0)
    inside = (np.arange(64) % 4 == 0) | (potential > 0.7)
    jumps, stays = jumps_within(P.graph, P.chances(), inside)
    traps = np.flatnonzero(inside)[find_traps(jumps, stays, 0.3)]
    assert len(traps)
    assert (potential[traps] > potential[P.targets.reshape(64, 6)[traps]].max(axis=1)).all()


@pytest.mark.parametrize(("T", "sealed"), [(0.2, True), (2, False)])
def test_a_barrier_of_many_small_steps_is_told_from_none(T, sealed):
    game = es.games.network([[5, 0], [4, 2]], nx.cycle_graph(8))
    P = es.chain(game, "log-linear").at(T)
    jumps, stays = jumps_until_zero(P)
    trap = np.array([jumps.transient - 1], np.int32)
    assert is_behind_barrier(jumps, trap) == sealed
    times = Censoring(jumps, trap, 4000).solve(stays, left=False)
    assert log_error(wide.to_logs(times), es.hitting_time(P, [P.states[0]]).log.values()[1:]) < 1


@given(irreducible_chains())
def test_the_solve_for_a_first_hit_gives_the_mean_time_too(P):
    assert log_error([first_passage(P, [0], P.size - 1)[1]], precise_total(P, [0], 1)[-1:]) < 1


def test_a_passage_that_may_never_end_has_no_mean():
    P = es.MarkovChain([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.9, 0, 0, 0.1], [0, 0, 0, 1]])
    times = [math.exp(first_passage(P, [0], start)[1]) for start in range(4)]
    assert times == pytest.approx([0, 2, math.inf, math.inf])


def test_a_hopeless_job_is_refused_with_its_estimate():
    P, _ = logit_cube(14, 1e-3)
    with patience(0.5), pytest.raises(es.TooLargeError, match=r"16,383 states.*about.*simulate"):
        es.stationary(P)
    with pytest.raises(es.InputError, match="patience"), patience(-1):
        pass


def test_a_long_job_reports_progress_and_can_be_interrupted():
    def interrupt(amount):
        raise KeyboardInterrupt

    P, _ = logit_cube(9, 0.01)
    with listening(lambda *_: nullcontext(interrupt)), pytest.raises(KeyboardInterrupt):
        es.stationary(P)


def test_logarithms_too_large_to_hold_a_digit_are_refused():
    with pytest.raises(es.InputError, match="stability"):
        es.stationary(logit_cube(3, 1e-18)[0])


def test_results_survive_pickling():
    P = pickle.loads(pickle.dumps(logit_cube(3, 0.1)[0]))
    times = es.hitting_time(P, 0)
    assert pickle.loads(pickle.dumps(times)).variance[5] == times.variance[5]


@pytest.mark.parametrize("method", get_args(Method))
def test_a_caller_may_name_the_method(method):
    P, _ = logit_cube(5, 0.1, conflict=0)
    times = es.hitting_time(P, 0, method=method)
    law = es.stationary(P, method=method)
    assert method in times.method
    assert method in law.method
    assert log_error(times, precise_total(P, [0], 1)) < 1
    assert log_error(law, precise_stationary(P)) < 1
    with pytest.raises(es.InputError, match=f"no method 'lu'.*{method}"):
        es.committor(P, 0, 1, method="lu")


@pytest.mark.parametrize("rungs", [10, 150])
def test_a_barrier_past_the_exact_exponents_is_refused(rungs):
    # Two equal wells on a one-way ring. Each is left by a ladder of very rare moves.
    states = np.arange(2 * rungs)
    climbing = states[states % rungs > 0]
    sources = np.r_[states, climbing]
    targets = np.r_[(states + 1) % len(states), climbing - climbing % rungs]
    logs = np.r_[np.full(len(states), -9e13), np.full(len(climbing), -1.0)]
    P = from_edges(len(states), sources, targets, logs)
    if rungs * 9e13 < 3e15:
        assert es.stationary(P)[rungs] == pytest.approx(0.5, rel=1e-10)
    else:
        with pytest.raises(es.InputError, match=r"barrier takes exp\(1.35e\+16\)"):
            es.stationary(P)


@pytest.mark.parametrize("size", [9, 150])
def test_balance_is_found_in_rows_of_any_length_and_order(size):
    generator = np.random.default_rng(0)
    energy = generator.random(size)
    targets = np.array([generator.permutation(np.delete(range(size), x)) for x in range(size)])
    logs = np.minimum(energy[:, None] - energy[targets], 0) - math.log(size)
    graph = Graph(np.arange(size + 1) * (size - 1), targets.ravel().astype(np.int32), logs.ravel())
    one_class = np.zeros(size, np.int32), np.zeros(1, np.int64)
    assert balanced_logs(graph, *one_class) == pytest.approx(energy[0] - energy)
    graph.weights[-1] -= 1e-9
    assert balanced_logs(graph, *one_class) is None


@given(st.integers(0, 10**6), st.booleans())
def test_a_move_with_no_reverse_breaks_balance(seed, is_one_way):
    generator = np.random.default_rng(seed)
    links = np.eye(7, k=1) + np.triu(generator.random((7, 7)) < 0.3, 3)
    links = links + links.T
    first = generator.integers(5)
    links[tuple(generator.permutation([first, first + 2]))] = is_one_way
    rows, columns = links.nonzero()
    P = from_edges(7, rows, columns, np.full(len(rows), math.log(0.1)))
    assert (balanced_logs(P.graph, np.zeros(7, np.int32), np.array([3])) is None) == is_one_way
    everything = jumps_within(P.graph, P.chances(), np.ones(7, bool))[0]
    assert (balance_of(everything, 1e-12) is None) == is_one_way
