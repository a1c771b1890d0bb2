"""Files that equisel 0.1.0 wrote, in format version 1. They are never written again or edited."""

import json
import math
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import equisel as es
from tests.io.describing import describe

RELEASED = Path(__file__).with_name("released")
AA, BB, SS, HH = ("a", "a"), ("b", "b"), ("S", "S"), ("H", "H")
# Most are of the stag hunt, or of the game that pays both players 3 at (a, a) and 2 at (b, b).
RESULTS = {
    "analysis": (lambda x: x.interior["strategies"][0], approx([1 / 3, 2 / 3])),
    "assembly": (lambda x: x.stable[0], ((("a", "b"), 2),)),
    "comparison": (lambda x: list(x.to_pandas().critical_depth), [2, 2]),
    "conventions": (lambda x: (x.stable, x.conventions), ([SS], [SS, HH])),
    "dominance": (lambda x: (x.dominant, x.window), ([HH], (1.5, 2))),
    "first-hit": (lambda x: (x[AA] + x[BB], x.log_never), (approx(1), -math.inf)),
    "first-order": (lambda x: [rule["time"] for rule in x.rules], [0.5, 1]),
    "hierarchy": (lambda x: (x.critical_depth, x.root["exit_height"]), (2, math.inf)),
    "info": (lambda x: x.nash["states"], [SS, HH]),
    "interior": (lambda x: x.strategies[1], approx([1 / 3] * 3)),
    "level": (lambda x: x.cycles[0]["bottom"], [AA]),
    "long-run": (lambda x: x.stationary["values"], approx([0.8, 0.2])),
    "memory": (lambda x: (x[SS], sum(np.asarray(x.full))), approx((0.25, 1))),
    "passage": (lambda x: (x.start, x.exponent), (BB, 2)),
    "phases": (lambda x: x.breakpoints[0]["stable"], [(0, 0), (1, 1)]),
    "printed": (lambda x: (x.stable, x.margin), (["i"], 4)),
    "printed-ranking": (lambda x: x.agents[2]["score"], approx(1 / 3)),
    "ranking": (lambda x: x["P"], approx(1 / 3)),
    "rankings": (lambda x: x.alphas, [0.1, math.inf]),
    "rest-point": (lambda x: x.strategies[0][1], approx(0.005, rel=0.02)),
    "runs": (lambda x: (x.final, sum(x.occupancy["shares"])), ([AA, AA], approx(1))),
    "shared-cycles": (lambda x: x.to_pandas()["metropolis", "exit_height"].max(), math.inf),
    "stability": (lambda x: (x.stable, x.runner_up, x.margin), ([AA], [BB], 1)),
    "stationary": (lambda x: (x["sun"], x.log["rain"]), approx((0.8, math.log(0.2)))),
    "sweep": (lambda x: list(x.to_pandas().temperature), [0.5, 1]),
    "times": (lambda x: (x[BB], x.log[BB]), (math.inf, approx(2000 + math.log(2)))),
    "trajectory": (lambda x: (x.times, x.to_pandas()[1, "S"].iloc[0]), ([0, 0.5, 1], 0.6)),
    "tuning": (lambda x: (x.best["rule"], x.horizon), ("log-linear", 10)),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_opens_whole(name):
    path, (read, expected) = RELEASED / f"{name}.json", RESULTS[name]
    result, document = es.load(path), json.loads(path.read_text(encoding="utf-8"))
    saved = document.pop("saved", {})
    assert read(result) == expected
    assert json.loads(result.to_json()) | {"format_version": 1} == document
    assert not saved or str(result) == saved["text"]
    if table := saved.get("table"):
        frame = result.to_pandas()
        frame = frame.reset_index(allow_duplicates=True) if table["index"] else frame
        assert frame.shape == (len(table["columns"]["0"]), len(table["names"]))


@pytest.mark.parametrize("name", ["game.nfg", "game.csv"])
def test_a_game(name):
    assert list(describe(es.load(RELEASED / name)).items()) == [
        (("=go", "=go"), (1 / 3, 1)),
        (("=go", "été"), (2, 0)),
        (("=go", "x, y"), (0, 4)),
        (("été", "=go"), (-1.5, 0)),
        (("été", "été"), (0, 0.25)),
        (("été", "x, y"), (7, -2)),
    ]


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_cost_chains_and_their_ties(suffix):
    tied, wells = (es.load(RELEASED / (name + suffix)) for name in ("tied", "wells"))
    assert describe(tied) == {("a", "b"): 0.1, ("b", "a"): 0, ("b", "c"): 0.2, ("c", "a"): 0.3}
    assert describe(wells) == approx({(0, 1): math.e, (1, 0): 0, (1, 2): 0, (2, 1): math.e})
    assert (es.stability(tied).stable, es.stability(wells).stable) == (["a", "c"], [0, 2])


def test_the_chain_of_a_game():
    chain = es.load(RELEASED / "game-chain.json")
    assert describe(chain)[AA, ("a", "b")] == 3
    assert (chain.potential() - chain.potential().min()).tolist() == [3, 0, 0, 2]


@pytest.mark.parametrize(
    ("name", "states"), [("weather.csv", ["sun", "rain"]), ("weather.mtx", [0, 1])]
)
def test_a_transition_matrix(name, states):
    matrix = es.load(RELEASED / name)
    assert list(matrix.states) == states
    assert matrix.to_dense() == approx(np.array([[0.9, 0.1], [0.4, 0.6]]), rel=1e-15)


def test_a_scenario_and_its_sweep_resumes(equisel, tmp_path):
    game = es.load(RELEASED / "town.toml")
    assert (game.title, game.start) == ("A town on a ring", ("Hare",) * 3)
    assert game.payoffs(("Stag", "Stag", "Hare")) == (4, 4, 6)
    checkpoint = shutil.copy(RELEASED / "town.checkpoint", tmp_path)
    options = "--vary", "prize=4,6", "--checkpoint", checkpoint, "--json"
    done = equisel("sweep", RELEASED / "town.toml", *options)
    assert done.code == 0, done.err
    sweep = json.loads(done.out)
    assert sweep["resumed"] == 3
    chances = [row["long_run_at_optimum"] for row in sweep["rows"]]
    assert chances == approx([0.0001234, 0.05557, 0.9526, 0.7656], rel=1e-3)


def test_the_sweep_of_a_game_too_large_to_list_resumes(tmp_path):
    game = es.games.network([[4, 0], [3, 2]], nx.cycle_graph(40))
    checkpoint = shutil.copy(RELEASED / "ring.checkpoint", tmp_path)
    sweep = es.sweep(game, ["log-linear"], T=[1], horizon=10, checkpoint=checkpoint)
    assert sweep.to_dict()["resumed"] == 1
    assert sweep.to_pandas().time_to_nash[0] == approx(447.8, abs=0.05)
