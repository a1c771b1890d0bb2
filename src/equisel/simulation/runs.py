"""The result of `simulate`."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from os.path import commonprefix
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError
from equisel.estimate import Estimate
from equisel.formatting import cut_short, format_label, format_number, format_table, plural
from equisel.games.lumping import LikePlayers
from equisel.markov.states import State
from equisel.markov.values import StateValues
from equisel.numerics.arrays import Bools, Floats, Ints, Longs, read_only
from equisel.result import Result
from equisel.simulation.continuing import carried_over
from equisel.simulation.effort import NANOSECONDS
from equisel.simulation.intervals import (
    mean_interval,
    mean_of,
    mean_time,
    proportion_of,
    quantile_of,
    time_quantile,
)
from equisel.simulation.models import GameModel, MatrixModel, Model
from equisel.simulation.plan import MOST_STEPS, Plan
from equisel.simulation.stopping import Stopping
from equisel.validation import whole_number

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.animation import FuncAnimation

_SHOWN = 5
_WIDEST_STATE = 60
_WIDEST_COUNTS = 88
# With fewer runs, these quantiles have no interval.
_MEDIAN_RUNS = 6
_DECILE_RUNS = 36


@dataclass(frozen=True, eq=False, repr=False)
class Runs(Result):
    """The result of `simulate`. Arrays have a row for each run.

    Attributes
    ----------
    final, final_states
        Where each run ended: as indices, and with its labels.
    steps : array
        The revision opportunities of each run, wasted ones included.
    stopped : array
        Whether `until` was met. If not, the run was cut off by the limit on steps.
    welfare : array
        At the end of each run.
    median_steps, mean_steps, stopped_share, median_welfare, mean_welfare : Estimate
        With 95% intervals that assume no distribution.
    times, recorded, occupancy
        What `record` asked for, and the steps at which it was taken.
    seed : int
    run_numbers : array
        0, 1, and so on, unless the simulation was `interrupted`.
    counted_seconds : float
        The work that the runs took, by a count of their steps and moves.

    Examples
    --------
    >>> game = es.example("stag-hunt")
    >>> runs = es.simulate(game, "log-linear", T=1, steps=10, runs=3, record="welfare")
    >>> runs.final.shape, runs.recorded["welfare"].shape
    ((3, 2), (3, 11))
    """

    steps: Floats
    stopped: Bools
    welfare: Floats
    run_numbers: Longs
    counted_seconds: float
    _plan: Plan
    _final: Ints
    _recorded: dict[str, NDArray[Any]]
    _visits: tuple[Longs, Floats] | None
    _remark: str

    @property
    def _model(self) -> Model:
        return self._plan.model

    @property
    def _until(self) -> str:
        return self._plan.stopping.name

    @property
    def seed(self) -> int:
        """The one given, or the one drawn. It repeats the result."""
        return self._plan.seed

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C left some runs out."""
        return len(self.steps) < self._plan.runs

    @property
    def times(self) -> Floats:
        """The steps at which `recorded` was taken."""
        return read_only(self._plan.recording.times)

    @property
    def final(self) -> Ints:
        """The last action indices; counts in a population; in a chain, one index for each run."""
        is_index = isinstance(self._model, MatrixModel)
        return read_only(self._final[:, 0] if is_index else self._final)

    @property
    def final_states(self) -> list[State]:
        """The last state of each run, with its labels."""
        return self._model.space.decode(self._final)

    @property
    def recorded(self) -> MappingProxyType[str, NDArray[Any]]:
        """By name, run and time. A run that has stopped keeps its last value."""
        return MappingProxyType({name: read_only(path) for name, path in self._recorded.items()})

    @property
    def occupancy(self) -> StateValues:
        """The share of the steps of all runs that began in each state."""
        states = self._model.states
        if self._visits is None or states is None:
            raise InputError("occupancy was not recorded; pass record='occupancy'")
        steps = np.bincount(*self._visits, minlength=states.size)
        shares = steps / max(steps.sum(), 1)
        return StateValues(
            states, values=shares, name="occupancy", method="simulation", reading="sum"
        )

    def quantile(self, q: float) -> Estimate:
        """The steps within which a share `q` of all possible runs reach `until`.

        The interval lies between two of the runs' times, and holds whatever their distribution.
        It is open above where too many were cut off.

        Parameters
        ----------
        q : float
            Above 0 and below 1.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> game = es.example("sensor-coverage")
        >>> runs = es.simulate(game, "log-linear", 0.441, until="nash", runs=1000, seed=1)
        >>> runs.quantile(0.9)
        73 (95%: 70 to 78)
        """
        if not (isinstance(q, Real) and 0 < q < 1):
            raise InputError(f"a quantile is above 0 and below 1, not {q!r:.40}")
        if not self._until:
            return Estimate(float(self.steps[0]))
        return self._allow_for_unfinished(time_quantile(self.steps, self.stopped, float(q)))

    @property
    def median_steps(self) -> Estimate:
        """The steps within which half of all possible runs reach `until`. See `quantile`."""
        return self.quantile(0.5)

    @property
    def mean_steps(self) -> Estimate:
        """The mean steps to `until`. Its interval is open above: an unseen trap may hold any."""
        if not self._until:
            return Estimate(float(self.steps[0]))
        return self._allow_for_unfinished(mean_time(self.steps, self.stopped))

    @property
    def stopped_share(self) -> Estimate:
        """The chance to reach `until` within the limit on steps."""
        runs = len(self.steps) + self._unfinished
        share = proportion_of(int(self.stopped.sum()), runs, self._unfinished)
        return replace(share, value=float(self.stopped.mean()))

    @property
    def median_welfare(self) -> Estimate:
        """At the end of a run."""
        return quantile_of(
            self.welfare, 0.5, self._plan.recording.bounds("welfare"), self._unfinished
        )

    @property
    def mean_welfare(self) -> Estimate:
        """At the end of a run. The interval allows for rare runs that end anywhere at all."""
        return mean_of(self.welfare, self._plan.recording.bounds("welfare"), self._unfinished)

    def mean_path(self, name: str) -> tuple[Floats, Floats, Floats]:
        """The mean over runs of a recorded value at each time, and the ends of its interval.

        Parameters
        ----------
        name : str
            One that was recorded.

        Returns
        -------
        mean, low, high : array
            By time.

        Examples
        --------
        >>> game = es.example("stag-hunt")
        >>> runs = es.simulate(game, "log-linear", T=1, steps=10, runs=3, record="welfare")
        >>> mean, low, high = runs.mean_path("welfare")
        >>> bool((low <= mean).all())
        True
        """
        if name not in self._recorded:
            raise InputError(f"{name!r} was not recorded; pass record={name!r}")
        bounds = self._plan.recording.bounds(name)
        mean, low, high = mean_interval(self._recorded[name], bounds)
        if self._unfinished:
            return mean, np.full_like(mean, bounds[0]), np.full_like(mean, bounds[1])
        return mean, low, high

    def animate(
        self, path: str | PathLike[str] | None = None, run: int = 0, fps: int = 10, **options: Any
    ) -> "FuncAnimation":
        """One run on the game's picture, with a frame for each time that its state was recorded.

        Parameters
        ----------
        path : str or Path, optional
            Save it there, as ``.gif``, ``.html`` or, with FFmpeg installed, ``.mp4``.
        run : int
            Its row in the arrays.
        fps : int
            Frames a second.
        **options
            As for the game's `plot`.

        Returns
        -------
        matplotlib.animation.FuncAnimation
            A notebook plays it, and so does ``plt.show()``.

        Examples
        --------
        >>> runs = es.simulate(es.example("stag-hunt"), "log-linear", 1, 2, record="states")
        >>> film = runs.animate("run.gif")
        """
        from equisel.plot.animation import animate

        if not isinstance(self._model, GameModel):
            raise InputError("only the runs of a game have a picture to animate")
        if "states" not in self._recorded:
            raise InputError("the states were not recorded; pass record='states' to simulate")
        if whole_number(run, "run") >= len(self.steps):
            raise InputError(f"there is no run {run}: they are 0 to {len(self.steps) - 1}")
        # A run that has stopped keeps its last state, which is shown once, at its own step.
        frames = np.searchsorted(self.times, self.steps[run]) + 1
        times = np.minimum(self.times, self.steps[run])[:frames]
        vectors = self._recorded["states"][run, :frames]
        return animate(self._model.game, times, vectors, path, fps, **options)

    @property
    def _unfinished(self) -> int:
        """How many runs are missing because they were long, as after Ctrl-C with a goal."""
        return self._plan.runs - len(self.steps) if self._until else 0

    def _allow_for_unfinished(self, time: Estimate) -> Estimate:
        return replace(time, high=math.inf, lower_bound=True) if self._unfinished else time

    def to_pandas(self, table: str = "runs") -> "pd.DataFrame":
        """A row for each of the "runs", or with "paths" for each run and recorded time.

        Parameters
        ----------
        table : {"runs", "paths"}

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> game = es.example("stag-hunt")
        >>> runs = es.simulate(game, "log-linear", T=1, steps=10, runs=3, record="welfare")
        >>> list(runs.to_pandas())
        ['steps', 'stopped', 'welfare', 'final']
        """
        import pandas as pd

        if table == "runs":
            finals = [self._model.space.format(state) for state in self.final_states]
            columns = {"steps": self.steps, "stopped": self.stopped, "welfare": self.welfare}
            if not self._has_welfare:
                del columns["welfare"]
            return pd.DataFrame(columns | {"final": finals}, pd.Index(self.run_numbers, name="run"))
        if table != "paths":
            raise InputError(f"the tables are 'runs' and 'paths', not {table!r}")
        if not self._recorded:
            raise InputError("no path was recorded; pass record=, as in record='welfare'")
        index = pd.MultiIndex.from_product([self.run_numbers, self.times], names=["run", "step"])
        has_stopped = self.stopped[:, np.newaxis] & (self.steps[:, np.newaxis] <= self.times)
        paths: dict[str, Any] = {"stopped": has_stopped.ravel()} if self._until else {}
        for name, values in self._recorded.items():
            rows = values.reshape(len(index), -1)
            if name == "states":
                paths["state"] = list(map(self._model.space.format, self._model.space.decode(rows)))
                continue
            for place, column in zip(np.ndindex(values.shape[2:]), rows.T, strict=True):
                paths["_".join(map(str, (name, *place)))] = column
        return pd.DataFrame(paths, index)

    def to_dict(self) -> dict[str, Any]:
        """The whole result, as `to_json` writes it."""
        plan = self._plan
        temperature = getattr(plan.schedule, "T", str(plan.schedule))
        document: dict[str, Any] = {
            "title": plan.model.title,
            "temperature": temperature if plan.model.has_temperature else None,
            "step_limit": plan.steps,
            "until": self._until or None,
            "seed": self.seed,
            "runs_asked": plan.runs,
            "remark": self._remark or None,
            "unit": "revision opportunities",
            "interrupted": self.interrupted,
            "runs": self.run_numbers.tolist(),
            "steps": self.steps.tolist(),
            "stopped": self.stopped.tolist(),
            "final": self.final_states,
        }
        if self._until:
            document["median_steps"] = self.median_steps.to_dict()
            document["mean_steps"] = self.mean_steps.to_dict()
            document["stopped_share"] = self.stopped_share.to_dict()
        if self._has_welfare:
            document["welfare"] = self.welfare.tolist()
            document["median_welfare"] = self.median_welfare.to_dict()
            document["mean_welfare"] = self.mean_welfare.to_dict()
        if self._recorded:
            document["times"] = self.times.tolist()
            document["recorded"] = {name: path.tolist() for name, path in self._recorded.items()}
        if self._visits is not None:
            shares = np.asarray(self.occupancy)
            visited = np.flatnonzero(shares)
            states = self.occupancy.states.take(visited)
            document["occupancy"] = {"states": states, "shares": shares[visited].tolist()}
        return document

    @property
    def _has_welfare(self) -> bool:
        return not np.isnan(self.welfare).all()

    def __str__(self) -> str:
        plan = self._plan
        runs = len(self.steps)
        at = f" at T = {plan.schedule}" * plan.model.has_temperature
        limit = plural(int(plan.steps), "step")
        length = f" of {'up to ' * bool(self._until)}{limit}" * (plan.steps < MOST_STEPS)
        lines = [
            f"{format_label(plan.model.title)}{at}",
            f"{plural(runs, 'run')}{length}, seed {self.seed}. A step is one revision opportunity.",
        ]
        if self._remark:
            lines.append(self._remark)
        if self.interrupted:
            lines.append(
                f"Interrupted: {runs:,} of {plural(plan.runs, 'run')} had finished."
                + " Short runs finish first, so these are no fair sample." * bool(self._until)
            )
        rows = []
        if self._until:
            stopped = int(self.stopped.sum())
            rows.append((f"reached {self._until}", f"{stopped:,} of {runs:,}"))
            if stopped < runs:
                rows.append((f"cut off at {limit}", f"{runs - stopped:,}"))
                rows.append(("chance to reach it in time", str(self.stopped_share)))
            if runs >= _MEDIAN_RUNS:
                rows.append(("median steps", str(self.median_steps)))
            if runs >= _DECILE_RUNS:
                rows.append(("steps for 90% of runs", str(self.quantile(0.9))))
            rows.append(("mean steps", str(self.mean_steps)))
        if self._has_welfare and runs >= _MEDIAN_RUNS:
            rows.append(("median final welfare", str(self.median_welfare)))
        if self._has_welfare:
            rows.append(("mean final welfare", str(self.mean_welfare)))
        lines += ["", format_table(rows, left=2)] if rows else []
        return "\n".join([*lines, "", self._format_finals(), *self._format_records()])

    def _format_finals(self) -> str:
        space = self._model.space
        finals = self._final
        heading = "final state"
        is_long = len(space.format(space.decode(finals[:1])[0])) > _WIDEST_STATE
        if is_long and isinstance(self._model, GameModel) and (lumped := self._model.game.lumped):
            assert isinstance(lumped.states, LikePlayers)
            space = lumped.states
            finals = np.array(list(map(space.counts, finals)))
            heading += ", with like players counted"
        counts = Counter(map(bytes, finals))
        commonest = counts.most_common(_SHOWN)
        vectors = np.array([np.frombuffer(key, np.int32) for key, _ in commonest])
        texts = list(map(space.format, space.decode(vectors)))
        shown = _told_apart(texts, _WIDEST_COUNTS if space.is_lumped else _WIDEST_STATE)
        rows = [(heading, "runs")]
        rows += [(text, f"{count:,}") for text, (_, count) in zip(shown, commonest, strict=True)]
        if len(counts) > _SHOWN:
            rest = len(finals) - sum(count for _, count in commonest)
            rows.append((plural(len(counts) - _SHOWN, "other"), f"{rest:,}"))
        return format_table(rows)

    def _format_records(self) -> list[str]:
        lines = []
        if self._visits is not None:
            shares = np.asarray(self.occupancy)
            top = [index for index in np.argsort(-shares, kind="stable")[:_SHOWN] if shares[index]]
            labels = map(self.occupancy.states.format, self.occupancy.states.take(top))
            rows = [
                (label, format_number(shares[x], 4)) for label, x in zip(labels, top, strict=True)
            ]
            lines += ["", format_table([("most visited", "share of steps"), *rows])]
        if self._recorded:
            lines += [
                "",
                f"Recorded at {plural(len(self.times), 'time')}: {', '.join(self._recorded)}",
            ]
        return lines


