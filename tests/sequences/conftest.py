from functools import cache

import pytest

from memories.curate import groups
from memories.language.runtime.onnx_model import OnnxModel
from memories.models import SiteSettings
from tests.sequences import invariants
from tests.sequences.model import TEAM_ID
from tests.support.people import Person


@pytest.fixture
def people(moderator, admin, service, service_key, settings, monkeypatch):
    """The service says who is in its team. Ann is, at first, and its moderator stays."""
    ann, ben = (Person.named(name, service=service, external_id=name) for name in ("ann", "ben"))
    team = groups.named(service, TEAM_ID, "Crew")
    ann.join(team)
    moderator.join(team, is_moderator=True)
    for person in (ann, ben):
        person.by_service = Person(person.user, service_key)
    settings.LLM_RETRY_DELAYS = [600]
    settings.SESSION_COOKIE_AGE = 200 * 365 * 24 * 3600
    SiteSettings.objects.update(trusted_models=[invariants.LOCAL_MODEL])
    _remember_what_the_models_answer(monkeypatch)
    for person in (ann, ben, moderator, admin):
        # Here, since what is made during a run is rolled back after it.
        assert person.namespace
        assert person.browser
    return ann, ben, moderator, admin


def _remember_what_the_models_answer(monkeypatch):
    """They are the real ones, and are asked about the same few sentences thousands of times."""
    answer = cache(OnnxModel.__call__)
    monkeypatch.setattr(OnnxModel, "__call__", lambda model, texts: answer(model, (*texts,)).copy())
