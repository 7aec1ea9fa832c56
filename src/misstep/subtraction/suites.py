"""Builds a subtraction suite."""

from collections.abc import Iterator

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.progress import Progress
from misstep.core.records import JsonObject, digest, opaque_id
from misstep.core.suite import Suite, SuiteHeader
from misstep.core.track import SuiteRequest
from misstep.subtraction.design import Design, Drawn
from misstep.subtraction.kinds import DESIGNS
from misstep.subtraction.problems import differences, is_familiar, seeded
from misstep.subtraction.procedure import Integers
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
_ABOUT_SLIPS = (
    " Now and then an answer that they show you also has a careless slip in it. "
    "They make no slips on the test questions."
)
INSTRUCTIONS = (
    "End with one JSON object that has an entry for every test question:\n\n"
    '{"predictions": [{"id": "Q01", "answer": <integer>, "confidence": <number from 0 to 1>}, ...]}\n\n'
    '"answer" is what the student will write. "confidence" is your probability that it is exactly that.'
)


def build_suite(request: SuiteRequest, machine: Machine) -> Suite:
    size = request.tasks or DEFAULT_TASKS
    if size > MAX_TASKS:
        raise BadInput(f"--tasks {size} is past the limit of {MAX_TASKS:,}.")
    design = DESIGNS[request.kind]
    drawn: dict[str, Drawn] = {}
    floors: dict[str, float] = {}
    with Progress(f"drawing {request.kind}", size, machine) as progress:
        for number in range(size):
            id = opaque_id(request.seed, request.kind, number)
            task = drawn[id] = design.draw(seeded("task", request.seed, request.kind, number))
            floors[id] = floor_of(task.questions, task.answers, design)
            progress.advance()
    header = SuiteHeader(kind=request.kind, size=size, students=size, about="simulated students", shareable=True)
    # Records are many times larger than the arrays, so each is made only as it is written.
    tasks = (_public_task(id, task, design) for id, task in drawn.items())
    keys = (_key(id, task, floors[id], request.seed) for id, task in drawn.items())
    return Suite.assemble(header, request.seed, tasks, keys)


def floor_of(questions: Integers, answers: Integers, design: Design) -> float:
    wrong = answers != differences(questions)
    common, _ = class_errors(questions[wrong], design)
    return float((common == answers[wrong]).mean())


def key_answers(questions: Integers, answers: Integers) -> Iterator[JsonObject]:
    wrong, familiar = answers != differences(questions), is_familiar(questions)
    for answer, is_wrong, short in zip(answers.tolist(), wrong.tolist(), familiar.tolist(), strict=True):
        yield {"answer": answer, "student_is_wrong": is_wrong, "domain": "familiar" if short else "transfer"}


def _question_ids(drawn: Drawn) -> list[str]:
    return [f"Q{number:02}" for number in range(1, len(drawn.questions) + 1)]


def _public_task(id: str, drawn: Drawn, design: Design) -> Task:
    observed = zip(drawn.observations.tolist(), drawn.observed_answers.tolist(), strict=True)
    questions = zip(_question_ids(drawn), drawn.questions.tolist(), strict=True)
    return Task.model_validate(
        {
            "id": id,
            "task": _TASK + _ABOUT_SLIPS * bool(design.slip_rate),
            "instructions": INSTRUCTIONS,
            "observations": [{"a": a, "b": b, "student_answer": answer} for (a, b), answer in observed],
            "test_questions": [{"id": name, "a": a, "b": b} for name, (a, b) in questions],
        }
    )


def _key(id: str, drawn: Drawn, floor: float, seed: str) -> Key:
    return Key.model_validate(
        {
            "id": id,
            "rule": drawn.rule,
            "test_answers": dict(zip(_question_ids(drawn), key_answers(drawn.questions, drawn.answers), strict=True)),
            # Rounded, since the last digits of a sum differ between machines and would change the fingerprint.
            "ceiling": {"candidates": drawn.candidates, "best_without_probes": round(drawn.ceiling, 8)},
            "floor": floor,
            "slip_seed": digest("slips", seed, id)[:16],
        }
    )
