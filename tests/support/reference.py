"""The subtraction procedures one digit at a time, written apart from the tables that they check."""

SCOPES = {"any": "any", "ones_only": "ones", "tens_only": "tens", "next_digit_zero": "next_zero"}


def work(rule, a, b):
    """The student's answer, and whether the problem is valid for them."""
    bridges_zeros = rule.get("bug") == "zero_bridge"
    components = [] if bridges_zeros else rule.get("components") or [(rule["bug"], SCOPES[rule["scope"]])]
    tops = [int(digit) for digit in reversed(str(a))]
    debts = [0] * (len(tops) + 2)
    answer, valid = 0, True
    for column, top in enumerate(tops):
        bottom = b // 10**column % 10
        debt = 0 if bridges_zeros and top == 0 else debts[column]
        digit = top - debt - bottom
        if digit < 0:
            holds = {
                "any": True,
                "ones": column == 0,
                "tens": column == 1,
                "high": column >= 2,
                "next_zero": tops[column + 1 : column + 2] == [0],
                "incoming": debt > 0,
                "big_bottom": bottom >= 7,
                "top_zero": top == 0,
            }
            bug = next((bug for bug, trigger in components if holds[trigger]), None)
            replaced = {"smaller_from_larger": abs(top - bottom), "write_zero": 0, "write_bottom": bottom}
            digit = replaced.get(bug, digit + 10)
            debts[column + 1] += {None: 1, "double_decrement": 2}.get(bug, 0)
            debts[column + 2] += bug == "borrow_skip"
        valid = valid and 0 <= digit <= 9
        answer += digit % 10 * 10**column
    return answer, valid and not any(debts[len(tops) :])


