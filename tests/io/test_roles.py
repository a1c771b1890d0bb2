"""A column has its role from its whole name or from a setting, and is never guessed at."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.io.reading import Reading
from equisel.io.tables import finding
from tests.io.describing import describe


@pytest.fixture
def paste(write):
    """Loads a file that must be refused, with the settings that the refusal gives."""

    def paste(text):
        path = write("a.csv", text)
        with pytest.raises(es.InputError, match="set ") as refusal:
            es.load(path)
        return es.load(f"{path}:" + re.findall(r"set (\S+)", str(refusal.value))[-1])

    return paste


@pytest.mark.parametrize(
    ("text", "matches", "mean"),
    [
        ("winner,loser,count\nx,y,1\ny,x,9", 10, 0.1),
        ("winner,loser,weight\nx,y,0.1\ny,x,0.9", 2, 0.1),
        ("date,winner,loser,tie\n1,x,y,TRUE\n2,y,x,FALSE", 2, 0.25),
        ("game,player,score\n1,x,2\n2,y,9\n1,y,1\n2,x,0", 2, 1),
        ("opponent,agent,win_rate\ny,x,0.7\nz,x,0.1\nz,y,0.5", 3, 0.7),
        ("agent,opponent,win_rate,n\nx,y,0.7,30\ny,x,0.7,10", 2, 0.6),
        ("agent,opponent,score\nx,y,30\ny,x,-20\nx,x,1", 2, 30),
        ("Team 2,FT,Team 1\ny,2-1,x\nx,3:0,y", 2, 1),
        ("AWAYTEAM,HomeTeam,result\ny,x,H\nx,y,D\nx,y,A\ny,x,H", 4, 0.875),
        ("model_a,model_b,winner_model_b,winner_tie,winner_model_a\nx,y,0,0,1\nx,y,0,1,0", 2, 0.75),
        ("a,b,winner,draw\nx,y,,yes\nx,y,x,no", 2, 0.75),
    ],
)
def test_logs_as_they_are_published(read, text, matches, mean):
    found = read(text)
    assert len(found) == matches
    assert describe(found)["x", "y"] == mean


@pytest.mark.parametrize(
    "text",
    [
        "agent,opponent,wins,losses,win_rate\nx,y,3,1,0.75",
        "agent,opponent,score,result\nx,y,12,W\nx,y,3,D",
        "p1,p2,winner,moves,map\nx,y,x,30,dust\nx,y,draw,20,ice",
        "agent 1,agent 2,score 2\nx,y,0\nx,y,0.5",
        "id,home,away,away goals,home goals,venue\n1,x,y,0,1,here\n2,y,x,0.5,0,there",
        "Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR\n1,x,y,2,1,H\n2,y,x,0,0,D",
        "id,model_x,model_y,winner,left,right\n0,7,8,left,x,y\n1,8,7,tie,y,x",
        "baseline,candidate,win_rate\nx,y,0.75\ny,x,0.25\nx,y,0.75",
        "('x', 'y', 0.75)\n('y', 'x', 3.5)",
        "x,y,x\ny,x,draw",
        "winner,loser,score\nx,y,1-2\nx,y,6-4 6-2\ny,x,1-0\nx,y,0-3",
    ],
)
def test_one_round_of_pasted_settings(paste, text):
    assert describe(paste(text))["x", "y"] == 0.75


def test_a_draw_is_a_half_whatever_marks_the_decimals(read):
    log = read("agent;opponent;result\nx;y;W\nx;y;D", decimal="comma")
    assert describe(log)["x", "y"] == 0.75


def test_the_pasted_settings_see_to_missing_pairings_too(paste):
    matches = paste("winner,loser,mood\nx,y,calm\ny,z,calm\nx,z,wild\nw,x,calm")
    assert list(es.alpharank(matches).ranks()) == ["x", "y", "z"]


def test_a_player_named_run_is_not_dropped_and_a_window_is_no_win(read, paste):
    rows = "".join(f"{x},{y},{z},{x + 2 * y + 4 * z}\n" for x, y, z in np.ndindex(2, 2, 2))
    assert paste("run,pass,blitz,welfare\n" + rows).payoffs((1, 1, 1)) == (7, 7, 7)
    text = "player 1,player 2,window,gain 1,gain 2\nC,C,1,3,3\nC,D,1,0,5\nD,C,0,5,0\nD,D,0,1,1"
    assert read(text).nash() == [("D", "D")]


@pytest.mark.parametrize(
    ("text", "given", "cause"),
    [
        ("game,player,score\n1,x,2\n1,y,1\n2,x,0", {}, "line 4: this match needs 2 rows"),
        ("a,b,win a,win b\nx,y,1,0\nx,y,0,0", {}, "line 3: mark one outcome"),
        ("winner,loser,count\nx,y,-1", {}, "line 2, column 3: .* negative"),
        ("winner,loser,count\nx,y,0.5", {}, "whole numbers"),
        ("a,b,c\nx,y,1", {"seats": "a+d"}, "no one column is 'd', of a, b, c"),
        ("a,b,c\nx,y,1", {"seats": "a+b", "result": "b"}, "one role"),
        ("from,to,cost,directed\na,b,1,no", {}, "ignore=directed"),
        ("from,to,year\na,b,2001", {"game": "stag-hunt"}, "weight=year, or weights=ignore"),
        ("dest,orig,cost\na,b,1\nb,a,2\nb,c,1\nc,a,1", {"kind": "costs"}, "ends=dest.orig"),
        ("from,to,rate\na,b,1\nb,a,2\na,b,1", {}, "line 4: .* at line 2"),
    ],
)
def test_a_fault_is_named(read, text, given, cause):
    with pytest.raises(es.InputError, match=cause):
        read(text, **given)


def test_a_command_says_how_it_read_the_file(equisel, write):
    path = write("a.csv", "date,winner,loser\n1,x,y\n2,y,x\n3,x,y")
    said = "as 3 matches of 2 agents; seats: winner, loser; left out: date."
    assert equisel("rank", path, "--json").err.splitlines()[0] == f"Read {path} {said}"


def test_a_game_of_fitted_means_is_said_to_be_one(equisel, write):
    path = write("a.csv", "winner,loser\nx,y\ny,x\nx,y\ny,z")
    assert "filled in from a Bradley-Terry model" in equisel("info", f"{path}:missing=model").err


def test_a_long_log_reads_as_a_short_one_does(read, monkeypatch):
    generator = np.random.default_rng(0)
    log = pd.DataFrame(
        generator.choice(["007", "7 ", "1.0", "NA", "true"], (4000, 2)), None, ["a", "b"]
    )
    log["winner"] = np.where(generator.random(4000) < 0.7, log.a, "draw")
    text = log.to_csv(index=False)
    careful = read(text)
    monkeypatch.setattr(finding, "_LONG_TEXT", 30_000)
    assert finding.read_table(text, Reading()).codes
    for form in (text, text + "\n\nSource: a book\n", text + "# done,by,me\n"):
        assert (len(read(form)), describe(read(form))) == (4000, describe(careful))
    assert describe(es.convert(log)) == describe(careful)
    with pytest.raises(es.InputError, match="line 4002 has 2 cells"):
        read(text + "007,NA\n")


# Known objects, under headings that are documented or arbitrary, in any order of the columns.
PAIRS = list(itertools.product("xyz", repeat=2))
OWN = np.random.default_rng(0).integers(0, 50, (len(PAIRS), 2))
PLAYED = np.array([(x, y) for x, y in PAIRS if x != y] * 2)
SHARES = np.random.default_rng(1).choice([0, 0.5, 1], len(PLAYED))
COUNTS = np.random.default_rng(2).integers(1, 9, len(PLAYED))
MOVES = {("x", "y"): 1.5, ("y", "z"): 0.25, ("z", "x"): 3, ("y", "x"): 7}
SEATS = [("player 1", "player 2"), ("home", "away"), ("agent", "opponent"), ("Model_A", "Model_B")]
WORDS = ["window", "winding", "scorer", "drawer", "players", "rate of play", "homework", "tone"]
ARBITRARY = st.sampled_from(WORDS) | st.text("qzkj_", min_size=2, max_size=6)


def means():
    totals = {}
    for (x, y), share, count in zip(PLAYED.tolist(), SHARES, COUNTS, strict=True):
        totals.setdefault((x, y), []).extend([share] * count)
        totals.setdefault((y, x), []).extend([1 - share] * count)
    return {pair: np.mean(shares) for pair, shares in totals.items()}


def known_table(form, first, second):
    """Its columns under documented names, what they mean, and the settings that say so."""
    if form == "chain":
        sources, targets = zip(*MOVES, strict=True)
        columns = {"from": sources, "to": targets, "cost": list(MOVES.values())}
        return columns, MOVES, {"ends": ["from", "to"], "weight": ["cost"]}
    if form == "game":
        results = {f"payoff {first}": OWN[:, 0], f"{second} payoff": OWN[:, 1]}
        columns = dict(zip((first, second), zip(*PAIRS, strict=True), strict=True)) | results
        meaning = dict(zip(PAIRS, map(tuple, OWN), strict=True))
        return columns, meaning, {"seats": [first, second], "result": list(results)}
    winners = np.where(SHARES == 0.5, "draw", np.where(SHARES, *PLAYED.T))
    results = {
        "winner": {"winner": winners},
        "share": {"result": SHARES},
        "scores": {f"score {first}": SHARES, f"score {second}": 1 - SHARES},
    }[form]
    columns = {first: PLAYED[:, 0], second: PLAYED[:, 1], "count": COUNTS} | results
    return columns, means(), {"seats": [first, second], "result": list(results), "count": ["count"]}


@pytest.mark.parametrize("form", ["game", "winner", "share", "scores", "chain"])
def test_any_names_and_order_give_the_same_object_or_a_refusal(read, form):
    outcomes = set()
    alike = (lambda meaning: meaning) if form == "game" else pytest.approx

    @settings(max_examples=60)
    @given(st.sampled_from(SEATS), st.data())
    def check(seats, data):
        columns, meaning, roles = known_table(form, *seats)
        renamed = data.draw(st.lists(st.sampled_from(list(columns)), unique=True))
        new = st.lists(ARBITRARY, min_size=len(renamed), max_size=len(renamed), unique=True)
        names = {name: name for name in columns} | dict(zip(renamed, data.draw(new), strict=True))
        frame = pd.DataFrame(columns)[data.draw(st.permutations(list(columns)))]
        frame = frame.rename(columns=names)
        told = {role: [names[name] for name in own] for role, own in roles.items()}
        if form == "chain":
            told |= {"kind": "costs"}
        assert describe(read(frame.to_csv(index=False), **told)) == alike(meaning)
        for load in (lambda: read(frame.to_csv(index=False)), lambda: es.convert(frame)):
            try:
                found = describe(load())
            except es.InputError:
                assert renamed
                outcomes.add("refused")
                continue
            if form == "game" and found != meaning:
                # Where no name says who is first, the same game may have its players swapped.
                assert set(renamed) & set(seats)
                found = {state[::-1]: payoffs[::-1] for state, payoffs in found.items()}
            assert found == alike(meaning)
            outcomes.add("read")

    check()
    assert outcomes == {"read", "refused"}
