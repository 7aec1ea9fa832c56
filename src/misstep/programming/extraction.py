"""Finds the code in a reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from misstep.core.text import without_reasoning

_OPENING = re.compile(r"^(?:[ \t]*+|[^`~\n]*[.:] *+)(`{3,}+|~{3,}+)([^`\n]*+)\n", re.M)
_CODE_TAGS = frozenset({"c", "cpp", "c++", "cc", "cxx", "h", "hpp", "cplusplus", "c89", "c90", "c99", "c11"})
_LOOKS_LIKE_CODE = re.compile(r"[;{}][ \t\r]*(?:$|//|/\*)|^[ \t]*#[ \t]*include", re.M)
_MAIN = re.compile(r"\bmain\s*\(")


class _Block(NamedTuple):
    tag: str
    code: str


def extract_code(reply: str, *, whole_program: bool) -> str | None:
    """The fenced block most likely to be the answer, or an unfenced reply that looks like code.

    Among blocks that are equally likely, the last is taken: a model's final answer follows its drafts.
    """
    text = without_reasoning(reply)
    blocks = list(_blocks(text))
    if not blocks:
        return text if _LOOKS_LIKE_CODE.search(text) else None

    def likelihood(block: _Block) -> tuple[bool, ...]:
        # A template brings its own main, so beside one a block with main is a usage example.
        fits = bool(_MAIN.search(block.code)) == whole_program
        return bool(_LOOKS_LIKE_CODE.search(block.code)), fits, block.tag in _CODE_TAGS

    return max((block for block in reversed(blocks) if block.code.strip()), key=likelihood, default=(0, None))[1]


def _blocks(text: str) -> Iterator[_Block]:
    """The text between fences is kept to the byte, since carriage returns can matter to a compiler."""
    position = 0
    while opening := _OPENING.search(text, position):
        fence, tag = opening.groups()
        closing = re.compile(rf"\n?(?<!{fence[0]}){fence}++[ \t\r]*+$", re.M).search(text, opening.end())
        end, position = closing.span() if closing else (len(text), len(text))
        yield _Block(tag.strip().lower(), text[opening.end() : end])
