"""How this machine is used. Nothing here changes a suite or a score."""

import os
from dataclasses import dataclass, field
from typing import Literal, get_args

from misstep.core.errors import BadInput

SandboxChoice = Literal["landlock", "none"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Machine:
    """`jobs` programs are judged at once. `progress` goes to stderr, for work that takes over a second."""

    jobs: int = field(default_factory=usable_cores)
    sandbox: SandboxChoice = "landlock"
    progress: bool = True

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise BadInput("--jobs must be 1 or more.")
        if self.sandbox not in get_args(SandboxChoice):
            raise BadInput("--sandbox must be landlock or none.")
