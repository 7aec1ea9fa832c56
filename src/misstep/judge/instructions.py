"""Picks an answer's own instructions out of a whole program's assembly, by the compiler's line table."""

import re

_ANSWER = "misstep-answer"
_FILE = re.compile(rf'^\t\.file (\d+) (?:"[^"\n]*" )?"{_ANSWER}"', re.M)
_CONSTANT = re.compile(r"^(\.LC\d+):\n((?:\t\.(?:string|ascii|long|quad|word|xword)\b.*\n)+)", re.M)
_LABEL = re.compile(r"\.L[A-Z]*\d+")
_LINE = re.compile(r"^\t(?:\.loc (\d+) .*|([^.#/\n].*))", re.M)


def mark(answer: str) -> str:
    return f'\n#line 1 "{_ANSWER}"\n{answer}\n\n#line 1 "misstep-template"\n'


def of_marked(assembly: str) -> str:
    """One instruction a line. Labels lose their numbers, and one that names a constant becomes its value."""
    own_files = set(_FILE.findall(assembly))
    constants = {label: " ".join(data.split("\n"))[:200] for label, data in _CONSTANT.findall(assembly)}
    kept, is_own = [], False
    for file, instruction in _LINE.findall(assembly):
        if file:
            is_own = file in own_files
        elif is_own:
            kept.append(_LABEL.sub(lambda label: constants.get(label[0], ".L"), instruction))
    return "\n".join(kept)
