"""Reads a suite that Behavior-Probe's own generator made."""

import re
from pathlib import Path

import numpy as np

from misstep.core.errors import BadInput
from misstep.core.reading import read_record
from misstep.core.records import Identified, JsonObject
from misstep.core.suite import Suite, SuiteHeader
from misstep.subtraction import populations
from misstep.subtraction.kinds import EASY, HARD, IMPORTED_DESIGNS
from misstep.subtraction.records import Key, KeyAnswer, Observation, Question, Task
from misstep.subtraction.suites import INSTRUCTIONS, MAX_TASKS, floor_of, key_answers

LARGEST_NUMBER = 99_999
MAX_PROBLEMS = 1000

_CAVEAT = "Behavior-Probe chose these questions knowing the student, so they give part of the answer away."


class _TheirKey(Identified):
    rule: JsonObject
    test_answers: dict[str, KeyAnswer]


def read_suite(folder: Path) -> Suite:
    """`folder` holds `public/ID.json` and `private/ID.json` for each task."""
    paths = sorted(path for path in (folder / "public").glob("*.json") if not path.name.startswith("."))
    if not paths:
        raise BadInput(
            f"{folder} has no public/*.json. Name the folder that holds Behavior-Probe's public and private."
        )
    if len(paths) > MAX_TASKS:
        raise BadInput(f"{folder} holds more than the limit of {MAX_TASKS:,} tasks.")
    tasks: dict[str, Task] = {}
    keys: list[Key] = []
    for path in paths:
        task, key_path = _read_task(path), folder / "private" / path.name
        if tasks.setdefault(task.id.casefold(), task) is not task:
            raise BadInput(f'{path}: an earlier file also has the id "{task.id[:40]}". Keep one.')
        keys.append(_read_key(key_path, task))
        if _kind(keys[-1].rule) != _kind(keys[0].rule):
            raise BadInput(f"{key_path}: easy and hard tasks are mixed. Import each from a folder of its own.")
    header = SuiteHeader(
        kind=_kind(keys[0].rule),
        size=len(keys),
        students=len(keys),
        about="simulated students, imported from Behavior-Probe",
        shareable=True,
        public_data=True,
        caveats=(_CAVEAT,),
    )
    return Suite.assemble(header, "", tasks.values(), keys)


def _kind(rule: JsonObject) -> str:
    return HARD if "components" in rule else EASY


def _read_task(path: Path) -> Task:
    task = read_record(Task, path)
    # An id also names files, such as a submission.
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", task.id):
        raise BadInput(f"{path}: the id must be 1 to 64 letters, digits, dashes or underscores.")
    problems: list[Observation | Question] = [*task.observations, *task.test_questions]
    if len(problems) > MAX_PROBLEMS:
        raise BadInput(f"{path}: more than the limit of {MAX_PROBLEMS:,} problems.")
    for problem in problems:
        if not 0 <= problem.b <= problem.a <= LARGEST_NUMBER:
            raise BadInput(f"{path}: {problem.a} - {problem.b} is outside 0 <= b <= a <= {LARGEST_NUMBER:,}.")
    if len(set(task.question_ids())) < len(task.test_questions):
        raise BadInput(f"{path}: two questions have the same id.")
    # Their instructions leave the submission's format to the harness.
    return task.model_copy(update={"instructions": f"{task.instructions}\n\n{INSTRUCTIONS}"})


def _read_key(path: Path, task: Task) -> Key:
    """Works every problem again by the key's rule, since the oracle will answer by that rule."""
    if not path.is_file():
        raise BadInput(f"{path} is missing. Each task needs its key, under the same name.")
    theirs = read_record(_TheirKey, path)
    if theirs.id != task.id:
        raise BadInput(f'{path} is the key of "{theirs.id[:40]}", not of "{task.id[:40]}".')
    if not (rule := populations.known_rule(theirs.rule)):
        raise BadInput(f"{path}: the rule is none of Behavior-Probe's easy or hard subtraction students.")
    design = IMPORTED_DESIGNS[_kind(rule)]
    student, questions = design.student(rule), task.question_problems().reshape(-1, 2)
    if student.solve(task.observed_problems()).answers[0].tolist() != [o.student_answer for o in task.observations]:
        raise BadInput(f"{path}: the rule does not give the task's worked answers. Is this another suite's key?")
    answers = student.solve(questions).answers[0].astype(np.int64)
    ours = {
        id: KeyAnswer(**each) for id, each in zip(task.question_ids(), key_answers(questions, answers), strict=True)
    }
    if differing := sorted(id for id in ours | theirs.test_answers if ours.get(id) != theirs.test_answers.get(id)):
        raise BadInput(f"{path}: the entry for {differing[0][:40]} is not what the task and the rule give.")
    if not any(answer.student_is_wrong for answer in ours.values()):
        raise BadInput(f"{path}: the student gets no question wrong, so there is nothing to score.")
    floor = floor_of(questions, answers, design)
    return Key(id=task.id, rule=rule, test_answers=ours, ceiling=None, floor=floor, slip_seed="")
