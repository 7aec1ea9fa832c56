"""Joins the programs for one answer's tests into one, so that the answer is compiled once.

The programs must differ only inside a final `main`. The joined program is the first of them, untouched,
followed by a renamed copy of each other `main`. `startup` picks one, in a fresh process.
Wherever that could compile or behave otherwise than the separate programs, they are not joined.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix

from misstep.courses.lexing import COMMENT_OR_LITERAL, is_comment
from misstep.courses.records import CourseRules

_MAIN = re.compile(r"^[ \t]*int\s+main\s*\(([\w\s,*\[\]]*)\)\s*\{", re.M)
_DIRECTIVE = re.compile(r"^[^\S\n]*#[^\S\n]*(\w*)[^\S\n]*(\w*)(.*)", re.M)
_HIDES_SYMBOLS = re.compile(r"-flto|-fwhole|-Wl,|-s$|-x")
_PLAIN_DIRECTIVES = frozenset({"include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"})
_WORDS_WE_ADD = frozenset({"main", "int", "extern", "return"})
# Spellings that this file's reading of C++ would get wrong: joined lines, raw strings, trigraphs, digraphs.
_UNUSUAL_SPELLING = re.compile(r'\\[^\S\n]*\n|R"|\?\?[=/\'()!<>-]|\r(?!\n)|\x00')
_SEES_ITS_PLACE = re.compile(
    r"<%|%>|%:|##|\d'|\b(?:__\w+|_Pragma|asm|typeid|source_location|stacktrace|backtrace|misstep_\w+)\b|\[\[\s*gnu"
)
_ENDS_IN_RETURN = re.compile(r"[;{}]\s*return\s+\w+\s*;\s*\}\s*\Z")
_UNUSED_CAN_HIDE_IN = re.compile(r"\bnamespace\s*+[\w:]*+\s*+\{|\bextern\s*\"|^[ \t]*#.*\b(?:static|namespace)\b", re.M)
# A template's static member is set up at start only if some test mentions it. Its guard symbol shows that.
_ON_DEMAND_START_UP = re.compile(rb"\0_ZGV(?!Z)")


@dataclass(frozen=True)
class Combination:
    """`last_lines[n]` is where the n-th `main` ends; `head_lines` precede the first."""

    source: str
    without_tests: str
    head_lines: int
    last_lines: Sequence[int]

    def owner(self, line: int) -> int | None:
        """Which program's own code is on a line, or None for the part that they share."""
        if line <= self.head_lines:
            return None
        return next((place for place, last in enumerate(self.last_lines) if line <= last), None)


def starts_up_on_demand(executable: bytes) -> bool:
    return bool(_ON_DEMAND_START_UP.search(executable))


def combine(programs: Sequence[str], rules: CourseRules) -> Combination | None:
    flags = rules.compile_flags + rules.link_flags
    first, shared = _code_only(programs[0]), len(commonprefix(programs))  # noqa: RUF071 - not paths
    headers = [match for match in _MAIN.finditer(first) if match.end() <= shared]
    if len(headers) != 1 or any(map(_HIDES_SYMBOLS.match, flags)) or any(map(_UNUSUAL_SPELLING.search, programs)):
        return None
    [header] = headers
    if not _is_plain_head(first[: header.start()], flags):
        return None
    opening_brace = header.end() - 1
    linkage, ending = ('extern "C" ', " return 0; }") if rules.language == "cpp" else ("", "}")
    pieces = []
    for place, program in enumerate(programs):
        code = _code_only(program[opening_brace:]).rstrip()
        if not _is_plain_body(code, rules):
            return None
        body = program[opening_brace : opening_brace + len(code)]
        copy = f"{linkage}int misstep_main_{place}({header[1]}) {body[:-1]}{ending}\n"
        pieces.append(copy if place else f"{program[:opening_brace]}{body}\n")
    return Combination(
        source="".join(pieces),
        without_tests=programs[0][: header.end()] + " return 0; }\n",
        head_lines=first.count("\n", 0, header.start()),
        last_lines=list(accumulate(piece.count("\n") for piece in pieces)),
    )


def _code_only(text: str) -> str:
    """The same length, with comments and the insides of literals blanked."""

    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if is_comment(match) else match[0][0] + spaces[1:]

    return COMMENT_OR_LITERAL.sub(blank, text)


def _is_plain_head(code: str, flags: Sequence[str]) -> bool:
    for directive, name, rest in _DIRECTIVE.findall(code):
        if directive not in _PLAIN_DIRECTIVES or name in _WORDS_WE_ADD or not _is_balanced(rest):
            return False
    # Words left dangling before `main` would belong to its first copy alone.
    ends_cleanly = _DIRECTIVE.sub("", code).rstrip()[-1:] in ("", ";", "}")
    if _SEES_ITS_PLACE.search(code) or not (ends_cleanly and _is_balanced(code)):
        return False
    if not any(flag.startswith("-Werror") for flag in flags):
        return True
    # A helper that only some tests use is an error in the others, as is what inlining brings to light.
    if any(re.match(r"-O(?!0)|-W(?:error=)?unused-(?:const|macros)", flag) for flag in flags):
        return False
    if _UNUSED_CAN_HIDE_IN.search(code):
        return False
    depth = 0
    for token in re.findall(r"[{}]|\bstatic\b", code):
        depth += (token == "{") - (token == "}")
        if token == "static" and depth == 0:
            return False
    return True


def _is_plain_body(code: str, rules: CourseRules) -> bool:
    """One block that ends the file. In C, only the real `main` may fall off its end."""
    return (
        code.endswith("}")
        and _is_balanced(code[1:-1])
        and not re.search(r"#|\bmain\b", code)
        and not _SEES_ITS_PLACE.search(code)
        and (rules.language == "cpp" or bool(_ENDS_IN_RETURN.search(code)))
    )


def _is_balanced(code: str) -> bool:
    expected: list[str] = []
    for bracket in re.findall(r"[][(){}]", code):
        if bracket in "([{":
            expected.append(")]}"["([{".index(bracket)])
        elif not expected or expected.pop() != bracket:
            return False
    return not expected
