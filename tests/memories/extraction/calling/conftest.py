import pytest

from memories.extraction import client, endpoints
from tests.memories.extraction.calling.services import MESSAGES, SCHEMA


@pytest.fixture
def ask(db, llm):
    """One call to the site's LLM. Afterwards `llm.requests` holds only its requests."""

    def complete(connection=None, **arguments):
        llm.requests.clear()
        return client.complete(connection or endpoints.for_site(), MESSAGES, SCHEMA, **arguments)

    return complete
