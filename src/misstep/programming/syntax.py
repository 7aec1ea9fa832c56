"""Syntax trees of C and C++, which tree-sitter gives even for code that does not compile."""

from collections.abc import Iterator
from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from misstep.core.text import as_bytes

MAX_CODE_CHARS = 50_000

_ALWAYS_PARSED = 2000
_CHUNK = 1024
_MOST_READINGS = 30


def parse(code: bytes) -> Node:
    """Of code that the parser would read again and again, such as one unclosed comment after another, the start."""
    parser, chunks_left = Parser(_language()), _MOST_READINGS * (1 + len(code) // _CHUNK)

    def read(offset: int, _: object) -> bytes:
        nonlocal chunks_left
        chunks_left -= 1
        return code[offset : offset + _CHUNK] if chunks_left > 0 else b""

    if len(code) > _ALWAYS_PARSED:
        parser.parse(read)
    return parser.parse(code if chunks_left > 0 else code[:_ALWAYS_PARSED]).root_node


def descendants(node: Node) -> Iterator[Node]:
    """The node and all under it, in the order of the text, without comments."""
    stack = [node]
    while stack:
        current = stack.pop()
        if current.type != "comment":
            yield current
            stack += reversed(current.children)


def words(node: Node) -> tuple[bytes, ...]:
    return tuple(_text(leaf) for leaf in descendants(node) if not leaf.child_count)


def features(code: str) -> list[bytes]:
    """Each inner node's kind and each leaf's text. Layout and comments leave no trace."""
    nodes = descendants(parse(as_bytes(code[:MAX_CODE_CHARS])))
    next(nodes)
    return [node.type.encode() if node.child_count else _text(node) for node in nodes]


def _text(leaf: Node) -> bytes:
    text = leaf.text or b""
    return text.strip() if leaf.type == "preproc_arg" else text


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())
