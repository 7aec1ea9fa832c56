"""Reading tables as people save them, in one place. Every cell is text, and memory stays flat."""

import csv
import glob
import gzip
import re
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.files import MAX_LINE_BYTES, reading

MAX_ROWS_ABOVE_HEADER = 50
MAX_WORKBOOK_BYTES = 100 << 20

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Row = dict[str, str]
_Cells = Generator[Sequence[str], None, None]
_Numbered = Iterator[tuple[int, Sequence[str]]]


class MissingColumn(BadInput):
    """No row of the file could be the header."""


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
            columns = [(aliases or {}).get(name, name) for name in map(column_name, header)]
            missing = min((set(layout).difference(columns) for layout in layouts), key=len)
            nearest = min(nearest, missing, key=len)
            if not missing:
                return number, columns
        return None

    is_workbook = path.suffix.lower() in _WORKBOOKS
    with reading(path):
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
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            lines = iter(partial(file.readline, MAX_LINE_BYTES + 1), "")
            opening = list(islice(lines, MAX_ROWS_ABOVE_HEADER))
            # A space after a separator is part of a cell, unless the file was typed with one after each.
            first = [line for line in opening if separator in line][:2]
            is_spaced = all(line.count(separator) == line.count(f"{separator} ") for line in first)
            yield from csv.reader(chain(opening, lines), delimiter=separator, skipinitialspace=is_spaced, strict=True)

    csv.field_size_limit(MAX_LINE_BYTES)
    return map(cells, _SEPARATORS)


def _sheets(path: Path) -> Iterator[_Cells]:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_WORKBOOK_BYTES >> 20} MB. Save it as CSV.")
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            yield ([_as_typed(cell) for cell in row] for row in rows)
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
    # Past 2**53 a number has lost digits, which its exponent form shows.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell)
