import os
from pathlib import Path

import pytest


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
