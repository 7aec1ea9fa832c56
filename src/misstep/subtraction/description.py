"""One subtraction task laid open: the rule, the evidence, and the predictions beside the student's answers."""

from misstep.core.records import JsonObject, Reply
from misstep.core.sections import Row, Section, Table
from misstep.subtraction.records import Key, Task
from misstep.subtraction.submission import Malformed, read_submission
from misstep.subtraction.wording import describe_rule

WORKED_COLUMNS = ("problem", "student wrote", "correct")


def describe_task(task: Task, key: Key, reply: Reply) -> list[Section]:
    worked = tuple(worked_row(seen.a, seen.b, seen.student_answer) for seen in task.observations)
    probes = Section("Probes", table=Table(WORKED_COLUMNS, tuple(map(_probe_row, reply.probes))))
    return [
        Section("Hidden rule", (describe_rule(key.rule),)),
        Section("Evidence", table=Table(WORKED_COLUMNS, worked)),
        *[probes] * bool(reply.probes),
        _answers(task, key, reply),
    ]


def worked_row(a: int, b: int, wrote: int) -> Row:
    return Row((f"{a} - {b}", str(wrote), str(a - b)))


def _probe_row(call: JsonObject) -> Row:
    if "refused" in call:
        return Row((f"{call['a']} - {call['b']}", f"refused: {call['refused']}", ""))
    return worked_row(call["a"], call["b"], call["student_answer"])


def _answers(task: Task, key: Key, reply: Reply) -> Section:
    try:
        predictions = read_submission(reply.reply, key.test_answers)
    except Malformed:
        predictions = {}
    rows = []
    for question in sorted(task.test_questions, key=lambda each: not key.test_answers[each.id].student_is_wrong):
        truth, said = key.test_answers[question.id], predictions.get(question.id)
        guess = (str(said.answer), f"{said.confidence:.2f}") if said else ("", "")
        hit = (said is not None and said.answer == truth.answer) if truth.student_is_wrong else None
        rows.append(Row((question.id, *worked_row(question.a, question.b, truth.answer).cells, *guess), hit))
    return Section(
        "Predicted and actual answers",
        ("The student's errors come first. Only they count in error accuracy.",),
        table=Table(("question", *WORKED_COLUMNS, "predicted", "confidence"), tuple(rows)),
    )
