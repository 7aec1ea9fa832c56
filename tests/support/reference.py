"""The subtraction procedure one digit at a time, written apart from the tables that it checks."""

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
