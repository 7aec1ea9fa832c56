"""What a page says of its own statistics."""

from misstep.core.sections import Section, Table
from misstep.report.wording import PRIVILEGED, THESE_PROBLEMS

HOW_TO_READ = (
    Section(
        "Is a gap real?",
        (
            "A score is a mean over tasks, with the repeats of a task averaged first. Its standard error is clustered "
            "by student, since one student's tasks are alike. The 95% interval of a share is Wilson's, at the "
            f"effective number of tasks. {THESE_PROBLEMS}",
            "Every pair of ranked runs is tested on the same tasks, with Holm's correction for the number of pairs. "
            "A rank such as 1-3 gives the places that a run could hold. Pairing can tell two runs apart even where "
            "their intervals overlap. Runs on different suites or probe budgets are never ranked together.",
        ),
    ),
    Section(
        "Marks",
        table=Table.of_terms(
            "mark",
            {
                "privileged": f"Unranked: {PRIVILEGED}.",
                "incomplete": "Unranked: its scores cover only the tasks that are done.",
                "history swapped, none": "Unranked: a control for the run above it.",
                "open to contamination": "The suite's seed or data is public, so a model may have seen the answers.",
                "floor": "The best baseline that knows nothing of the student.",
                "ceiling": "The most that can be scored.",
            },
        ),
    ),
)
