"""The limit that every reader and writer of payoff tables shares."""

from equisel.errors import InputError

MOST_PLAYERS = 30


def check_players(players: int) -> None:
    if players > MOST_PLAYERS:
        raise InputError(f"there are {players:,} players, and the limit is {MOST_PLAYERS}")
