"""One programming task laid open: the evidence, and the predicted program beside the student's."""

from misstep.core.prompts import quoted
from misstep.core.records import Grade
from misstep.core.sections import Listing, Row, Section, Table
from misstep.courses.records import CourseRules, Test
from misstep.judge.outcomes import Judgement, Outcome, Verdict
from misstep.programming.kinds import EDGE_CASE
from misstep.programming.records import PastAttempt, Task, Work


def describe_task(task: Task, target: Work | None, grade: Grade, rules: CourseRules) -> list[Section]:
    """`task` is as the predictor saw it, so its history may be another student's."""
    detail, problem = grade.detail or {}, task.problem
    theirs = [Listing("The student's", target.source)] if target else []
    sections = [Section(f"Problem: {problem.name or problem.id}", listings=(Listing("", problem.statement),))]
    if task.kind == EDGE_CASE:
        sections += [Section("Code", listings=tuple(theirs)), _named_test(task, target, detail.get("test"))]
    else:
        judged = Judgement.model_validate(detail) if "outcomes" in detail else None
        complaint = (f"The compiler said: {judged.compiler_error}",) if judged and judged.compiler_error else ()
        ours = Listing("Predicted", detail.get("code", "(no code)"))
        sections += [Section("Code", complaint, (ours, *theirs)), _tests(task, target, judged, rules)]
    if task.profile:
        rows = (Row((each.topic, f"{each.pass_rate:.0%}", f"{each.solved_rate:.0%}")) for each in task.profile)
        sections.append(Section("Evidence: topics", table=Table(("topic", "tests passed", "solved"), tuple(rows))))
    return [*sections, *map(_earlier, task.history)]


def _tests(task: Task, target: Work | None, judged: Judgement | None, rules: CourseRules) -> Section:
    errors, rows = target.errors(rules) if target else {}, []
    for place, test in enumerate(task.problem.tests):
        ours = judged.outcomes[place] if judged else None
        cells = (test.id, _given(test), quoted(test.expected_output), _result(ours) if ours else "")
        hit = (ours is not None and ours.signature(rules) == errors[place]) if place in errors else None
        rows.append(Row((*cells, _result(target.outcomes[place])) if target else cells, hit))
    columns = ("test", "input", "expected", "predicted", *["student"] * bool(target))
    return Section("Tests", table=Table(columns, tuple(rows)))


def _named_test(task: Task, target: Work | None, named: int | None) -> Section:
    rows = []
    for place, test in enumerate(task.problem.tests):
        theirs = _result(target.outcomes[place]) if target else ""
        cells = (str(place), _given(test), quoted(test.expected_output), "fails" * (place == named), theirs)
        rows.append(Row(cells, place == named if target and place == target.only_failure else None))
    return Section("Tests", table=Table(("test", "input", "expected", "predicted", "student"), tuple(rows)))


def _earlier(attempt: PastAttempt) -> Section:
    said: tuple[str, ...] = ("It passes every test.",) * attempt.passed_all
    if failure := attempt.first_failure:
        said = (f"First failure: {_result(failure.outcome)}, where {quoted(failure.test.expected_output)} is right.",)
    return Section(f"Evidence: {attempt.name or attempt.problem_id}", said, (Listing("", attempt.source),), folded=True)


def _given(test: Test) -> str:
    return "\n".join(filter(None, [test.code, test.stdin and quoted(test.stdin)]))


def _result(outcome: Outcome | None) -> str:
    if outcome is None:
        return "unstable"
    return quoted(outcome.stdout) if outcome.verdict is Verdict.WRONG_OUTPUT else outcome.verdict.replace("_", " ")
