"""Takes out of an answer what it repeats of its template: the class around it, given code, and `main`."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from misstep.core.text import as_bytes, as_text
from misstep.programming.syntax import descendants, parse, words

_PLACE = re.compile(rb"\{\{-?\s*STUDENT_ANSWER\s*(?:\|\s*raw\s*)?-?\}\}")
_TWIG = re.compile(rb"\{%[^\n]{0,200}?%\}|\{\{\s*(?:TEST\.|STUDENT_ANSWER)[^\n}]{0,200}\}\}")
_MARK = b"/*misstep*/"
_TYPES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_SCOPES = (*_TYPES, "namespace_definition", "function_definition")


class _Defined(NamedTuple):
    """What makes two definitions the same one, whatever their bodies. A type has no `parameters`."""

    name: bytes
    parameters: Hashable = None


_MAIN = _Defined(b"main", ())


class Scope(NamedTuple):
    """A file, class or function of the template that holds the answer, and what else it holds."""

    identity: Hashable
    is_function: bool
    given: Counter[Hashable]


def is_inside_a_function(template: str) -> bool:
    return _scopes(template)[-1].is_function


def without_repeats(code: str, template: str) -> str:
    """Code that would compile in the template as it stands is never changed."""
    text = as_bytes(code)
    scopes = _scopes(template)
    body, depth = parse(_without_twig(text)), 0
    for level, scope in enumerate(scopes[1:], 1):
        same = next((child for child in body.children if _identity(child) == scope.identity), None)
        if same and (inner := _definition(same).child_by_field_name("body")):
            body, depth = inner, level
    is_unwrapped = depth > 0
    given = scopes[-1].given.copy()
    if depth < len(scopes) - 1:
        given.update(outer for outer in scopes[depth].given if outer == _MAIN or not isinstance(outer, _Defined))
    parts = list(_parts(body.children[1:-1] if is_unwrapped else body.children))
    clashes = any(given[identity] and _clashes(node, scopes) for identity, node, _ in parts)
    if not (is_unwrapped or clashes):
        return code
    position, end = (body.start_byte + 1, body.children[-1].start_byte) if is_unwrapped else (0, len(text))
    kept = []
    for identity, node, part_end in parts:
        if given[identity] > 0:
            given[identity] -= 1
            kept.append(text[position : node.start_byte])
            position = part_end
    return as_text(_PLACE.sub(b"", b"".join([*kept, text[position:end]])).strip())


def defined_names(root: Node) -> set[bytes]:
    """Of the functions and types defined at the top level."""
    return {defined.name for defined in map(_named, root.children) if defined}


def _clashes(node: Node, scopes: tuple[Scope, ...]) -> bool:
    """Whether repeating this is an error. An include, a prototype or a statement may well stand twice."""
    if node.type == "using_declaration":
        return len(scopes) > 1 and not scopes[-1].is_function
    return _named(node) is not None and node.type != "namespace_definition"


@lru_cache(256)
def _scopes(template: str) -> tuple[Scope, ...]:
    text = _without_twig(_PLACE.sub(_MARK, as_bytes(template), count=1))
    root, place = parse(text), text.find(_MARK)
    node = root.descendant_for_byte_range(place, place + len(_MARK)) if place >= 0 else None
    scopes = []
    while node:
        if node.type in _SCOPES and (body := node.child_by_field_name("body")):
            scopes.append(Scope(_identity(node), node.type == "function_definition", _given(body.children[1:-1])))
        node = node.parent
    return Scope(None, False, _given(root.children)), *reversed(scopes)


def _given(nodes: list[Node]) -> Counter[Hashable]:
    return Counter(identity for identity, _, _ in _parts(nodes))


def _parts(nodes: list[Node]) -> Iterator[tuple[Hashable, Node, int]]:
    """Each definition or statement, and where it ends, with the `;` or `:` that the grammar sets beside it."""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if node.is_named and node.type != "comment":
            closer = following if following and following.type in (";", ":") else node
            yield _identity(node), node, closer.end_byte


def _identity(node: Node) -> Hashable:
    return _named(node) or words(node)


def _named(node: Node) -> _Defined | None:
    node = _definition(node)
    if node.type not in _SCOPES or not node.child_by_field_name("body"):
        return None
    if node.type != "function_definition":
        name = node.child_by_field_name("name")
        return _Defined(b"".join(words(name))) if name else None
    call = next((part for part in descendants(node) if part.type == "function_declarator"), None)
    if call is None:
        return None
    name_words = b"".join(words(call.children[0]))
    if name_words == b"main":
        return _MAIN
    rest = (leaf for part in call.children[1:] for leaf in descendants(part) if not leaf.child_count)
    return _Defined(name_words, tuple(leaf.text for leaf in rest if leaf.type != "identifier"))


def _definition(node: Node) -> Node:
    if node.type == "template_declaration":
        return next((child for child in node.children if child.type in _SCOPES), node)
    return node


def _without_twig(text: bytes) -> bytes:
    return _TWIG.sub(lambda tag: b" " * len(tag[0]), text)
