"""Misstep works from a wheel, far from the checkout, with no extras."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_demo_runs_from_a_wheel_and_a_missing_extra_names_its_command(can_judge):
    def call(*command, status=0):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    call(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    call(sys.executable, "-m", "venv", "--without-pip", "clean")
    call(sys.executable, "-m", "pip", "--python", "clean", "install", "--no-compile", *Path().glob("*.whl"))
    assert "student-mistake" in call("clean/bin/misstep", "demo").stdout
    call("clean/bin/misstep", "worksheet", "--html", "sheet.html")
    said = call("clean/bin/misstep", "judge", "misstep-demo/course", "--out", "x", "--cluster", "unused", status=2)
    assert 'pip install ".[cluster]"' in said.stderr
