import pytest

from memories.models import Endpoint
from tests.support.llm import ScriptedLLM


@pytest.fixture
def lent(service):
    """The models of the service that acts for `guest`."""
    with ScriptedLLM() as scripted:
        Endpoint.objects.create(service=service, url=scripted.url, key="service-key")
        yield scripted
