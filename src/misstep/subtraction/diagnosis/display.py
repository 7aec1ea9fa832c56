"""Diagnoses and worksheets as text, JSON and printable pages."""

import json
from collections.abc import Iterator, Sequence

from misstep.core.pages import page_templates
from misstep.core.records import Record
from misstep.core.text import printable
from misstep.subtraction.diagnosis.records import Diagnosis, Problem, PupilDiagnosis
from misstep.subtraction.wording import describe_bugs

NOT_VALIDATED = (
    "These diagnoses have been tested on simulated pupils only, and are not validated on real children. "
    "Check each by asking the pupil to work a problem aloud."
)
PAGE_MARK = '<meta name="generator" content="Misstep subtraction">'

_WITHOUT_DIAGNOSIS = {"unexplained": "No known bug fits.", "unanswered": "No answers to go on."}
_WORTH_A_ROW = 0.05
_SLIPS_SHOWN = 5


def as_json(records: Sequence[Record]) -> str:
    return json.dumps([record.model_dump(mode="json") for record in records], indent=2)


def diagnoses_as_text(pupils: Sequence[PupilDiagnosis]) -> str:
    parts = ["\n".join(map(printable, _pupil_lines(pupil))) for pupil in pupils]
    if len(pupils) > 1:
        groups = (f"  {words}\n      {printable(', '.join(names))}" for words, names in _groups(pupils))
        parts.append("\n".join(["The class, by likeliest procedure:", *groups]))
    return "\n\n".join([*parts, NOT_VALIDATED])


def diagnoses_as_html(pupils: Sequence[PupilDiagnosis]) -> str:
    return _page("diagnoses", pupils=pupils, groups=_groups(pupils), not_validated=NOT_VALIDATED)


def worksheet_as_html(problems: Sequence[Problem]) -> str:
    return _page("worksheet", problems=problems)


def worksheet_as_csv(problems: Sequence[Problem]) -> str:
    """The header of a grid to fill in. The = stops a spreadsheet from reading 2003 - 7 as a date."""
    return ",".join(["pupil", *(f"{problem} =" for problem in problems)])


def _pupil_lines(pupil: PupilDiagnosis) -> Iterator[str]:
    yield f"{pupil.pupil}: {_tally(pupil)}"
    for chance, words, names in _findings(pupil):
        yield f"  {chance:>4}  {words}" + (f" ({names})" if names else "")
    if (first := pupil.shown) and first.worked:
        yield f"  {first.worked} comes about like this:"
        width = max(len(step.column) for step in first.worked.columns)
        for step in first.worked.columns:
            yield f"    {step.column:{width}}  {step.does}"
            if step.should:
                yield f"    {'':{width}}  ^ should be: {step.should}"
    if pupil.diagnoses and pupil.diagnoses[0].slips:
        yield f"  Taken as slips: {_slips(pupil.diagnoses[0])}"
    yield f"  Ask next: {', '.join(map(str, pupil.ask_next))}"


def _findings(pupil: PupilDiagnosis) -> list[tuple[str, str, str]]:
    """Rows of a probability, plain words and the bugs' names."""
    if pupil.result == "unanswered":
        return [("", _WITHOUT_DIAGNOSIS[pupil.result], "")]
    if pupil.result == "unexplained":
        near = [pupil.closest] if pupil.closest else []
        hints = [("", f"Some of the time: {hint.words}", " + ".join(hint.bugs)) for hint in near]
        return [(_percent(pupil.unexplained), _WITHOUT_DIAGNOSIS[pupil.result], ""), *hints]
    rows = [(_percent(each.probability), each.words, " + ".join(each.bugs)) for each in pupil.diagnoses]
    rest = 1 - sum(each.probability for each in pupil.diagnoses)
    return rows + [(_percent(rest), "Something else.", "")] * (rest >= _WORTH_A_ROW)


def _tally(pupil: PupilDiagnosis) -> str:
    return f"{pupil.right} right, {pupil.wrong} wrong" + (f", {pupil.blank} blank" if pupil.blank else "")


def _slips(diagnosis: Diagnosis) -> str:
    more = len(diagnosis.slips) - _SLIPS_SHOWN
    return ", ".join(map(str, diagnosis.slips[:_SLIPS_SHOWN])) + (f" and {more} more" if more > 0 else "")


def _percent(probability: float) -> str:
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _groups(pupils: Sequence[PupilDiagnosis]) -> list[tuple[str, list[str]]]:
    """Who might be taught together, largest group first. A pupil with two bugs is in two groups."""
    groups: dict[str, list[str]] = {}
    for pupil in pupils:
        if not pupil.diagnoses:
            groups.setdefault(_WITHOUT_DIAGNOSIS[pupil.result], []).append(pupil.pupil)
            continue
        first = pupil.diagnoses[0]
        for words in [describe_bugs([bug]) for bug in first.bugs] or [describe_bugs([])]:
            groups.setdefault(words, []).append(pupil.pupil + " (unsure)" * (first.probability < 0.5))
    return sorted(groups.items(), key=lambda group: (group[0] in _WITHOUT_DIAGNOSIS.values(), -len(group[1])))


def _page(name: str, **parts: object) -> str:
    environment = page_templates(__package__)
    environment.filters.update(printable=printable, findings=_findings, tally=_tally, slips=_slips)
    return environment.get_template(f"{name}.html.jinja").render(parts, mark=PAGE_MARK)
