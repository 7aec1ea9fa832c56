"""Reads a table's column of times, which may have the day or the month first."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from misstep.core.errors import BadInput
from misstep.core.tables import Row
from misstep.courses import cells

DateOrder = Literal["day-first", "month-first"]


class Dates:
    """The order is settled once, by `order` or else by the first of the `rows` that tells."""

    def __init__(self, path: Path, rows: Callable[[], Iterator[tuple[int, Row]]], order: DateOrder | None) -> None:
        self._path = path
        self._rows = rows
        self._order = order
        self._days: dict[bool, set[int]] = {True: set(), False: set()}

    def read(self, cell: str, where: str) -> datetime | None:
        is_text = cells.has_day_and_month(cell)
        day_first = is_text and self._is_day_first
        if day_first not in cells.possible_orders(cell):
            other = "--dates" if self._order else "a row above"
            raise BadInput(f'{where}: "{cell[:40]}" has its day and month the other way round from {other}.')
        if time := cells.read_time(cell, day_first=day_first):
            self._days[is_text].add(time.day)
        return time

    def require_unswapped(self) -> None:
        """A spreadsheet that expects the other order swaps the dates that it can, and leaves the rest as text."""
        as_text, as_dates = self._days[True], self._days[False]
        if as_text and as_dates and max(as_dates) <= 12 < min(as_text):
            raise BadInput(
                f"{self._path}: only days after the 12th are written as text, so a spreadsheet has swapped day and "
                "month in the others. Use the original file, or write every time as 2023-10-06 19:30."
            )

    @cached_property
    def _is_day_first(self) -> bool:
        if self._order:
            return self._order == "day-first"
        doubtful = None
        for number, row in self._rows():
            if len(orders := cells.possible_orders(cell := row["submitted_at"])) == 1:
                return True in orders
            if not doubtful and cells.read_time(cell, day_first=True) != cells.read_time(cell, day_first=False):
                doubtful = f'{self._path}, row {number}: "{cell}"'
        if doubtful:
            raise BadInput(
                f"{doubtful} could have its day or its month first. Pass --dates day-first or --dates month-first."
            )
        return True
