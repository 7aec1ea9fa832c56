"""How this machine is used. Nothing here changes a suite or a score."""

import os
from dataclasses import dataclass, field
from typing import Literal, get_args

from misstep.core.errors import BadInput

MAX_JOBS = 4096

SandboxChoice = Literal["landlock", "none"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Machine:
    """`jobs` programs are judged at once, unless `cluster` names a Dask scheduler to judge them.

    `cache` keeps outcomes between commands. `progress` goes to stderr, for work that takes over a second.
    """

    jobs: int = field(default_factory=usable_cores)
    sandbox: SandboxChoice = "landlock"
    cache: bool = True
    cluster: str | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise BadInput(f"--jobs must be from 1 to {MAX_JOBS:,}.")
        if self.sandbox not in get_args(SandboxChoice):
            raise BadInput("--sandbox must be landlock or none.")
