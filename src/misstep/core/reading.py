"""Reading text and records, within limits, with errors that name the place."""

import gzip
import json
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import AnyStr

from pydantic import ValidationError

from misstep.core.errors import BadInput
from misstep.core.records import R

MAX_LINE_BYTES = 64 << 20

_ONE_A_LINE = " Put one whole JSON object on each line, and nothing else."
_TOO_DEEP = "the JSON is nested too deeply, or holds an endless number"


def validate(kind: type[R], fields: object, where: str) -> R:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            raise BadInput(f'{where}: the field "{field}" is missing.') from None
        if first["type"] == "model_type" and not field:
            raise BadInput(f"{where}: expected one JSON object, in braces.") from None
        if first["type"].startswith("recursion"):
            raise BadInput(f"{where}: {_TOO_DEEP}.") from None
        problem = first["msg"].removeprefix("Value error, ")
        raise BadInput(f'{where}: "{field}": {problem}.' if field else f"{where}: {problem}.") from None


def parse_json(text: str | bytes, where: str, advice: str = "") -> object:
    try:
        return json.loads(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
    except UnicodeDecodeError:
        raise _not_utf8(where) from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in error.doc.rstrip())
        raise BadInput(f"{where}: not valid JSON ({error.msg}, {line}column {error.colno}).{advice}") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{where}: {_TOO_DEEP}.") from None


def too_large(where: object, limit: int, advice: str = "") -> BadInput:
    size = f"{limit >> 20:,} MB" if limit >> 20 else f"{limit >> 10} kB"
    return BadInput(f"{where}: larger than the limit of {size}. {advice}".strip())


def _not_utf8(where: str) -> BadInput:
    return BadInput(f"{where}: not UTF-8 text. Save the file again as UTF-8.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a file that cannot be read into a message that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise _not_utf8(str(path)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).") from None


def read_text(path: Path, limit: int = MAX_LINE_BYTES) -> str:
    with reading(path), path.open("rb") as file:
        if len(data := file.read(limit + 1)) > limit:
            raise too_large(path, limit)
        return data.decode("utf-8-sig")


def read_json(path: Path) -> object:
    return parse_json(read_text(path), str(path))


def read_record(kind: type[R], path: Path) -> R:
    """From a file that is one JSON object."""
    return validate(kind, read_json(path), str(path))


def read_lines(path: Path) -> Generator[tuple[str, bytes], None, None]:
    """Each line that is not blank, with its place in words."""
    with closing(read_placed_lines(path)) as lines:
        yield from ((where, line) for where, line, _ in lines)


def read_placed_lines(path: Path) -> Generator[tuple[str, bytes, int], None, None]:
    """The same, with the offset at which each begins, counted after any unpacking."""
    offset, name = 0, str(path)
    with reading(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, line in enumerate(lines_within_limit(file.readline, path), 1):
            if line.strip(b" \t\r\n\xef\xbb\xbf"):
                yield f"{name}, line {number}", line, offset
            offset += len(line)


def lines_within_limit(readline: Callable[[int], AnyStr], path: Path) -> Iterator[AnyStr]:
    """A line that is too long is refused before the rest of it is read."""
    number = 1
    while line := readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise too_large(f"{path}, line {number}", MAX_LINE_BYTES)
        yield line
        number += 1


def parse_record(kind: type[R], where: str, line: bytes) -> R:
    return validate(kind, parse_json(line, where, _ONE_A_LINE), where)


def read_records(kind: type[R], path: Path) -> Iterator[tuple[str, R]]:
    for where, line in read_lines(path):
        yield where, parse_record(kind, where, line)
