"""``equisel simulate``: sample paths."""

import sys
from typing import Annotated, Any

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.tables import check_csv, csv_option, deliver
from equisel.cli.typed_states import parse_state
from equisel.errors import InputError
from equisel.parsing import parse_number

_INTERRUPTED = 130


def simulate(
    source: options.Game,
    rule: options.Rule = None,
    temperature: Annotated[
        str | None, options.temperature("A number, geometric:FIRST,LAST or logarithmic:DEPTH.")
    ] = None,
    eps: options.Eps = None,
    steps: Annotated[
        float | None,
        typer.Option("--steps", "--horizon", metavar="STEPS", help="The most that a run takes."),
    ] = None,
    runs: Annotated[int, typer.Option(metavar="N", help="How many independent runs.")] = 1,
    start: options.Start = None,
    until: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GOAL",
            help="Stop at nash, local, optimum, welfare=LEVEL, share=0.9,action=NAME, or a state; "
            "repeat for more states.",
        ),
    ] = None,
    record: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="welfare, potential, states, shares or occupancy; repeat for more."
        ),
    ] = None,
    times: Annotated[int, typer.Option(metavar="N", help="How many times to record at.")] = 101,
    seed: options.Seed = None,
    skip: Annotated[bool, typer.Option(help="Skip wasted steps and flicker in traps.")] = True,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    csv: Annotated[str | None, csv_option("the runs, or their paths if any are recorded,")] = None,
    as_json: options.Json = False,
) -> None:
    """Play a game under a rule, or follow a chain, many times over."""
    from equisel.simulation.cluster import connect
    from equisel.simulation.jobs import Interrupted
    from equisel.simulation.models import model_of
    from equisel.validation import noise_given

    check_csv(csv, as_json)
    scenario = opening.open_scenario(source)
    first: Any = None
    if isinstance(scenario.subject, es.games.Game):
        game = opening.as_game(scenario.subject, source, start)
        subject = model_of(game, opening.first_rule(scenario, rule))
    else:
        subject = model_of(scenario.subject, rule)
        first = opening.first_state(scenario, start)
    typed = noise_given(temperature, eps)
    T: Any = scenario.temperature if typed is None else typed
    if typed is None and not subject.has_temperature:
        T = None
    elif T is None:
        raise InputError("give --temperature: a number, geometric:FIRST,LAST or logarithmic:DEPTH")
    steps = scenario.horizon if steps is None else steps
    if steps is None and not until:
        raise InputError("give --steps, or a goal to play --until")
    goal = _goal(until, subject)
    more: Any = {"record": record, "times": times, "skip": skip}
    try:
        with connect(cluster) as executor:
            result = es.simulate(
                subject, None, T, steps, first, runs, seed, goal, threads, executor, **more
            )
    except Interrupted as stop:
        kept = len(stop.result.steps) if stop.result else 0
        print(f"equisel: interrupted, with {kept:,} of {runs:,} runs finished", file=sys.stderr)
        if stop.result:
            _deliver(stop.result, csv, as_json)
        raise typer.Exit(_INTERRUPTED) from None
    _deliver(result, csv, as_json)


def _goal(until: list[str] | None, subject: Any) -> Any:
    if not until:
        return None
    name, equals, level = until[0].partition("=")
    if len(until) == 1 and until[0] in ("nash", "local", "optimum"):
        return until[0]
    if len(until) == 1 and equals and name.strip() == "welfare":
        try:
            return {"welfare": float(level)}
        except ValueError:
            raise InputError(f"a welfare level is a number, not {level!r}") from None
    if len(until) == 1 and equals and name.strip() == "share":
        share, found, action = level.partition(",action=")
        if not found:
            raise InputError("name the adopters' action too, as in share=0.9,action=NAME")
        return {"share": parse_number(share), "action": action}
    states = subject.states or subject.process.states
    return [parse_state(text, states) for text in until]


def _deliver(result: "es.Runs", csv: str | None, as_json: bool) -> None:
    deliver(result, lambda: result.to_pandas("paths" if result.recorded else "runs"), csv, as_json)
