import pytest

from tests.operating.services import Postgres
from tests.operating.turns import echo
from tests.support.llm import ScriptedLLM


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as outside:
        yield outside


@pytest.fixture(scope="package")
def llm_server():
    with ScriptedLLM() as scripted:
        yield scripted


@pytest.fixture(scope="package")
def with_llm(llm_server):
    """Variables for a small server that uses the scripted LLM."""
    return {
        "LLM_URL": llm_server.url,
        "LLM_MODEL": "scripted",
        "LLM_RETRY_DELAYS": "0,0",
        "WEB_PROCESSES": 1,
    }


@pytest.fixture(autouse=True)
def llm(llm_server):
    llm_server.reset()
    llm_server.default = echo
    return llm_server
