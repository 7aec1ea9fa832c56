"""Turns chosen targets into a suite's tasks, keys and extract."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from misstep.core.records import Record, opaque_id
from misstep.core.suite import Suite, SuiteHeader
from misstep.courses.pseudonyms import without_addresses
from misstep.courses.records import CourseRules, Problem
from misstep.programming.classmates import Classmates
from misstep.programming.kinds import CODE_EFFICIENCY
from misstep.programming.records import EXTRACT_PROBLEMS, EXTRACT_RULES, EXTRACT_WORK, Key, Task, TopicRecord, Work


class Evidence(NamedTuple):
    """What a task shows of one student."""

    history: Sequence[Work] = ()
    profile: tuple[TopicRecord, ...] = ()


class ChosenTask(NamedTuple):
    """Where a correct solution is asked for, there is no `target`."""

    id: str
    problem_id: str
    target: Work | None = None
    own: Evidence = Evidence()
    swapped: Evidence = Evidence()


def assemble(
    kind: str,
    seed: str,
    chosen: Iterable[ChosenTask],
    rules: CourseRules,
    problems: Mapping[str, Problem],
    works: Sequence[Work],
    more: Mapping[str, Sequence[Record]] | None = None,
    **header: Any,
) -> Suite:
    """`works` holds every target and history, and the classmates' work. `more` adds files to the extract."""
    classmates = Classmates(works, kind, rules) if kind != CODE_EFFICIENCY else None

    def floor(target: Work) -> float | None:
        if not classmates or not (wanted := classmates.items[target.id]):
            return None
        typical = classmates.representative(target)
        return len(wanted & classmates.items[typical.id]) / len(wanted) if typical else 0.0

    problems = {id: without_addresses(problem) for id, problem in problems.items()}

    def public(task: ChosenTask) -> Task:
        return Task(
            id=task.id,
            kind=kind,
            language=rules.language,
            flags=rules.compile_flags + rules.link_flags,
            compare=rules.compare,
            profile=task.own.profile,
            history=tuple(past.shown(problems[past.problem_id]) for past in task.own.history),
            problem=problems[task.problem_id].public(),
        )

    def key(task: ChosenTask) -> Key:
        return Key(
            id=task.id,
            problem_id=task.problem_id,
            student=opaque_id(seed, "student", task.target.student_id) if task.target else task.id,
            submission_id=task.target.id if task.target else None,
            history_ids=tuple(past.id for past in task.own.history),
            swapped_history_ids=tuple(past.id for past in task.swapped.history),
            swapped_profile=task.swapped.profile,
            floor=floor(task.target) if task.target else None,
        )

    chosen = sorted(chosen, key=lambda task: task.id)
    used = {work.problem_id for work in works} | {task.problem_id for task in chosen}
    extract: dict[str, Sequence[Record]] = {
        EXTRACT_RULES: [rules],
        EXTRACT_PROBLEMS: [problems[id] for id in sorted(used)],
        EXTRACT_WORK: works,
        **(more or {}),
    }
    described = SuiteHeader(
        kind=kind,
        size=len(chosen),
        students=len({task.target.student_id for task in chosen if task.target}),
        about=rules.label,
        public_data=rules.is_public,
        **header,
    )
    return Suite.assemble(described, seed, map(public, chosen), map(key, chosen), extract)
