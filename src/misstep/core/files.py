"""Reading and writing records, in one place."""

import gzip
import json
import secrets
import shutil
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from misstep.core.errors import BadInput
from misstep.core.records import FORMAT, Record

R = TypeVar("R", bound=Record)

MAX_LINE_BYTES = 64 << 20


def encode(record: Record, indent: int | None = None) -> bytes:
    """One record as JSON and a newline. Bytes that were not UTF-8 survive as `\\udcXX` escapes."""
    return encode_fields(record.model_dump(mode="json"), indent)


def encode_fields(fields: object, indent: int | None = None) -> bytes:
    return json.dumps(fields, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace") + b"\n"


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
        problem = first["msg"].removeprefix("Value error, ")
        raise BadInput(f'{where}: "{field}": {problem}.' if field else f"{where}: {problem}.") from None


def parse_json(data: bytes, where: str) -> object:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise not_utf8(where) from None
    except json.JSONDecodeError as error:
        raise BadInput(f"{where}: not valid JSON ({error.msg}, column {error.colno}).") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{where}: the JSON is nested too deeply, or holds an endless number.") from None


def not_utf8(where: str) -> BadInput:
    return BadInput(f"{where}: not UTF-8 text. Save the file again as UTF-8.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a file that cannot be read into a message that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise not_utf8(str(path)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).") from None


def read_text(path: Path) -> str:
    with reading(path):
        if path.stat().st_size > MAX_LINE_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_LINE_BYTES >> 20} MB.")
        return path.read_bytes().decode("utf-8-sig")


def read_lines(path: Path) -> Generator[tuple[str, bytes], None, None]:
    """Each line that is not blank, with its place in words."""
    with closing(read_placed_lines(path)) as lines:
        yield from ((where, line) for where, line, _ in lines)


def read_placed_lines(path: Path) -> Generator[tuple[str, bytes, int], None, None]:
    """The same, with the offset at which each begins, counted after any unpacking."""
    offset, name = 0, str(path)
    with reading(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            where = f"{name}, line {number}"
            if len(line) > MAX_LINE_BYTES:
                raise BadInput(f"{where}: longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
            if line.strip(b" \t\r\n\xef\xbb\xbf"):
                yield where, line, offset
            offset += len(line)


def parse_record(kind: type[R], where: str, line: bytes) -> R:
    return validate(kind, parse_json(line, where), where)


def read_records(kind: type[R], path: Path) -> Iterator[tuple[str, R]]:
    for where, line in read_lines(path):
        yield where, parse_record(kind, where, line)


def check_format(fields: object, path: Path) -> None:
    found = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise BadInput(f"{path} has format {found}, and this Misstep reads up to {FORMAT}. Upgrade Misstep.")


def read_header(kind: type[R], path: Path) -> R:
    with reading(path):
        fields = parse_json(path.read_bytes(), str(path))
    check_format(fields, path)
    return validate(kind, fields, str(path))


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden place to write a file or folder, which becomes `path` only once it is whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    holder = path.with_name(f".partial-{secrets.token_hex(4)}")
    holder.mkdir()
    try:
        yield holder / path.name
        (holder / path.name).replace(path)
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already exists, and is never overwritten. Choose another --out, or delete it.")
    if folder.resolve() == Path.cwd():
        raise BadInput("the output needs a folder of its own, not the current one. Choose another --out.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """An empty draft that becomes `folder`, unless something else has taken that place by then."""
    require_unused(folder)
    try:
        with staged(folder) as draft:
            draft.mkdir()
            yield draft
            if folder.is_dir():
                folder.resolve().rmdir()
    except OSError:
        require_unused(folder)
        raise


def require_replaceable(path: Path, kind: type[Record]) -> None:
    """A command may replace its own earlier output, and no other file."""
    if not path.exists():
        return
    fields = {field.alias or name for name, field in kind.model_fields.items()}
    if path.is_file():
        with suppress(BadInput), closing(read_lines(path)) as lines:
            first = next((parse_json(line, where) for where, line in lines), dict.fromkeys(fields))
            if isinstance(first, dict) and first.keys() == fields:
                return
    raise BadInput(f"{path} already exists, and holds something else. Choose another --out, or delete it.")


def write_lines(path: Path, lines: Iterable[bytes]) -> None:
    with staged(path) as draft, draft.open("wb") as file:
        file.writelines(lines)
