"""``equisel stable``: the stochastically stable states, and why."""

from typing import TYPE_CHECKING

from equisel.cli.options import GameArgument, JsonOption, RuleOption
from equisel.cli.output import show
from equisel.errors import InputError

if TYPE_CHECKING:
    from equisel.markov.chain import Chain


def stable(game: GameArgument, rule: RuleOption = None, as_json: JsonOption = False) -> None:
    """Where play settles as the noise vanishes. GAME may also be a chain."""
    from equisel.markov.zero_noise.stability import stability

    chain, heading = open_chain(game, rule)
    result = stability(chain)
    if not as_json:
        print(heading, end="\n\n")
    show(result, as_json)


def open_chain(source: str, rule: str | None) -> tuple["Chain", str]:
    """The chain that GAME is, or makes with the rule, and a line that names it."""
    from equisel.io.loading import open_scenario
    from equisel.markov.chain import Chain
    from equisel.markov.markov_chain import MarkovChain
    from equisel.numerics.spelling import plural, spell_label
    from equisel.rules.dynamics import Process

    scenario = open_scenario(source)
    subject, title = scenario.subject, spell_label(scenario.title or source)
    if isinstance(subject, MarkovChain):
        raise InputError(
            f"{source} holds probabilities at one noise level; the limit of zero noise needs a "
            "game, or a chain given by costs or energies"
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