def work_in_class(bugs, a, b):
    """The answer of a pupil with these catalogued bugs, given in the catalogue's order. None is no answer."""
    printed = [int(digit) for digit in reversed(str(a))]
    tops, last = list(printed), len(printed) - 1
    bottoms = [int(digit) for digit in reversed(str(b))] + [None] * (len(printed) - len(str(b)))
    if "Add-Instead-Of-Sub" in bugs:
        return a + b
    if "Sub-Copy-Least-Bottom-Most-Top" in bugs:
        kept = max(1, len(str(a)) - len(str(b)))
        return int(str(a)[:kept] + str(b).zfill(len(str(a)))[kept:])
    if "Add-LR-Decrement-Answer-Carry-To-Right" in bugs:
        sums = [tops[at] + (bottoms[at] or 0) + (at < last) - (at > 0) for at in range(last, -1, -1)]
        return int("".join(map(str, sums)))

    def acting(table):
        """What the last bug that acts here does. An entry is whether it acts, and then what it does."""
        return next((table[bug][1:] for bug in reversed(bugs) if bug in table and table[bug][0]), None)

    def is_short(at):
        return at <= last and tops[at] < (bottoms[at] or 0)

    def is_zero(at):
        return at <= last and tops[at] == 0

    def pay(at, owed, zeros):
        if at > last or (at == last and tops[at] == 0):
            return
        top, bottom, zero, blank = tops[at], bottoms[at], tops[at] == 0, bottoms[at] is None
        run = next(count for count in range(10) if not is_zero(at + 1 + count))
        free, skip, one = (top, bottom, False), (top, bottom, True), top == 1 and at < last
        lower = (top, (bottom or 0) - 1, False)
        table = {
            "Borrow-No-Decrement": (True, *free),
            "Borrow-No-Decrement-Except-Last": (at < last, *free),
            "Borrow-Only-Once": (borrows > 0, *free),
            "Always-Borrow-Left": (at < last, *skip),
            "Borrow-Dont-Decrement-Top-Smaller": (is_short(at), *free),
            "Borrow-Dont-Decrement-Unless-Bottom-Smaller": (not blank and top <= bottom, *free),
            "Borrow-Skip-Equal": (top == bottom, *skip),
            "Borrow-Only-From-Top-Smaller": (not is_short(at) and any(map(is_short, range(at, last + 1))), *skip),
            "Forget-Borrow-Over-Blank": (blank, *free),
            "Borrow-From-Bottom": (bottom, *lower),
            "Borrow-From-Zero": (zero, 9, bottom, False),
            "Borrow-From-Zero-Left-Ten-OK": (zero and str(a)[: last - at].rstrip("0") != "1", 9, bottom, False),
            "Borrow-From-All-Zero": (zero, 9, bottom, run > 0),
            "Borrow-From-Zero-Is-Ten": (zero, 10, bottom, False),
            "Dont-Decrement-Zero": (zero, 10, bottom, True),
            "Stops-Borrow-At-Zero": (zero, *free),
            "Borrow-Across-Zero": (zero, *skip),
            "Borrow-Across-Zero-Over-Blank": (zero and blank, *skip),
            "Borrow-Across-Zero-Over-Zero": (zero and bottom == 0, *skip),
            "Dont-Decrement-Zero-Over-Blank": (zero and blank, *free),
            "Dont-Decrement-Zero-Over-Zero": (zero and bottom == 0, *free),
            "Dont-Decrement-Zero-Until-Bottom-Blank": (zero and not blank, *free),
            "Increment-Zero-Over-Blank": (zero and blank, 1, bottom, False),
            "Borrow-From-Bottom-Instead-Of-Zero": (zero and bottom, *lower),
            "Decrement-Leftmost-Zero-Only": (zero and (run or zeros), 10 if run else 9, bottom, run > 0),
            "Decrement-Multiple-Zeros-By-Number-To-Left": (zero, 9 - run, bottom, True),
            "Decrement-Multiple-Zeros-By-Number-To-Right": (zero, 9 - zeros, bottom, True),
            "Stop-Borrow-At-Second-Zero": (zero and zeros, *skip),
            "Stops-Borrow-At-Multiple-Zero": (zero and run, *free),
            "Borrow-From-One-Is-Nine": (top == 1, 9, bottom, False),
            "Borrow-From-One-Is-Ten": (top == 1, 10, bottom, False),
            "Borrow-Treat-One-As-Zero": (one, 9, bottom, True),
            "Double-Decrement-One": (one, 9, bottom, one and bottoms[at + 1] is not None),
            "Decrement-One-To-Eleven": (one, 11, bottom, True),
        }
        due = max(top - owed, 0) if at == last else top - owed + 10 * (top < owed)
        tops[at], bottoms[at], go_on = acting(table) or (due, bottom, top < owed)
        if tops[at] != top:
            have_lent.add(at)
        if go_on:
            pay(at + 1, owed if tops[at] == top else 1, zeros + zero)

    written, have_lent, borrows = "", set(), 0
    for at in range(last + 1):
        top, bottom = tops[at], bottoms[at]
        read = {
            "Treat-Top-Zero-As-Ten": (top == 0 and bottom, 10, bottom),
            "Treat-Top-Zero-As-Nine": (top == 0 and bottom, 9, bottom),
            "Stutter-Subtract": (bottom is None, top, int(str(b)[0])),
            "Simple-Problem-Stutter-Subtract": (bottom is None and b < 10, top, b),
            "Sub-One-Over-Blank": (bottom is None, top, 1),
        }
        top, bottom = tops[at], bottoms[at] = acting(read) or (top, bottom)
        short, lent, blank, gap = is_short(at), at in have_lent, bottom is None, abs(top - (bottom or 0))
        nothing_spare = at == last or (bottoms[at + 1] is not None and tops[at + 1] <= bottoms[at + 1])
        zero = short and top == 0
        outright = {
            "Smaller-From-Larger": (short, gap),
            "Zero-Instead-Of-Borrow": (short, 0),
            "Blank-Instead-Of-Borrow": (short, ""),
            "Smaller-From-Larger-Except-Last": (short and at + 1 != last, gap),
            "Doesnt-Borrow-Except-Last": (short and at + 1 != last, "stop"),
            "Smaller-From-Larger-Instead-Of-Borrow-Unless-Bottom-Smaller": (short and nothing_spare, gap),
            "Smaller-From-Larger-Instead-Of-Borrow-From-Zero": (short and is_zero(at + 1), gap),
            "Smaller-From-Larger-When-Borrowed-From": (short and lent, gap),
            "Borrow-Once-Then-Smaller-From-Larger": (short and borrows, gap),
            "Diff-0-N=N": (zero, bottom),
            "Diff-0-N=0": (zero, 0),
            "Diff-N-0=0": (bottom == 0, 0),
            "Diff-N-N=N": (top == bottom, top),
            "Diff-0-N=N-When-Borrow-From-Zero": (zero and is_zero(at + 1), bottom),
            "0-N=0-After-Borrow": (zero and lent, 0),
            "0-N=N-After-Borrow": (zero and lent, bottom),
            "0-N=0-Except-After-Borrow": (zero and not lent, 0),
            "0-N=N-Except-After-Borrow": (zero and not lent, bottom),
            "1-1=0-After-Borrow": (lent and printed[at] == bottom == 1, 0),
            "1-1=1-After-Borrow": (lent and printed[at] == bottom == 1, 1),
            "X-N=0-After-Borrow": (lent, 0),
            "X-N=N-After-Borrow": (lent and not blank, bottom),
            "Quit-When-Bottom-Blank": (blank, "stop"),
            "Ignore-Leftmost-One-Over-Blank": (at == last and blank and printed[at] == 1, ""),
            "Dont-Write-Zero": (gap == 0, ""),
            "Cant-Subtract": (True, "stop"),
        }
        if (digit := acting(outright)) == ("stop",):
            break
        if digit is None:
            borrowing = {
                "Borrow-Across-Top-Smaller-Decrementing-To": (short and nothing_spare, 9, 0),
                "Borrow-Unit-Diff": (short, gap, gap),
                "Borrow-Into-One=Ten": (short and top == printed[at] == 1, 9, 1),
                "Decrement-All-On-Multiple-Zero": (short and is_zero(at + 1), 9, 1),
                "N-N-Causes-Borrow": (top == bottom, 10, 1),
                "N-N-After-Borrow-Causes-Borrow": (lent and top == bottom, 10, 1),
            }
            gain, price = (0, 0) if at == last else acting(borrowing) or (10 * short, int(short))
            if price:
                pay(at + 1, price, 0)
            borrows += gain > 0
            digit = (max(0, top + gain - (bottom or 0)),)
        written = f"{digit[0]}{written}"
    return int(written) if written else None
