import typer

import misstep
from misstep.core.text import printable


def doctor() -> None:
    """Say what works here, and how to fix what does not."""
    checks = misstep.doctor()
    width = max(len(check.name) for check in checks)
    for check in checks:
        mark = "ok" if check.works else "-" if check.optional else "FAIL"
        print(f"{mark:4}  {check.name:{width}}  {printable(check.detail)}")
    raise typer.Exit(0 if all(check.works or check.optional for check in checks) else 1)
