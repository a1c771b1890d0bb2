"""``equisel stable``: the stochastically stable states, or a transition matrix's long run."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show
from equisel.cli.typed_states import parse_state
from equisel.errors import InputError
from equisel.formatting import format_label, plural
from equisel.io.overwriting import reserve_output

if TYPE_CHECKING:
    from equisel.io.scenario import Scenario
    from equisel.result import Result

_TRAP_PATIENCE = 15.0


def stable(
    source: options.Game,
    rule: options.Rule = None,
    start: Annotated[
        str | None, options.state("For a transition matrix with several closed classes.")
    ] = None,
    patience: options.Patience = None,
    tree: Annotated[
        bool, typer.Option("--tree", help="Print the least-cost tree on the recurrent classes.")
    ] = False,
    tikz: Annotated[Path | None, options.file("Save that tree as a TikZ picture.")] = None,
    root: Annotated[str | None, options.state("That tree's root. Default: a stable class.")] = None,
    certificate: Annotated[
        Path | None, options.file("Save a proof of the stable set, as JSON.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Where play settles as the noise vanishes. GAME may also be a chain or a transition matrix."""
    from equisel.process.potential_maximisers import StableMaximisers

    if root is not None and not (tree or tikz):
        raise InputError("--root is that of a tree, so give --tree or --tikz too")
    for path in filter(None, (tikz, certificate)):
        reserve_output(path)
    scenario = opening.open_scenario(source)
    if isinstance(scenario.subject, es.MarkovChain):
        if tree or tikz or certificate:
            raise InputError(f"{source} has one noise level, so it has no tree and no certificate")
        _show_long_run(scenario, source, rule, start, as_json)
        return
    if start is not None:
        raise InputError("stability is the same from every start; for a path, use equisel cycles")
    chain, heading = opening.scenario_chain(scenario, source, rule)
    with nullcontext() if patience is None else es.patience(patience):
        limit = es.stability(chain)
    result = _for_a_paper(limit, tree, tikz, root, certificate)
    show(result, as_json, heading)
    if isinstance(result, StableMaximisers) and not as_json:
        # In a game too large to list, what stands between play and its stable states.
        chosen = opening.first_rule(scenario, rule)
        with es.patience(patience or _TRAP_PATIENCE):
            print(f"\n{es.traps(scenario.subject, chosen, scenario.temperature or None)}")


def _for_a_paper(
    limit: "es.Stability", tree: bool, tikz: Path | None, root: str | None, certificate: Path | None
) -> "Result":
    """Writes the files, once all can be made. Returns what to print."""
    from equisel.io.disk import write_text

    result: Result = limit
    files = {}
    if tree or tikz:
        states = getattr(limit.chain, "game", limit.chain).states
        found = limit.class_tree(None if root is None else parse_state(root, states))
        result = found if tree else limit
        if tikz:
            files[tikz] = found.to_tikz()
    if certificate:
        files[certificate] = limit.certificate().to_json() + "\n"
    for path, text in files.items():
        write_text(path, text)
    return result


def _show_long_run(
    scenario: "Scenario", source: str, rule: str | None, start: str | None, as_json: bool
) -> None:
    from equisel.studies.long_run import long_run

    if rule is not None:
        raise InputError(f"{source} is a transition matrix, so it takes no --rule")
    matrix = scenario.subject
    title = format_label(scenario.title or source)
    noun = "transition" if matrix.rate is None else "rate"
    heading = f"{title}: a {noun} matrix of {plural(matrix.size, 'state')}"
    show(long_run(matrix, opening.first_state(scenario, start)), as_json, heading)
