import pytest

from tests.delivery.publishing import Receiver, editor_in


@pytest.fixture
def editor(tmp_path):
    with editor_in(tmp_path) as editor:
        yield editor


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
