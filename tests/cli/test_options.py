import csv
import io
import subprocess
import sys
from importlib.metadata import version

import pytest

import equisel as es
from equisel.cli.typed_states import parse_state

TABLES = [
    (["simulate", "stag-hunt", "-T", "1", "--steps", "5", "--runs", "3", "--seed", "1"], 3),
    (["sweep", "stag-hunt", "-T", "1,2"], 4),
    (["rank", "stag-hunt"], 2),
]


def test_the_version_is_that_of_the_package(equisel):
    assert equisel("--version").out == f"equisel {version('equisel')}\n"


@pytest.mark.parametrize(("command", "rows"), TABLES)
def test_a_table_is_printed_alone_or_saved_beside_the_result(equisel, tmp_path, command, rows):
    printed, path = equisel(*command, "-o", "-").out, tmp_path / "table.csv"
    assert len(list(csv.DictReader(io.StringIO(printed)))) == rows
    assert equisel(*command, "--csv", path).out == equisel(*command).out
    assert path.read_text() == printed


@pytest.mark.parametrize("command", [command for command, _ in TABLES])
def test_a_table_with_nowhere_to_go_is_refused(equisel, tmp_path, command):
    assert "a folder that exists" in equisel(*command, "-o", tmp_path / "no" / "table.csv").err
    assert "not both" in equisel(*command, "-o", "-", "--json").err


@pytest.mark.parametrize("text", ["((0, 1), (1, 0))", "(0,1),(1,0)", " [(0, 1), (1, 0)] "])
def test_an_action_may_have_brackets_of_its_own(text):
    game = es.games.sensor_allocation([[1, 2], [3, 4]], 2, [1])
    assert parse_state(text, game.states) == ((0, 1), (1, 0))


def test_help_waits_for_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "equisel", "--help"]
    imported = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert "equisel.cli.main" in imported
    assert "numpy" not in imported
