"""Run in the sandbox, since libclang follows `#include`: prints the features that HELM takes from stdin's code."""

import json
import sys
from collections.abc import Iterator
from typing import Any

_LITERALS = ("INTEGER_LITERAL", "FLOATING_LITERAL", "STRING_LITERAL", "CHARACTER_LITERAL")
_PREFIXES = {"FUNCTION_DECL": "Function", "DECL_REF_EXPR": "Ref"}


def _features(node: Any) -> Iterator[str]:
    kind = node.kind.name
    yield kind
    if kind in _LITERALS:
        if token := next(iter(node.get_tokens()), None):
            yield f"Literal:{token.spelling}"
    elif kind in _PREFIXES or node.spelling:
        yield f"{_PREFIXES.get(kind, 'Other')}:{node.spelling}"
    for child in node.get_children():
        yield from _features(child)


if __name__ == "__main__":
    _, packages, name = sys.argv
    sys.path.append(packages)
    from clang.cindex import Index

    index = Index.create()
    print("ready", flush=True)
    unit = index.parse(name, ["-std=c++17"], [(name, sys.stdin.buffer.read().decode())])
    print(json.dumps(list(_features(unit.cursor))))
