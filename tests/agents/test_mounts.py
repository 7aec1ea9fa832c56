import shutil
import socket
from pathlib import Path

import pytest

import misstep as api

from support.agents import KEY
from support.cli import read_lines, refusal


@pytest.fixture
def agent():
    Path("agent/deep").mkdir(parents=True)
    Path("agent/say").write_text("one")
    return Path("agent")


def refused(suite, mount, **options):
    with pytest.raises(api.BadInput) as error:
        api.run(suite, "cmd:true", mounts=[mount], **options)
    return str(error.value)


def test_a_mount_shows_by_both_names_and_an_edit_makes_another_run(can_isolate, one_task, agent):
    def said():
        [scores] = api.run(one_task, f"cmd:cat agent/say {agent.absolute()}/say agent/deep/link", mounts=[agent])
        return read_lines(scores.folder / "replies.jsonl")[0]["transcript"][0]["stdout"]

    (agent / "deep/link").symlink_to(one_task / "keys.jsonl")
    assert said() == "oneone"
    (agent / "__pycache__").mkdir()
    said()
    assert len(list(Path("runs").iterdir())) == 1
    (agent / "say").write_text("two")
    assert said() == "twotwo"


def test_the_suite_the_runs_and_misstep_itself_are_refused(one_task):
    Path("link").symlink_to(one_task.parent)
    for path in one_task, one_task / "keys.jsonl", one_task / "private", "link", ".":
        assert "suite or runs" in refused(one_task, path)
    for path in Path(api.__file__).parent / "subtraction", Path(api.__file__).parents[1]:
        assert "Misstep's own code" in refused(one_task, path)
    for path in "/", "/usr", "/proc/self":
        assert "place of the system's" in refused(one_task, path)
    assert "No such file" in refusal("run", one_task, "-p", "cmd:true", "--mount", "absent")


def test_other_suites_runs_and_courses_are_refused(one_task, agent, small_course):
    makers = {
        "a suite's keys": lambda place: shutil.copytree(one_task, place),
        "a run": lambda place: api.run(one_task, "correct", out=place),
        "a course": lambda place: shutil.copytree(small_course, place),
        "Misstep's own code": lambda place: shutil.copytree(Path(api.__file__).parent, place / "misstep"),
    }
    for what, make in makers.items():
        make(agent / "deep/found")
        assert what in refused(one_task, agent)
        shutil.rmtree(agent / "deep/found")
    shutil.copytree(one_task, "copy")
    assert "part of a suite" in refused(one_task, "copy/private/seed.jsonl")


def test_the_api_key_and_sockets_are_refused(one_task, agent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (agent / ".env").write_text(f"OPENAI_API_KEY={KEY}\n")
    assert "your API key" in refused(one_task, agent)
    (agent / ".env").unlink()
    with socket.socket(socket.AF_UNIX) as way_out:
        way_out.bind("agent/socket")
        assert "a way out" in refused(one_task, agent)
    said = refusal("run", one_task, "-p", f"cmd:OPENAI_API_KEY={KEY} ./agent")
    assert "cannot hold your API key" in said
    assert KEY not in said


@pytest.mark.parametrize(
    ("predictor", "options", "advice"),
    [
        ("correct", {"time_limit": 5}, "are for agents"),
        ("cmd:true", {"time_limit": 0}, "above 0"),
        ("cmd:true", {"temperature": 1}, "its own temperature"),
        ("cmd:true", {"agent_model": "gpt"}, "must be anthropic:MODEL"),
        ("correct", {"agent_model": "openai:gpt"}, "cmd:COMMAND"),
        ("cmd: ", {}, "cmd:COMMAND"),
        ("codex", {}, "codex:gpt"),
        ("claude-code:claude-sonnet-5", {}, "ANTHROPIC_API_KEY"),
    ],
)
def test_options_that_cannot_work_are_refused(one_task, predictor, options, advice):
    with pytest.raises(api.BadInput, match=advice):
        api.run(one_task, predictor, **options)
