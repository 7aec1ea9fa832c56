"""A suite: frozen tasks, their keys, and the folder that holds them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import parse_record, read_lines, read_record
from misstep.core.records import FORMAT, Format, Identified, R, Record
from misstep.core.writing import encode, new_folder

TASKS = "tasks.jsonl"
KEYS = "keys.jsonl"
HEADER = "suite.json"
_SEED = "private/seed.jsonl"


class _Seed(Record):
    seed: str


class Agreement(Record):
    """Of the targets that the course has a record for, how many got the same passes here."""

    checked: int
    agreed: int


class SuiteHeader(Record):
    """Every report repeats the `caveats`. A public seed or public data leaves a suite open to contamination."""

    format: Format = FORMAT
    kind: str
    size: int
    fingerprint: str = ""
    students: int
    about: str
    shareable: bool
    public_seed: bool = False
    public_data: bool = False
    caveats: tuple[str, ...] = ()
    toolchain: str | None = None
    left_out: dict[str, int] = {}  # noqa: RUF012 - pydantic copies defaults
    agreement: Agreement | None = None
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Suite:
    """`folder` is None for a suite that has not been saved."""

    header: SuiteHeader
    lines: Mapping[str, Sequence[bytes]] = field(repr=False)
    folder: Path | None = None

    @classmethod
    def assemble(
        cls,
        header: SuiteHeader,
        seed: str,
        tasks: Iterable[Identified],
        keys: Iterable[Identified],
        extract: Mapping[str, Sequence[Record]] | None = None,
    ) -> "Suite":
        """`extract` is whatever else the track needs, by file name. It is as private as the keys."""
        records = {TASKS: tasks, KEYS: keys, _SEED: [_Seed(seed=seed)], **(extract or {})}
        lines = {name: [encode(record).rstrip() for record in rows] for name, rows in records.items()}
        sealed = {"files": tuple(lines), "fingerprint": _fingerprint(header.kind, lines)}
        return cls(header.model_copy(update=sealed), lines)

    @classmethod
    def open(cls, folder: Path) -> "Suite":
        if not (folder / HEADER).is_file():
            raise BadInput(f"{folder} is not a suite: it has no {HEADER}. Make one with `misstep suite`.")
        header = read_record(SuiteHeader, folder / HEADER)
        lines = {name: [line.rstrip() for _, line in read_lines(folder / name)] for name in header.files}
        if _fingerprint(header.kind, lines) != header.fingerprint:
            raise BadInput(
                f"{folder} was changed after it was built: its files do not match its fingerprint. "
                "Restore it, or build a new suite."
            )
        return cls(header, lines, folder)

    def save(self, folder: Path) -> "Suite":
        with new_folder(folder) as draft:
            for name, lines in self.lines.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with (draft / name).open("wb") as file:
                    file.writelines(line + b"\n" for line in lines)
            (draft / HEADER).write_bytes(encode(self.header, indent=2))
        return replace(self, folder=folder)

    def records(self, kind: type[R], name: str) -> list[R]:
        return [parse_record(kind, name, line) for line in self.lines[name]]

    def by_id(self, kind: type[R], name: str, ids: Iterable[str]) -> Callable[[str], R]:
        """Looks records up by `ids`, given in the file's order. Parsing on demand keeps large suites small."""
        lines = dict(zip(ids, self.lines[name], strict=True))
        return lambda id: parse_record(kind, name, lines[id])


def _fingerprint(kind: str, lines: Mapping[str, Sequence[bytes]]) -> str:
    """Hashes lines, not files, so that a checkout that changes line ends changes nothing."""
    total = hashlib.sha256(kind.encode())
    for name in sorted(lines):
        for line in name.encode(), *lines[name]:
            total.update(b"\n" + line)
    return total.hexdigest()[:16]
