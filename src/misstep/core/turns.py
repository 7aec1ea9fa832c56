"""The paid calls of tasks that are not finished, so that a resumed task goes on from its last call."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from misstep.core.journal import SpareRoom, append_on_demand, read_journal
from misstep.core.records import JsonObject, Record

_TURNS = "turns.jsonl"


class _Line(Record):
    """It replaces its task's turns from `number` on. With no `turn`, it only drops them."""

    task: str
    repeat: int
    number: int
    turn: JsonObject | None


@dataclass(frozen=True)
class Turns:
    """One task's. Only the predictor that saved a turn knows what it holds."""

    earlier: list[JsonObject] = field(default_factory=list)
    save: Callable[[int, JsonObject | None], None] = lambda number, turn: None


@contextmanager
def keeping_turns(
    run_folder: Path, unasked: Container[tuple[str, int]], spare: SpareRoom
) -> Iterator[Callable[[str, int], Turns]]:
    """Gives the turns of a task and repeat. If the context ends well, every task has its reply, and the file goes."""
    earlier: dict[tuple[str, int], list[JsonObject]] = defaultdict(list)
    for line in read_journal(_Line, run_folder / _TURNS):
        if (line.task, line.repeat) in unasked:
            earlier[line.task, line.repeat][line.number :] = [line.turn] if line.turn else []

    def turns_of(task: str, repeat: int) -> Turns:
        return Turns(
            earlier.pop((task, repeat), []),
            lambda number, turn: save(_Line(task=task, repeat=repeat, number=number, turn=turn)),
        )

    with append_on_demand(run_folder / _TURNS, spare) as save:
        yield turns_of
    (run_folder / _TURNS).unlink(missing_ok=True)
