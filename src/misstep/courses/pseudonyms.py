"""Takes students' ids and e-mail addresses out of code, without changing what a correct program does."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from misstep.courses.lexing import COMMENT_OR_LITERAL, is_comment
from misstep.courses.records import Problem, PublicProblem

_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+-]{0,63}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}")
_RUN = re.compile(r"([^\W\d_]+|\d+)")
# The letter of an escape or of a printf conversion is no part of the word after it.
_ESCAPE = r"\\.|%[-+ #\d.]*[hlLjzt]*[a-zA-Z]"
_RUN_IN_A_LITERAL = re.compile(f"{_ESCAPE}|{_RUN.pattern}")
_RUN_AFTER_AN_ESCAPE = re.compile(f"(?:{_ESCAPE}){_RUN.pattern}?")
_SOMEONE = "someone@example.org"
_SHORTEST = 3
_SHORTEST_IN_CODE = 5


def without_addresses(problem: Problem) -> Problem:
    """In its words, and in its template's comments. The rest decides verdicts."""
    words = {name: _ADDRESS.sub(_SOMEONE, getattr(problem, name)) for name in ("name", "statement", "topic")}
    template = problem.template and COMMENT_OR_LITERAL.sub(
        lambda part: _ADDRESS.sub(_SOMEONE, part[0]) if is_comment(part) else part[0], problem.template
    )
    return problem.model_copy(update={**words, "template": template})


class Pseudonyms:
    """An id that is an address also counts without its domain."""

    def __init__(self, student_ids: Iterable[str]) -> None:
        self._ids = {form for id in student_ids for form in _forms(id)}
        self._lengths = sorted({len(id) for id in self._ids}, reverse=True)
        self._telltales = {max(runs, key=len) for id in self._ids if (runs := _RUN.findall(id))}

    def applied(self, source: str, problem: PublicProblem, author: str = "") -> str:
        """Outside comments, what the template or a test holds is left. In code, so is a name with no digit."""
        if not self._may_name_someone(source):
            return source
        given, own = _text_of(problem), _forms(author)

        def is_a_name_in_code(id: str) -> bool:
            is_odd = id.isalnum() and not id.isalpha() and (id in own or not id.isdecimal())
            return is_odd and len(id) >= _SHORTEST_IN_CODE and id not in given

        pieces, position = list[str](), 0
        for part in COMMENT_OR_LITERAL.finditer(source):
            pieces.append(self._replaced(source[position : part.start()], _RUN, is_a_name_in_code, given))
            if is_comment(part):
                pieces.append(self._replaced(part[0], _RUN, lambda _: True, ""))
            else:
                pieces.append(self._replaced(part[0], _RUN_IN_A_LITERAL, lambda id: id not in given, given))
            position = part.end()
        return "".join([*pieces, self._replaced(source[position:], _RUN, is_a_name_in_code, given)])

    def _may_name_someone(self, source: str) -> bool:
        """Most sources name nobody, and this finds so many times sooner."""
        words = " ".join({*source.lower().split(), *map(str.lower, _RUN_AFTER_AN_ESCAPE.findall(source))})
        return "@" in source or not self._telltales.isdisjoint(_RUN.findall(words))

    def _replaced(self, text: str, runs: re.Pattern[str], may_replace: Callable[[str], bool], given: str) -> str:
        """An address is left if it is in the `given` text."""
        if "@" in text:
            text = _ADDRESS.sub(lambda found: found[0] if found[0].lower() in given else _SOMEONE, text)
        pieces, position = list[str](), 0
        for start, end in self._places(text, runs):
            if start >= position and may_replace(id := text[start:end].lower()):
                pieces += text[position:start], "1" * len(id) if id.isdecimal() else "student"
                position = end
        return "".join([*pieces, text[position:]])

    def _places(self, text: str, runs: re.Pattern[str]) -> Iterator[tuple[int, int]]:
        """An id begins and ends where a run of letters or of digits does. The longest at each place comes first."""
        spans = [run.span() for run in runs.finditer(text) if run[1]]
        ends = {end for _, end in spans}
        for start, _ in spans:
            for length in self._lengths:
                if start + length in ends and text[start : start + length].lower() in self._ids:
                    yield start, start + length


def _forms(id: str) -> set[str]:
    return {form for form in (id.lower(), id.lower().partition("@")[0]) if len(form) >= _SHORTEST + form.isdecimal()}


@lru_cache(1024)
def _text_of(problem: PublicProblem) -> str:
    tests = (part for test in problem.tests for part in (test.code, test.stdin, test.expected_output))
    return "\n".join([problem.template or "", *tests]).lower()
