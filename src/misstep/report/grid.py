"""Rows of text in aligned columns."""

from collections.abc import Sequence

from rich.cells import cell_len

WIDTH = 120
_GAP = "  "


def grid(rows: Sequence[Sequence[str]], *, names: int = 1) -> list[str]:
    """The first row is the header. Columns that do not fit go on below, where the first `names` are repeated."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    blocks = [list(range(names))]
    for column in range(names, len(widths)):
        if len(blocks[-1]) > names and sum(widths[each] + len(_GAP) for each in blocks[-1]) + widths[column] > WIDTH:
            blocks.append(list(range(names)))
        blocks[-1].append(column)

    def cell(row: Sequence[str], column: int) -> str:
        padding = " " * (widths[column] - cell_len(row[column]))
        return row[column] + padding if column < names else padding + row[column]

    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    lines = (["", *(_GAP.join(cell(row, column) for column in block).rstrip() for row in ruled)] for block in blocks)
    return [line for block in lines for line in block][1:]
