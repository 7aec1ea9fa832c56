"""Making a course from another format."""

from pathlib import Path

from misstep.api.suites import Place
from misstep.core.errors import BadInput
from misstep.courses import c_pack, practice
from misstep.courses.codeinsight import importer
from misstep.courses.writing import Imported
from misstep.judge.templates import is_judgeable

MAX_SIMULATED_STUDENTS = 100_000


def import_codeinsight(source: Place | None = None, *, out: Place) -> Imported:
    """From a folder of scenario files or the full log. With no source, it downloads the public sample."""
    return importer.import_codeinsight(str(source or importer.sample_address()), Path(out), is_judgeable)


def import_c_pack(source: Place | None = None, *, out: Place) -> Imported:
    """From a clone or an archive. With no source, it downloads the pinned commit."""
    return c_pack.import_c_pack(str(source or c_pack.ARCHIVE), Path(out))


def import_practice(*, out: Place, students: int = 30, seed: int | str = "practice", null: bool = False) -> Imported:
    """The bundled course, with simulated students. In the `null` control, no mistake depends on who makes it."""
    if not 1 <= students <= MAX_SIMULATED_STUDENTS:
        raise BadInput(f"--students must be from 1 to {MAX_SIMULATED_STUDENTS:,}.")
    return practice.write_practice_course(Path(out), students=students, seed=str(seed), null=null)
