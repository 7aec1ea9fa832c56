"""Writing records, files and folders: whole or not at all, and never over the user's work."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import parse_json, read_lines
from misstep.core.records import Record, written_names


def encode(record: Record, indent: int | None = None) -> bytes:
    """One record as JSON and a newline. Bytes that were not UTF-8 survive as `\\udcXX` escapes."""
    return encode_fields(record.model_dump(mode="json"), indent)


def encode_fields(fields: object, indent: int | None = None) -> bytes:
    return json.dumps(fields, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace") + b"\n"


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
    fields = written_names(kind)
    if path.is_file():
        with suppress(BadInput), closing(read_lines(path)) as lines:
            first = next((parse_json(line, where) for where, line in lines), dict.fromkeys(fields))
            if isinstance(first, dict) and first.keys() == fields:
                return
    raise BadInput(f"{path} already exists, and holds something else. Choose another --out, or delete it.")


def write_lines(path: Path, lines: Iterable[bytes]) -> None:
    with staged(path) as draft, draft.open("wb") as file:
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave an empty file in place of the old one.
