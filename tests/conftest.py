import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from misstep.core.errors import Unfinished
from misstep.predictors.agents.predictor import require_sandbox
from misstep.sandbox.sandbox import require_confinement

from support.cli import misstep
from support.courses import write_small_course
from support.server import ModelServer

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    """No test sees the user's keys, proxies or cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "ANTHROPIC_", "MISSTEP_API")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("MISSTEP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("MISSTEP_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def can_judge():
    if not (shutil.which("g++") and shutil.which("gcc")):
        pytest.skip("needs g++ and gcc")
    try:
        require_confinement()
    except Unfinished as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def can_isolate():
    try:
        require_sandbox()
    except Unfinished as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("MISSTEP_TEST_DATA"):
        pytest.skip("needs real data: set MISSTEP_TEST_DATA (see docs/architecture.md)")
    return Path(__file__).parents[1] / os.environ["MISSTEP_TEST_DATA"]


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    return write_small_course(tmp_path_factory.mktemp("small") / "course")


@pytest.fixture(scope="session")
def small_suite(can_judge, small_course):
    misstep("suite", "student-mistake", "--course", small_course, "--out", small_course.parent / "suite", "--seed", 1)
    return small_course.parent / "suite"


@pytest.fixture(scope="session")
def hard_suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard") / "suite"
    misstep("suite", "subtraction-hard", "--tasks", 6, "--seed", 1, "--out", folder)
    return folder


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
