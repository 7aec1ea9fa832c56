"""Joins the programs for one answer's tests into one, so that the answer is compiled once.

The programs must differ only inside a final `main`. The joined program is the first of them, untouched,
followed by a renamed copy of each other `main`. A tiny start-up object picks one, in a fresh process.
Wherever that could compile or behave otherwise than the separate programs, they are not joined.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

from misstep.courses.records import CourseRules

MOST_AT_ONCE = 64
CHOICE_VARIABLE = "T"
"""The first environment variable: the chosen program's place, as the character that many after "0"."""

CHOOSER = "\n".join(
    [
        "typedef int entry(int, char **, char **);",
        "entry __real_main;",
        *(f"entry misstep_main_{n} __attribute__((weak));" for n in range(1, MOST_AT_ONCE)),
        "int __wrap_main(int count, char **words, char **environment) {",
        "    static entry *const entries[] = {__real_main,",
        *(f"        misstep_main_{n}," for n in range(1, MOST_AT_ONCE)),
        "    };",
        "    return entries[words[count + 1][2] - '0'](count, words, environment);",
        "}",
    ]
)
CHOOSER_FLAGS = ("-Wl,--wrap=main",)

_COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""", re.S)
_MAIN = re.compile(r"^[ \t]*int\s+main\s*\(([\w\s,*\[\]]*)\)\s*\{", re.M)
_DIRECTIVE = re.compile(r"^[^\S\n]*#[^\S\n]*(\w*)[^\S\n]*(\w*)(.*)", re.M)
_PLAIN_DIRECTIVES = frozenset({"include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"})
_WORDS_WE_ADD = frozenset({"main", "int", "extern", "return"})
# Spellings that this file's reading of C++ would get wrong: joined lines, raw strings, trigraphs, digraphs.
_UNUSUAL_SPELLING = re.compile(r'\\[^\S\n]*\n|R"|\?\?[=/\'()!<>-]|\r(?!\n)|\x00')
_SEES_ITS_PLACE = re.compile(
    r"<%|%>|%:|##|\d'|\b(?:__\w+|_Pragma|asm|typeid|source_location|stacktrace|backtrace|misstep_\w+)\b|\[\[\s*gnu"
)
_ENDS_IN_RETURN = re.compile(r"[;{}]\s*return\s+\w+\s*;\s*\}\s*\Z")
_INTERNAL_LINKAGE = re.compile(r"[{}]|\bstatic\b|\bnamespace\s*\w*\s*\{|\bextern\s*\"")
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
    if any(flag.startswith(("-flto", "-fwhole", "-Wl,", "-s", "-x")) and "-std" not in flag for flag in flags):
        return None
    first, shared = _code_only(programs[0]), len(commonprefix(programs))  # noqa: RUF071 - not paths
    headers = [match for match in _MAIN.finditer(first) if match.end() <= shared]
    if len(headers) != 1:
        return None
    [header] = headers
    head, bodies = programs[0][: header.start()], [program[header.end() - 1 :] for program in programs]
    if first[: header.start()].rstrip()[-1:] not in ("", ";", "}") and not _ends_in_directive(first[: header.start()]):
        return None
    if _UNUSUAL_SPELLING.search(head) or not _is_plain_head(first[: header.start()], flags):
        return None
    pieces = [programs[0].rstrip() + "\n"]
    for place, body in enumerate(bodies):
        code = _code_only(body).rstrip()
        if _UNUSUAL_SPELLING.search(body) or not _is_plain_body(code, rules):
            return None
        if place:
            linkage, ending = ('extern "C" ', " return 0; }\n") if rules.language == "cpp" else ("", "}\n")
            pieces.append(f"{linkage}int misstep_main_{place}({header[1]}) {body[: len(code) - 1]}{ending}")
        else:
            pieces[0] = programs[0][: header.end() - 1 + len(code)] + "\n"
    lines, last_lines = 0, []
    for piece in pieces:
        last_lines.append(lines := lines + piece.count("\n"))
    return Combination("".join(pieces), programs[0][: header.end()] + " return 0; }\n", head.count("\n"), last_lines)


def _code_only(text: str) -> str:
    """The same length, with comments and the insides of literals blanked."""

    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if match[0][0] == "/" else match[0][0] + spaces[1:]

    return _COMMENT_OR_LITERAL.sub(blank, text)


def _ends_in_directive(code: str) -> bool:
    return code.rstrip().rpartition("\n")[2].lstrip().startswith("#")


def _is_plain_head(code: str, flags: Sequence[str]) -> bool:
    for directive, name, rest in _DIRECTIVE.findall(code):
        if directive not in _PLAIN_DIRECTIVES or name in _WORDS_WE_ADD or not _is_balanced(rest):
            return False
    if _SEES_ITS_PLACE.search(code) or not _is_balanced(code):
        return False
    if not any(flag.startswith("-Werror") for flag in flags):
        return True
    # A helper that only some tests use is an error in the others, as is what inlining brings to light.
    if any(re.match(r"-O(?!0)|-W(?:error=)?unused-(?:const|macros)", flag) for flag in flags):
        return False
    depth = 0
    for token in _INTERNAL_LINKAGE.findall(
        _DIRECTIVE.sub(lambda line: line[0].replace("{", "").replace("}", ""), code)
    ):
        depth += (token == "{") - (token == "}")
        if token not in "{}" and (token != "static" or depth == 0):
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
