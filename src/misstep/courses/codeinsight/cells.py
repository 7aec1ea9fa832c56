"""Reads the cells of CodeInsight's tables that have a format of their own."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from misstep.courses.records import Test

_BLOCK = re.compile(r"^Unittest (\d{1,6}):[ \t]*\n(?=Input:)", re.M)
_STDIN = re.compile(r"^STD input:", re.M)
_OUTPUT = re.compile(r"^Output:", re.M)
_NUMBER = re.compile(r"\d{1,400}(?:\.0*)?|[1-9](?:\.(\d{0,400}))?[eE]\+?(\d{1,3})")
_DAY_FIRST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d\d|\d{4})(?:,? +(\d\d?):(\d\d)(?::(\d\d))?(?: *([AaPp])[Mm])?)?")
_DIGITS_IN_A_SPREADSHEET = 15


class MonthFirst(ValueError):
    """A date that makes sense only with its month first, which casts doubt on every other date."""


def read_id(cell: str) -> str:
    return cell.strip().removesuffix(".0")


def read_tests(cell: str) -> tuple[Test, ...]:
    """A marker counts only at the start of a line and in its turn, since code and output can hold the same words."""
    text = cell.replace("\r\n", "\n").strip()
    starts: list[re.Match[str]] = []
    for start in _BLOCK.finditer(text):
        if not starts or int(start[1]) == int(starts[-1][1]) + 1:
            starts.append(start)
    tests = []
    for start, end in zip(starts, [*(later.start() for later in starts[1:]), len(text)], strict=False):
        stdin = _STDIN.search(text, start.end(), end)
        output = stdin and _OUTPUT.search(text, stdin.end(), end)
        if not (stdin and output):
            return ()
        tests.append(
            Test(
                id=start[1],
                code=text[start.end() + len("Input:") : stdin.start()].strip(),
                stdin=text[stdin.end() : output.start()].strip(),
                expected_output=text[output.end() : end].strip(),
            )
        )
    return tuple(tests)


@lru_cache(1 << 16)
def read_passes(cell: str, tests: int) -> str | None:
    """One digit a test, or None unless every digit is certain. Zeros that a number lost belong on the left."""
    number = _NUMBER.fullmatch(cell.strip())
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


def read_time(cell: str) -> datetime | None:
    """Day first, as in the raw log, or ISO. A zone is folded into UTC."""
    try:
        if written := _DAY_FIRST.fullmatch(cell.strip()):
            day, month, year, hour, minute, second = (int(part or 0) for part in written.groups()[:6])
            if day <= 12 < month <= 31:
                raise MonthFirst
            hour = hour % 12 + 12 * (written[7] in "Pp") if written[7] else hour
            return datetime(year + 2000 * (year < 100), month, day, hour, minute, second)
        time = datetime.fromisoformat(cell.strip().upper().replace("/", "-"))
        return time.replace(tzinfo=None) - offset if (offset := time.utcoffset()) is not None else time
    except MonthFirst:
        raise
    except (ValueError, OverflowError):
        return None
