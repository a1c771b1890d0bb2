"""``equisel stable``: the stochastically stable states, or a transition matrix's long run."""

from typing import TYPE_CHECKING, Annotated

import typer

from equisel.cli.options import GameArgument, JsonOption, RuleOption, parse_state
from equisel.cli.output import show
from equisel.errors import InputError

if TYPE_CHECKING:
    from equisel.io.scenario import Scenario
    from equisel.markov.chain import Chain
    from equisel.result import Result


def stable(
    game: GameArgument,
    rule: RuleOption = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="STATE", help="For a transition matrix with several closed classes."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Where play settles as the noise vanishes. GAME may also be a chain or a transition matrix."""
    from equisel.io.loading import open_scenario
    from equisel.markov.markov_chain import MarkovChain

    scenario = open_scenario(game)
    if isinstance(scenario.subject, MarkovChain):
        result, heading = _long_run(scenario, game, rule, start)
    elif start is not None:
        raise InputError("stability is the same from every start; for a path, use equisel cycles")
    else:
        from equisel.markov.zero_noise.stability import stability

        chain, heading = _chain_of(scenario, game, rule)
        result = stability(chain)
    if not as_json:
        print(heading, end="\n\n")
    show(result, as_json)


def _long_run(
    scenario: "Scenario", source: str, rule: str | None, start: str | None
) -> tuple["Result", str]:
    from equisel.numerics.spelling import plural, spell_label
    from equisel.studies.long_run import long_run

    if rule is not None:
        raise InputError(f"{source} is a transition matrix, so it takes no --rule")
    matrix, title = scenario.subject, spell_label(scenario.title or source)
    first = scenario.start if start is None else parse_state(start, matrix.states)
    heading = f"{title}: a transition matrix of {plural(matrix.size, 'state')}"
    return long_run(matrix, first), heading


def open_chain(source: str, rule: str | None) -> tuple["Chain", str]:
    """The chain that GAME is, or makes with the rule, and a line that names it."""
    from equisel.io.loading import open_scenario

    return _chain_of(open_scenario(source), source, rule)


def _chain_of(scenario: "Scenario", source: str, rule: str | None) -> tuple["Chain", str]:
    from equisel.markov.chain import Chain
    from equisel.markov.markov_chain import MarkovChain
    from equisel.numerics.spelling import plural, spell_label
    from equisel.rules.dynamics import Process

    subject, title = scenario.subject, spell_label(scenario.title or source)
    if isinstance(subject, MarkovChain):
        raise InputError(
            f"{source} holds probabilities at one noise level; the limit of zero noise needs a "
            "game, or a chain given by costs or energies. Use equisel stable or equisel simulate"
        )
    if isinstance(subject, Chain):
        if rule is not None:
            raise InputError(f"{source} is a chain already, so it takes no --rule")
        if isinstance(subject, Process):
            # Its states may be too many to count, let alone list.
            return subject, f"{title}: {repr(subject).strip('<>')}"
        return subject, f"{title}: a chain of {plural(subject.states.size, 'state')}"

    from equisel.process.game_chain import chain
    from equisel.rules.names import parse_rules

    chosen = parse_rules(rule if rule is not None else scenario.rules or None)[0]
    unit = "count mistakes" if chosen.counts_mistakes else "are in units of payoff"
    return chain(subject, chosen), f"{title}, under {chosen.name}. Costs {unit}."
