import json

import pytest


@pytest.fixture
def run(equisel):
    def run(command, status=0):
        outcome = equisel(*command.split())
        assert outcome.code == status
        return outcome.err if status else outcome.out

    return run


@pytest.mark.parametrize("command", ["stable", "cycles", "cycles --level 1"])
@pytest.mark.parametrize("name", ["nine-states", "stag-hunt", "sensor-coverage"])
def test_the_answer_fits_on_one_screen(run, command, name):
    lines = run(f"{command} {name}").splitlines()
    assert 2 < len(lines) <= 24
    assert max(map(len, lines)) <= 100


def test_stable_as_json(run):
    document = json.loads(run("stable nine-states --json"))
    assert (document["stable"], document["margin"]) == (["i"], 4)
    assert [found["radius"] for found in document["classes"]] == [9, 2, 1, 3]
    assert json.loads(run("stable typewriter --rule best-reply --json"))["masses"] == [0.5, 0.5]


def test_each_view_of_the_cycles_as_json(run):
    assert json.loads(run("cycles nine-states --json"))["critical_depth"] == 5
    assert len(json.loads(run("cycles nine-states --level 1 --json"))["cycles"]) == 6
    assert json.loads(run("cycles nine-states --start a --json"))["exponent"] == 5
    assert json.loads(run("cycles nine-states --start i --to a --json"))["exponent"] == 14
    shared = run("cycles three-sensors --rule metropolis --rule log-linear --json")
    assert json.loads(shared)["identical"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("stable nine-states --rule metropolis", "takes no --rule"),
        ("stable stag-hunt --rule metropolys", "unknown rule"),
        ("cycles nine-states --level 9", "from 0 to 4"),
        ("cycles nine-states --start z", "not a state"),
        ("cycles nine-states --start random", "particular states"),
        ("cycles nine-states --to a", "needs --start"),
        ("cycles nine-states --start a --level 1", "only one of"),
        ("cycles stag-hunt --rule metropolis --rule metropolis", "two different rules"),
    ],
)
def test_bad_input_exits_2_with_one_message(run, command, message):
    assert message in run(command, status=2)
