"""Times as people type them."""

import re

import misstep


def seconds(time: str) -> float:
    if not (found := re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*(s|m|min|h|)\s*", time)):
        raise misstep.BadInput(f'--time-limit takes a time such as 90s, 10m or 1h, and not "{time}".')
    return float(found[1]) * {"m": 60, "min": 60, "h": 3600}.get(found[2], 1)
