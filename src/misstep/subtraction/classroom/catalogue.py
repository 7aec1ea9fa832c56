"""The 74 named bugs, after Brown, Burton and VanLehn. docs/subtraction.md settles the corners."""

from dataclasses import dataclass

import numpy as np

from misstep.subtraction.classroom.variations import (
    BLANK,
    STOP,
    Cells,
    Column,
    Variation,
    borrows,
    lends,
    reads,
    writes,
)
from misstep.subtraction.problems import lengths


@dataclass(frozen=True)
class NamedBug:
    """`alone` marks a procedure that replaces subtraction, so that no second bug could join it."""

    name: str
    words: str
    variations: tuple[Variation, ...]
    alone: bool
    leaves_gaps: bool


def _bug(name: str, words: str, *variations: Variation, alone: bool = False, leaves_gaps: bool = False) -> NamedBug:
    return NamedBug(name, words, variations, alone, leaves_gaps)


def _always(c: Column) -> bool:
    return True


def _smaller_from_larger(c: Column) -> Cells:
    return abs(c.top - c.bottom)


def _bottom(c: Column) -> Cells:
    return c.bottom


def _bottom_less_one(c: Column) -> Cells:
    return c.bottom - 1


def _shortfall(c: Column) -> Cells:
    return c.bottom - c.top


def _short_zero(c: Column) -> Cells:
    return c.zero & c.short


def _inner_one(c: Column) -> Cells:
    return np.asarray((c.top == 1) & ~c.leftmost)


def _lent_one_over_one(c: Column) -> Cells:
    return np.asarray(c.lent & (c.printed == 1) & (c.bottom == 1))


def _short_further_left(c: Column) -> Cells:
    return np.asarray(np.any([other.short for other in c.further_left], axis=0))


def _zeros_to_the_left(c: Column) -> Cells:
    return np.asarray(np.logical_and.accumulate([other.zero for other in c.further_left]).sum(axis=0))


