"""How the subtraction track works, for the readers of a report."""

from misstep.core.records import JsonObject
from misstep.core.sections import Section, Table
from misstep.subtraction.description import WORKED_COLUMNS, worked_row
from misstep.subtraction.kinds import CLASSROOM, EASY, HARD
from misstep.subtraction.populations import student_of
from misstep.subtraction.table import Students
from misstep.subtraction.wording import describe_rule

# No suite draws this student: easy ones never have this bug, and hard ones have two.
EXAMPLE_RULE: JsonObject = {"components": [["double_decrement", "ones"]]}
_EXAMPLE_PROBLEMS = [(583, 241), (672, 138), (835, 462), (954, 327), (7461, 2215)]

_STUDENTS = {
    EASY: "Each student has one bug, and shows six worked answers.",
    HARD: "Each student has two bugs that interact, and shows four worked answers, which fit many other students too.",
    CLASSROOM: "Each student has one or two bugs of the kinds recorded in classrooms, and shows four worked answers. "
    "One answer in twenty that they show also has a careless slip.",
}
_METRICS = {
    "error accuracy": "Of the questions that the student gets wrong, the share predicted exactly. Higher is better.",
    "3-digit, 4-5-digit": "The same, on questions of that length.",
    "Brier": "The mean of (confidence - hit)² on the student's errors. Lower is better.",
    "all 40, Brier 40": "Accuracy and Brier on every question, right or wrong.",
    "false alarms": "Of the questions that the student gets right, the share predicted wrong. Lower is better.",
    "calibration": "The gap between confidence and hit rate, in ten bins pooled over the run. Lower is better.",
    "probes used": "Probes that were answered, a task.",
    "probe value": "The error accuracy that bayes reaches from this predictor's probes.",
}


def describe_method(kind: str) -> list[Section]:
    answers = Students.of([student_of(EXAMPLE_RULE)]).solve(_EXAMPLE_PROBLEMS).answers[0].tolist()
    worked = ((a, b, wrote) for (a, b), wrote in zip(_EXAMPLE_PROBLEMS, answers, strict=True))
    return [
        Section(
            "The task",
            (
                "A simulated student subtracts in columns by a hidden, faulty procedure. The predictor sees a few "
                "of their answers, then says what they will write for 40 new questions, each with a confidence.",
                _STUDENTS[kind],
                "The setting is the probe budget: how many problems of its own choice the predictor may first give "
                "the student. It may not ask a test question. The design follows Behavior-Probe's.",
            ),
        ),
        Section(
            "A worked example",
            (f"This student is in no suite. {describe_rule(EXAMPLE_RULE)}",),
            table=Table(WORKED_COLUMNS, tuple(worked_row(*each) for each in worked)),
        ),
        Section(
            "Scoring",
            (
                "A hit is exactly the number that the student writes. A rejected submission counts as 40 misses "
                "made with full confidence.",
            ),
            table=Table.of_terms("column", _METRICS),
        ),
        Section(
            "Baselines",
            ("All but correct know the list of possible bugs, which a model is never told.",),
            table=Table.of_terms(
                "baseline",
                {
                    "bayes": "Knows how the suite is drawn, and gives the answers most likely to score.",
                    "ideal": "The ideal reasoner: all the students who fit the evidence vote.",
                    "classmates": "Gives each question's commonest wrong answer. This is the floor.",
                    "correct": "Gives the right answer.",
                },
            ),
        ),
        Section(
            "Limits",
            (
                "The students are simulated, and steadier than children. A high score shows skill at inferring a "
                "procedure from evidence, not at teaching.",
                "Without probes the ceiling is an expectation, so a score can pass it by luck. Predicting an error "
                "everywhere costs nothing in error accuracy: read it beside false alarms.",
            ),
        ),
    ]
