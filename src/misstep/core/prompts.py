"""Prompts are Jinja2 files kept beside their track. What is filled in is never read as a template."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from misstep.core.text import as_bytes

if TYPE_CHECKING:
    from jinja2 import Template

_LONGEST_QUOTE = 1000


def fenced(text: str, tag: str = "") -> str:
    """A Markdown code block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{tag}\n{text}\n{fence}"


def write_prompt(package: str, **parts: object) -> str:
    """Fills in a track's prompt. Bytes that are not UTF-8 cannot be sent, so they show as U+FFFD."""
    return as_bytes(_template(package).render(parts)).decode("utf-8", "replace")


def quoted(text: str) -> str:
    """A string literal, in which white space can be seen."""
    rest = f" (and {len(text) - _LONGEST_QUOTE:,} more characters)" if len(text) > _LONGEST_QUOTE else ""
    return json.dumps(text[:_LONGEST_QUOTE], ensure_ascii=False) + rest


@cache
def _template(package: str) -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.filters.update(fenced=fenced, quoted=quoted)
    return environment.from_string(files(package).joinpath("prompt.md.jinja").read_text(encoding="utf-8"))