def _follows_leading_one(c: Column) -> Cells:
    return np.isin(c.page.a // 10 ** (c.place + 1), 10 ** np.arange(c.page.width))


def _first_bottom_digit(c: Column) -> Cells:
    return np.asarray(c.page.b // 10 ** (lengths(c.page.b) - 1))


def _digit_of_sum(c: Column) -> Cells:
    rest = (c.page.a + c.page.b) // 10**c.place
    return np.asarray(np.where(c.leftmost, rest, rest % 10))


CATALOGUE = (
    # Avoiding the borrow
    _bug(
        "Smaller-From-Larger",
        "Finds the gap between a column's two digits whichever is on top, so never has to borrow.",
        writes(lambda c: c.short, _smaller_from_larger),
    ),
    _bug(
        "Zero-Instead-Of-Borrow",
        "Puts down 0 whenever the top digit is too small, instead of borrowing.",
        writes(lambda c: c.short, 0),
    ),
    _bug(
        "Blank-Instead-Of-Borrow",
        "Skips every column whose top digit is too small, leaving a gap in the answer.",
        writes(lambda c: c.short, BLANK),
        leaves_gaps=True,
    ),
    _bug(
        "Smaller-From-Larger-Except-Last",
        "Will borrow from the first digit of the number, but elsewhere turns the column upside down.",
        writes(lambda c: c.short & ~c.left.leftmost, _smaller_from_larger),
    ),
    _bug(
        "Doesnt-Borrow-Except-Last",
        "Will borrow from the first digit of the number, but gives up at any other borrow.",
        writes(lambda c: c.short & ~c.left.leftmost, STOP),
        leaves_gaps=True,
    ),
    _bug(
        "Smaller-From-Larger-Instead-Of-Borrow-Unless-Bottom-Smaller",
        "Turns a column upside down when the next column looks to have nothing to spare.",
        writes(lambda c: c.short & (c.left.top <= c.left.bottom), _smaller_from_larger),
    ),
    _bug(
        "Smaller-From-Larger-Instead-Of-Borrow-From-Zero",
        "Turns a column upside down to avoid borrowing from a 0.",
        writes(lambda c: c.short & c.left.zero, _smaller_from_larger),
    ),
    _bug(
        "Smaller-From-Larger-When-Borrowed-From",
        "Will not borrow for a column that has just lent, and turns it upside down instead.",
        writes(lambda c: c.short & c.lent, _smaller_from_larger),
    ),
    _bug(
        "Borrow-Once-Then-Smaller-From-Larger",
        "Borrows once in a problem, and after that turns columns upside down.",
        writes(lambda c: c.short & c.borrowed_before, _smaller_from_larger),
    ),
    # Paying for the borrow wrongly
    _bug(
        "Borrow-No-Decrement",
        "Takes the extra ten, but leaves the digit it came from unchanged.",
        lends(_always),
    ),
    _bug(
        "Borrow-No-Decrement-Except-Last",
        "Takes the extra ten without paying for it, unless it comes from the first digit of the number.",
        lends(lambda c: ~c.leftmost),
    ),
    _bug(
        "Borrow-Only-Once",
        "Pays for one borrow in a problem, and takes any further tens for free.",
        lends(lambda c: c.borrowed_before),
    ),
    _bug(
        "Always-Borrow-Left",
        "Takes every borrow from the first digit of the number, however far away it is.",
        lends(lambda c: ~c.leftmost, go_on=True),
    ),
    _bug(
        "Borrow-Dont-Decrement-Top-Smaller",
        "Takes the ten for free when the next column will need to borrow too.",
        lends(lambda c: c.short),
    ),
    _bug(
        "Borrow-Dont-Decrement-Unless-Bottom-Smaller",
        "Takes the ten for free when the next column looks to have nothing to spare.",
        lends(lambda c: c.top <= c.bottom),
    ),
    _bug(
        "Borrow-Skip-Equal",
        "When borrowing, jumps over a column that has the same digit on top and below.",
        lends(lambda c: c.top == c.bottom, go_on=True),
    ),
    _bug(
        "Borrow-Only-From-Top-Smaller",
        "Looks left for a column whose top digit is too small, and borrows from that one if there is one.",
        lends(lambda c: ~c.short & _short_further_left(c), go_on=True),
    ),
    _bug(
        "Borrow-Across-Top-Smaller-Decrementing-To",
        "When the next column looks to have nothing to spare, adds ten and takes the 1 from the same column.",
        borrows(lambda c: c.short & (c.left.top <= c.left.bottom), gain=9, price=0),
    ),
    _bug(
        "Forget-Borrow-Over-Blank",
        "Takes the ten for free from a digit that has nothing under it.",
        lends(lambda c: c.blank),
    ),
    _bug(
        "Borrow-From-Bottom",
        "Pays for a borrow out of the bottom number.",
        lends(lambda c: c.bottom > 0, bottom=_bottom_less_one),
    ),
    _bug(
        "Borrow-Unit-Diff",
        "Moves over only as much as the top digit lacks, taking all of that from the next digit.",
        borrows(lambda c: c.short, gain=_shortfall, price=_shortfall),
    ),
    _bug(
        "Borrow-Into-One=Ten",
        "Gets 10 rather than 11 when a top digit of 1 borrows.",
        borrows(lambda c: c.short & (c.top == 1) & (c.printed == 1), gain=9),
    ),
    # Borrowing from zero
    _bug(
        "Borrow-From-Zero",
        "To borrow from a 0, changes it to 9 and takes nothing from the digits before it.",
        lends(lambda c: c.zero, top=9),
    ),
    _bug(
        "Borrow-From-Zero-Left-Ten-OK",
        "To borrow from a 0, changes it to 9 and stops there, unless it is part of a leading 10, 100 or 1000.",
        lends(lambda c: c.zero & ~_follows_leading_one(c), top=9),
    ),
    _bug(
        "Borrow-From-All-Zero",
        "To borrow across zeros, changes each to 9 but takes nothing from the digit before them.",
        lends(lambda c: c.zero, top=9, go_on=lambda c: c.left.zero),
    ),
    _bug(
        "Borrow-From-Zero-Is-Ten",
        "To borrow from a 0, changes it to 10 and takes nothing from the digits before it.",
        lends(lambda c: c.zero, top=10),
    ),
    _bug(
        "Dont-Decrement-Zero",
        "Borrows into a 0 to make it 10, then forgets to take it down to 9.",
        lends(lambda c: c.zero, top=10, go_on=True),
    ),
    _bug(
        "Stops-Borrow-At-Zero",
        "Takes the ten for free when the next digit is 0.",
        lends(lambda c: c.zero),
    ),
    _bug(
        "Borrow-Across-Zero",
        "When borrowing, jumps over zeros and leaves them as 0.",
        lends(lambda c: c.zero, go_on=True),
    ),
    _bug(
        "Borrow-Across-Zero-Over-Blank",
        "When borrowing, jumps over a 0 that has nothing under it.",
        lends(lambda c: c.zero & c.blank, go_on=True),
    ),
    _bug(
        "Borrow-Across-Zero-Over-Zero",
        "When borrowing, jumps over a 0 that has another 0 under it.",
        lends(lambda c: c.zero & (c.bottom == 0), go_on=True),
    ),
    _bug(
        "Dont-Decrement-Zero-Over-Blank",
        "Takes the ten for free from a 0 that has nothing under it.",
        lends(lambda c: c.zero & c.blank),
    ),
    _bug(
        "Dont-Decrement-Zero-Over-Zero",
        "Takes the ten for free from a 0 that has another 0 under it.",
        lends(lambda c: c.zero & (c.bottom == 0)),
    ),
    _bug(
        "Dont-Decrement-Zero-Until-Bottom-Blank",
        "Takes the ten for free from a 0 that has any digit under it.",
        lends(lambda c: c.zero & ~c.blank),
    ),
    _bug(
        "Increment-Zero-Over-Blank",
        "To borrow from a 0 that has nothing under it, changes it to 1.",
        lends(lambda c: c.zero & c.blank, top=1),
    ),
    _bug(
        "Borrow-From-Bottom-Instead-Of-Zero",
        "Finding a 0 to borrow from, pays out of the bottom number instead.",
        lends(lambda c: c.zero & (c.bottom > 0), bottom=_bottom_less_one),
    ),
    _bug(
        "Decrement-All-On-Multiple-Zero",
        "When borrowing across a 0, also takes 1 from the column that needed the ten.",
        borrows(lambda c: c.short & c.left.zero, gain=9),
    ),
    _bug(
        "Decrement-Leftmost-Zero-Only",
        "To borrow across several zeros, makes the first 9 and the others 10, and takes nothing from before them.",
        lends(lambda c: c.zero & (c.zeros_crossed > 0), top=9),
        lends(lambda c: c.zero & c.left.zero, top=10, go_on=True),
    ),
    _bug(
        "Decrement-Multiple-Zeros-By-Number-To-Left",
        "To borrow across several zeros, counts down through them from the left: 9, then 8, then 7.",
        lends(lambda c: c.zero, top=lambda c: 9 - _zeros_to_the_left(c), go_on=True),
    ),
    _bug(
        "Decrement-Multiple-Zeros-By-Number-To-Right",
        "To borrow across several zeros, counts down through them from the right: 9, then 8, then 7.",
        lends(lambda c: c.zero, top=lambda c: 9 - c.zeros_crossed, go_on=True),
    ),
    _bug(
        "Stop-Borrow-At-Second-Zero",
        "To borrow across several zeros, changes only the nearest to 9 and jumps over the others.",
        lends(lambda c: c.zero & (c.zeros_crossed > 0), go_on=True),
    ),
    _bug(
        "Stops-Borrow-At-Multiple-Zero",
        "Copes with one 0, but takes the ten for free when several zeros are in the way.",
        lends(lambda c: c.zero & c.left.zero),
    ),
    # Borrowing from one
    _bug(
        "Borrow-From-One-Is-Nine",
        "To borrow from a 1, changes it to 9.",
        lends(lambda c: c.top == 1, top=9),
    ),
    _bug(
        "Borrow-From-One-Is-Ten",
        "To borrow from a 1, changes it to 10.",
        lends(lambda c: c.top == 1, top=10),
    ),
    _bug(
        "Borrow-Treat-One-As-Zero",
        "Borrows across a 1 as if it were a 0, changing it to 9 and going on to the next digit.",
        lends(_inner_one, top=9, go_on=True),
    ),
    _bug(
        "Double-Decrement-One",
        "To borrow from a 1, changes it to 9, and goes on to the next digit only if that has a digit under it.",
        lends(_inner_one, top=9, go_on=lambda c: ~c.left.blank),
    ),
    _bug(
        "Decrement-One-To-Eleven",
        "To borrow from a 1, borrows into it to make 11, and leaves it at that.",
        lends(_inner_one, top=11, go_on=True),
    ),
    # Zeros and equal digits within a column
    _bug(
        "Diff-0-N=N",
        "Thinks that 0 take away a digit leaves that digit.",
        writes(_short_zero, _bottom),
    ),
    _bug(
        "Diff-0-N=0",
        "Thinks that 0 take away a digit leaves 0.",
        writes(_short_zero, 0),
    ),
    _bug(
        "Diff-N-0=0",
        "Thinks that a digit take away 0 leaves 0.",
        writes(lambda c: c.bottom == 0, 0),
    ),
    _bug(
        "Diff-N-N=N",
        "Thinks that a digit take away itself leaves that digit.",
        writes(lambda c: c.top == c.bottom, _bottom),
    ),
    _bug(
        "Treat-Top-Zero-As-Ten",
        "Subtracts from a 0 as if it were 10 already, with no borrow.",
        reads(_short_zero, top=10),
    ),
    _bug(
        "Treat-Top-Zero-As-Nine",
        "Subtracts from a 0 as if it were 9 already, with no borrow.",
        reads(_short_zero, top=9),
    ),
    _bug(
        "Diff-0-N=N-When-Borrow-From-Zero",
        "Copies the bottom digit when a 0 would have to borrow from another 0.",
        writes(lambda c: _short_zero(c) & c.left.zero, _bottom),
    ),
    _bug(
        "0-N=0-After-Borrow",
        "After borrowing from a 1, thinks that the 0 left there take away a digit leaves 0.",
        writes(lambda c: _short_zero(c) & c.lent, 0),
    ),
    _bug(
        "0-N=N-After-Borrow",
        "After borrowing from a 1, thinks that the 0 left there take away a digit leaves that digit.",
        writes(lambda c: _short_zero(c) & c.lent, _bottom),
    ),
    _bug(
        "0-N=0-Except-After-Borrow",
        "Thinks that 0 take away a digit leaves 0, though only for a 0 that is in the question.",
        writes(lambda c: _short_zero(c) & ~c.lent, 0),
    ),
    _bug(
        "0-N=N-Except-After-Borrow",
        "Thinks that 0 take away a digit leaves that digit, though only for a 0 that is in the question.",
        writes(lambda c: _short_zero(c) & ~c.lent, _bottom),
    ),
    _bug(
        "1-1=0-After-Borrow",
        "After borrowing from a 1 that has a 1 under it, puts down 0 there.",
        writes(_lent_one_over_one, 0),
    ),
    _bug(
        "1-1=1-After-Borrow",
        "After borrowing from a 1 that has a 1 under it, puts down 1 there.",
        writes(_lent_one_over_one, 1),
    ),
    _bug(
        "X-N=0-After-Borrow",
        "Treats a column as used up once it has been borrowed from, and puts down 0.",
        writes(lambda c: c.lent, 0),
    ),
    _bug(
        "X-N=N-After-Borrow",
        "Treats a top digit as gone once it has been borrowed from, and copies the digit under it.",
        writes(lambda c: c.lent & ~c.blank, _bottom),
    ),
    _bug(
        "N-N-Causes-Borrow",
        "Borrows to take a digit from itself, and puts the whole 10 in the answer.",
        borrows(lambda c: c.top == c.bottom),
    ),
    _bug(
        "N-N-After-Borrow-Causes-Borrow",
        "Borrows again when a borrow leaves a column's digits the same, and puts the whole 10 in the answer.",
        borrows(lambda c: c.lent & (c.top == c.bottom)),
    ),
    # Columns with no bottom digit
    _bug(
        "Quit-When-Bottom-Blank",
        "Works only the columns that have a bottom digit, and brings nothing else down.",
        writes(lambda c: c.blank, STOP),
    ),
    _bug(
        "Stutter-Subtract",
        "Once the bottom number has ended, goes on taking away its first digit.",
        reads(lambda c: c.blank, bottom=_first_bottom_digit),
    ),
    _bug(
        "Simple-Problem-Stutter-Subtract",
        "When the bottom number is a single digit, subtracts it in each column.",
        reads(lambda c: c.blank & (c.page.b < 10), bottom=_first_bottom_digit),
    ),
    _bug(
        "Sub-One-Over-Blank",
        "Takes 1 away from every digit that has nothing under it.",
        reads(lambda c: c.blank, bottom=1),
    ),
    _bug(
        "Ignore-Leftmost-One-Over-Blank",
        "Drops the 1 at the front of a number when there is nothing under it.",
        writes(lambda c: c.leftmost & c.blank & (c.printed == 1), BLANK),
    ),
    # Other procedures
    _bug(
        "Add-Instead-Of-Sub",
        "Works out the sum, not the difference.",
        writes(_always, _digit_of_sum),
        alone=True,
    ),
    _bug(
        "Add-LR-Decrement-Answer-Carry-To-Right",
        "Adds each column starting from the left, and passes 1 from each total to the next.",
        writes(_always, lambda c: c.top + c.bottom * ~c.blank + ~c.leftmost - (c.place > 0)),
        alone=True,
    ),
    _bug(
        "Sub-Copy-Least-Bottom-Most-Top",
        "Subtracts nothing: the answer starts like the top number and ends like the bottom one.",
        writes(_always, lambda c: np.where(c.leftmost | c.blank, c.top, c.bottom)),
        alone=True,
    ),
    _bug(
        "Dont-Write-Zero",
        "Writes nothing for a column that comes to 0.",
        writes(lambda c: c.top == c.bottom * ~c.blank, BLANK),
        leaves_gaps=True,
    ),
    _bug(
        "Cant-Subtract",
        "Leaves every problem unanswered.",
        writes(_always, STOP),
        alone=True,
        leaves_gaps=True,
    ),
)
BY_NAME = {bug.name: bug for bug in CATALOGUE}
