"""Reads the text in which CodeInsight keeps a problem's tests."""

import re

from misstep.courses.cells import unix_lines
from misstep.courses.records import Test

_BLOCK = re.compile(r"^Unittest (\d{1,6}):[ \t]*\n(?=Input:)", re.M)
_STDIN = re.compile(r"^STD input:", re.M)
_OUTPUT = re.compile(r"^Output:", re.M)


def read_tests(cell: str) -> tuple[Test, ...]:
    """A marker counts only at the start of a line and in its turn, since code and output can hold the same words."""
    text = unix_lines(cell).strip()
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
