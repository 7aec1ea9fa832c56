"""`habits`: a guess from the history and the class, with no language model.

It weighs each classmate's attempt at the problem by how well it suits the history shown, then answers with the
attempt that scores best against that weighted class, with a likelier failure spliced in on any test that has one.
How much each clue counts is fitted on other students of the same course, as a conditional logit.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import cast

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from misstep.core.records import digest
from misstep.core.text import as_bytes
from misstep.judge.outcomes import Signature, Verdict
from misstep.programming.classmates import Classmates
from misstep.programming.course_extract import CourseExtract
from misstep.programming.kinds import STUDENT_CODING, STUDENT_MISTAKE
from misstep.programming.metrics import same_but_for_space
from misstep.programming.records import HISTORY_LENGTH, Task, Work
from misstep.programming.splicing import spliced

Floats = NDArray[np.float64]
_Error = tuple[int, Signature]

_FOLDS = 5
_MOST_EXAMPLES = 1000
_MOST_CLASSMATES = 200
_RIDGE = 3.0
_PERSONAL_SCALE = 3.0  # Lets the clues about the student take larger weights under the same ridge.
_NOBODY_FITS = 0.02
_RECENCY = 0.7

_WORD = re.compile(rb"[A-Za-z]{3,}")
_SPACE_ENDS_A_LINE = re.compile(rb"[ \t](?:\n|\Z)")
_WAYS = 6


class Habits:
    def __init__(self, extract: CourseExtract, classmates: Classmates) -> None:
        self._extract = extract
        self._works = list(extract.works.values())
        self._items = [classmates.items[work.id] for work in self._works]
        self._marks = [
            frozenset(w.errors(extract.rules).items()) or its for w, its in zip(self._works, self._items, strict=True)
        ]
        self._ways = np.array([_ways_of(work, extract) for work in self._works])
        self._by_problem: dict[str, list[int]] = defaultdict(list)
        self._by_student: dict[str, dict[str, int]] = defaultdict(dict)
        self._by_source: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, work in enumerate(self._works):
            self._by_problem[work.problem_id].append(row)
            self._by_student[work.student_id].setdefault(work.problem_id, row)
            self._by_source[work.problem_id, work.source].append(row)
        self._folds = {student: int(digest(student), 16) % _FOLDS for student in self._by_student}
        self._weights = cache(self._fit)

    def predict(self, task: Task, student_id: str) -> Work | None:
        """`student_id` serves only to hide that student's work. So is the work of whoever wrote the history."""
        copies = [self._by_source[past.problem_id, past.source] for past in task.history]
        authors = [{self._works[row].student_id for row in rows} for rows in copies]
        shown = set.intersection(*authors) if authors else set()
        hidden = {student_id} | (shown if len(shown) == 1 else set())
        others = self._classmates(task.problem.id, hidden)
        if not others:
            return next(
                (w for row in self._by_problem[task.problem.id] if (w := self._works[row]).student_id not in hidden),
                None,
            )
        clues, weights = (
            self._clues([rows[0] for rows in copies], others, hidden),
            self._weights(self._folds[student_id]),
        )
        merits = clues @ weights if len(weights) else np.zeros(len(others))
        votes: dict[Hashable, float] = defaultdict(float)
        for row, odds in zip(others, np.exp(merits - merits.max()), strict=True):
            for item in self._items[row]:
                votes[item] += odds / len(self._items[row])
        worth = {
            row: np.round([sum(votes[item] for item in self._items[row]), merit], 6).tolist()
            for row, merit in zip(others, merits, strict=True)
            if all(self._works[row].outcomes)
        }
        if not worth:
            return None
        work = self._works[max(worth, key=worth.__getitem__)]
        if self._extract.kind in (STUDENT_MISTAKE, STUDENT_CODING):
            likelier = _likelier_failures(cast(dict[_Error, float], votes), work.errors(self._extract.rules))
            work = work.model_copy(update={"source": spliced(work.source, task.problem, likelier)})
        return work

    def _classmates(self, problem_id: str, hidden: set[str]) -> list[int]:
        rows = (row for row in self._by_problem[problem_id] if self._works[row].student_id not in hidden)
        return [row for row in rows if self._items[row]][:_MOST_CLASSMATES]

    def _clues(self, history: Sequence[int], others: list[int], hidden: set[str]) -> Floats:
        """For each attempt: how common it is, its ways of failing, those that the history is prone to, and how far
        its author did the same as the history at the history's problems."""
        recency = _RECENCY ** np.arange(len(history))[::-1]
        prone, same = np.zeros(_WAYS), np.zeros(len(others))
        for past, weight in zip(history, recency / (recency.sum() or 1), strict=True):
            problem_id = self._works[past].problem_id
            peers = [row for row in self._by_problem[problem_id] if self._works[row].student_id not in hidden]
            prone += weight * (self._ways[past] - self._ways[peers].sum(axis=0) / (len(peers) + 1))
            theirs = (self._by_student[self._works[row].student_id].get(problem_id) for row in others)
            overlaps = {
                n: _overlap(self._marks[past], self._marks[row]) for n, row in enumerate(theirs) if row is not None
            }
            if overlaps:
                values = np.array(list(overlaps.values()))
                same[list(overlaps)] += weight * (values - values.mean())
        copies = Counter(self._items[row] for row in others)
        personal = _PERSONAL_SCALE * np.column_stack([self._ways[others] * prone, same])
        return np.column_stack([np.log([copies[self._items[row]] for row in others]), self._ways[others], personal])

    def _fit(self, fold: int) -> Floats:
        hidden = {student for student, its_fold in self._folds.items() if its_fold == fold}
        seen = [row for row, work in enumerate(self._works) if work.student_id not in hidden and self._items[row]]
        clues, scores = [], []
        for row in seen[:: 1 + len(seen) // _MOST_EXAMPLES]:
            work, wanted = self._works[row], self._items[row]
            earlier = [r for r in self._by_student[work.student_id].values() if self._works[r].moment < work.moment]
            others = self._classmates(work.problem_id, hidden | {work.student_id})
            if earlier and others:
                clues.append(self._clues(earlier[-HISTORY_LENGTH:], others, hidden | {work.student_id}))
                scores.append([len(wanted & self._items[other]) / len(wanted) for other in others])
        return _best_weights(np.vstack(clues), scores) if clues else np.zeros(0)


def _likelier_failures(votes: dict[_Error, float], own: dict[int, Signature]) -> dict[int, Signature]:
    """For each test, the failure with most votes, where that is not the attempt's own."""
    ranked = sorted(votes, key=lambda error: (round(votes[error], 6), own.get(error[0]) == error[1], error))
    return {place: failure for place, failure in dict(ranked).items() if own.get(place) != failure}


def _best_weights(clues: Floats, scores: list[list[float]]) -> Floats:
    """Those that give most weight to the attempts that would have scored."""
    sizes = list(map(len, scores))
    starts, example = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    gain = np.concatenate(scores) + _NOBODY_FITS

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        merits = clues @ weights
        odds = np.exp(merits - np.maximum.reduceat(merits, starts)[example])
        total, earned = np.add.reduceat(odds, starts), np.add.reduceat(odds * gain, starts)
        slope = clues.T @ (odds / total[example] - odds * gain / earned[example])
        return np.log(total / earned).sum() + _RIDGE * weights @ weights / 2, slope + _RIDGE * weights

    best: Floats = minimize(loss_and_slope, np.zeros(clues.shape[1]), jac=True, method="L-BFGS-B").x
    return best.round(3)  # The last digits differ from one machine to another.


def _overlap(first: frozenset[Hashable], second: frozenset[Hashable]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def _ways_of(work: Work, extract: CourseExtract) -> Floats:
    tests, rules = extract.problems[work.problem_id].tests, extract.rules
    ways = [
        _ways(error, rules.comparable(as_bytes(tests[n].expected_output))) for n, error in work.errors(rules).items()
    ]
    return np.mean(ways, axis=0) if ways else np.zeros(_WAYS)


def _ways(error: Signature, expected: bytes) -> Sequence[bool]:
    """Ways of failing that carry over from one problem to another."""
    verdict, output = error
    return (
        verdict is not Verdict.WRONG_OUTPUT,
        verdict is Verdict.WRONG_OUTPUT and not output.strip(),
        bool(output) and same_but_for_space(output, expected),
        bool(output) and expected.endswith(b"\n") and not output.endswith(b"\n"),
        bool(_SPACE_ENDS_A_LINE.search(output)) and not _SPACE_ENDS_A_LINE.search(expected),
        len(set(_WORD.findall(output)) - set(_WORD.findall(expected))) > 1,
    )
