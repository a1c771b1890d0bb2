"""``equisel compare``"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show


def compare(
    sources: options.Games,
    rules: options.Rules = None,
    temperature: options.Temperature = None,
    eps: options.Eps = None,
    horizon: options.Horizon = None,
    start: options.Start = None,
    seed: options.StudySeed = 0,
    patience: options.StudyPatience = 60,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    html: Annotated[Path | None, options.file("Also write a report with figures.")] = None,
    as_json: options.Json = False,
) -> None:
    """Compare rules, or designs: where play ends up, by which path, and how fast."""
    from equisel.io.disk import atomic_write
    from equisel.simulation.cluster import connect

    game, scenario = opening.open_designs(sources, start)
    # The page is opened first, so that a bad path is refused before the work.
    with nullcontext() if html is None else atomic_write(html) as page:
        with es.patience(patience), connect(cluster) as executor:
            comparison = es.compare(
                game,
                rules or scenario.rules or None,
                T=scenario.temperature if temperature is None and eps is None else temperature,
                eps=eps,
                horizon=scenario.horizon if horizon is None else horizon,
                seed=seed,
                threads=threads,
                executor=executor,
            )
        show(comparison, as_json)
        if page is not None:
            page.write(es.html_report(comparison))
