"""Making a course from another format."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from misstep.api import Place
from misstep.core.errors import BadInput
from misstep.core.reading import validate
from misstep.courses import c_pack, own_tables, practice
from misstep.courses.codeinsight import importer
from misstep.courses.dates import DateOrder
from misstep.courses.records import CourseRules
from misstep.courses.writing import Imported
from misstep.judge.templates import is_judgeable

MAX_SIMULATED_STUDENTS = 100_000


def import_codeinsight(source: Place | None = None, *, out: Place) -> Imported:
    """From a folder of scenario files or the full log. With no source, it downloads the public sample."""
    return importer.import_codeinsight(str(source or importer.sample_address()), Path(out), is_judgeable)


def import_c_pack(source: Place | None = None, *, out: Place) -> Imported:
    """From a clone or an archive. With no source, it downloads the pinned commit."""
    return c_pack.import_c_pack(str(source or c_pack.ARCHIVE), Path(out))


def import_table(
    problems: Place,
    submissions: Place,
    *,
    out: Place,
    columns: Mapping[str, str] | Sequence[tuple[str, str]] = (),
    language: str = "cpp",
    compile_flags: str | Sequence[str] = (),
    link_flags: str | Sequence[str] = ("-lm",),
    compare: str = "trimmed",
    cpu_seconds: float = 2,
    dates: DateOrder | None = None,
) -> Imported:
    """From two tables, as CSV, a workbook or Parquet. `columns` pairs our names with the tables' own."""
    settings = {"language": language, "compile_flags": compile_flags, "link_flags": link_flags, "compare": compare}
    rules = validate(
        CourseRules, settings | {"name": Path(out).name, "cpu_seconds": cpu_seconds}, "the course's settings"
    )
    pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
    return own_tables.import_tables(Path(problems), Path(submissions), Path(out), rules, pairs, dates, is_judgeable)


def import_practice(*, out: Place, students: int = 30, seed: int | str = "practice", null: bool = False) -> Imported:
    """The bundled course, with simulated students. In the `null` control, no mistake depends on who makes it."""
    if not 1 <= students <= MAX_SIMULATED_STUDENTS:
        raise BadInput(f"--students must be from 1 to {MAX_SIMULATED_STUDENTS:,}.")
    return practice.write_practice_course(Path(out), students=students, seed=str(seed), null=null)
