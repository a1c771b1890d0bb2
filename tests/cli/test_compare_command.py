import json
from pathlib import Path

import pytest

GAMBIT_FILES = sorted((Path(__file__).parents[3] / "shared/formats/nfg").rglob("*.nfg"))


def test_it_prints_the_times_of_fifteen_sensors(equisel):
    printed = equisel("compare", "sensor-coverage", "--temperature", 0.441).out
    for time in ("43.6016588", "86.0461542", "5.04452937e7", "1.01057594e8"):
        assert time in printed


@pytest.mark.parametrize("start", ["H,S", "(H, S)", "HS", "H S"])
def test_options_reach_the_json(equisel, start):
    options = ["--rule", "best-reply", "-T", 0.5, "--horizon", "1e3", "--start", start, "--json"]
    document = json.loads(equisel("compare", "stag-hunt", *options).out)
    assert (document["start"], document["horizon"]) == (["H", "S"], 1000)
    assert (document["temperature"], document["rules"][0]["rule"]) == (0.5, "best-reply")


@pytest.mark.skipif(not GAMBIT_FILES, reason="Gambit's sample games are not beside the checkout")
@pytest.mark.parametrize("path", GAMBIT_FILES, ids=lambda path: path.stem)
def test_it_runs_on_gambits_games(equisel, path):
    game = json.loads(equisel("compare", path, "--json").out)["game"]
    words = " ".join(equisel("compare", path).out.split())
    assert ("no exact potential" in words) == (not game["has_potential"])
    assert ("no pure equilibrium" in words) == (game["pure_equilibria"] == 0)
    assert "mean steps to the optimum" in words


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.nfg"], "missing.nfg"),
        (["broken.nfg"], "broken.nfg"),
        (["stag-hunt", "--rule", "loglinear"], "did you mean log-linear"),
        (["stag-hunt", "--rule", "adaptive-play"], "memory="),
        (["stag-hunt", "--temperature", "-1"], "zero or more"),
        (["stag-hunt", "--temperature", "nan"], "zero or more"),
        (["stag-hunt", "--horizon", "2.5"], "whole number"),
        (["stag-hunt", "--start", "S,X"], "no action 'X'"),
        (["stag-hunt", "--start", "S,S,S"], "2 entries"),
        (["nine-states"], "needs a game"),
    ],
)
def test_bad_input_exits_2_with_one_message(equisel, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("broken.nfg").write_text('NFG 1 R "" { "a" "b" } { 2 2 } 1 2 3')
    code, out, err = equisel("compare", *arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err
