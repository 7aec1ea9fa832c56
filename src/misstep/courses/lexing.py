"""Tells comments and literals from the rest of C or C++, without parsing it."""

import re

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""", re.S)


def is_comment(part: re.Match[str]) -> bool:
    return part[0].startswith("/")
