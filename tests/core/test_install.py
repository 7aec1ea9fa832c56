"""Misstep works when it is installed far from the checkout, with no extras."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest

from support.agents import built
from support.manual import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

NOBODY = 65534


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stderr
    return done


def install(source, python):
    call(python, "-m", "venv", "--without-pip", "clean")
    call(sys.executable, "-m", "pip", "--python", "clean", "install", "--no-compile", source)


def test_a_wheel_works_under_condas_python_and_a_missing_extra_names_a_command_that_works(can_judge, can_isolate):
    python = built("conda") / "bin/python"
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    install(*Path().glob("*.whl"), python)
    assert "student-mistake" in call("clean/bin/misstep", "demo").stdout
    call("clean/bin/misstep", "suite", "subtraction-easy", "--tasks", "1", "--out", "one")
    agent = call("clean/bin/misstep", "run", "one", "-p", "cmd:sleep 60", "--time-limit", "1s")
    assert "1 stopped at the time limit" in agent.stdout
    call("clean/bin/misstep", "worksheet", "--html", "sheet.html")
    said = call("clean/bin/misstep", "judge", "misstep-demo/course", "--out", "x", "--cluster", "unused", status=2)
    python, _, _, *advice = shlex.split(said.stderr.partition("Install it: ")[2])
    assert "distributed-" in call(sys.executable, "-m", "pip", "--python", python, *advice, "--dry-run").stdout


def test_the_demo_runs_from_a_git_url_as_an_ordinary_user(can_judge):
    if not shutil.which("git"):
        pytest.skip("needs git")
    repository = Path("misstep.git").resolve()
    git = "git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@localhost"
    call("git", "init", "--bare", repository)
    call(*git, "add", "src", "pyproject.toml", "README.md", "LICENSE", cwd=ROOT)
    call(*git, "commit", "--no-gpg-sign", "-m", "The working tree")
    # Root's own Python and pytest's folders may be out of an ordinary user's reach.
    python, user = ("/usr/bin/python3", NOBODY) if os.geteuid() == 0 else (sys.executable, None)
    with tempfile.TemporaryDirectory() as home, chdir(home):
        Path(home).chmod(0o777)
        install(f"git+{repository.as_uri()}", python)
        plain = {"HOME": home, "PATH": os.defpath}
        printed = call("clean/bin/misstep", "demo", env=plain, user=user, group=user).stdout
        assert "student-mistake" in printed
        assert Path("misstep-demo/leaderboard.html").stat().st_uid != 0
