"""The few shapes in which a track describes its method or a task, for a page or a terminal. All of it is plain text."""

from typing import NamedTuple


class Row(NamedTuple):
    """`hit` is None for a row that is not scored."""

    cells: tuple[str, ...]
    hit: bool | None = None


class Table(NamedTuple):
    """`prose` tells sentences from data."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    prose: bool = False

    @classmethod
    def of_terms(cls, heading: str, meanings: dict[str, str]) -> "Table":
        return cls((heading, "meaning"), tuple(map(Row, meanings.items())), prose=True)


class Listing(NamedTuple):
    """Text whose lines and spaces matter."""

    title: str
    text: str


class Section(NamedTuple):
    """Two `listings` stand side by side. A `folded` section is long and seldom needed."""

    title: str
    paragraphs: tuple[str, ...] = ()
    listings: tuple[Listing, ...] = ()
    table: Table | None = None
    folded: bool = False
