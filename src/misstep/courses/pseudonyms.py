"""Takes students' ids and e-mail addresses out of code, without changing what a correct program does."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from misstep.courses.records import PublicProblem

_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+-]{0,63}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}")
_COMMENT_OR_LITERAL = re.compile(r"""(//[^\n]*|/\*.*?(?:\*/|\Z))|("(?:\\.|[^"\\\n])*"?)|'(?:\\.|[^'\\\n])*'?""", re.S)
_RUN = re.compile(r"\\.|%[-+ #\d.]*[a-zA-Z]+|([^\W\d_]+|\d+)")
_SOMEONE = "someone@example.org"
_SHORTEST = 3
_SHORTEST_IN_CODE = 5


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(_SOMEONE, text) if "@" in text else text


class Pseudonyms:
    """An id that is an address also counts without its domain."""

    def __init__(self, student_ids: Iterable[str]) -> None:
        self._ids = {form for id in student_ids for form in _forms(id)}
        self._lengths = sorted({len(id) for id in self._ids}, reverse=True)

    def applied(self, source: str, problem: PublicProblem, author: str = "") -> str:
        """Outside comments, what the template or a test holds is left. In code, so is a name with no digit."""
        given, own = _text_of(problem), _forms(author)
        pieces, position = list[str](), 0

        def in_code(code: str) -> str:
            return self._replaced(
                code,
                lambda id: (
                    len(id) >= _SHORTEST_IN_CODE
                    and id.isalnum()
                    and not id.isalpha()
                    and (id in own or not id.isdecimal())
                    and id not in given
                ),
            )

        for part in _COMMENT_OR_LITERAL.finditer(source):
            text = part[0]
            if part[1]:
                text = self._replaced(without_addresses(text), lambda _: True)
            elif part[2]:
                text = _ADDRESS.sub(lambda found: found[0] if found[0].lower() in given else _SOMEONE, text)
                text = self._replaced(text, lambda id: id not in given)
            pieces += in_code(source[position : part.start()]), text
            position = part.end()
        return "".join([*pieces, in_code(source[position:])])

    def _replaced(self, text: str, may_replace: Callable[[str], bool]) -> str:
        pieces, position = list[str](), 0
        for start, end in self._places(text):
            if start >= position and may_replace(id := text[start:end].lower()):
                pieces += text[position:start], "1" * len(id) if id.isdecimal() else "student"
                position = end
        return "".join([*pieces, text[position:]])

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        """An id begins and ends where a run of letters or of digits does. The longest at each place comes first."""
        runs = [run.span() for run in _RUN.finditer(text) if run[1]]
        ends = {end for _, end in runs}
        for start, _ in runs:
            for length in self._lengths:
                if start + length in ends and text[start : start + length].lower() in self._ids:
                    yield start, start + length


def _forms(id: str) -> set[str]:
    return {form for form in (id.lower(), id.lower().partition("@")[0]) if len(form) >= _SHORTEST + form.isdecimal()}


@lru_cache(1024)
def _text_of(problem: PublicProblem) -> str:
    tests = (part for test in problem.tests for part in (test.code, test.stdin, test.expected_output))
    return "\n".join([problem.template or "", *tests]).lower()
