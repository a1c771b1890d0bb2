"""``equisel sweep``"""

from pathlib import Path
from typing import Annotated, Any

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.ranges import RANGE_HELP, parse_values
from equisel.cli.tables import PRINTED, check_csv, csv_option, deliver
from equisel.errors import InputError
from equisel.io.overwriting import reserve_output


def sweep(
    source: options.Game,
    rules: options.Rules = None,
    temperatures: Annotated[
        list[str] | None, options.temperature(f"The noise: {RANGE_HELP}.", "VALUES")
    ] = None,
    eps: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUES", help="The noise as exp(-1/T), in place of T."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES", help="Values for a scenario's parameter; repeat for more."
        ),
    ] = None,
    horizon: options.Horizon = None,
    start: options.Start = None,
    seed: options.Seed = None,
    csv: Annotated[str | None, csv_option("the table")] = None,
    checkpoint: Annotated[
        Path | None,
        options.file(
            "Save cells here as they finish, and resume from it. Default: the CSV's name "
            "and .checkpoint, until the table is whole."
        ),
    ] = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Run a grid over rules, temperatures and parameters. Run it again to resume."""
    from equisel.simulation.cluster import connect

    check_csv(csv, as_json)
    interim = None if csv in (None, PRINTED) or checkpoint else Path(f"{csv}.checkpoint")
    if cells := checkpoint or interim:
        reserve_output(cells)
    parameters = _parameters(vary or [])
    scenario = opening.open_scenario(
        source, {name: values[0] for name, values in parameters.items()}
    )
    with connect(cluster) as executor:
        result = es.sweep(
            lambda **values: opening.open_game(source, start, values, again=True)[0],
            rules or scenario.rules or None,
            parse_values(temperatures) if temperatures else None if eps else scenario.temperature,
            parameters,
            eps=parse_values(eps) if eps else None,
            horizon=scenario.horizon if horizon is None else horizon,
            seed=seed or 0,
            checkpoint=cells,
            threads=threads,
            executor=executor,
        )
    deliver(result, result.to_pandas, csv, as_json)
    if interim is not None and not result.refused:
        interim.unlink()


def _parameters(settings: list[str]) -> dict[str, list[Any]]:
    texts: dict[str, list[str]] = {}
    for setting in settings:
        name, _, values = setting.partition("=")
        if not values:
            raise InputError(f"--vary takes NAME=VALUES, such as cost=1,2,5, not {setting!r:.60}")
        texts.setdefault(name.strip(), []).append(values)
    return {name: parse_values(values) for name, values in texts.items()}
