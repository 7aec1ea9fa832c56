"""Builds a subtraction suite."""

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.progress import Progress
from misstep.core.records import opaque_id
from misstep.core.suite import Suite, SuiteHeader
from misstep.core.track import SuiteRequest
from misstep.subtraction.design import DESIGNS, Design, Drawn, draw_task
from misstep.subtraction.problems import differences, is_familiar, seeded
from misstep.subtraction.reasoners import class_errors
from misstep.subtraction.records import Key, Task

DEFAULT_TASKS = 100
MAX_TASKS = 100_000

_TASK = (
    "A student works subtraction problems in columns, always by the same procedure. "
    "That procedure has a flaw, so some of their answers are wrong. "
    "Work out from their answers what they do, then predict the number that they will write "
    "for each test question, whether it is right or wrong."
)
_INSTRUCTIONS = (
    "End with one JSON object that has an entry for every test question:\n\n"
    '{"predictions": [{"id": "Q01", "answer": <integer>, "confidence": <number from 0 to 1>}, ...]}\n\n'
    '"answer" is what the student will write. "confidence" is your probability that it is exactly that.'
)


def build_suite(request: SuiteRequest, machine: Machine) -> Suite:
    size = request.tasks or DEFAULT_TASKS
    if size > MAX_TASKS:
        raise BadInput(f"--tasks {size} is past the limit of {MAX_TASKS:,}.")
    design = DESIGNS[request.kind]
    tasks, keys = [], []
    with Progress(f"drawing {request.kind}", size, machine) as progress:
        for number in range(size):
            id = opaque_id(request.seed, request.kind, number)
            drawn = draw_task(design, seeded("task", request.seed, request.kind, number))
            tasks.append(_public_task(id, drawn))
            keys.append(_key(tasks[-1], drawn, design))
            progress.advance()
    header = SuiteHeader(kind=request.kind, size=size, students=size, about="simulated students", shareable=True)
    return Suite.assemble(header, request.seed, tasks, keys)


def _public_task(id: str, drawn: Drawn) -> Task:
    observed = zip(drawn.observations.tolist(), drawn.observed_answers.tolist(), strict=True)
    questions = enumerate(drawn.questions.tolist(), 1)
    return Task.model_validate(
        {
            "id": id,
            "task": _TASK,
            "instructions": _INSTRUCTIONS,
            "observations": [{"a": a, "b": b, "student_answer": answer} for (a, b), answer in observed],
            "test_questions": [{"id": f"Q{number:02}", "a": a, "b": b} for number, (a, b) in questions],
        }
    )


def _key(task: Task, drawn: Drawn, design: Design) -> Key:
    wrong = drawn.answers != differences(drawn.questions)
    common, _ = class_errors(drawn.questions[wrong], design)
    columns = drawn.answers.tolist(), wrong.tolist(), is_familiar(drawn.questions).tolist()
    return Key.model_validate(
        {
            "id": task.id,
            "rule": design.population().rules[drawn.rule],
            "test_answers": {
                question.id: {
                    "answer": answer,
                    "student_is_wrong": is_wrong,
                    "domain": "familiar" if familiar else "transfer",
                }
                for question, answer, is_wrong, familiar in zip(task.test_questions, *columns, strict=True)
            },
            "ceiling": {"candidates": drawn.candidates, "best_without_probes": drawn.ceiling},
            "floor": (common == drawn.answers[wrong]).mean(),
        }
    )
