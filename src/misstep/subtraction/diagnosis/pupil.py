"""One pupil's diagnosis."""

from collections.abc import Sequence

import numpy as np

from misstep.subtraction.classroom.columns import NO_ANSWER, Pupils
from misstep.subtraction.classroom.population import Bugs, behaviours
from misstep.subtraction.diagnosis.choosing import ask_next
from misstep.subtraction.diagnosis.inference import Posterior, infer
from misstep.subtraction.diagnosis.records import Attempt, Diagnosis, PupilDiagnosis, Result
from misstep.subtraction.diagnosis.working import work_through
from misstep.subtraction.wording import describe_bugs

MAX_DIAGNOSES = 3
NEXT_PROBLEMS = 3
_WORTH_LISTING = 0.02
_MISTAKES_TO_BE_CLOSE = 3


def diagnose_pupil(pupil: str, attempts: Sequence[Attempt]) -> PupilDiagnosis:
    # Sorted, so that the order of the rows changes nothing.
    attempts = sorted(attempts, key=lambda attempt: (attempt.a, attempt.b, str(attempt.answer)))
    posterior = infer(attempts)
    unexplained = float(posterior.erratic.sum())
    blank = np.array([attempt.answer is None for attempt in attempts])
    wrong = ~blank & np.array([attempt.answer != attempt.a - attempt.b for attempt in attempts])
    diagnoses, closest = [], None
    result: Result
    if blank.all():
        result = "unanswered"
    elif unexplained < 0.5:
        # Rounded, so that procedures that fit equally well come in the catalogue's order.
        best, *others = np.argsort(-posterior.steady.round(12), kind="stable")[:MAX_DIAGNOSES].tolist()
        listed = [best, *(row for row in others if posterior.steady[row] >= _WORTH_LISTING)]
        diagnoses = [_diagnosis(row, posterior, attempts) for row in listed]
        result = "bugs" if diagnoses[0].bugs else "correct"
    else:
        result, row = "unexplained", int(posterior.erratic.argmax())
        if posterior.gives[row, wrong].sum() >= max(_MISTAKES_TO_BE_CLOSE, wrong.sum() / 2):
            closest = _diagnosis(row, posterior, attempts)
    return PupilDiagnosis(
        pupil=pupil,
        result=result,
        diagnoses=tuple(diagnoses),
        unexplained=round(unexplained, 4),
        closest=closest,
        ask_next=tuple(ask_next(posterior.steady + posterior.erratic, attempts, NEXT_PROBLEMS)),
        right=int((~blank & ~wrong).sum()),
        wrong=int(wrong.sum()),
        blank=int(blank.sum()),
    )


def _diagnosis(row: int, posterior: Posterior, attempts: Sequence[Attempt]) -> Diagnosis:
    bugs, gives = behaviours().bugs[row], posterior.gives[row].tolist()
    names = tuple(bug.name for bug in bugs)
    given = [attempt for attempt, fits in zip(attempts, gives, strict=True) if fits]
    slips = tuple(each for each, fits in zip(attempts, gives, strict=True) if not fits and each.answer is not None)
    return Diagnosis(
        bugs=names,
        # Rounded down, so that the probabilities never add up to more than 1.
        probability=int(posterior.steady[row] * 10_000) / 10_000,
        words="Subtracts correctly, with slips." if slips and not bugs else describe_bugs(names),
        slips=slips,
        worked=work_through(bugs, _clearest(bugs, given)) if given else None,
    )


def _clearest(bugs: Bugs, attempts: Sequence[Attempt]) -> Attempt:
    """The first of the answers that need most of the bugs. For correct work, the first with a borrow."""
    if not bugs:
        return max(attempts, key=_needs_a_borrow)
    each_left_out = Pupils.of([[other for other in bugs if other is not bug] for bug in bugs])
    otherwise = each_left_out.solve([(attempt.a, attempt.b) for attempt in attempts]).answers
    written = [NO_ANSWER if attempt.answer is None else attempt.answer for attempt in attempts]
    return attempts[int((otherwise != written).sum(axis=0).argmax())]


def _needs_a_borrow(attempt: Attempt) -> bool:
    return any(map(str.__lt__, str(attempt.a)[::-1], str(attempt.b)[::-1]))
