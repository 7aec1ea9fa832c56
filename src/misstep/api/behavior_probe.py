"""Importing Behavior-Probe's own tasks."""

from pathlib import Path

from misstep.api import Place
from misstep.core.suite import Suite
from misstep.core.writing import require_unused
from misstep.subtraction.behavior_probe import read_suite


def import_behavior_probe(source: Place, out: Place) -> Suite:
    """Makes a suite in the new folder `out` from the `public` tasks and `private` keys in `source`."""
    require_unused(Path(out))
    return read_suite(Path(source)).save(Path(out))
