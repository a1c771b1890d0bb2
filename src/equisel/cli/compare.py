"""``equisel compare``"""

from equisel.cli.options import (
    GameArgument,
    HorizonOption,
    JsonOption,
    RulesOption,
    StartOption,
    StudySeedOption,
    TemperatureOption,
    open_game,
)
from equisel.cli.output import show


def compare(
    source: GameArgument,
    rules: RulesOption = None,
    temperature: TemperatureOption = None,
    horizon: HorizonOption = None,
    start: StartOption = None,
    seed: StudySeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Compare rules: where play ends up, by which path, and how fast."""
    import equisel as es

    game, scenario = open_game(source, start)
    comparison = es.compare(
        game,
        rules or scenario.rules or None,
        T=scenario.temperature if temperature is None else temperature,
        horizon=scenario.horizon if horizon is None else horizon,
        seed=seed,
    )
    show(comparison, as_json)