def join_runs(plan: Plan, parts: list[dict[str, Any]]) -> Runs:
    raw = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    effort = int(raw["effort"].sum()) + plan.prices.run * len(raw["steps"])
    return Runs(
        steps=read_only(raw["steps"]),
        stopped=read_only(raw["stopped"]),
        welfare=read_only(plan.model.welfare_scale.value(raw["final_welfare"])),
        run_numbers=read_only(raw["numbers"]),
        counted_seconds=effort / NANOSECONDS,
        # A goal can hold an entry for every state, and only running needs that or the starts.
        _plan=replace(plan, stopping=Stopping(plan.stopping.name), starts=None),
        _final=raw["final"],
        _recorded=plan.recording.read(raw),
        _visits=(raw["visited"], raw["visits"]) if plan.recording.occupied else None,
        _remark=plan.model.remark(plan.schedule),
    )


def _told_apart(texts: list[str], most: int) -> Iterator[str]:
    """Cut short. One that would then read like an earlier one is shown from where they differ."""
    for place, text in enumerate(texts):
        alike = (commonprefix([text, other]) for other in texts[:place])  # noqa: RUF071
        shared = max(map(len, alike), default=0)
        is_hidden = len(text) > most and shared >= most - len("...")
        yield cut_short("..." + text[shared - most // 2 :] if is_hidden else text, most)


def going_on(runs: Runs, model: Model) -> tuple[Ints, int]:
    """The starts of runs that go on from these in `model`, and how many simulations went before."""
    return carried_over(runs._final, runs._model, model), runs._plan.leg + 1
