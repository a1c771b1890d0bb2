import itertools
import re
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.io.nfg import nfg_text, read_nfg
from tests.io.describing import SAMPLES, describe, mutations

GAMBIT = sorted((Path(__file__).parents[3] / "shared/formats/nfg").rglob("*.nfg"))
ENTRY = (SAMPLES / "entry.nfg").read_text()
HEAD = 'NFG 1 R "t" { "a" "b" } '


def test_the_outcome_version_with_a_null_outcome():
    game = es.load(SAMPLES / "entry.nfg")
    assert game.title == "Entry"
    assert describe(game) == {
        ("In", "Fight"): (-1, -1.5),
        ("In", "Share"): (1 / 3, 2),
        ("In", "Exit"): (0, 0),
        **{("Out", reply): (0, 4) for reply in ("Fight", "Share", "Exit")},
    }


def test_the_first_player_changes_fastest():
    numbers = " ".join(map(str, range(36)))
    game = read_nfg(f'NFG 1 D "" {{"" "" ""}}{{2 3 2}}"a {{ \\"b\\"" {numbers}')
    for x, y, z in game.states:
        first = 3 * (x + 2 * y + 6 * z)
        assert game.payoffs((x, y, z)) == (first, first + 1, first + 2)


def test_repeated_and_empty_labels_are_all_kept():
    game = read_nfg('NFG 1 R "" { "a" } { { "go" "go" "" "go#2" } } 1 2 3 4')
    assert game.actions == [["go", "go#2#2", "#3", "go#2"]]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{ 2 1 }\n1 2\n3", "line 3: .* needs 4 payoffs, but the file ends after 3"),
        ("{ 2 1 }\n1 2 3 4\n5", "line 3: .* but the file has 5"),
        ("{ 2 1 }\n1 2\nnan 4", "line 3: 'nan' is not a finite"),
        ("{ 2 1 }\n1 2 1e999 4", "line 2: '1e999' is not a finite"),
        ("{ 2 1 }\n1 2 1/0 4", "line 2: '1/0' is not a finite"),
        ("{ 2 1 }\n1 2 1_0 4", "line 2: '1_0' is not a number"),
        ("{ 2 0 }", "line 1: expected the number of player 2's strategies"),
        ("{ 2 2 2 }", "after the strategies of 2 players"),
        ('{ { "x" } { "y }', "never closed"),
        ('{ 1 1 }\n{ { "" 1 } } 1', "line 2: outcome 1 has 1 payoff for 2 players"),
        ('{ 1 1 } {\n{ "" 1 2 }\n{ "" 1 x }\n} 1', "line 3: 'x' is not a number"),
        ('{ 1 1 } { { "" 1 2 } }\n2', "line 2: there is no outcome 2"),
    ],
)
def test_a_fault_is_named_with_its_line(read, body, cause):
    with pytest.raises(es.InputError, match=cause):
        read(HEAD + body, ".nfg")


@pytest.mark.parametrize("body", ["1 2", '{{"" 1 2}} 1'])
def test_a_huge_declared_size_allocates_nothing(body):
    tracemalloc.start()
    with pytest.raises(es.InputError, match="1e18 profiles"):
        read_nfg(HEAD + "{1000000000 1000000000}" + body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize(
    "numbers",
    [
        ["0.1", "0.2", "0.3"],
        ["1/1000003", "2/1000003", "3/1000003"],
        ["0.001", "900000000000", "900000000000.001"],
        ["1e-20", "2e-20", "3e-20"],
    ],
)
def test_numbers_are_read_and_written_exactly(numbers):
    game = read_nfg('NFG 1 R "" { "a" } { 3 } ' + " ".join(numbers))
    for ticks, scale in (game.payoff_ticks(), read_nfg(nfg_text(game)).payoff_ticks()):
        assert list(map(scale.fraction, ticks[0])) == list(map(Fraction, numbers))


@settings(max_examples=1000)
@given(mutations(ENTRY) | mutations(HEAD + "{ 2 2 }\n1 2.5 -3 1/3 0 0 1e2 7\n"))
def test_mutated_files_give_a_game_or_an_input_error(text):
    try:
        game = read_nfg(text)
    except es.InputError:
        return
    assert np.isfinite(game.payoff_ticks()[0]).all()


@given(
    st.lists(
        st.lists(st.text(min_size=1), min_size=1, max_size=3, unique=True), min_size=1, max_size=3
    ),
    st.randoms(use_true_random=False),
)
def test_what_is_written_is_read_back(actions, random):
    shape = (len(actions), *map(len, actions))
    payoffs = [Fraction(random.randint(-9, 9), random.randint(1, 7)) for _ in np.ndindex(shape)]
    game = es.games.normal_form(np.reshape(payoffs, shape), actions).named(actions[0][0])
    again = read_nfg(nfg_text(game))
    assert (again.title, again.actions, describe(again)) == (game.title, actions, describe(game))


@pytest.mark.skipif(not GAMBIT, reason="Gambit's own files are not beside the checkout")
def test_gambits_own_files_against_a_literal_reading():
    assert len(GAMBIT) == 60
    for path in GAMBIT:
        game = es.load(path)
        bare = re.sub(r'"(\\.|[^"\\])*"', "Q", path.read_text()).replace(",", " ")
        outcomes = [found.split() for found in re.findall(r"{ *Q([-\d./ ]*\d[ ]*)}", bare)]
        last, players = re.split("[}Q]", bare)[-1].split(), len(game.shape)
        if outcomes:
            last = [x for k in last for x in ([[0] * players, *outcomes])[int(k)]]
        found = [game.payoffs(back[::-1]) for back in itertools.product(*game.actions[::-1])]
        assert np.ravel(found).tolist() == [float(Fraction(x)) for x in last], path


AWKWARD = ["two  spaces", "end\\", '\\"', " łąka ", "tab\t\n", "50%25"]


def awkward_game():
    payoffs = np.array([1.0039615758421696, -3e4 / 7, 2**0.5, np.pi, -np.e, 0]) * 1e17
    return es.games.normal_form([payoffs], [AWKWARD]).named("C:\\games\\")


def test_what_is_written_keeps_to_gambits_grammar():
    """As in file.cc, rational.cc and game.h of Gambit 16.7, which is its strictest reader."""
    text = nfg_text(awkward_game())
    labels = re.findall(r'"((?:[^"\\]|\\")*)"', text.splitlines()[2])
    assert len(labels) == len(AWKWARD)
    assert all(re.fullmatch("[!-~]+( [!-~]+)*", label) for label in labels)
    assert not re.search(r'\\(?!")|\\"$', text, re.MULTILINE)
    assert all(re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", word) for word in text.split()[-6:])
    again = read_nfg(text)
    assert (again.title, again.actions) == ("C:\\games\\", [AWKWARD])


def test_gambit_reads_what_is_written(tmp_path):
    gambit = pytest.importorskip("pygambit")
    es.save(awkward_game(), tmp_path / "game.nfg")
    (payoffs,) = gambit.read_nfg(str(tmp_path / "game.nfg")).to_arrays(dtype=float)
    expected = [awkward_game().payoffs([label])[0] for label in AWKWARD]
    assert list(payoffs) == pytest.approx(expected, rel=1e-15)
