"""Every example in the manual runs, on small inputs, with loopback servers in place of vendors and downloads.

A function named after a page makes the files that the page takes for granted, and gives its placeholders' values.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import misstep as api

from support import codeinsight, courses, other_tools
from support.agents import KEY, built
from support.cli import read_lines
from support.manual import BLOCK, PAGES

INSTALLS = re.compile(r"^(sudo apt|npm|pip) install .*\n", re.M)


def readme(request):
    numbers = {"ann": 1, "bob": 2, "cat": 3}
    work = [each | {"student_id": numbers[each["student_id"]]} for each in courses.small_submissions()]
    courses.write_c_pack("clone", [courses.problem(n) for n in range(1, 7)], work)
    return {"import c-pack-ipas": "import c-pack-ipas clone"}


def diagnosis(request):
    return {"> class.csv": "> class.csv; echo Ada,1,2,3 >> class.csv"}


def harnesses(request):
    if not find_spec("inspect_ai"):
        pytest.skip("needs `make test-tools`")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    return {
        "--out suite": "--out suite --tasks 1",
        "tasks/TASK": "tasks/t*",
        ":7480": f":{port}",
        "FOLDER": str(request.getfixturevalue("small_suite")),
        **dict.fromkeys(["anthropic/claude-sonnet-5", "openai/gpt-5.5"], "openai-api/local/model"),
    }


def helm(request):
    rows = [codeinsight.row(0, n, f"{n}/10/23, 10:00:00", "int f(int n) { return 0; }", "0" * 10) for n in range(1, 5)]
    codeinsight.write_sample("hub/datasets/Kazchoko/my_dataset/resolve/main", rows)
    other_tools.write_helm_run("benchmark_output/runs/SUITE/RUN", 1)
    return {}


def judge(request):
    shutil.copytree(request.getfixturevalue("small_course"), "courses/mine")
    return {}


def models(request):
    request.getfixturevalue("can_isolate")
    request.getfixturevalue("monkeypatch").setenv("MISSTEP_AGENTS", str(built("agents")))
    Path("my-agent").mkdir()
    Path("my-agent/main.py").write_text("print('I give up.')")
    return {"http://localhost:8080/v1": request.getfixturevalue("server").url}


def reports(request):
    for run, name in zip(api.run("subtraction-hard", ["bayes", "correct"]), ["ONE", "OTHER"], strict=True):
        run.folder.rename(f"runs/{name}")
    return {"TASK": read_lines("subtraction-hard/keys.jsonl")[0]["id"]}


def subtraction(request):
    other_tools.write_behavior_probe("hard_cases", "subtraction-hard")
    shutil.copytree("hard_cases/public", "submissions")
    return {}


def examples(page):
    blocks = BLOCK.findall(PAGES[page])
    return [b for b in blocks if b[0].startswith("file") or (b[1] in ("sh", "python") and not b[0])]


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(can_judge, server, request, page):
    # A folder of this name stands in for the standard suite.
    api.make_suite("subtraction-hard", "subtraction-hard", tasks=2, seed=1)
    placeholders = globals().get(page.stem.lower(), lambda _: {})(request)
    with other_tools.serving("hub") as hub:
        environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        environment |= {
            "HF_ENDPOINT": hub,
            **dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"], str(Path.cwd())),
        }
        for vendor in "ANTHROPIC", "OPENAI", "LOCAL":
            environment |= {f"{vendor}_BASE_URL": server.url, f"{vendor}_API_KEY": KEY}
        for mark, language, code in examples(page):
            if mark:
                Path(mark.partition(" ")[2]).write_text(code, encoding="utf-8")
                continue
            for placeholder, value in placeholders.items():
                code = code.replace(placeholder, value)
            assert "import c-pack-ipas --" not in code, "that would download"
            command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", INSTALLS.sub("", code)]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            assert done.returncode == 0, f"{code}\n{done.stderr}"
            assert done.stdout.strip()
