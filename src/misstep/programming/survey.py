"""Judges a course until it has given the tasks that were asked for."""

from collections.abc import Iterable, Sequence
from itertools import islice

from misstep.core.machine import Machine
from misstep.core.parallel import map_counting, map_with_progress
from misstep.core.progress import Progress
from misstep.core.records import digest
from misstep.core.track import SuiteRequest
from misstep.programming import agreement
from misstep.programming.kinds import SELECTIONS
from misstep.programming.targets import TargetSearch
from misstep.programming.timelines import Attempt, Coursework, Timeline

# With --tasks, the class is a sample too.
_SMALLEST_CLASS = 60
_CLASSMATES_A_PROBLEM = 16

_STUDENTS_BEFORE_A_CHECK = 10


class Survey:
    """What is judged never depends on timing: each step judges a fixed set, and ends before the next begins."""

    def __init__(self, coursework: Coursework, students: Sequence[str], request: SuiteRequest, machine: Machine):
        self._coursework = coursework
        self._jobs = coursework.judge.jobs
        self._title = f"judging {coursework.course.rules.label}"
        self._request = request
        self._machine = machine
        self._selection = SELECTIONS[request.kind]
        self._students = self._drawn(students) if request.tasks else students
        self.searches: list[TargetSearch] = []
        self.timelines: list[Timeline] = []
        if request.tasks:
            self._find_some(request.tasks)
        else:
            self._find_all()
        searched = {search.timeline.student_id for search in self.searches}
        others = [student for student in self._drawn(coursework.log.students) if student not in searched]
        self.timelines += map(
            self._timeline, others[: max(0, _SMALLEST_CLASS - len(searched))] if request.tasks else others
        )

    def judged(self) -> list[Attempt]:
        return [attempt for timeline in self.timelines for attempt in timeline.attempts if attempt.judgement]

    def judge_classmates(self, problem_ids: Iterable[str]) -> None:
        pick, most = self._selection.target, _CLASSMATES_A_PROBLEM if self._request.tasks else None
        series = [
            (timeline, id)
            for id in problem_ids
            for timeline in islice((t for t in self.timelines if t.may_have(pick, id)), most)
        ]
        map_with_progress(
            "judging classmates", lambda each: each[0].first(pick, each[1]), series, self._jobs, self._machine
        )

    def _find_all(self) -> None:
        target, history, _ = self._selection
        self.timelines += map(self._timeline, self._students)
        steps = [
            [(t, pick, id) for t in part for id in t.series for pick in dict.fromkeys([target, history])]
            for part in (self.timelines[:_STUDENTS_BEFORE_A_CHECK], self.timelines[_STUDENTS_BEFORE_A_CHECK:])
        ]
        with Progress(self._title, sum(map(len, steps)), self._machine) as progress:
            for series in steps:
                self._stop_if_hopeless()
                map_counting(lambda each: each[0].first(each[1], each[2]), series, self._jobs, progress)
        for timeline in self.timelines:
            found = filter(None, (timeline.first(target, id) for id in timeline.series))
            # Latest first, which keeps the most targets where none may be in another's history.
            self._search(timeline, [a.problem_id for a in sorted(found, key=lambda a: a.place, reverse=True)])
        map_with_progress("profiling students", TargetSearch.find_all, self.searches, self._jobs, self._machine)

    def _find_some(self, wanted: int) -> None:
        """One from each student in turn, since more students give narrower intervals than more tasks do."""
        unseen = iter(self._students)
        waiting: list[TargetSearch] = []
        found = 0
        with Progress(self._title, wanted, self._machine) as progress:
            while found < wanted:
                self._stop_if_hopeless()
                room = wanted - found if self.searches else min(wanted, _STUDENTS_BEFORE_A_CHECK)
                turn = [self._search_at_random(student) for student in islice(unseen, room)]
                if not turn:
                    turn, waiting = waiting[:room], waiting[room:]
                if not turn:
                    return
                results = map_counting(TargetSearch.find_one, turn, self._jobs, progress, counts=bool)
                waiting += (search for search, has_one in zip(turn, results, strict=True) if has_one)
                found += sum(results)

    def _search_at_random(self, student: str) -> TargetSearch:
        timeline = self._timeline(student)
        self.timelines.append(timeline)
        likely = (id for id in timeline.series if timeline.may_have(self._selection.target, id))
        return self._search(timeline, sorted(likely, key=lambda id: digest(self._request.seed, "draw", student, id)))

    def _search(self, timeline: Timeline, problem_ids: list[str]) -> TargetSearch:
        search = TargetSearch(timeline, problem_ids, self._selection, self._coursework, self._request.shareable)
        self.searches.append(search)
        return search

    def _timeline(self, student: str) -> Timeline:
        return Timeline(student, self._coursework)

    def _drawn(self, students: Iterable[str]) -> list[str]:
        seed = self._request.seed if self._request.tasks else ""
        return sorted(students, key=lambda student: digest(seed, "student", student))

    def _stop_if_hopeless(self) -> None:
        if not self._request.accept_disagreement and agreement.is_hopeless(judged := self.judged()):
            agreement.require_agreement(judged, "submissions judged so far", self._coursework.course, sampled=True)
