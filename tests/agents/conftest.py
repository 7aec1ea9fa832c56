import pytest

from misstep import make_suite


@pytest.fixture(scope="session")
def one_task(tmp_path_factory):
    return make_suite("subtraction-hard", tmp_path_factory.mktemp("one") / "suite", tasks=1, seed=1).folder
