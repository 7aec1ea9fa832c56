"""Reads ids, times and pass patterns from a table's cells, after whatever a spreadsheet did to them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from unicodedata import normalize

_NUMBER = re.compile(r"\d{1,400}(?:\.0{0,2})?|[1-9](?:\.(\d{0,400}))?[eE]\+?(\d{1,3})")
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:(?:[,\s]\d{3})+|(?:\.\d{3}){2,})")
_DIGITS_IN_A_SPREADSHEET = 15
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)")
_CLOCK = re.compile(r",?\s(\d\d?):(\d\d)(?::(\d\d))?\s?(?:([ap])m)?$", re.I)
_UNIX_TIME = re.compile(r"([12]\d{9})(?:(\d{3})|\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(?:\.\d+)?")
_LONGEST_TIME = 80


def read_id(cell: str) -> str:
    text = normalize("NFKC", cell).strip()
    return re.sub(r"^(\d+)\.0+$", r"\1", text) if "." in text else text


def is_rounded(id: str) -> bool:
    """Whether a spreadsheet wrote this id as 2.01E+06, which can make two ids one."""
    return "+" in id and bool(_NUMBER.fullmatch(id))


def unix_lines(cell: str) -> str:
    return cell.replace("\r\n", "\n")


def read_order(cell: str) -> int | None:
    order = read_id(cell)
    return int(order) if order.isdecimal() and len(order) < 19 else None


def read_week(cell: str) -> int | None:
    week = re.search(r"\d{1,6}", cell)
    return int(week[0]) if week else None


@lru_cache(1 << 16)
def read_passes(cell: str, tests: int) -> str | None:
    """One digit a test, or None unless every digit is certain. Zeros that a number lost belong on the left."""
    text = cell.strip()
    number = _NUMBER.fullmatch(re.sub(r"\D", "", text) if _IN_THOUSANDS.fullmatch(text) else text)
    if not number:
        return None
    digits = str(int(Decimal(number[0])))
    if digits.strip("01") or len(digits) > tests or (number[0].isdigit() and len(number[0]) > tests):
        return None
    if number[2]:
        certain = len(number[1] or "") >= int(number[2]) and int(digits) < 2**53
    elif "." in number[0]:
        certain = int(digits) < 2**53
    else:
        rest = digits[_DIGITS_IN_A_SPREADSHEET:]
        certain = not rest or "1" in rest or number[0].startswith("0")
    return digits.zfill(tests) if certain else None


def has_day_and_month(cell: str) -> bool:
    """Whether it begins as 6/10/23 does, so that reading it takes knowing which comes first."""
    return bool(_DAY_AND_MONTH.match(cell))


def possible_orders(cell: str) -> set[bool]:
    """The values of `day_first` under which this date exists."""
    written = _DAY_AND_MONTH.match(cell)
    if not written:
        return {True, False}
    first, second = int(written[1]), int(written[2])
    return {day_first for day_first, month in ((True, second), (False, first)) if month <= 12} or {True, False}


def read_time(cell: str, *, day_first: bool) -> datetime | None:
    """`day_first` says how to read 6/10/23. A zone is folded into UTC."""
    text, time = cell.strip(), None
    if len(text) > _LONGEST_TIME:
        return None
    with suppress(ValueError, OverflowError):
        if _SPREADSHEET_DAYS.fullmatch(text):
            return datetime(1899, 12, 30) + timedelta(seconds=round(86400 * float(text)))
        if unix := _UNIX_TIME.fullmatch(text):
            time = datetime.fromtimestamp(float(text) / (1000 if unix[2] else 1), UTC)
        with suppress(ValueError):
            time = time or datetime.fromisoformat(text.upper())
        time = time or _read_day_and_clock(text, day_first) or _read_spelt_time(text, day_first)
        return time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time
    return None


def _read_day_and_clock(text: str, day_first: bool) -> datetime | None:
    """A log has millions of times but few days, so only the day is left to the slow parser."""
    clock = _CLOCK.search(text)
    if not (clock and (day := _read_spelt_time(text[: clock.start()], day_first))):
        return None
    hour, half = int(clock[1]), (clock[4] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))


@lru_cache(1 << 12)
def _read_spelt_time(text: str, day_first: bool) -> datetime | None:
    """None unless the text holds a whole date, since the parser would make up the rest."""
    from dateutil.parser import parse

    written = _DAY_AND_MONTH.match(text)
    defaults = datetime(1996, 1, 1), datetime(2000, 3, 2)
    # Only a zone's offset counts: by default a name such as CET would mean something only on some machines.
    read = partial(parse, text, dayfirst=day_first and bool(written), tzinfos=lambda name, offset: offset)
    one, other = (read(default=default) for default in defaults)
    # The parser would also take 31/2/23 for a day in 2031.
    is_as_written = not written or one.day == int(written[1 if day_first else 2])
    return one if one == other and is_as_written else None
