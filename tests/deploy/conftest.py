import shutil
import tempfile
from pathlib import Path

import pytest

from tests.deploy.environments import Installation, build_wheel


@pytest.fixture(scope="session")
def far_away():
    """A folder that every user can enter, which pytest's own are not."""
    folder = Path(tempfile.mkdtemp(prefix="thresher-test-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def wheel(far_away):
    return build_wheel(far_away / "dist")


@pytest.fixture(scope="session")
def installed(far_away, wheel):
    installation = Installation.make(far_away / "from-wheel", wheel)
    installation.thresher("setup")
    return installation
