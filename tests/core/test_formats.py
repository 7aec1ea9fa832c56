"""Folders that a release wrote open in every later one. Never change those in tests/fixtures."""

import json
import shutil
from pathlib import Path

import pytest

from support.cli import means, misstep, report

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
pytestmark = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)


def headlines(runs):
    return {f"{run['predictor']} on {run['suite']}": means(run)["error_accuracy"] for run in runs}


def test_runs_give_their_scores_and_every_view(fixture):
    shutil.copytree(fixture, ".", dirs_exist_ok=True)
    assert headlines(report()) == pytest.approx(json.loads(Path("headlines.json").read_text()))
    misstep("report", "--html", "page.html", "--private")
    assert "scanf" in Path("page.html").read_text(encoding="utf-8")


def test_suites_run_to_the_same_scores_and_the_course_builds_the_same_targets(fixture, can_judge):
    shutil.copytree(fixture, ".", dirs_exist_ok=True)
    misstep("run", "subtraction", "programming", "-p", "classmates", "--out", "again")
    assert headlines(report("again")) == pytest.approx(json.loads(Path("headlines.json").read_text()))
    assert "6 tasks from 3 students" in misstep("suite", "student-mistake", "--course", "course", "--out", "new").stdout
