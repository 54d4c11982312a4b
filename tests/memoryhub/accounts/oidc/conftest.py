import pytest

from tests.support.provider import Provider


@pytest.fixture(scope="package")
def running_provider():
    with Provider.running() as provider:
        yield provider


@pytest.fixture
def provider(running_provider, settings, db):
    return running_provider.serve(settings)
