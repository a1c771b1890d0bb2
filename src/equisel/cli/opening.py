"""What a command's GAME names, as the game or the chain that the command needs.

Help imports this, so the library is reached through `es`, or imported where it is used.
"""

from __future__ import annotations

import logging
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import equisel as es
from equisel.cli.typed_states import parse_state
from equisel.errors import InputError
from equisel.formatting import format_label, plural
from equisel.io.reading import LOG

if TYPE_CHECKING:
    from equisel.games.game import Game
    from equisel.io.scenario import Scenario


def open_scenario(
    source: str,
    parameters: Mapping[str, object] | None = None,
    ranking: bool = False,
    again: bool = False,
    designs: bool = False,
) -> Scenario:
    """What GAME names, which must be one thing unless it may have `designs`.

    Standard error gets one line on how each data file was read, unless it is opened `again`.
    """
    from equisel.io import loading

    handler = logging.NullHandler() if again else logging.StreamHandler(sys.stderr)
    level = LOG.level
    LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    try:
        scenario = loading.open_scenario(source, parameters, ranking)
    finally:
        LOG.removeHandler(handler)
        LOG.setLevel(level)
    if isinstance(scenario.subject, dict) and not designs:
        first = format_label(next(iter(scenario.subject)))
        raise InputError(
            f"{source} has designs, and this command takes one game; name one, as in "
            f"FILE:design={first}, or use compare or tune"
        )
    return scenario


def open_game(
    source: str,
    start: str | None = None,
    parameters: Mapping[str, object] | None = None,
    again: bool = False,
) -> tuple[Game, Scenario]:
    """The game that GAME names, set to begin at `start`, and the settings that came with it."""
    scenario = open_scenario(source, parameters, again=again)
    return as_game(scenario.subject, source, start), scenario


def open_designs(sources: list[str], start: str | None) -> tuple[Game | dict[str, Game], Scenario]:
    """One game, or designs: those of a scenario, or one for each GAME. The first gives settings."""
    if len(set(sources)) < len(sources):
        raise InputError("a GAME is given twice")
    if len(sources) > 1:
        opened = {source: open_game(source, start) for source in sources}
        return {name: game for name, (game, _) in opened.items()}, opened[sources[0]][1]
    scenario = open_scenario(sources[0], designs=True)
    if isinstance(scenario.subject, dict):
        return {x: as_game(game, x, start) for x, game in scenario.subject.items()}, scenario
    return as_game(scenario.subject, sources[0], start), scenario


def as_game(game: object, source: str, start: str | None) -> Game:
    if not isinstance(game, es.games.Game):
        others = "stable, cycles" if isinstance(game, es.Chain) else "stable"
        fault = f"{source} is a chain, and this command needs a game"
        raise InputError(f"{fault}; use {others} or simulate")
    return game if start is None else game.named(game.title, parse_state(start, game.states))


def first_state(scenario: Scenario, start: str | None) -> object:
    """Where a chain begins: as typed, or else as the scenario says."""
    return scenario.start if start is None else parse_state(start, scenario.subject.states)


def first_rule(scenario: Scenario, rule: str | None) -> es.rules.Rule:
    """The rule that was typed, or else the scenario's first, or else the default."""
    from equisel.rules.names import parse_rules

    return parse_rules(rule if rule is not None else scenario.rules or None)[0]


def scenario_chain(scenario: Scenario, source: str, rule: str | None) -> tuple[es.Chain, str]:
    """The chain that GAME is, or makes with the rule, and a line that names it."""
    from equisel.process.dynamics import Process

    subject = scenario.subject
    title = format_label(scenario.title or source)
    if isinstance(subject, es.MarkovChain):
        raise InputError(
            f"{source} holds a chain at one noise level; the limit of zero noise needs a "
            "game, or a chain given by costs or energies. Use equisel stable or equisel simulate"
        )
    if isinstance(subject, es.Chain):
        if rule is not None:
            raise InputError(f"{source} is a chain already, so it takes no --rule")
        if isinstance(subject, Process):
            # Its states may be too many to count, let alone list.
            return subject, f"{title}: {repr(subject).strip('<>')}"
        return subject, f"{title}: a chain of {plural(subject.states.size, 'state')}"

    chosen = first_rule(scenario, rule)
    unit = "count mistakes" if chosen.counts_mistakes else "are in units of payoff"
    return es.chain(subject, chosen), f"{title}, under {chosen.name}. Costs {unit}."
