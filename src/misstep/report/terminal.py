"""A run's tasks, for a terminal."""

import io
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Box
from rich.text import Text

from misstep.core.sections import Row, Section, Table
from misstep.core.text import printable
from misstep.report import wording
from misstep.report.grid import WIDTH, grid
from misstep.report.scores import RunScores

_MARKS = {True: "hit", False: "miss", None: ""}


def list_tasks(run: RunScores) -> str:
    """Worst first, since misses are what there is to learn from."""
    metrics = [metric for metric in wording.columns([run]) if metric.in_table and not metric.group]
    metrics = [metrics[0], *(metric for metric in metrics[1:] if metric.name == "probes_used")]
    tasks = sorted(run.results.tasks.items(), key=lambda item: item[1].metrics.get(metrics[0].name, float("inf")))
    rows = [["task", *(printable(metric.title) for metric in metrics)]]
    rows += [[printable(id), *(wording.number(found.metrics.get(m.name), m) for m in metrics)] for id, found in tasks]
    remarks = ["", "", *(f"rejected: {found.rejections[0]}" if found.rejections else "" for _, found in tasks)]
    lines = grid(rows)
    remarked = (f"{line}  {printable(remark)}".rstrip() for line, remark in zip(lines, remarks, strict=False))
    heading = f"{wording.label(run, [run])} on {wording.suite_title(run)}"
    return "\n".join([heading, *remarked, *lines[len(remarks) :], *(f"{note}." for note in wording.notes(run))])


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join("\n".join(_lines(section)) for section in sections)


def _lines(section: Section) -> Iterator[str]:
    yield f"== {printable(section.title)} =="
    yield from map(_legible, section.paragraphs)
    if len(section.listings) > 1:
        titles, texts = zip(*section.listings, strict=True)
        yield _boxed(titles, [texts], expand=True)
    else:
        # Left unwrapped, so that it can be copied.
        yield from (_legible(listing.text) for listing in section.listings)
    if section.table:
        yield _table(section.table)


def _table(table: Table) -> str:
    scored = any(row.hit is not None for row in table.rows)

    def cells(row: Row) -> list[str]:
        return [*row.cells, *[_MARKS[row.hit]] * scored]

    return _boxed([*table.columns, *[""] * scored], map(cells, table.rows))


def _boxed(columns: Sequence[str], rows: Iterable[Sequence[str]], *, expand: bool = False) -> str:
    table = Box(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, expand=expand)
    for title in columns:
        table.add_column(Text(printable(title)), overflow="fold", ratio=1 if expand else None)
    for row in rows:
        table.add_row(*(Text(_legible(cell)) for cell in row))
    return _rendered(table)


def _rendered(what: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=WIDTH, color_system=None, force_jupyter=False).print(what)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _legible(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").expandtabs(4).rstrip("\n").split("\n")))
