import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from equisel.numerics.random import Stream, first_words
from equisel.simulation import plan, runner

STAG_HUNT = es.games.symmetric([[4, 0], [3, 3]], ["S", "H"])
PENNIES = es.games.normal_form([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]])


def run(game=STAG_HUNT, T=1, steps=50, seed=0, **settings):
    return es.simulate(game, "log-linear", T, steps, seed=seed, **settings)


@given(st.integers(0, 2**32), st.sampled_from(["nash", "optimum", "level", "few", "many"]))
def test_a_run_stops_the_first_time_that_its_goal_holds(seed, kind):
    generator = np.random.default_rng(seed)
    game = es.games.normal_form(generator.integers(0, 6, (3, 3, 2, 4)) / 10)
    some = game.states.take(generator.permutation(24)[: 2 if kind == "few" else 10])
    until, goals = {
        "nash": ("nash", game.nash_mask()),
        "optimum": ("optimum", game.optimum_mask()),
        "level": ({"welfare": 0.1 * 12}, game.welfares() > 1.15),
    }.get(kind, (some, game.states.mask(some)))
    settings = {"T": 0.2, "steps": 30, "seed": seed, "runs": 8, "threads": 1}
    free = run(game, record=["states", "welfare"], **settings)
    paths = np.ravel_multi_index(np.moveaxis(free.recorded["states"], -1, 0), game.shape)
    assert free.recorded["welfare"] == pytest.approx(game.welfares()[paths])
    runs = run(game, until=until, record="states", **settings)
    assert np.array_equal(runs.stopped, goals[paths].any(axis=1))
    assert np.array_equal(runs.steps, np.where(runs.stopped, goals[paths].argmax(axis=1), 30))
    held = np.minimum(np.arange(31), runs.steps[:, None]).astype(int)
    assert np.array_equal(
        runs.recorded["states"], free.recorded["states"][np.arange(8)[:, None], held]
    )


def test_a_step_is_one_revision_opportunity():
    game = es.games.common_payoff(np.indices((2,) * 4).sum(axis=0))
    mean = run(game, 0, None, start=(0,) * 4, until="nash", runs=20_000).mean_steps
    assert mean.low < 25 / 3 < mean.value + 0.1 < mean.low + 0.2


def test_runs_that_were_cut_off_are_marked_and_no_mean_hides_them():
    runs = run(start=("H", "H"), until=[("S", "S")], runs=100)
    assert 0 < runs.stopped.sum() < 100
    assert (runs.steps[~runs.stopped] == 50).all()
    assert runs.mean_steps.lower_bound
    assert runs.mean_steps.high == math.inf
    assert "over " in str(runs)
    assert json.loads(runs.to_json())["mean_steps"]["lower_bound"]


@pytest.mark.parametrize(
    ("game", "T", "until"), [(PENNIES, 1, "nash"), (STAG_HUNT, 0, [("S", "S")])]
)
def test_a_goal_that_is_never_met_does_not_hang(game, T, until):
    assert not run(game, T, 1e250, start=game.states[3], until=until).stopped.any()


@pytest.mark.parametrize(("T", "steps"), [(1, 10**5), (0.1, 1e20), ("geometric:2,0.5", 10**5)])
def test_a_seed_gives_one_result_however_the_work_is_cut_up(T, steps, monkeypatch):
    settings = {"runs": 5, "record": ["welfare", "occupancy"], "times": 4}
    whole = run(T=T, steps=steps, threads=1, **settings).to_dict()
    monkeypatch.setattr(runner, "_SLICE_SECONDS", 3e-5)
    monkeypatch.setattr(plan, "_BETAS_AT_ONCE", 1000)
    monkeypatch.setattr(plan, "_WINDOW", 7777)
    assert run(T=T, steps=steps, threads=3, **settings).to_dict() == whole
    assert run(T=T, steps=steps, seed=1, **settings).to_dict()["occupancy"] != whole["occupancy"]


def test_the_seed_that_was_drawn_repeats_the_result():
    first = run(seed=None, runs=30)
    assert np.array_equal(run(seed=first.seed, runs=30).final, first.final)


def test_what_is_recorded():
    runs = run(runs=3, record=["states", "potential", "shares"], times=[0, 7, 50])
    states = runs.recorded["states"]
    potentials = [STAG_HUNT.potential(x) for x in STAG_HUNT.states.decode(states.reshape(-1, 2))]
    assert runs.recorded["potential"].ravel().tolist() == potentials
    assert np.array_equal(runs.recorded["shares"][:, :, 1], states.mean(axis=2))
    table = runs.to_pandas("paths")
    assert list(table.columns) == ["state", "potential", "shares_0", "shares_1"]
    assert table.loc[(2, 50), "state"] == runs.to_pandas().loc[2, "final"]


