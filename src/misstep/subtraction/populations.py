"""The 13 easy and 2,304 hard students of Behavior-Probe, in its canonical order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress, permutations, product

import numpy as np

from misstep.core.records import JsonObject
from misstep.subtraction.problems import differences, is_familiar, random_problems, seeded
from misstep.subtraction.procedure import Bug, Component, Integers, Student, Trigger
from misstep.subtraction.table import Students, group_alike

COMPONENTS = [Component(bug, trigger) for bug, trigger in product(Bug, Trigger)]

_EASY_BUGS = (Bug.SMALLER_FROM_LARGER, Bug.FORGET_DECREMENT, Bug.WRITE_ZERO)
_EASY_SCOPES = {
    "any": Trigger.ANY,
    "ones_only": Trigger.ONES,
    "tens_only": Trigger.TENS,
    "next_digit_zero": Trigger.NEXT_ZERO,
}
_MIN_WRONG_SHARE = 0.25
_MIN_FAMILIAR_WRONG_SHARE = 0.06


def student_of(rule: JsonObject) -> Student:
    """The student that a key's `rule` describes, in either suite's spelling."""
    if "components" in rule:
        return tuple(Component(Bug(bug), Trigger(trigger)) for bug, trigger in rule["components"])
    if rule["bug"] == "zero_bridge":
        # Cancelling a debt that lands on a 0 is the same as never passing one on to a 0.
        return (Component(Bug.FORGET_DECREMENT, Trigger.NEXT_ZERO),)
    return (Component(Bug(rule["bug"]), _EASY_SCOPES[rule["scope"]]),)


@dataclass(frozen=True)
class Population:
    rules: Sequence[JsonObject]
    interacting_only: bool

    @cached_property
    def students(self) -> Students:
        return Students.of([student_of(rule) for rule in self.rules])

    @cached_property
    def behaviours(self) -> list[list[int]]:
        """The students, grouped by what they answer to every problem."""
        return group_alike(self.students.solve(_telling_problems()).answers)

    @cached_property
    def drawable(self) -> list[list[int]]:
        """The behaviours that a task may be about.

        In the hard suite both bugs must show, more than a quarter of the answers must be wrong, and
        enough of the 3-digit ones to fill a task.
        """
        if not self.interacting_only:
            return self.behaviours
        pairs = [group for group in self.behaviours if len(self.rules[group[0]]["components"]) > 1]
        problems = random_problems(seeded("wrong share"), {3: 360, 4: 200, 5: 100})
        answers, valid = self.students.select([group[0] for group in pairs]).solve(problems)
        wrong = (answers != differences(problems)) & valid
        often = wrong.sum(axis=1) > _MIN_WRONG_SHARE * valid.sum(axis=1)
        early = wrong[:, is_familiar(problems)].mean(axis=1) > _MIN_FAMILIAR_WRONG_SHARE
        return list(compress(pairs, often & early))

    @cached_property
    def drawable_students(self) -> Students:
        return self.students.select([group[0] for group in self.drawable])


def _telling_problems() -> Integers:
    """Five-digit problems so rich in zeros and borrowing that they tell all behaviours apart."""
    random = seeded("telling problems")
    places = 10 ** np.arange(5, dtype=np.int64)
    tops = random.choice([0, 0, 0, 1, 2, 3, 5, 8], (600, 5))
    tops[:, -1] = random.choice([1, 2, 9], len(tops))
    pairs = np.column_stack([tops @ places, random.choice([0, 0, 1, 2, 4, 6, 7, 9], tops.shape) @ places])
    return pairs[differences(pairs) >= 0]


@cache
def easy() -> Population:
    rules = [{"bug": bug.value, "scope": scope} for bug, scope in product(_EASY_BUGS, _EASY_SCOPES)]
    return Population([*rules, {"bug": "zero_bridge", "scope": "any"}], interacting_only=False)


@cache
def hard() -> Population:
    named = [[bug.value, trigger.value] for bug, trigger in COMPONENTS]
    students = [*permutations(named, 1), *permutations(named, 2)]
    return Population([{"components": list(parts)} for parts in students], interacting_only=True)


def known_rule(rule: JsonObject) -> JsonObject | None:
    """The easy or hard student that a rule from outside names, without fields that mean nothing here."""
    if isinstance(parts := rule.get("components"), list):
        # A repeated component acts as a single one.
        plain: JsonObject = {"components": parts[:1] if parts[:1] == parts[1:] else parts}
        return plain if plain in hard().rules else None
    plain = {"bug": rule.get("bug"), "scope": rule.get("scope", "any")}
    return plain if plain in easy().rules else None


@cache
def hard_unfiltered() -> Population:
    return replace(hard(), interacting_only=False)
