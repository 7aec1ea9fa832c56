"""Reading tables as people save them, in one place. Every cell is text, and only a workbook is held in memory."""

import csv
import glob
import gzip
import re
import stat
import zipfile
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import MAX_LINE_BYTES, lines_within_limit, reading, too_large

MAX_ROWS_ABOVE_HEADER = 50
MAX_COLUMNS = 16_384
MAX_WORKBOOK_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 1024 << 20

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Row = dict[str, str]
_Cells = Generator[Sequence[str], None, None]
_Numbered = Iterator[tuple[int, Sequence[str]]]


class MissingColumn(BadInput):
    """No row of the file could be the header."""


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".parquet", *_WORKBOOKS))


def read_table(
    path: Path, *layouts: Collection[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its number as a spreadsheet shows it.

    The header is the first row that holds every column of one of the `layouts`, under any separator or on
    any one sheet. Column names are lower-case words joined by `_`, and `aliases` then renames them.
    A name with digits and no letter stays as it was typed.
    """
    nearest = set(layouts[0])

    def find_header(rows: _Numbered) -> tuple[int, list[str]] | None:
        nonlocal nearest
        for number, header in _opening_rows(rows):
            if len(header) > MAX_COLUMNS:
                raise BadInput(f"{path}, row {number}: more than the limit of {MAX_COLUMNS:,} columns.")
            columns = [(aliases or {}).get(name, name) for name in map(column_name, header)]
            missing = min((set(layout).difference(columns) for layout in layouts), key=len)
            nearest = min(nearest, missing, key=len)
            if not missing:
                return number, columns
        return None

    is_workbook = path.suffix.lower() in _WORKBOOKS
    with reading(path):
        if not stat.S_ISREG(path.stat().st_mode):  # It is read more than once, which a pipe cannot be.
            raise BadInput(f"{path} is not a plain file. Save the table as one, and name that.")
        read = _sheets if is_workbook else _parquet if path.suffix.lower() == ".parquet" else _under_each_separator
        tables = read(path)
        for cells in tables:
            with closing(cells):
                if found := find_header(rows := enumerate(cells, 1)):
                    number, columns = found
                    if twice := [name for layout in layouts for name in layout if columns.count(name) > 1]:
                        raise BadInput(f'{path}: two columns are named "{twice[0]}". Rename or remove one.')
                    if is_workbook and any(find_header(enumerate(other, 1)) for other in tables):
                        raise BadInput(f"{path}: several sheets have these columns. Put all their rows on one sheet.")
                    yield from _named(path, columns, rows, number)
                    return
    wanted = " or ".join(f"({', '.join(layout)})" for layout in layouts[:3])
    raise MissingColumn(f'{path}: no column "{min(nearest)}" was found. A header row must name the columns {wanted}.')


def column_name(cell: str) -> str:
    name = re.sub(r"\W+", "_", cell[:200].casefold()).strip("_")
    return cell[:200].strip() if name.replace("_", "").isdigit() else name


def _opening_rows(rows: _Numbered) -> _Numbered:
    try:
        yield from islice(rows, MAX_ROWS_ABOVE_HEADER + 1)
    except csv.Error:  # The quotes make no sense under this separator.
        return


def _named(path: Path, columns: list[str], rows: _Numbered, number: int) -> Iterator[tuple[int, Row]]:
    blanks = dict.fromkeys(columns, "")
    try:
        for number, cells in rows:
            if any(map(str.strip, cells[len(columns) :])):
                raise BadInput(f"{path}, row {number}: more cells than columns. Quote a cell that holds the separator.")
            if any(map(str.strip, cells)):
                yield number, blanks | dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise BadInput(f"{path}, row {number + 1}: {error}. Check the quotes in that row.") from None


def _under_each_separator(path: Path) -> Iterator[_Cells]:
    def cells(separator: str) -> _Cells:
        with closing(_lines(path)) as lines:
            # A space after a separator is part of a cell, unless the file was typed with one after each.
            first = islice((line for line in islice(lines, MAX_ROWS_ABOVE_HEADER) if separator in line), 2)
            is_spaced = all(line.count(separator) == line.count(f"{separator} ") for line in first)
        with closing(_lines(path)) as lines:
            yield from csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True)

    csv.field_size_limit(MAX_LINE_BYTES)
    return map(cells, _SEPARATORS)


def _lines(path: Path) -> Generator[str, None, None]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        yield from lines_within_limit(file.readline, path)


def _sheets(path: Path) -> Iterator[_Cells]:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise too_large(path, MAX_WORKBOOK_BYTES, "Save it as CSV.")
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as parts:
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large(f"{path}, once unpacked", MAX_UNPACKED_BYTES, "Save it as CSV.")
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).iter_rows(preserve_errors=True)
            # One stray cell far below can bring a million empty rows.
            yield ([] if row.count("") == len(row) else [_as_typed(cell) for cell in row] for row in rows)
    except CalamineError as error:
        raise BadInput(f"{path}: not a workbook that can be read ({error}). Save it again, or as CSV.") from None


def _parquet(path: Path) -> Iterator[_Cells]:
    import duckdb

    def cells() -> _Cells:
        try:
            with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as database:
                name = [glob.escape(str(path.resolve()))]
                columns = database.execute("DESCRIBE FROM read_parquet(?)", name).fetchall()
                yield [column[0] for column in columns]
                as_text = (
                    f"to_json(#{n})::VARCHAR" if column[1].endswith("]") else f"#{n}::VARCHAR"
                    for n, column in enumerate(columns, 1)
                )
                rows = database.execute(f"SELECT {', '.join(as_text)} FROM read_parquet(?)", name)
                while batch := rows.fetchmany(1000):
                    yield from ([cell or "" for cell in row] for row in batch)
        except duckdb.Error as error:
            raise BadInput(f"{path}: not a Parquet file that can be read ({str(error).splitlines()[0]}).") from None

    yield cells()


def _as_typed(cell: object) -> str:
    cell = getattr(cell, "value", cell)  # An error such as #NAME? reads as it shows, and not as a blank.
    # Past 2**53 a number has lost digits, which its exponent form shows.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell)
