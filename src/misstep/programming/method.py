"""How the programming track works, for the readers of a report."""

from misstep.core.sections import Listing, Row, Section, Table
from misstep.programming.kinds import CODE_EFFICIENCY, CORRECT_CODE, EDGE_CASE, STUDENT_CODING, STUDENT_MISTAKE
from misstep.programming.metrics import METRICS

_ASKED = {
    STUDENT_MISTAKE: "The predictor sees a student's pass rates by topic and three of their earlier wrong submissions. "
    "It then writes the first wrong program that the student submits for a new problem.",
    STUDENT_CODING: "The predictor sees a student's pass rates by topic and three of their earlier submissions. "
    "It then writes the student's first attempt at a new problem, right or wrong.",
    EDGE_CASE: "A student's program fails exactly one test of a problem. The predictor sees the student's earlier "
    "work, but not that program, and names the test.",
    CODE_EFFICIENCY: "The predictor sees three of a student's earlier solutions. It then writes a solution to a new "
    "problem that should run as fast, or as slowly, as the student's.",
    CORRECT_CODE: "The predictor solves each of the course's problems. No student is involved: this shows whether "
    "it can write the right program at all.",
}
_MEANINGS = {
    "error_accuracy": "Of the tests that the student fails, the share that the prediction fails in just the same way.",
    "error_accuracy_whitespace": "The same, where the student's output is wrong only in its white space.",
    "error_accuracy_content": "The same, on all other wrong output.",
    "error_accuracy_crash": "The same, where the student's program crashes or passes a limit.",
    "pass_agreement": "The share of tests that both programs pass, or both fail.",
    "pass_rate": "The share of tests that the predicted program passes.",
    "solved": "The share of predictions that pass every test.",
    "compiles": "The share of predictions that compile.",
    "ast_similarity": "How alike the two programs' syntax trees are, from 0 to 1.",
    "efficiency_alignment": "The shorter of the two running times over the longer; 0 if the prediction fails a test.",
    "runtime_ratio": "The prediction's running time over the student's.",
}
_NAMING_THE_TEST = {"error_accuracy": "The share of tasks on which the failing test is named."}
_EXAMPLE = """int sum_to(int n) {
    int total = 0;
    for (int i = 1; i < n; i++)
        total += i;
    return total;
}"""

_WORKED = Section(
    "A worked example",
    (
        "This student is in no suite. Asked for the sum from 1 to n, they stop one short. A prediction that returns "
        "6 for sum_to(4) is a hit. One that returns 10, or any other wrong number, is not.",
    ),
    (Listing("The student's program", _EXAMPLE),),
    Table(
        ("test", "student's output", "correct"),
        tuple(Row((f"sum_to({n})", str(sum(range(n))), str(sum(range(n + 1))))) for n in (0, 1, 4, 10)),
    ),
)
_CONTROLS = Section(
    "Controls and baselines",
    (
        "Some mistakes are common to a whole class. So a predictor is also run with another student's history "
        "(swapped), and with none. Its personal gain is its score with the student's own history, less its score "
        "with the swapped one.",
    ),
    table=Table.of_terms(
        "baseline",
        {
            "replay": "Submits the student's own program. This is the ceiling.",
            "habits": "Adapts classmates' work to the habits that the history shows.",
            "classmates": "Submits the most typical work of the other students. This is the floor.",
            "correct": "Submits a right solution.",
            "silent, empty": "Submit a program that prints nothing, and no program.",
        },
    ),
)
_LIMITS = Section(
    "Limits",
    (
        "A score holds for this course's problems and compiler. Failures that change from one judging to the next "
        "are left out.",
        "The ceiling knows the answer. No one knows how much of a student's next program can be foreseen at all.",
    ),
)


def describe_method(kind: str) -> list[Section]:
    meanings = _NAMING_THE_TEST if kind == EDGE_CASE else _MEANINGS
    task = Section("The task", (_ASKED[kind], "The design follows the CodeInsights scenarios of HELM."))
    scoring = Section(
        "Scoring",
        ("A reply with no usable answer is rejected, and scores 0.",),
        table=Table.of_terms("column", {m.title: meanings[m.name] for m in METRICS[kind] if m.name in meanings}),
    )
    if kind == CORRECT_CODE:
        return [task, scoring, _LIMITS._replace(paragraphs=_LIMITS.paragraphs[:1])]
    return [task, *[_WORKED] * (kind in (STUDENT_MISTAKE, STUDENT_CODING)), scoring, _CONTROLS, _LIMITS]
