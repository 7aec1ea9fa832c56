import pytest

from misstep import Unfinished, make_suite
from misstep.predictors.agents.predictor import require_sandbox


@pytest.fixture(scope="session")
def can_isolate():
    try:
        require_sandbox()
    except Unfinished as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def one_task(tmp_path_factory):
    return make_suite("subtraction-hard", tmp_path_factory.mktemp("one") / "suite", tasks=1, seed=1).folder
