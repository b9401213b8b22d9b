import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets that are not ours to ship."""
    folder = Path(os.environ.get("AIRPROOF_DATA") or CHECKOUT.parent / "shared" / "data")
    if not (folder / "exports").is_dir():
        pytest.skip("needs the real data sets: set AIRPROOF_DATA")
    return folder.resolve()
