import hypothesis
import pytest
from django.conf import settings as django_settings
from django.contrib.auth.models import Group
from django.db import connection, connections

from memories.curate import groups
from memories.language import loading
from memories.recall import usage
from memoryhub.accounts.models import Key, Service
from memoryhub.postgres.cluster import Cluster
from tests.support import statuses
from tests.support.llm import ScriptedLLM
from tests.support.people import Person

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.xdist_group(group_of(item)))


def group_of(item):
    """Tests that may share a costly fixture go to one process: a file's, or all of Open WebUI's."""
    if "connected" in item.fixturenames:
        return "openwebui"
    # Those that commit leave indexes and statistics behind, so pytest-django puts them last.
    marker = item.get_closest_marker("django_db")
    if "transactional_db" in item.fixturenames or (marker and marker.kwargs.get("transaction")):
        return f"{item.module.__name__}-committing"
    return item.module.__name__


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this before it makes the test database, and ends it afterwards."""
    with Cluster(django_settings.DATA_DIR).in_use():
        yield
        connections.close_all()


@pytest.fixture(scope="session", autouse=True)
def recall_has_its_own_model():
    """With an empty cache, the other embedder would stand in for it."""
    if not loading.models_are_fetched():
        loading.fetch_for_recall()


@pytest.fixture(autouse=True)
def usage_waits_for_a_flush(monkeypatch):
    """Its timer would otherwise write to the database during some later test."""
    monkeypatch.setattr(usage, "DELAY_SECONDS", 24 * 3600)


@pytest.fixture(autouse=True)
def only_the_life_cycle_writes_a_status():
    with connection.execute_wrapper(statuses.watch):
        yield


@pytest.fixture
def owner(db):
    return Person.named("owner")


@pytest.fixture
def outsider(db):
    return Person.named("outsider")


@pytest.fixture
def moderator(db):
    person = Person.named("moderator")
    person.user.groups.add(Group.objects.get(name="Moderators"))
    return person


@pytest.fixture
def admin(db):
    return Person.named("admin", is_staff=True, is_superuser=True)


@pytest.fixture
def service(db):
    return Service.objects.create(name="chat")


@pytest.fixture
def service_key(service):
    return Key.objects.issue(service)


@pytest.fixture
def guest(service, service_key):
    """A person whom a service acts for."""
    return Person(service.person("guest"), service_key)


@pytest.fixture
def support(service):
    """A team that follows one of the service's groups."""
    return groups.named(service, "support", "Support")


@pytest.fixture
def member(support):
    return Person.named("member").join(support)


@pytest.fixture
def colleague(support):
    return Person.named("colleague").join(support)


@pytest.fixture
def lead(support):
    """The team's moderator."""
    return Person.named("lead").join(support, is_moderator=True)


@pytest.fixture
def llm(settings):
    """The site's LLM."""
    with ScriptedLLM() as scripted:
        settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY = (
            scripted.url,
            "scripted",
            "site-key",
        )
        yield scripted
