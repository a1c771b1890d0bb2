"""The result of `tune`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from equisel.games.game import Game
from equisel.numerics.spelling import paragraph, plural, spell_number, spell_table
from equisel.result import Result
from equisel.rules.memory import MemoryRule
from equisel.rules.rule import Rule
from equisel.studies.measure import Measure
from equisel.studies.setting import can_list, spell_start

if TYPE_CHECKING:
    import pandas as pd

STAGES = 12
_LIMITS = {0: " (no noise)", math.inf: " (play at random)"}


@dataclass(frozen=True)
class Candidate:
    """A rule at a temperature or under a schedule, and how well it does by the horizon."""

    rule: Rule
    T: Any
    """A number, a `Geometric` schedule, or None for a rule that has no temperature."""
    measure: Measure
    mean_welfare: float | None = None
    """Of the runs, for an estimate."""

    @property
    def value(self) -> float:
        return self.measure.value

    @property
    def merit(self) -> tuple[float, float]:
        """Mean welfare breaks ties between estimates, as where no run reaches the optimum."""
        return self.value, math.inf if self.mean_welfare is None else self.mean_welfare

    @property
    def cools(self) -> bool:
        return not (self.T is None or isinstance(self.T, Real))

    def spell_noise(self) -> str:
        if self.cools:
            return f"{spell_number(self.T.first, 3)} cooling to {spell_number(self.T.last, 3)}"
        return "none" if self.T is None else spell_number(self.T, 4)

    def spell_setting(self) -> str:
        return f"at temperature {self.spell_noise()}{_LIMITS.get(self.T, '')}"

    def to_dict(self) -> dict[str, Any]:
        first, last = (self.T.first, self.T.last) if self.cools else (self.T, self.T)
        noise = {"first_temperature": first, "last_temperature": last}
        return {"rule": self.rule.name} | noise | self.measure.columns("value")


@dataclass(frozen=True)
class RuleTuning:
    best: Candidate
    constant: Candidate
    """The best at one temperature."""
    long_run: Candidate | None
    """The temperature that the long run recommends, judged at the horizon."""
    tried: tuple[Candidate, ...]
    """Every constant temperature that was tried, ascending."""


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result):
    game: Game
    horizon: int
    objective: str
    best_welfare: float
    """The optimum or, in a game too large to list, the best welfare that a search found."""
    rules: tuple[RuleTuning, ...]
    """The best first."""
    seed: int

    @property
    def best(self) -> Candidate:
        return self.rules[0].best

    @property
    def long_run(self) -> Candidate | None:
        return self.rules[0].long_run

    @property
    def exact(self) -> bool:
        return all(tuned.best.measure.exact for tuned in self.rules)

    @property
    def objective_name(self) -> str:
        if self.objective == "welfare":
            return "mean welfare"
        if can_list(self.game):
            return "chance of being at an optimum"
        return f"chance of welfare {spell_number(self.best_welfare)} (the best found) or more"

    def _roles(self) -> list[tuple[str, Candidate]]:
        roles = []
        for tuned in self.rules:
            roles += [("best cooling", tuned.best)] * tuned.best.cools
            roles.append(("best constant", tuned.constant))
            roles += [("long-run choice", tuned.long_run)] if tuned.long_run else []
        return roles

    def to_pandas(self) -> "pd.DataFrame":
        """Every constant temperature that was tried."""
        import pandas as pd

        return pd.DataFrame(
            {"rule": x.rule.name, "temperature": x.T} | x.measure.columns("value")
            for tuned in self.rules
            for x in tuned.tried
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "objective": self.objective,
            "horizon": self.horizon,
            "time_unit": "steps",
            "start": self.game.start,
            "best_welfare": self.best_welfare,
            "exact": self.exact,
            "seed": None if self.exact else self.seed,
            "best": self.best.to_dict(),
            "candidates": [{"role": role} | x.to_dict() for role, x in self._roles()],
        }

    def __str__(self) -> str:
        rows = [
            (x.rule.name, role, x.spell_noise(), x.measure.spell()) for role, x in self._roles()
        ]
        table = spell_table([("rule", "", "temperature", "at the horizon"), *rows], left=2)
        return "\n\n".join([paragraph(" ".join(self._verdict())), table, paragraph(self._basis())])

    def _verdict(self) -> Iterator[str]:
        best, patient = self.best, self.long_run
        noise = "" if best.T is None else f" {best.spell_setting()}"
        yield (
            f"For a horizon of {plural(self.horizon, 'step')} from {spell_start(self.game)}, use "
            f"{best.rule.name}{noise}. The {self.objective_name} is then {best.measure.spell()}."
        )
        if self.objective == "optimal" and best.value == 0:
            yield (
                "Play cannot be there so soon, so no choice is better than another."
                if best.measure.exact
                else "No run was there, so this choice goes by mean welfare."
            )
            yield "Try the objective 'welfare' (--objective welfare), or a longer horizon."
            return
        if patient is not None and patient.T == best.T:
            yield "That is also the long-run choice."
        elif patient is not None:
            yield (
                f"Tuned for the long run instead, {patient.spell_setting()}, "
                f"it would be {patient.measure.spell()}."
            )
        rivals = (tuned.best for tuned in self.rules[1:] if not self.exact)
        close = [rival.rule.name for rival in rivals if not rival.measure.is_below(best.measure)]
        if close:
            yield f"The runs do not tell it apart from {' or '.join(close)}."
        if isinstance(best.rule, MemoryRule) and not best.cools:
            yield from filter(None, [best.rule.remark(self.game, best.T)])

    def _basis(self) -> str:
        basis = "A step is one revision opportunity. "
        if any(tuned.best.cools for tuned in self.rules):
            basis += f"Cooling is geometric, in {STAGES} equal stages. "
        if self.exact:
            return basis + (
                "All figures are exact. The long-run choice is the highest temperature of a grid "
                "whose stationary law is within 1% of the best."
            )
        return basis + (
            "Figures with a range are estimates from fresh runs, not those of the search (95% "
            f"intervals, seed {self.seed}); their long-run choice is the limit, zero noise."
        )
