"""A sweep's finished cells, in an SQLite file: a kill at any moment leaves each whole or absent."""

import copy
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.games.scores import score_state
from equisel.numerics.spelling import spell_label
from equisel.result import FORMAT_VERSION
from equisel.studies.setting import can_list

_APPLICATION = int.from_bytes(b"EQSW")
_PROBES = 64


class Checkpoint:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def rows(self) -> dict[int, dict[str, Any]]:
        saved = self._database.execute("SELECT cell, row FROM cells")
        return {cell: json.loads(row) for cell, row in saved}

    def save(self, cell: int, row: dict[str, Any]) -> None:
        self._database.execute("INSERT INTO cells VALUES (?, ?)", (cell, json.dumps(row)))


@contextmanager
def open_checkpoint(path: "str | os.PathLike[str]", plan: dict[str, Any]) -> Iterator[Checkpoint]:
    """The checkpoint of `plan`, new or resumed, which no other run can open meanwhile.

    Any other file is refused, and left as it is.
    """
    name = spell_label(os.fspath(path))
    try:
        connection = sqlite3.connect(Path(path).absolute(), timeout=0, isolation_level=None)
        with closing(connection) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                _create(database, plan)
            _check(database, plan, name)
            database.execute("COMMIT")
            yield Checkpoint(database)
    except sqlite3.DatabaseError as error:
        reasons = {
            sqlite3.SQLITE_BUSY: "is in use by a sweep that is still running",
            sqlite3.SQLITE_NOTADB: "is not a sweep's checkpoint; name another file",
        }
        reason = reasons.get(error.sqlite_errorcode, f"cannot be used as a checkpoint: {error}")
        raise InputError(f"{name} {reason}") from error


def _create(database: sqlite3.Connection, plan: dict[str, Any]) -> None:
    database.execute(f"PRAGMA application_id = {_APPLICATION}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    database.execute("CREATE TABLE sweep (plan TEXT NOT NULL)")
    database.execute("CREATE TABLE cells (cell INTEGER PRIMARY KEY, row TEXT NOT NULL)")
    database.execute("INSERT INTO sweep VALUES (?)", (json.dumps(plan),))


def _check(database: sqlite3.Connection, plan: dict[str, Any], name: str) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{name} is not a sweep's checkpoint; name another file")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name} is a checkpoint of format version {version}, and this equisel reads version "
            f"{FORMAT_VERSION}; finish the sweep with the equisel that began it"
        )
    saved = json.loads(database.execute("SELECT plan FROM sweep").fetchone()[0])
    for key, value in plan.items():
        if json.dumps(saved.get(key)) != json.dumps(value):
            raise InputError(
                f"{name} is the checkpoint of a different sweep, which had another choice of "
                f"{key}; name another file, or delete that one to start again"
            )


def fingerprint(game: Game) -> str:
    """A digest of all that a game pays and allows or, if it is too large to list, of a sample."""
    # The copy takes the cached analyses away with it.
    game = copy.copy(game)
    digest = hashlib.sha256(repr((game.shape, game.start, game.scale)).encode())
    for labels in dict.fromkeys(game.states.labels):
        digest.update(spell_label(tuple(labels)).encode())
    if can_list(game):
        digest.update(repr(game.survey.scale).encode() + game.welfares().tobytes())
        for block in game.survey.blocks():
            digest.update(block.payoffs.tobytes() + block.targets.tobytes())
        return digest.hexdigest()
    generator, play = np.random.default_rng(0), game.play()
    for _ in range(_PROBES):
        payoffs, welfare, _ = score_state(play, game.states.random_vector(generator))
        digest.update(np.append(payoffs, welfare).tobytes())
    return digest.hexdigest()
