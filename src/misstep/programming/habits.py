"""`habits`: a guess from the history and the class, with no language model.

It weighs each classmate's attempt at the problem by how well it suits the history shown, then answers with the
attempt that scores best against that weighted class, with a likelier failure spliced in on any test that has one.
How much each clue counts is fitted on other students of the same course, as a conditional logit.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import count, islice
from typing import cast

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from misstep.core.records import digest
from misstep.judge.outcomes import Signature
from misstep.programming.classmates import Classmates
from misstep.programming.course_extract import CourseExtract
from misstep.programming.kinds import STUDENT_CODING, STUDENT_MISTAKE
from misstep.programming.records import HISTORY_LENGTH, Task, Work
from misstep.programming.splicing import spliced
from misstep.programming.ways import WAYS, ways_of_failing

Floats = NDArray[np.float64]
_Mask = NDArray[np.bool_]
_Error = tuple[int, Signature]

_FOLDS = 5
_MOST_EXAMPLES = 1000
_MOST_CLASSMATES = 200
_RIDGE = 3.0
_PERSONAL_SCALE = 3.0  # Lets the clues about the student take larger weights under the same ridge.
_NOBODY_FITS = 0.02
_RECENCY = 0.7


class Habits:
    """Works, students and items are known by their numbers. `hidden` marks the students whose work is not used."""

    def __init__(self, extract: CourseExtract, classmates: Classmates) -> None:
        self._extract = extract
        self._works = works = list(extract.works.values())
        numbers = defaultdict[Hashable, int](count().__next__)
        self._items = [frozenset(numbers[item] for item in classmates.items[work.id]) for work in works]
        errors = [frozenset(numbers[error] for error in work.errors(extract.rules).items()) for work in works]
        self._marks = [failed or its for failed, its in zip(errors, self._items, strict=True)]
        self._meanings = list(numbers)
        self._has_items = np.array([bool(its) for its in self._items])
        self._ways = np.array([ways_of_failing(w, extract.problems[w.problem_id], extract.rules) for w in works])
        self._students = {id: number for number, id in enumerate(dict.fromkeys(work.student_id for work in works))}
        self._authors = np.array([self._students[work.student_id] for work in works])
        self._folds = np.array([int(digest(id), 16) % _FOLDS for id in self._students])
        by_problem: dict[str, list[int]] = defaultdict(list)
        self._by_student: dict[str, dict[str, int]] = defaultdict(dict)
        self._by_source: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for row, work in enumerate(works):
            by_problem[work.problem_id].append(row)
            self._by_student[work.student_id].setdefault(work.problem_id, row)
            self._by_source[work.problem_id, work.source].setdefault(work.student_id, row)
        self._by_problem = {id: np.array(rows) for id, rows in by_problem.items()}
        self._weights = cache(self._fit)

    def predict(self, task: Task, student_id: str) -> Work | None:
        """`student_id` serves only to hide that student's work. So is the work of whoever wrote the history."""
        copies = [self._by_source[past.problem_id, past.source] for past in task.history]
        wrote_all = (id for id in min(copies, key=len, default=()) if all(id in authors for authors in copies))
        shown = list(islice(wrote_all, 2))
        hidden = np.zeros(len(self._students), dtype=np.bool_)
        hidden[[self._students[id] for id in (student_id, *(shown if len(shown) == 1 else ()))]] = True
        if not (others := self._classmates(task.problem.id, hidden)):
            return next((self._works[row] for row in self._peers(task.problem.id, hidden)), None)
        clues = self._clues([next(iter(rows.values())) for rows in copies], others, hidden)
        weights = self._weights(self._folds[self._students[student_id]])
        return self._best_answer(task, others, clues @ weights if len(weights) else np.zeros(len(others)))

    def _best_answer(self, task: Task, others: list[int], merits: Floats) -> Work | None:
        odds: dict[frozenset[int], float] = defaultdict(float)
        for row, its_odds in zip(others, np.exp(merits - merits.max()).tolist(), strict=True):
            odds[self._items[row]] += its_odds
        votes: dict[int, float] = defaultdict(float)
        for items, their_odds in odds.items():
            for item in items:
                votes[item] += their_odds / len(items)
        scores = {items: round(sum(map(votes.__getitem__, items)), 6) for items in odds}
        worth = zip((scores[self._items[row]] for row in others), merits.round(6).tolist(), strict=True)
        best_first = sorted(zip(others, worth, strict=True), key=lambda entry: entry[1], reverse=True)
        work = next((self._works[row] for row, _ in best_first if all(self._works[row].outcomes)), None)
        if work and self._extract.kind in (STUDENT_MISTAKE, STUDENT_CODING):
            errors = ((cast(_Error, self._meanings[item]), weight) for item, weight in votes.items())
            likelier = _likelier_failures(errors, work.errors(self._extract.rules))
            return work.model_copy(update={"source": spliced(work.source, task.problem, likelier)})
        return work

    def _peers(self, problem_id: str, hidden: _Mask) -> NDArray[np.intp]:
        rows = self._by_problem[problem_id]
        return np.compress(~hidden[self._authors[rows]], rows)

    def _classmates(self, problem_id: str, hidden: _Mask) -> list[int]:
        peers = self._peers(problem_id, hidden)
        return list(peers[self._has_items[peers]][:_MOST_CLASSMATES].tolist())

    def _clues(self, history: Sequence[int], others: list[int], hidden: _Mask) -> Floats:
        """For each attempt: how common it is, its ways of failing, those that the history is prone to, and how far
        its author did the same as the history at the history's problems."""
        recency = _RECENCY ** np.arange(len(history))[::-1]
        prone, same = np.zeros(WAYS), np.zeros(len(others))
        their_work = [self._by_student[self._works[row].student_id] for row in others]
        for past, weight in zip(history, recency / (recency.sum() or 1), strict=True):
            problem_id = self._works[past].problem_id
            peers = self._peers(problem_id, hidden)
            prone += weight * (self._ways[past] - self._ways[peers].sum(axis=0) / (len(peers) + 1))
            marks = {n: self._marks[rows[problem_id]] for n, rows in enumerate(their_work) if problem_id in rows}
            if marks:
                overlaps = np.array([_overlap(self._marks[past], theirs) for theirs in marks.values()])
                same[list(marks)] += weight * (overlaps - overlaps.mean())
        copies = Counter(self._items[row] for row in others)
        personal = _PERSONAL_SCALE * np.column_stack([self._ways[others] * prone, same])
        return np.column_stack([np.log([copies[self._items[row]] for row in others]), self._ways[others], personal])

    def _fit(self, fold: int) -> Floats:
        in_fold = self._folds == fold
        seen = np.flatnonzero(~in_fold[self._authors] & self._has_items).tolist()
        clues, scores = [], []
        for row in seen[:: 1 + len(seen) // _MOST_EXAMPLES]:
            work, wanted, hidden = self._works[row], self._items[row], in_fold.copy()
            hidden[self._authors[row]] = True
            earlier = [r for r in self._by_student[work.student_id].values() if self._works[r].moment < work.moment]
            others = self._classmates(work.problem_id, hidden)
            if earlier and others:
                clues.append(self._clues(earlier[-HISTORY_LENGTH:], others, hidden))
                scores.append([len(wanted & self._items[other]) / len(wanted) for other in others])
        return _best_weights(np.vstack(clues), scores) if clues else np.zeros(0)


def _likelier_failures(votes: Iterable[tuple[_Error, float]], own: dict[int, Signature]) -> dict[int, Signature]:
    """For each test, the failure with most votes, where that is not the attempt's own."""
    ranked = sorted((round(weight, 6), own.get(error[0]) == error[1], error) for error, weight in votes)
    likeliest = dict(error for *_, error in ranked)
    return {place: failure for place, failure in likeliest.items() if own.get(place) != failure}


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


def _overlap(first: frozenset[int], second: frozenset[int]) -> float:
    both = len(first & second)
    return both / (len(first) + len(second) - both) if first or second else 1.0
