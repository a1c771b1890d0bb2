"""Checks that run a user's code as plain Python, which notices what compiled code lets pass."""

import math

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.kernel_cache import is_own
from equisel.numerics.terms import boltzmann
from equisel.process.choice import Acceptance, Buffer, Choice, Menu, new_buffer, read_menu
from equisel.process.own_units import works_in_ticks
from equisel.rules.revision import RevisionRule
from equisel.rules.rule import Rule
from equisel.simulation.game_checks import ConformanceError

_MENUS = 40


def check_code(game: Game, rule: Rule, generator: np.random.Generator) -> None:
    """On a walk through the game, which may have any size."""
    play = game.play()
    choice = rule.choice() if isinstance(rule, RevisionRule) else None
    choice = None if choice is None or works_in_ticks(choice) else choice
    if choice is None and is_own(type(play).__module__):
        return
    buffer = new_buffer(max(game.shape), game.scale)
    play.state[:] = game.states.random_vector(generator)
    try:
        play.reset()
        for _ in range(_MENUS):
            menu = _revise(play, buffer, generator)
            if choice is not None:
                _check_choice(choice, _in_units(menu, game), buffer)
    except IndexError as error:
        raise ConformanceError(f"indices: {error}; compiled code would not notice") from error


def _revise(play: Play, buffer: Buffer, generator: np.random.Generator) -> Menu:
    """Some player's menu, from which it then takes any action."""
    mover = play.mover_of(int(generator.integers(play.players())))
    menu = read_menu(play, mover, buffer)
    option = int(generator.integers(menu.count))
    if option != menu.current:
        play.move(mover, play.choice(mover, option))
    return menu


def _in_units(menu: Menu, game: Game) -> Menu:
    value = game.scale.value
    return menu._replace(
        gains=value(menu.gains), best=value(menu.best), shortfalls=value(menu.shortfalls)
    )


def _check_choice(choice: Choice, menu: Menu, buffer: Buffer) -> None:
    gains = menu.gains[: menu.count]
    where = f"with the gains {np.array2string(gains, separator=', ', threshold=8)}"
    typical = np.abs(gains).max() or np.float64(1)
    known = None
    for beta in (np.float64(math.inf), 5 / typical, 0.2 / typical):
        with np.errstate(all="ignore"):
            choice.law(menu, beta, buffer)
        costs = buffer.costs[: menu.count].copy()
        factors = buffer.factors[: menu.count]
        known = costs if known is None else known
        if not np.array_equal(costs, known) or not (costs > -1e-9).all():
            raise ConformanceError(
                f"costs: {where}, a cost is negative, is NaN, or depends on beta"
            )
        chances = factors * [boltzmann(cost, beta) for cost in costs]
        is_over = np.delete(chances, menu.current).max(initial=0) * menu.widest > 1 + 1e-9
        is_positive = (factors[costs < math.inf] > 0).all()
        if not is_positive or (isinstance(choice, Acceptance) and is_over):
            raise ConformanceError(
                f"factors: {where} and beta = {beta:g}, a factor is not positive, "
                "or a probability is above 1"
            )
