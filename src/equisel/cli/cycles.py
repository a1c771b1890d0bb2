"""``equisel cycles``: the nested traps, and how long each holds play."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show
from equisel.cli.typed_states import parse_state
from equisel.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from equisel.result import Result


def cycles(
    source: options.Game,
    rules: Annotated[
        list[str] | None,
        options.rule("Default: log-linear. Repeat it for the cycles that several rules share."),
    ] = None,
    level: Annotated[
        int | None, typer.Option(metavar="K", help="Show one level, and the costs within it.")
    ] = None,
    start: Annotated[str | None, options.state("Show the typical path from this state.")] = None,
    targets: Annotated[
        list[str] | None, options.state("Where that path ends. Default: a stable state.", "--to")
    ] = None,
    patience: options.Patience = None,
    as_json: options.Json = False,
) -> None:
    """The nested traps at low noise, with their heights. GAME may also be a chain."""
    rule = rules[0] if rules else None
    several = len(rules or ()) > 1
    if several + (level is not None) + (start is not None) > 1:
        raise InputError("give only one of --level, --start and a second --rule")
    if targets and start is None:
        raise InputError("--to needs --start")
    if several:
        show(es.shared_cycles(opening.open_game(source)[0], rules), as_json)
        return
    scenario = opening.open_scenario(source)
    chain, heading = opening.scenario_chain(scenario, source, rule)
    texts = [] if start is None else [start, *(targets or [])]
    states = [parse_state(text, chain.states) for text in texts]
    if None in states:
        raise InputError("a path runs between particular states, so neither end can be random")
    with nullcontext() if patience is None else es.patience(patience):
        try:
            result = _view(es.hierarchy(chain), level, states)
        except TooLargeError:
            if level is not None or not isinstance(scenario.subject, es.games.Game):
                raise
            # With no list of the states: the traps that runs end in, or the way out of one.
            if start is None:
                chosen = opening.first_rule(scenario, rule)
                result = es.traps(scenario.subject, chosen, scenario.temperature, scenario.horizon)
            else:
                result = es.escape(chain, states[0], states[1:] or None)
    show(result, as_json, heading)


def _view(found: "es.Hierarchy", level: int | None, states: list[object]) -> "Result":
    if states:
        return found.passage(states[0], states[1:] or found.nesting.height == 0)
    return found if level is None else found.level(level)
