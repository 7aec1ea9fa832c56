"""Says a student's hidden rule in plain words."""

from collections.abc import Sequence

from misstep.core.records import JsonObject
from misstep.subtraction.classroom.catalogue import BY_NAME
from misstep.subtraction.populations import student_of
from misstep.subtraction.procedure import Bug, Trigger

_DOES = {
    Bug.SMALLER_FROM_LARGER: "takes the smaller printed digit from the larger",
    Bug.FORGET_DECREMENT: "adds ten without reducing the next digit",
    Bug.WRITE_ZERO: "writes 0",
    Bug.BORROW_SKIP: "borrows from two columns to the left",
    Bug.DOUBLE_DECREMENT: "reduces the next digit by 2",
    Bug.WRITE_BOTTOM: "copies the bottom digit",
}
_WHERE = {
    Trigger.ANY: "in any column",
    Trigger.ONES: "in the ones column",
    Trigger.TENS: "in the tens column",
    Trigger.HIGH: "from the hundreds column up",
    Trigger.NEXT_ZERO: "if the next top digit is 0",
    Trigger.INCOMING: "if the column has been borrowed from",
    Trigger.BIG_BOTTOM: "if the bottom digit is 7 or more",
    Trigger.TOP_ZERO: "if the top digit is 0",
}


def describe_rule(rule: JsonObject) -> str:
    """A key's `rule`, of any subtraction suite, as a sentence or two."""
    if "catalogue" in rule:
        return describe_bugs(rule["catalogue"])
    habits = (f"{_DOES[bug]} {_WHERE[trigger]}" for bug, trigger in student_of(rule))
    return f"Where a borrow is needed, {'; failing that, '.join(habits)}."


def describe_bugs(names: Sequence[str]) -> str:
    return " ".join(BY_NAME[name].words for name in names) or "Subtracts correctly."
