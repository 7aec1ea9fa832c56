"""What the tests of agents and of other harnesses share."""

import json
import shutil
from pathlib import Path

import pytest

from support.cli import read_lines

KEY = "sk-dummy-0123456789abcdef"
PROJECT = Path(__file__).parents[2]


def built(name):
    """A folder of programs that the slow tests need."""
    if not (PROJECT / "build" / name / ".ready").exists():
        pytest.skip(f"needs `make build/{name}/.ready`")
    return PROJECT / "build" / name


def submission(key, wrong=0):
    """The student's own answers, but for the first `wrong` of them."""
    answers = enumerate(key["test_answers"].items())
    entries = [{"id": id, "answer": truth["answer"] + (n < wrong), "confidence": 0.9} for n, (id, truth) in answers]
    return json.dumps({"predictions": entries})


def perfect_submission(suite):
    return submission(read_lines(suite / "keys.jsonl")[0])


def everything_in(folder):
    return "".join(path.read_text(errors="replace") for path in Path(folder).rglob("*") if path.is_file())


def python_agent(source):
    """The options that run this source as an agent, with the helpers of `agent_tools.py` in reach."""
    Path("agent").mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("agent_tools.py"), "agent")
    Path("agent/main.py").write_text(f"from agent_tools import *\n{source}")
    for path in Path("agent"), *Path("agent").iterdir():
        path.chmod(0o755)
    return ["-p", "cmd:python3 agent/main.py", "--mount", "agent"]
