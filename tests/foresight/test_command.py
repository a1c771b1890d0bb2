import json

import numpy as np
import pytest

import equisel as es
from equisel.foresight import analyse, replicator


def test_a_shift_is_made_only_on_request(equisel):
    plain = equisel("foresight", "typewriter")
    assert "add more than 0 to every payoff, such as 1" in plain.out
    assert "dominant" not in plain.out
    found = json.loads(
        equisel("foresight", "typewriter", "--shift", 1, "--player", 1, "--json").out
    )
    assert found["dominance"]["dominant"] == [["A", "A"]]
    assert found["dominance"]["window"] == [4, 5]
    assert found["explored_thresholds"][1]["threshold"] == pytest.approx(3.8533, abs=5e-5)
    assert found["interior"]["window"] is None


def test_the_limit_of_the_rate(equisel):
    found = json.loads(equisel("foresight", "rock-paper-scissors", "--rate", "inf", "--json").out)
    assert found["interior"]["window"] == pytest.approx([3 / 14, 6])
    assert list(found["skipped"]) == ["reinforcement"]


def test_figures_are_saved(equisel, tmp_path):
    paths, stability = tmp_path / "paths.svg", tmp_path / "stability.pdf"
    outcome = equisel(
        "foresight", "rock-paper-scissors", "--paths", paths, "--stability", stability
    )
    assert outcome.code == 0
    assert "Replicator, no foresight" in paths.read_text(encoding="utf-8")
    assert stability.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["two-by-three"], "positive payoffs"),
        (["nine-states"], "chain"),
        (["three-sensors"], "3 players"),
        (["typewriter", "--rate", "0"], "rate"),
        (["typewriter", "--player", "2"], "players"),
        (["typewriter", "--gamma", "2"], "--paths"),
        (["typewriter", "--paths", "figure.txt"], ".svg"),
    ],
)
def test_bad_input(equisel, arguments, message):
    outcome = equisel("foresight", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("name", "corner"), [("typewriter-plus-one", 1), ("stag-hunt-plus-one", 0)]
)
def test_the_default_paths_show_the_selection(name, corner):
    figure = analyse(es.example(name)).plot("paths")
    plain, ahead = ([line.get_xydata()[-1, 0] for line in axes.lines[::3]] for axes in figure.axes)
    assert set(np.round(plain)) == {0, 1}
    assert ahead == pytest.approx([corner] * 12, abs=0.1)


def test_each_curve_crosses_zero_at_its_threshold():
    (axes,) = analyse(es.example("stag-hunt-plus-one")).plot("stability").axes
    crossings = {
        line.get_label(): np.interp(0, line.get_ydata()[50:], line.get_xdata()[50:])
        for line in axes.lines[:2]
    }
    assert crossings == pytest.approx({"(H, H)": 2, "(S, S)": 1.5})


@pytest.mark.parametrize("kind", ["simplex", "time"])
def test_labels_stay_text(kind, tmp_path):
    game = es.games.symmetric(np.eye(4), [r"$\broken{$", "_b", "c", "d"])
    replicator(game, [0.4, 0.3, 0.2, 0.1], 5, samples=20).plot(kind).savefig(tmp_path / "a.svg")
    assert "broken" in (tmp_path / "a.svg").read_text(encoding="utf-8")
