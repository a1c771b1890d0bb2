"""What `record=` and `times=` may say, the room that it takes, and how it is read back."""

import math
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, plural
from equisel.numerics.arrays import Floats
from equisel.numerics.limits import require_memory
from equisel.process.dynamics import Dynamics
from equisel.simulation.driver import INDEX_FOR_POTENTIAL, NO_POTENTIAL, OWN_POTENTIAL
from equisel.simulation.intervals import Bounds
from equisel.simulation.models import GameModel, MatrixModel, Model, ProcessModel
from equisel.validation import whole_number

_MOST_OCCUPIED = 2**24


class Recording:
    def __init__(
        self, record: Any, times: Any, steps: float, runs: int, model: Model, sample: Dynamics
    ) -> None:
        self._model = model
        self._measures = sample.measures()
        self.names = _read_names(record, [*model.records, *self._measures])
        self.times = _read_times(times, steps) if set(self.names) - {"occupancy"} else np.zeros(0)
        self.occupied = _occupied(model) if "occupancy" in self.names else 0
        self.potential_kind = NO_POTENTIAL
        self._potentials = np.zeros(0)
        if "potential" in self.names:
            self._find_potential()
        self.length = len(sample.play.state)
        self._largest_entry = float(max(sample.play.shape.max(initial=0), sample.play.players()))
        wants_measures = any(name in self.names for name in self._measures)
        columns = max(
            model.space.share_columns.max(initial=0) + 1, sample.play.shape.max(initial=0)
        )
        self._widths = {
            "welfare": int("welfare" in self.names),
            "potential": int("potential" in self.names),
            "states": self.length * ("states" in self.names),
            "shares": int(columns) if "shares" in self.names else 0,
            "measures": sum(map(math.prod, self._measures.values())) * wants_measures,
        }
        # Each array exists twice while the batches are joined.
        each = 8.0 * self.length + 100 + 16.0 * len(self.times) * sum(self._widths.values())
        job = f"keeping {plural(runs, 'run')}"
        job += f" at {plural(len(self.times), 'time')}" * bool(len(self.times))
        require_memory(runs * each, job, "ask for fewer runs or times, or record less")

    def _find_potential(self) -> None:
        model = self._model
        self.potential_kind = INDEX_FOR_POTENTIAL
        if isinstance(model, MatrixModel):
            chain: Any = model.chain
            ticks = chain.potential() if model.has_temperature else None
            if ticks is None:
                raise InputError("this chain has no potential to record")
            self._potentials = chain.graph.scale.value(ticks)
            return
        assert isinstance(model, GameModel)
        game = model.game
        if game.knows_potential():
            self.potential_kind = OWN_POTENTIAL
            return
        # Where there is none, this raises, with a witness.
        game.potential(game.states.take([0])[0])
        self._potentials = game.deviations.scale.value(game.potential_ticks())

    def bounds(self, name: str) -> Bounds:
        """What a value can be at all, which is what lets a sample bound its mean."""
        model = self._model
        if name == "states":
            return 0.0, math.inf if isinstance(model, ProcessModel) else self._largest_entry
        if name == "potential" and len(self._potentials):
            return float(self._potentials.min()), float(self._potentials.max())
        if name not in ("welfare", "potential"):
            return 0.0, 1.0
        if not isinstance(model, GameModel):
            return -math.inf, math.inf
        if name == "welfare":
            return model.game.welfare_range()
        low, high = model.game.tick_range("potential")
        return model.potential_scale.value(low), model.potential_scale.value(high)

    def room(self, runs: int) -> dict[str, Any]:
        """The recording fields of a `Batch`."""
        widths = self._widths
        marks = len(self.times)
        return {
            "times": self.times,
            "welfare": np.zeros((runs, marks * widths["welfare"])),
            "potential": np.zeros((runs, marks * widths["potential"])),
            "potential_kind": self.potential_kind,
            "states": np.zeros((runs, marks, widths["states"]), np.int32),
            "shares": np.zeros((runs, marks, widths["shares"])),
            "share_columns": self._model.space.share_columns,
            "measures": np.zeros((runs, marks, widths["measures"])),
            "occupancy": np.zeros(self.occupied),
        }

    def read(self, raw: dict[str, Any]) -> dict[str, Any]:
        """What was asked for, in the user's units, from the arrays that `room` gave."""
        scale = self._model.welfare_scale
        values = {"welfare": scale.value(raw["welfare"]), "states": raw["states"]}
        values["shares"] = raw["shares"] / np.maximum(raw["shares"].sum(axis=2, keepdims=True), 1)
        if self.potential_kind == INDEX_FOR_POTENTIAL:
            values["potential"] = self._potentials[raw["potential"].astype(np.int64)]
        else:
            values["potential"] = self._model.potential_scale.value(raw["potential"])
        if isinstance(self._model, MatrixModel) and "states" in self.names:
            values["states"] = raw["states"][:, :, 0]
        first = 0
        for name, shape in self._measures.items():
            part = raw["measures"][:, :, first : first + math.prod(shape)]
            first += math.prod(shape)
            if name in self.names:
                values[name] = part.reshape(*part.shape[:2], *shape)
        return {name: values[name] for name in self.names if name != "occupancy"}


def _read_names(record: Any, offered: list[str]) -> tuple[str, ...]:
    if record is None:
        return ()
    names = [record] if isinstance(record, str) or not np.iterable(record) else list(record)
    for name in names:
        if not isinstance(name, str) or name not in offered:
            raise InputError(
                f"{name!r:.40} cannot be recorded here; choose from {', '.join(offered)}"
            )
    return tuple(dict.fromkeys(names))


def _read_times(times: Any, steps: float) -> Floats:
    if isinstance(times, str) or not np.iterable(times):
        count = whole_number(times, "the number of times to record", 1)
        if steps == math.inf:
            raise InputError("with no limit on the steps, list the times to record")
        count = min(count, int(steps) + 1)
        require_memory(24.0 * count, f"recording {plural(count, 'time')}", "ask for fewer")
        return np.unique(np.rint(np.linspace(steps, 0, count)))
    try:
        listed = np.array(list(times), dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"times must be a count or a list of steps, not {times!r:.60}") from None
    whole = (
        listed.ndim == 1 and listed.size and np.isfinite(listed).all() and not (listed % 1).any()
    )
    if not whole or listed[0] < 0 or listed[-1] > steps or (np.diff(listed) <= 0).any():
        raise InputError(
            f"the times to record must be whole numbers that rise from 0 to at most {steps:g}"
        )
    return listed


def _occupied(model: Model) -> int:
    assert model.states is not None
    if model.states.size > _MOST_OCCUPIED:
        raise TooLargeError(
            f"occupancy would list {format_count(model.states.size)} states, and the limit is "
            f"{format_count(_MOST_OCCUPIED)}; record 'shares' or 'states' instead"
        )
    return model.states.size
