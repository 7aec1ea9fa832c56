"""Finds the answer in a reply."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from misstep.core.text import as_bytes, without_reasoning
from misstep.courses.records import PublicProblem
from misstep.programming.repeats import defined_names, without_repeats
from misstep.programming.syntax import MAX_CODE_CHARS, parse

_OPENING = re.compile(r"^(?:[ \t]*+|[^`~\n]*[.:] *+)(`{3,}+|~{3,}+)([^`\n]*+)\n", re.M)
_CODE_TAGS = frozenset({"c", "cpp", "c++", "cc", "cxx", "h", "hpp", "cplusplus", "c89", "c90", "c99", "c11"})
_LINE_OF_CODE = re.compile(r"[;{}][ \t\r]*+(?:$|//.*|/\*.*)|^[ \t]*+#[ \t]*+(?:include|endif).*", re.M)
_NAME = re.compile(rb"[A-Za-z_]\w*")
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,9}(?!\w|\.\d)")
_MOST_BLOCKS = 20


class _Block:
    def __init__(self, tag: str, text: str, template: str | None) -> None:
        self.tag = tag
        self.is_short = len(text) <= MAX_CODE_CHARS
        self.code = without_repeats(text, template) if template and self.is_short else text

    @cached_property
    def defines(self) -> set[bytes]:
        return defined_names(parse(as_bytes(self.code))) if self.is_short else set()


def extract_code(reply: str, problem: PublicProblem) -> str | None:
    """The block most likely to be the answer, with any other block that it or the tests need.

    Among blocks that are equally likely, the last is taken: a model's final answer follows its drafts.
    """
    text = without_reasoning(reply)
    fenced = deque(_fenced(text), maxlen=_MOST_BLOCKS) or _unfenced(text)
    blocks = [block for tag, code in fenced if (block := _Block(tag, code, problem.template)).code.strip()]
    if len(blocks) < 2:
        return blocks[0].code if blocks else None
    needed = _names(problem.template or "main", *(test.code for test in problem.tests))

    def likelihood(block: _Block) -> tuple[bool, ...]:
        is_code = bool(_LINE_OF_CODE.search(block.code))
        return is_code, bool(block.defines & needed), bool(block.defines), block.tag in _CODE_TAGS

    chosen = [max(reversed(blocks), key=likelihood)]
    for block in reversed(blocks):
        wanted = needed | _names(*(each.code for each in chosen))
        if block.defines & wanted and not any(block.defines & each.defines for each in chosen):
            chosen.append(block)
    return "\n".join(block.code for block in blocks if block in chosen)


def extract_number(reply: str) -> int | None:
    """The last whole number, or the one that the reply opens with if it stands alone on its line."""
    text = without_reasoning(reply).strip()
    if alone := re.match(r"\W{0,20}?(-?\d{1,9})[^\w\n]*(?:\n|\Z)", text):
        return int(alone[1])
    last = deque(_NUMBER.finditer(text), maxlen=1)
    return int(last[0][0]) if last else None


def _names(*texts: str) -> set[bytes]:
    return {name for text in texts for name in _NAME.findall(as_bytes(text))}


def _fenced(text: str) -> Iterator[tuple[str, str]]:
    """The text between fences is kept to the byte, since carriage returns can matter to a compiler."""
    position = 0
    while opening := _OPENING.search(text, position):
        fence, tag = opening.groups()
        closing = re.compile(rf"\n?(?<!{fence[0]}){fence}++[ \t\r]*+$", re.M).search(text, opening.end())
        end, position = closing.span() if closing else (len(text), len(text))
        yield tag.strip().lower(), text[opening.end() : end]


def _unfenced(text: str) -> list[tuple[str, str]]:
    """Lines at either end are dropped as prose only if what is left parses cleanly, and the whole does not."""
    last = deque(_LINE_OF_CODE.finditer(text), maxlen=1)
    if not last:
        return []
    if len(text) <= MAX_CODE_CHARS and parse(as_bytes(text)).has_error:
        first = _LINE_OF_CODE.search(text)
        assert first
        starts = (line.start() for line in re.finditer(r"^(?=[ \t]*\S)", text[: first.end()], re.M))
        for start in islice(starts, 2 * MAX_CODE_CHARS // len(text)):
            code = text[start : last[0].end()]
            root = parse(as_bytes(code))
            if not root.has_error and root.children[0].type != "labeled_statement":
                return [("", code)]
    return [("", text)]
