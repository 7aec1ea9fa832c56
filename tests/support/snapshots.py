import os
from pathlib import Path


def assert_matches_snapshot(name, text):
    """After changing a prompt, raise its track's `prompt_version` and run once with UPDATE_SNAPSHOTS=1."""
    path = Path(__file__).parents[1] / "snapshots" / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
