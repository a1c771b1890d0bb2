import json

import pandas as pd
import pytest

import equisel as es
from equisel.cli.ranges import parse_values

GAMES = [("=1+1", "<b>", 3, 1), ("<b>", "$x$", 2, 1), ("$x$", "=1+1", 1, 4)]


def results(folder, games=GAMES):
    rows = [f"{a},{b},{winner}" for a, b, won, lost in games for winner in [a] * won + [b] * lost]
    (folder / "results.csv").write_text("\n".join(["player 1,player 2,winner", *rows]))
    return folder / "results.csv"


def test_a_csv_of_matches_is_ranked_as_its_win_rates(equisel, tmp_path):
    rates = [[0, 3 / 4, 4 / 5], [1 / 4, 0, 2 / 3], [1 / 5, 1 / 3, 0]]
    expected = es.alpharank(es.games.symmetric(rates, ["=1+1", "<b>", "$x$"]), 0.5, 10).scores()
    outcome = equisel("rank", results(tmp_path), "--alpha", "1/2", "--population", 10, "--json")
    document = json.loads(outcome.out)
    assert document["on"] == "strategies"
    assert {row["agent"]: row["score"] for row in document["agents"]} == pytest.approx(expected)
    assert json.loads(equisel("rank", results(tmp_path), "--json").out)["alpha"] == "inf"


def test_intervals_a_table_and_a_figure(equisel, tmp_path):
    files = "-o", tmp_path / "ranks.csv", "--plot", tmp_path / "ranks.svg"
    outcome = equisel("rank", results(tmp_path), "--bootstrap", 50, "--seed", 0, *files)
    assert "95% interval" in outcome.out
    table = pd.read_csv(tmp_path / "ranks.csv")
    assert table["agent"].tolist() == ["'=1+1", "<b>", "$x$"]
    assert {"score_low", "rank_worst", "first"} < set(table.columns)
    assert "<svg" in (tmp_path / "ranks.svg").read_text()


def test_several_alphas_and_the_other_chain(equisel):
    outcome = equisel(
        "rank", "stag-hunt", "--alpha", "0,0.1:10:3:log,inf", "--on", "profiles", "--json"
    )
    document = json.loads(outcome.out)
    assert (document["alphas"], document["on"]) == ([0, 0.1, 1, 10, "inf"], "profiles")
    assert "by alpha" in equisel("rank", "stag-hunt", "--sweep").out


def test_a_missing_pairing_is_named(equisel, tmp_path):
    outcome = equisel("rank", results(tmp_path, GAMES[:2]))
    assert (outcome.code, outcome.out) == (2, "")
    assert "lack 1 pairing: =1+1 vs $x$" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stag-hunt", "--alpha", "big"], "alpha must be a number"),
        (["stag-hunt", "--alpha", "1:2"], "is not a range"),
        (["stag-hunt", "--alpha", "0:2:3:log"], "above 0"),
        (["stag-hunt", "--alpha", "0:2:0.5"], "number of values"),
        (["stag-hunt", "--sweep", "--bootstrap", "100"], "one alpha at a time"),
        (["nine-states"], "is a chain, and this command needs a game"),
    ],
)
def test_bad_input_exits_with_one_message(equisel, arguments, message):
    outcome = equisel("rank", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_ranges_hold_short_decimals_exactly():
    assert parse_values(["0:1:11"]) == [k / 10 for k in range(11)]
    assert parse_values(["0.001:10:5:log", "2, 1/3,ring,10"]) == [
        *(0.001, 0.01, 0.1, 1, 10),
        *(2, 1 / 3, "ring"),
    ]
