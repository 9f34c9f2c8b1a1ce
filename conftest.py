import os
from pathlib import Path

import pytest

import nbmetaal

# What `pytest -m "not slow"` leaves out, so that it takes about a minute.
SLOW = (
    "tests/assistant/test_real_model",
    "tests/assistant/test_services",
    "tests/encoders/",
    *(f"tests/experiments/test_{name}" for name in ("protocol", "runner", "tables")),
    *(f"tests/goals/test_{name}" for name in ("careless", "evidence", "find_all", "quality")),
    *(f"tests/learners/test_{name}" for name in ("blocks", "classifier", "default", "estimator")),
    "tests/notebooks/",
    *(f"tests/policies/test_{name}" for name in ("auto", "blenders", "contract")),
    "tests/references/test_review",
    *(f"tests/session/test_{name}" for name in ("changing_classes", "classes", "crossing", "exploring", "faults")),
    *(f"tests/session/test_{name}" for name in ("ledger", "loop", "state_machine")),
    "tests/shipping/",
    "tests/strategies/",
    "tests/team/test_votes",
    *(f"tests/test_{name}" for name in ("docs", "field_cases", "install")),
    "tests/widgets/browser/",
    *(f"tests/widgets/test_{name}" for name in ("dashboard", "panel", "wording")),
)


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.relative_to(config.rootpath).as_posix().startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets. Tests never download them."""
    folder = Path(os.environ.get("NBMETAAL_DATA", "missing"))
    if not (folder / "NewsAggregatorDataset.zip").exists():
        pytest.skip("NBMETAAL_DATA does not name a folder with the real data sets")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_feature_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NBMETAAL_CACHE", str(tmp_path_factory.mktemp("features")))
        yield


@pytest.fixture
def path(tmp_path):
    """Where a test's session file goes."""
    return tmp_path / "test.nbmetaal"


@pytest.fixture(autouse=True)
def _example(request):
    """A docstring's example has `nm` and a folder of its own. One that would download needs the data."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("doctest_namespace")["nm"] = nbmetaal
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        if "# downloads the data" in request.node.dtest.docstring:
            request.getfixturevalue("real_data")
