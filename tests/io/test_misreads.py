"""Files that are easy to take for something else: each is read rightly, or refused."""

import logging
import re
from typing import get_args

import numpy as np
import pytest

import equisel as es
from equisel.cli.main import main
from equisel.io.catalogue import example_document, example_names
from equisel.io.scenario import ChainExample


def share(matches):
    """What x gets against y."""
    agents = matches.agents[0]
    tables, scale = matches.completed(False).means()
    return scale.value(tables[0][agents.index("x"), agents.index("y")])


def choices(path):
    with pytest.raises(es.InputError) as refusal:
        es.load(path)
    found = re.findall(r"(?:set|or) (\w+=[^\s;]+)", str(refusal.value))
    return [es.load(f"{path}:{settings}") for settings in found]


@pytest.mark.parametrize("suffix", [".csv", ".nfg"])
@pytest.mark.parametrize(
    "build", [es.games.common_payoff, lambda x, y: es.games.normal_form([x, -x], y)]
)
def test_a_saved_game_keeps_its_welfare(tmp_path, suffix, build):
    objective = np.array([[1 / 3, 7, 2], [0.1, -4, 5]])
    game = build(np.arange(6).reshape(2, 3), [["é", "b"], ["c", "d", "e"]])
    es.save(game.with_welfare(es.games.common_payoff(objective)), tmp_path / f"a{suffix}")
    loaded = es.load(tmp_path / f"a{suffix}")
    assert loaded.welfares().tolist() == objective.ravel().tolist()
    assert loaded.payoffs(("b", "d")) == game.payoffs(("b", "d"))


def test_a_log_has_no_welfare_beside_its_payoffs(read):
    with pytest.raises(es.InputError, match="one row for each profile"):
        read("p1,p2,payoff 1,payoff 2,welfare\nx,y,1,2,9\nx,y,1,3,9")


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("agent,opponent,win_rate,loss_rate\ny,x,0.3,0.1\ny,x,0.3,0.1", 0.1),
        ("agent,opponent,win_rate,draw_rate,loss_rate\ny,x,0.3,0.6,0.1\ny,x,0.3,0.6,0.1", 0.4),
    ],
)
def test_a_loss_rate_counts(read, text, mean):
    assert share(read(text)) == pytest.approx(mean)


def test_a_win_rate_of_a_half_is_not_so_many_draws(read):
    assert len(read("agent,opponent,win_rate,games\nx,y,0.5,100\ny,z,1,100\nx,z,0,100")) == 3


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("away,home,score\nx,y,3-1\nx,y,3-1", [1, 3]),
        ("player_0,player_1,result\nx,y,0\ny,x,1", [0, 1]),
    ],
)
def test_either_seat_may_be_meant(write, text, means):
    assert list(map(share, choices(write("a.csv", text)))) == means


def test_matches_that_are_numbered_afresh_do_not_merge(write):
    text = "season,match,player,score\n1,1,x,3\n1,1,y,1\n2,1,y,5\n2,1,x,0"
    merged, apart = choices(write("a.csv", text))
    assert (len(merged), len(apart), share(apart)) == (1, 2, 1.5)


def test_a_match_listed_from_both_sides_counts_once(write):
    text = "game_id,team,opponent,result\n1,x,y,W\n1,y,x,L\n2,y,x,D\n2,x,y,D"
    twice, once = choices(write("a.csv", text))
    assert (len(twice), len(once), share(once)) == (4, 2, 0.75)


@pytest.mark.parametrize(
    "text",
    [
        "player 1,player 2,loser\nx,y,x\ny,x,x\nx,y,x",
        "agent,opponent,lost\nx,y,True\ny,x,False\nx,y,True",
        "agent,opponent,win_rate\nx,y,70\ny,z,40\nx,z,55",
    ],
)
def test_no_reading_is_proposed_that_the_names_deny(read, text):
    with pytest.raises(es.InputError) as refusal:
        read(text)
    assert "If so" not in str(refusal.value)


@pytest.mark.parametrize("header", ["agent,opponent,score", "a,b,score"])
def test_a_zero_sum_log_of_numbered_agents_is_no_matrix(write, header):
    (matches,) = choices(write("a.csv", header + "\n7,3,5\n3,7,-2\n7,3,4\n7,3,-1"))
    assert isinstance(matches, es.Matches)
    assert es.alpharank(matches).ranks() == {7: 1, 3: 2}


def test_a_column_named_number_may_be_a_count(read):
    with pytest.raises(es.InputError, match="number could change"):
        read("winner,loser,number\nx,y,1\ny,x,9\nx,y,1")


def test_a_pajek_weight_that_is_no_number_is_not_taken_for_1(read):
    with pytest.raises(es.InputError, match="line 5"):
        read('*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2 0,5\n', ".net")


def test_only_some_moves_have_actions(read):
    chain = read("2 3\n0 1 0.25 go\n0 0 0.75\n1 0 1 back", ".tra")
    assert chain.to_dense().tolist() == [[0.75, 0.25], [1, 0]]


def test_a_sheet_can_be_named_in_a_shell_and_its_errors_are_no_blanks(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    sheet = book.create_sheet("Q&A (old)")
    for row in [["cost", "a", "b"], ["a", None, "#DIV/0!"], ["b", 1, None]]:
        sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(es.InputError, match="sheet=Q_A_old_"):
        es.load(path)
    with pytest.raises(es.InputError, match=r"line 2, column 3: .* is not a number"):
        es.load(path, sheet="Q_A_old_")


def test_what_may_be_costs_or_parallel_edges_is_said(read, caplog):
    with caplog.at_level(logging.INFO, "equisel.io"):
        read("0,2,5\n1,0,3\n4,1,0")
        read("from,to,weight\na,b,1\na,b,1")
    assert "set kind=costs" in caplog.messages[0]
    assert "1 repeat of an edge" in caplog.messages[1]


def test_the_examples_that_are_typed_as_chains_are_the_chains():
    chains = [name for name in example_names() if "chain" in example_document(name)]
    assert chains == sorted(get_args(ChainExample))


def test_a_noisy_game_is_not_ranked():
    with pytest.raises(es.InputError, match="noise"):
        es.alpharank(es.games.noisy(es.example("stag-hunt"), 1))


def test_a_sweep_says_once_how_it_read_its_file(write, capsys):
    write("a.csv", "4,0\n3,2")
    text = 'format_version = 1\n[parameters]\nn = 2\n[game]\nkind = "population"\nsize = "$n"\n'
    path = write("a.toml", text + 'payoffs = { file = "a.csv" }')
    with pytest.raises(SystemExit, match="0"):
        main(["sweep", str(path), "--vary", "n=2,3", "-T", "1", "--rule", "log-linear"])
    assert capsys.readouterr().err.count("Read ") == 1


@pytest.mark.parametrize("gap", ["NA", "#N/A", "?"])
def test_a_small_matrix_with_a_gap_is_not_taken_for_edges(read, gap):
    text = f"0,{gap},2\n1,0,1\n3,1,0\n"
    with pytest.raises(es.InputError, match="3 edges or a 3 by 3 matrix"):
        read(text, kind="costs")
    with pytest.raises(es.InputError, match=r"line 1, column 2: .* is not a number"):
        read(text, kind="costs", labels="none")
    assert list(read(text, kind="costs", ends="1+2").states) == ["0", gap, "1", "3"]
