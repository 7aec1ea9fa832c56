"""What model calls cost, and the limit that a command may spend."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import fsum
from pathlib import Path

from misstep.core.errors import Unfinished
from misstep.core.journal import SpareRoom, append_on_demand, read_journal
from misstep.core.progress import Progress
from misstep.core.records import Record
from misstep.core.text import dollars

_CHARGES = "charges.jsonl"
_ROUNDING = 1e-9


class Usage(Record):
    """Of one call or many. `cached_tokens` are among the `input_tokens`. What is unknown is None."""

    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


def total(calls: Sequence[Usage]) -> Usage:
    """A sum is unknown if any part of it is."""
    columns = {name: [getattr(call, name) for call in calls] for name in Usage.model_fields}
    return Usage(**{name: sum(column) for name, column in columns.items() if None not in column})


def read_charges(run_folder: Path) -> Iterator[Usage]:
    """Every call that a run has made, those of abandoned tasks included."""
    return read_journal(Usage, run_folder / _CHARGES)


@dataclass
class Budget:
    """Shared by all the runs of a command. `spent` starts from what they cost before."""

    limit: float | None = None
    spent: float = 0.0
    has_unpriced_call: bool = False

    def covers(self, cost: float) -> bool:
        return self.limit is None or self.spent + cost <= self.limit + _ROUNDING

    def require(self, expected_cost: float = 0.0) -> None:
        if self.limit is None:
            return
        if self.has_unpriced_call:
            raise Unfinished("the server does not report its tokens, so --max-cost cannot be kept. Leave it out.")
        if not self.covers(max(expected_cost, 2 * _ROUNDING)):
            raise Unfinished(
                f"{dollars(self.spent)} is spent, and --max-cost {self.limit:g} allows no more. Raise it to go on."
            )


class Meter:
    """A predictor's line to the runner: it records what is paid, and tells the user what is going on."""

    def __init__(self, budget: Budget, progress: Progress, save: Callable[[Record], None]) -> None:
        self.budget = budget
        self.notice = progress.notice
        self._progress = progress
        self._save = save
        self._task_costs: list[float] = []
        self._dearest_task = 0.0

    def charge(self, call: Usage) -> None:
        self.budget.spent += call.cost or 0.0
        self.budget.has_unpriced_call |= call.cost is None
        self._progress.spend(call.cost)
        self._save(call)

    def learn(self, task_cost: float | None) -> None:
        if task_cost is not None:
            self._task_costs.append(task_cost)
            self._dearest_task = max(self._dearest_task, task_cost)

    def admits_task(self, under_way: int) -> bool:
        """A task that the limit cuts short is money lost, so one begins only if it is likely to end.

        Under a limit the first task goes alone, to show what one costs. Raises if no more can ever begin.
        """
        if self.budget.limit is None:
            return True
        if under_way:
            return bool(self._task_costs) and self.budget.covers((under_way + 1) * self._dearest_task)
        self.budget.require(fsum(self._task_costs) / max(len(self._task_costs), 1))
        return True


@contextmanager
def metering(run_folder: Path, budget: Budget, progress: Progress, spare: SpareRoom) -> Iterator[Meter]:
    for call in read_charges(run_folder):
        progress.spend(call.cost)
    with append_on_demand(run_folder / _CHARGES, spare) as save:
        yield Meter(budget, progress, save)
