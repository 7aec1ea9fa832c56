"""A run's tasks laid open, for `show` and the private page."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from misstep.core.records import JsonObject, Reply, SavedGrade
from misstep.core.run import Run
from misstep.core.sections import Listing, Row, Section, Table
from misstep.core.track import Track
from misstep.report.wording import number


@dataclass(frozen=True)
class Cases:
    """`track` is the suite's, or the reason why the suite cannot be read."""

    run: Run
    track: Track | str

    def describe(self, only: str | None = None) -> Iterator[tuple[Reply, list[Section]]]:
        """Each saved reply, or those to one task, with what there is to say of it."""
        grades = {(grade.task, grade.repeat): grade for grade in self.run.grades() if only in (None, grade.task)}
        for reply in self.run.replies():
            if only in (None, reply.task):
                yield reply, [*self._findings(reply, grades.get((reply.task, reply.repeat))), *_exchange(reply)]

    def _findings(self, reply: Reply, grade: SavedGrade | None) -> list[Section]:
        if grade is None:
            return [Section("Scores", ("This reply is not graded yet. The same command resumes the run.",))]
        said = [f"Rejected: {grade.invalid}."] * (grade.invalid is not None)
        said += [f"Counted among: {grade.note}."] * bool(grade.note)
        shown = [m for m in self.run.header.metrics if m.in_table and not m.group and m.name in grade.metrics]
        values = Row(tuple(number(grade.metrics[m.name], m) + "%" * m.percent for m in shown))
        table = Table(tuple(metric.title for metric in shown), (values,)) if shown else None
        scores = Section("Scores", tuple(said), table=table)
        if isinstance(self.track, str):
            probes = Listing("", "\n".join(json.dumps(call, ensure_ascii=False) for call in reply.probes))
            missing = Section("The evidence and the key cannot be shown", (self.track,))
            return [scores, missing, *[Section("Probes", listings=(probes,))] * bool(reply.probes)]
        return [scores, *self.track.describe(reply, grade, self.run.header.view)]


def _exchange(reply: Reply) -> Iterator[Section]:
    if reply.prompt is not None:
        yield Section("Prompt", listings=(Listing("", reply.prompt),), folded=True)
    if reply.transcript:
        turns = "\n\n".join(turn for message in reply.transcript for turn in _turns(message))
        yield Section("Transcript", listings=(Listing("", turns),), folded=True)
    ending = (f"Stop reason: {reply.stop_reason}.",) * bool(reply.stop_reason)
    yield Section("Reply", ending, (Listing("", reply.reply),), folded=True)


def _turns(message: JsonObject) -> Iterator[str]:
    """A chat model's message has parts. Any other is shown as it was saved."""
    parts = message.get("parts")
    for part in parts if isinstance(parts, list) else [message]:
        if isinstance(part, dict) and "part_kind" in part:
            heading = f"{part['part_kind']} {part.get('tool_name', '')}".strip()
            yield f"[{heading}]\n{_as_text(part.get('content', part.get('args', '')))}"
        else:
            yield _as_text(part)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
