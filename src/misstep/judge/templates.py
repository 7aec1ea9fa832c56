"""Puts an answer and a test into a CodeRunner template."""

from functools import lru_cache

from jinja2 import ChainableUndefined, Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from misstep.core.errors import BadInput
from misstep.courses.records import PublicProblem, Test

_C_ESCAPES = {"\\": "\\\\", '"': '\\"', "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"}
_PYTHON_ESCAPES = {"\\": "\\\\", '"': '\\"'}
_ESCAPES = {"c": _C_ESCAPES, "java": _C_ESCAPES, "py": _PYTHON_ESCAPES, "python": _PYTHON_ESCAPES}


def _escape(text: object, language: str = "html") -> str:
    if language not in _ESCAPES:
        raise TemplateError(f"no escaper for {language!r}; use e('c')")
    return str(text).translate(str.maketrans(_ESCAPES[language]))


class _Twig(ImmutableSandboxedEnvironment):
    """Jinja2 set to read templates as CodeRunner's Twig does."""

    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, keep_trailing_newline=True, undefined=ChainableUndefined)
        self.filters.update(e=_escape, escape=_escape, raw=str)
        self.binop_table.update({"*": _modest_product, "**": _no_powers})


def _modest_product(left: float, right: float) -> float:
    if not all(isinstance(factor, int | float) and abs(factor) < 1e18 for factor in (left, right)):
        raise TemplateError("only numbers can be multiplied")
    return left * right


def _no_powers(*_: object) -> None:
    raise TemplateError("** is not supported")


_TWIG = _Twig()


@lru_cache(maxsize=4096)
def _parse(template: str) -> Template:
    if "STUDENT_ANSWER" not in template:
        raise TemplateError("it has no {{ STUDENT_ANSWER }}")
    return _TWIG.from_string(template)


def is_judgeable(problem: PublicProblem) -> bool:
    """Whether it has tests, and a place for their code."""
    if not problem.tests or problem.template is None:
        return bool(problem.tests) and not any(test.code.strip() for test in problem.tests)
    try:
        render(problem, "", problem.tests[0])
    except BadInput:
        return False
    return True


def render(problem: PublicProblem, answer: str, *tests: Test) -> str:
    """The whole program for these tests. The answer is a value, so it is never read as a template."""
    if problem.template is None:
        return answer
    cases = [{"testcode": t.code, "stdin": t.stdin, "expected": t.expected_output, "extra": ""} for t in tests]
    try:
        return _parse(problem.template).render(STUDENT_ANSWER=answer, TEST=cases[0], TESTCASES=cases, IS_PRECHECK="0")
    except (TemplateError, ArithmeticError, TypeError, ValueError, RecursionError, MemoryError) as error:
        cause = str(error) or "it needs too much memory"
        raise BadInput(f'the template of problem "{problem.id}" cannot be filled in: {cause}.') from None
