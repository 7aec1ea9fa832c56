"""Exported tasks, with their oracle and verifier run as plain processes. No container is started."""

import json
import os
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

import misstep as api

from support.agents import built, everything_in, submission
from support.cli import misstep, read_lines, refusal, saved

PROBES = [(502, 178), (5, 1), (7001, 2345), (900, 1)]

_VALIDATE = """
import json, sys, yaml
from pathlib import Path
from harbor.models.task.task import Task
for folder in map(Path, sys.argv[1:]):
    compose = folder / "environment/docker-compose.yaml"
    services = yaml.safe_load(compose.read_text())["services"] if compose.exists() else {}
    print(json.dumps([Task.is_valid_dir(folder), Task(folder).config.model_dump(mode="json"), services]))
"""


@pytest.fixture
def task(hard_suite):
    """The second task's folder, and its key."""
    misstep("export", "harbor", hard_suite, "--out", "tasks", "--probes", 2, "--time-limit", "10m")
    key = read_lines(hard_suite / "keys.jsonl")[1]
    return Path("tasks", key["id"]), key


def environment(**more):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    return {"PATH": path, "WORKSPACE": "workspace", "PROBE_LOG": "probes.json", "REWARD": "reward.json", **more}


def verify(folder):
    subprocess.run([folder / "tests/test.sh"], env=environment(), check=True, timeout=60)
    return json.loads(Path("reward.json").read_text())


def test_the_exported_oracle_and_verifier_give_our_scores(hard_suite, task):
    folder, key = task

    def predict(brief):
        for problem in PROBES:
            with suppress(api.ProbeRefused):
                brief.oracle.probe(*map(str, problem))
        return submission(key, wrong=13)

    api.run(hard_suite, api.OwnPredictor("same", predict), probes=2)
    [reply], [grade] = ([row for row in saved(name) if row["task"] == key["id"]] for name in ("replies", "grades"))

    serve = folder / "environment/oracle/serve.sh"
    with subprocess.Popen([serve], env=environment(LISTEN="127.0.0.1:0"), stdout=subprocess.PIPE, text=True) as oracle:
        try:
            address = environment(MISSTEP_ORACLE=oracle.stdout.readline().split()[-1])
            probe = [sys.executable, folder / "environment/probe"]
            said = [subprocess.run([*probe, str(a), str(b)], env=address, capture_output=True) for a, b in PROBES]
        finally:
            oracle.kill()
    assert [done.returncode for done in said] == [0, 1, 0, 1]
    assert json.loads(said[0].stdout) == reply["probes"][0] | {"remaining": 1}
    assert json.loads(Path("probes.json").read_text()) == reply["probes"]

    Path("workspace").mkdir()
    Path("workspace/submission.json").write_text(reply["reply"])
    assert 0 < grade["metrics"]["error_accuracy"] < 1
    assert verify(folder) == {"reward": grade["metrics"]["error_accuracy"], "valid": 1, **grade["metrics"]}


def test_a_missing_or_linked_submission_earns_nothing(task):
    folder, key = task
    worst = {"reward": 0, "valid": 0, "brier": 1}
    assert verify(folder).items() >= worst.items()
    Path("workspace").mkdir()
    Path("answers.json").write_text(submission(key))
    Path("workspace/submission.json").symlink_to("../answers.json")
    assert verify(folder).items() >= worst.items()


def test_the_agents_image_gets_no_key_and_no_image_gets_another_task_or_the_seed(task):
    folder, key = task
    image = (folder / "environment/Dockerfile").read_text().splitlines()
    copied = [line.split()[-2] for line in image if line.startswith("COPY")]
    assert copied == ["workspace/", "probe"]
    assert "test_answers" in everything_in(folder / "tests")
    assert "test_answers" not in everything_in(folder / "environment/workspace")
    assert read_lines(folder / "tests/suite/keys.jsonl") == [key]
    assert read_lines(folder / "environment/oracle/suite/private/seed.jsonl") == [{"seed": ""}]
    assert "10 minutes" in (folder / "instruction.md").read_text()


def test_nothing_is_overwritten_and_programming_suites_are_refused(hard_suite, small_suite):
    Path("tasks").mkdir()
    Path("tasks/mine").touch()
    assert "already exists" in refusal("export", "harbor", hard_suite, "--out", "tasks")
    assert "subtraction suites only" in refusal("export", "harbor", small_suite, "--out", "other")


@pytest.mark.slow
def test_harbor_validates_the_tasks_and_reads_every_setting(hard_suite, task):
    api.export_harbor(hard_suite, "plain")
    folders = [task[0], Path("plain", task[1]["id"]), *Path("tasks").iterdir()]
    validate = [built("harbor") / "bin/python", "-c", _VALIDATE, *folders]
    found = list(map(json.loads, subprocess.run(validate, stdout=subprocess.PIPE, check=True).stdout.splitlines()))
    for folder, (is_valid, config, _) in zip(folders, found, strict=True):
        assert is_valid
        # Harbor passes over a misspelt key, so each one is looked for in what it read.
        written = tomllib.loads((folder / "task.toml").read_text())
        for section in "task", "agent", "verifier", "environment":
            assert config[section].items() >= written[section].items()
    (_, probing, services), (_, plain, none) = found[:2]
    assert (probing["verifier"]["environment_mode"], probing["agent"]["timeout_sec"]) == ("separate", 600)
    assert probing["artifacts"][1]["service"] == "oracle"
    assert (folders[0] / "environment" / services["oracle"]["build"] / "Dockerfile").exists()
    assert (plain["artifacts"], none) == (["/workspace/submission.json"], {})