def test_results_are_read_only_and_picklable():
    runs = run(runs=4, record=["welfare", "occupancy"])
    assert pickle.loads(pickle.dumps(runs)).to_dict() == runs.to_dict()
    with pytest.raises(ValueError, match="read-only"):
        runs.final[0] = 0
    for name in ("steps", "final", "seed"):
        with pytest.raises(AttributeError):
            setattr(runs, name, 0)


def test_a_result_keeps_no_goal_for_every_state():
    ring = es.games.network([[1, 0], [0, 1]], [(k, (k + 1) % 18) for k in range(18)])
    goal = np.arange(ring.states.size) < 100
    assert len(pickle.dumps(run(ring, until=goal))) < goal.nbytes / 10


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"T": -1}, "zero or more"),
        ({"T": None}, "give T"),
        ({"T": [1, 2]}, "one temperature for each"),
        ({"T": [], "steps": 0}, "empty"),
        ({"T": "cubic:1"}, "no temperature"),
        ({"T": "geometric:1,0"}, "above 0"),
        ({"steps": None}, "give steps"),
        ({"steps": 2.5}, "whole number"),
        ({"runs": 0}, "runs"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"executor": "cluster"}, "Dask client"),
        ({"start": ("S", "X")}, "no action 'X'"),
        ({"until": "nsah"}, "'nash'"),
        ({"until": []}, "no state"),
        ({"until": {"welfare": math.nan}}, "finite"),
        ({"until": {"welfare": 10**400}}, "finite"),
        ({"until": 5}, "not a state"),
        ({"until": len}, "function"),
        ({"record": "welfare", "times": "12"}, "whole number"),
        ({"record": "speed"}, "choose from"),
        ({"record": "welfare", "times": [5, 60]}, "at most 50"),
        ({"game": PENNIES, "record": "potential"}, "no exact potential"),
        ({"game": es.MarkovChain([[1]])}, "takes no rule"),
    ],
)
def test_bad_input_is_named(settings, words):
    with pytest.raises(es.InputError, match=words):
        run(**settings)


def test_a_record_too_large_is_refused():
    with pytest.raises(es.TooLargeError, match="fewer runs"):
        run(runs=10**9, steps=10**6, record="welfare", times=10**5)


def test_schedules():
    assert es.schedules.Geometric(8, 1).temperatures(4) == pytest.approx([8, 4, 2, 1])
    assert es.schedules.Geometric(4, 1, 3).temperatures(6) == pytest.approx([4, 4, 2, 2, 1, 1])
    assert es.schedules.Logarithmic(3).temperatures(2) == pytest.approx(3 / np.log([2, 3]))
    assert es.schedules.Logarithmic(Fraction(3), Fraction(2)).temperatures(1) == 3 / np.log(2)
    assert es.simulate(STAG_HUNT, "log-linear", [1, 1, 0]).steps[0] == 3


def test_the_generator_is_numpys_sfc64_and_a_run_has_its_own_start():
    words = first_words(7, 0, 5)
    assert np.array_equal(words[3:], first_words(7, 3, 2))
    theirs = np.random.SFC64()
    theirs.state = theirs.state | {"state": {"state": words[0].copy()}}
    ours = Stream(words[0])
    with np.errstate(over="ignore"):
        assert [ours.bits() for _ in range(20)] == theirs.random_raw(20).tolist()


def test_the_command_prints_text_json_and_csv(equisel, tmp_path):
    command = ["simulate", "stag-hunt", "-T", 1, "--start", "H,H", "--runs", 20, "--seed", 1]
    until = [*command, "--until", "S,S"]
    assert "20 of 20" in equisel(*until).out
    document = json.loads(equisel(*until, "--json", "--csv", tmp_path / "runs.csv").out)
    rows = (tmp_path / "runs.csv").read_text().splitlines()
    assert rows[0] == "run,steps,stopped,welfare,final"
    assert [float(row.split(",")[1]) for row in rows[1:]] == document["steps"]
    paths = equisel(*command, "--steps", 10, "--record", "welfare", "--times", 3, "--csv", "-").out
    assert len(paths.splitlines()) == 1 + 20 * 3


@pytest.mark.parametrize(
    "arguments",
    [
        "--steps 5",
        "-T 1",
        "-T -1 --steps 5",
        "-T 1 --until welfare=high",
        "-T 1 --until X,X",
        "-T 1 --steps 5 --csv nowhere/runs.csv",
    ],
)
def test_the_command_refuses_bad_input(equisel, arguments):
    outcome = equisel("simulate", "two-by-three", *arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
