"""Makes a whole program fail chosen tests in chosen ways, and leaves it as it was on the others."""

from collections.abc import Mapping

from misstep.core.text import as_bytes
from misstep.courses.records import PublicProblem
from misstep.judge.outcomes import Signature, Verdict

_LONGEST = 2000
_ENDINGS = {
    Verdict.WRONG_OUTPUT: "__builtin_exit(0);",
    Verdict.CRASHED: "__builtin_exit(1);",
    Verdict.TIMED_OUT: "{ volatile int on_ = 1; while (on_) {} }",
    Verdict.OUTPUT_LIMIT: "while (putchar(46) != EOF) {}",
}


def spliced(source: str, problem: PublicProblem, failures: Mapping[int, Signature]) -> str:
    """A test is known by its input, so a problem with a template is left alone."""
    cases = [
        f'    if (size_ == {len(given)} && !__builtin_memcmp(in_, "{_escaped(given)}", {len(given)})) {{\n'
        f'        if (fwrite("{_escaped(output)}", 1, {len(output)}, stdout) == {len(output)}) {_ENDINGS[verdict]}\n'
        "    }\n"
        for place, (verdict, output) in sorted(failures.items())
        if len(given := as_bytes(problem.tests[place].stdin)) < _LONGEST > len(output)
    ]
    if problem.template or not cases:
        return source
    return (
        f'{source}\n#include <stdio.h>\n#pragma GCC diagnostic ignored "-Woverlength-strings"\n'
        f"__attribute__((constructor)) static void splice_(void) {{\n    static char in_[{_LONGEST}];\n"
        f"    size_t size_ = fread(in_, 1, sizeof in_, stdin);\n{''.join(cases)}    rewind(stdin);\n}}\n"
    )


def _escaped(data: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in data)
