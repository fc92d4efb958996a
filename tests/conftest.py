import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TICKBIT_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark files, which are not part of the project."""
    if not DATA.is_dir():
        pytest.skip("set TICKBIT_TEST_DATA to a folder of public benchmark files")
    return DATA
