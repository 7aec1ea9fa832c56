"""Imports C-Pack-IPAs (Orvalho, Janota and Manquinho, 2024; MIT licence) from its own layout."""

import re
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from lzma import LZMAError
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import reading, too_large
from misstep.core.records import JsonObject
from misstep.core.text import as_text
from misstep.core.writing import new_folder
from misstep.courses.cells import unix_lines
from misstep.courses.downloads import download, is_address
from misstep.courses.records import CourseRules, Problem, Test
from misstep.courses.writing import Imported, write_course

COMMIT = "78574f97d363ce7cdb908e40bed082500699955d"
ARCHIVE = f"https://github.com/pmorvalho/C-Pack-IPAs/archive/{COMMIT}.tar.gz"
RULES = CourseRules(
    name="c-pack-ipas",
    language="c",
    compile_flags=("-Wall", "-Wextra", "-Werror", "-ansi", "-pedantic"),
    link_flags=("-lm",),
    compare="exact",
    cpu_seconds=1,
    public=True,
)

MAX_COURSE_BYTES = 256 << 20
_LARGEST_FILE = 1 << 20
_LICENCE = "LICENSE.md"
_WANTED = re.compile(
    r"(?:^|/)(all_submissions/year-\d+/lab\d+/ex\d+/stu_\d+/sub_\d+/\w[^/]*\.(?:c|md)"
    r"|tests/lab\d+/ex\d+/ex\d+_\d+\.(?:in|out)|IPAs_description/Lab\d+\.md|LICENSE\.md)$"
)
_HEADING = re.compile(r"^#+ (.*)\n", re.M)
_VERDICT = re.compile(r"^\S+ (ex\d+_\d+): (.*)", re.M)


def import_c_pack(source: str, out: Path) -> Imported:
    """`source` is a clone, an archive of one, or an archive's address."""
    with new_folder(out) as draft:
        files = _read(source)
        problems, counts = _problems(files), Imported()
        if not problems:
            raise BadInput(
                f"{source} is not C-Pack-IPAs: it needs the folders all_submissions, tests and IPAs_description."
            )
        if _LICENCE in files:
            (draft / _LICENCE).write_bytes(files[_LICENCE])
        return write_course(draft, RULES, problems.values(), _submissions(files, problems, counts), counts)


def _read(source: str) -> dict[str, bytes]:
    """Nothing is unpacked to disk, so an archive's names can lead nowhere."""
    if is_address(source):
        with tempfile.TemporaryDirectory() as folder:
            download(source, Path(folder, "archive"))
            return _read(str(Path(folder, "archive")))
    path = Path(source)
    with reading(path):
        if path.is_dir():
            files = (file for file in path.rglob("*.*") if file.is_file())
            return _wanted(source, ((file.as_posix(), file.stat().st_size, file.read_bytes) for file in files))
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as zipped:
                    entries = zipped.infolist()
                    return _wanted(source, ((e.filename, e.file_size, partial(zipped.read, e)) for e in entries))
            with tarfile.open(path) as tarred:
                members = ((member, tarred.extractfile(member)) for member in tarred if member.isfile())
                return _wanted(source, ((member.name, member.size, file.read) for member, file in members if file))
        except (tarfile.TarError, zipfile.BadZipFile, LZMAError, zlib.error):
            raise BadInput(f"{source} is neither a folder nor a whole tar or zip archive.") from None


def _wanted(source: str, files: Iterable[tuple[str, int, Callable[[], bytes]]]) -> dict[str, bytes]:
    """Each of the `files` is its path, its size and a function that reads it."""
    kept, room = {}, MAX_COURSE_BYTES
    for path, size, read in files:
        if (wanted := _WANTED.search(path)) and size <= _LARGEST_FILE:
            if (room := room - size) < 0:
                raise too_large(f"{source}, once unpacked", MAX_COURSE_BYTES)
            kept[wanted[1]] = read()
    return kept


def _problems(files: Mapping[str, bytes]) -> dict[str, Problem]:
    tests: dict[str, list[Test]] = defaultdict(list)
    for name in sorted((n for n in files if n.endswith(".out")), key=lambda name: (len(name), name)):
        _, lab, exercise, file = name.split("/")
        given, expected = files.get(name.removesuffix("out") + "in", b""), files[name]
        tests[f"{lab}-{exercise}"].append(Test(id=file[:-4], stdin=_text(given), expected_output=_text(expected)))
    problems = {}
    for name in sorted(n for n in files if n.startswith("IPAs_description")):
        lab = Path(name).stem.lower()
        _, title, _, *sections = _HEADING.split(_text(files[name]).lstrip("\ufeff").replace("\u200b", "")) + [""] * 2
        note = ""
        for heading, body in zip(sections[::2], sections[1::2], strict=False):
            exercise, _, words = heading.partition(" - ")
            id = f"{lab}-{exercise.lower()}"
            if id in tests:
                problems[id] = Problem(
                    id=id,
                    name=words.strip(),
                    statement=f"{note}\n\n{body.strip()}".strip(),
                    topic=title.partition(" - ")[2].strip(),
                    week=int(lab[3:]),
                    tests=tuple(tests[id]),
                )
            elif not re.fullmatch(r"Ex\d+", exercise):
                note = body.strip()
    return problems


def _submissions(files: Mapping[str, bytes], problems: Mapping[str, Problem], counts: Imported) -> Iterator[JsonObject]:
    for name in sorted(n for n in files if n.endswith(".c")):
        _, year, lab, exercise, student, number, _ = name.split("/")
        problem = problems.get(f"{lab}-{exercise}")
        if problem is None:
            counts.dropped["submissions to an exercise with no tests or statement"] += 1
            continue
        passes = _passes(_text(files.get(name.removesuffix("c") + "md", b"")), problem)
        counts.remarks["submissions have no whole record of passes"] += passes is None
        yield {
            "id": "/".join([year, lab, exercise, student, number]),
            "student_id": student,
            "problem_id": problem.id,
            "source": as_text(files[name]),
            "order": 1000 * int(year[5:]) + int(number[4:]),
            "pass": passes,
        }


def _passes(report: str, problem: Problem) -> str | None:
    if "Compile Time Error" in report:
        return "0" * len(problem.tests)
    verdicts = dict(_VERDICT.findall(report))
    if not all(test.id in verdicts for test in problem.tests):
        return None
    return "".join(str(int(verdicts[test.id].strip() == "Accepted")) for test in problem.tests)


def _text(data: bytes) -> str:
    """A clone made on Windows has other line ends."""
    return unix_lines(as_text(data))
