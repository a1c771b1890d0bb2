import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import equisel as es
from equisel.io.catalogue import example_document, example_names
from equisel.io.loading import open_scenario
from tests.io.describing import SAMPLES, describe

TOWN = SAMPLES / "town.toml"
VERSION = "format_version = 1\n"
STAG = '[game]\nkind = "symmetric"\npayoffs = [[3, 0], [1, 1]]\n'


@pytest.mark.parametrize("name", example_names())
def test_every_example_prints_as_a_valid_scenario_file(equisel, write, name):
    copied, own = open_scenario(write("a.toml", equisel("examples", name).out)), open_scenario(name)
    assert own.title
    assert example_document(name)["description"] in equisel("examples").out
    assert (type(copied.subject), copied.start) == (type(es.example(name)), own.start)


def test_the_list_of_examples_as_json(equisel):
    assert list(json.loads(equisel("examples", "--json").out)["examples"]) == example_names()


def test_an_example_imports_nothing_heavy():
    code = (
        "import sys; from equisel.io.loading import open_scenario; open_scenario('stag-hunt');"
        "print(*{'pandas', 'pydantic', 'networkx', 'scipy.sparse'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_settings_and_parameters():
    town = open_scenario(TOWN)
    assert (town.rules, town.temperature, town.horizon) == (("log-linear", "best-reply"), 0.5, 1000)
    assert town.subject.start == (10, 0)
    assert town.subject.payoffs((10, 0))[0] == 4
    assert es.load(TOWN, parameters={"prize": np.float64(6)}).payoffs((10, 0))[0] == 6
    assert open_scenario(f"{TOWN}:prize=1/4").subject.payoffs((10, 0))[0] == 0.25
    with pytest.raises(es.InputError, match="did you mean prize"):
        es.load(TOWN, parameters={"price": 1})


def test_data_files_are_found_beside_the_scenario(tmp_path, read, write):
    for name in ("ring.edges", "matrix.csv", "costs.csv", "entry.nfg"):
        shutil.copy(SAMPLES / name, tmp_path)

    def scenario(text):
        return read(VERSION + text, ".toml")

    network = scenario(
        '[game]\nkind = "network"\npayoffs.file = "matrix.csv"\ngraph.file = "ring.edges"'
    )
    assert network.payoffs(("Stag", "Stag", "Hare", "Rest")) == (4.5, 4.5, 1206, 1)
    assert scenario('[game]\nfile = "entry.nfg"').title == "Entry"
    common = scenario('[game]\nkind = "common-payoff"\npayoffs.file = "matrix.csv"')
    assert common.payoffs(("Hare", "Stag")) == (3, 3)
    assert describe(scenario('[chain]\nfile = "costs.csv"'))["pass", "lake"] == 0.2
    write("energy.csv", "state,energy\na,1\nb,3")
    landscape = scenario(
        '[chain]\nkind = "landscape"\nenergy.file = "energy.csv"\nedges = [["a", "b"]]'
    )
    assert describe(landscape) == {("a", "b"): 2, ("b", "a"): 0}
    write("sensors.csv", "x,y\n9.03,3.98\n8.4,1.4\n1.96,6.35")
    sensors = scenario(
        '[game]\nkind = "sensor-coverage"\npositions.file = "sensors.csv"\n'
        f"radii = [0, 6]\ncosts = [0, 23]\ngrid = {list(range(1, 11))}"
    )
    assert describe(sensors) == describe(es.example("three-sensors"))


def test_chains_and_inner_games(read):
    costs = read(VERSION + '[chain]\nkind = "costs"\ncosts = { 0.1 = 2, 1.0 = "1/3" }', ".toml")
    assert describe(costs) == {(0, 1): 2, (1, 0): 1 / 3}
    flip = read(VERSION + '[chain]\nkind = "transitions"\nmatrix = [[0, 1], [1, 0]]', ".toml")
    assert describe(flip) == {(0, 1): 1, (1, 0): 1}
    text = '[game]\nkind = "population"\nsize = 3\npayoffs.example = "stag-hunt"'
    assert read(VERSION + text, ".toml").payoffs((2, 1)) == (1.5, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STAG, "needs format_version = 1"),
        ("format_version = 2\nnew = 1", "format version 2.*upgrade"),
        (VERSION + "title = ", "not valid TOML.*end of document"),
        (VERSION, "either a .game. table"),
        (VERSION + "temprature = 1\n" + STAG, "did you mean temperature"),
        (VERSION + "temperature = -1\n" + STAG, "temperature: .*greater than or equal to 0"),
        (VERSION + 'rules = ["logit"]\n' + STAG, "unknown rule"),
        (VERSION + "start = [0, 2]\n" + STAG, "start: .*no action 2"),
        (VERSION + STAG + "temperature = 1", "belongs at the top"),
        (VERSION + STAG + "action = []", "did you mean actions"),
        (VERSION + STAG.replace("3", "nan"), "finite"),
        (VERSION + STAG.replace("3, ", ""), "ragged"),
        (VERSION + STAG.replace("3", '"$a"'), "no parameter named 'a'"),
        (VERSION + "parameters.a = 1\n" + STAG, "never used"),
        (VERSION + "parameters.a = 1\n" + STAG.replace("3", '"$a + 1"'), "not evaluated"),
        (VERSION + '[game]\nkind = "population"\npayoffs = [[1]]', "needs the key size"),
        (VERSION + '[game]\nkind = "from-function"', "never run as code"),
        (VERSION + '[game]\nkind = "Game"', "unknown kind"),
        (VERSION + '[game]\nfile = "a.toml"', "must name a data file"),
        (VERSION + '[game]\nfile = "absent.nfg"', "absent.nfg: cannot be read"),
        (VERSION + "start = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(read, text, cause):
    with pytest.raises(es.InputError, match=cause):
        read(text, ".toml")


@pytest.mark.parametrize(
    "table",
    [
        'kind = "network"\npayoffs = [[1]]\ngraph = { kind = "torus", shape = [1e9, 1e9] }',
        'kind = "population"\npayoffs = [[1]]\nsize = 1e18',
        'kind = "network-formation"\nlink_cost = 1\nn = 1e9',
        'kind = "sensor-allocation"\nreward = [[1]]\ndetection = [1]\nsensors = 1e18',
    ],
)
def test_a_huge_size_is_refused(read, table):
    with pytest.raises(es.TooLargeError):
        read(f"{VERSION}[game]\n{table}", ".toml")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("absent.nfg", "absent.nfg: cannot be read"),
        ("stag-hint", "no file or example named 'stag-hint'; did you mean stag-hunt?"),
        (SAMPLES, "a folder"),
        (f"{SAMPLES / 'bare.csv'}:knd=costs", "no setting 'knd'"),
        (f"{SAMPLES / 'bare.csv'}:kind=cost", "its kinds are"),
        ("stag-hunt:size=3", "no parameter named 'size'"),
    ],
)
def test_a_bad_source_exits_with_one_message(equisel, source, cause):
    outcome = equisel("stable", source)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
