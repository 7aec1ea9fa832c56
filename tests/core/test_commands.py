import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.cli import misstep, refusal
from support.manual import PAGES, ROOT


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("suite fractions --out s", "Choose from subtraction-easy"),
        ("suite student-mistake --out s", "--course"),
        ("suite student-mistake --out s --course absent", "not a course"),
        ("suite subtraction-easy --out s --course c", "uses no course"),
        ("suite subtraction-easy --out s --tasks 0", "1 or more"),
        ("suite subtraction-easy --out s --tasks 99999999", "limit"),
        ("suite subtraction-easy --out .", "folder of its own"),
        ("run absent -p correct", "not a suite"),
        ("run student-mistake -p correct", "no standard suite"),
        ("run subtraction-easy -p replay", "Choose from correct"),
        ("run subtraction-easy -p ollama:llama", "--base-url"),
        ("run subtraction-easy -p correct --probes few", "whole numbers"),
        ("run subtraction-easy -p correct --probes -1", "--probes"),
        ("run subtraction-easy -p correct --history none", "no history"),
        ("run subtraction-easy -p correct --temperature nan", "--temperature"),
        ("run subtraction-easy -p correct --concurrency 0", "--concurrency"),
        ("grade subtraction-easy absent.jsonl", "absent.jsonl: cannot be read"),
        ("report", "no such folder"),
        ("report . --json", "holds no runs"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, message):
    said = refusal(*command.split())
    assert message in said
    assert said.startswith("error: ")
    assert said.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.slow
@pytest.mark.usefixtures("can_judge")
def test_the_demo_prints_what_the_readme_shows():
    printed = misstep("demo").stdout
    shown = re.search(r"```text\n(.*?)```", PAGES[ROOT / "README.md"], re.S)[1]
    without_fingerprints = re.compile(r"suite [0-9a-f]{8}")
    for table in shown.split("\n\n"):
        assert without_fingerprints.sub("", table.strip()) in without_fingerprints.sub("", printed)
    command, shown = re.search(r"```text\n\$ misstep (.*?)\n(.*?)```", PAGES[ROOT / "docs/reports.md"], re.S).groups()
    compared = misstep(*(next(Path().glob(word), word) for word in command.split())).stdout
    assert compared == shown
    assert misstep("demo").stdout == printed == misstep("report", "misstep-demo/runs").stdout


def test_without_a_compiler_the_demo_still_shows_subtraction():
    stopped = misstep("demo", env={"PATH": "/nowhere"}, status=1)
    assert "subtraction-hard" in stopped.stdout
    assert "apt install g++" in stopped.stderr
    assert "subtraction-hard" in Path("misstep-demo/leaderboard.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("can_judge")
def test_doctor_tries_things_and_names_the_fix():
    healthy = misstep("doctor", env={"OPENAI_API_KEY": "dummy-key"}).stdout
    assert re.search(r"ok +C\+\+ courses", healthy)
    assert "dummy-key" not in healthy
    assert re.search(r"FAIL +C\+\+ courses .*apt install", misstep("doctor", env={"PATH": "/nowhere"}, status=1).stdout)


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], ["numpy", "pydantic", "rich"]),
        (["run", "subtraction-easy", "-pcorrect"], ["pydantic_ai", "misstep.judge", "misstep.sandbox"]),
        (["report", "--help"], ["numpy"]),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, absent):
    """Subtraction and reports work on any system because they never load the sandbox."""
    done = subprocess.run(
        [sys.executable, "-v", "-m", "misstep", *arguments], capture_output=True, text=True, check=True
    )
    loaded = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.M))
    assert "misstep.cli" in loaded
    assert not loaded & set(absent)
