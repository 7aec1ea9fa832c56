"""The design of each kind of subtraction suite."""

from dataclasses import replace

from misstep.subtraction import populations
from misstep.subtraction.balanced import Balanced
from misstep.subtraction.classroom.design import Classroom
from misstep.subtraction.design import Design

EASY, HARD, CLASSROOM = "subtraction-easy", "subtraction-hard", "subtraction-classroom"

_EASY = Balanced(populations.easy, 4, {3: 150}, {3: 500, 4: 300}, rivals=(0,))
_HARD = Balanced(populations.hard, 2, {3: 40, 4: 20}, {3: 250, 4: 150, 5: 100}, rivals=(1, 2))

DESIGNS: dict[str, Design] = {EASY: _EASY, HARD: _HARD, CLASSROOM: Classroom()}
IMPORTED_DESIGNS: dict[str, Design] = {
    EASY: replace(_EASY, drawn_elsewhere=True),
    HARD: replace(_HARD, population=populations.hard_unfiltered, drawn_elsewhere=True),
}
