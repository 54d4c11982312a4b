from functools import cache

import pytest

from memories.language.onnx_model import OnnxModel
from memories.models import SiteSettings
from tests.sequences import invariants


@pytest.fixture
def people(owner, outsider, moderator, settings, monkeypatch):
    settings.LLM_RETRY_DELAYS = [600]
    settings.SESSION_COOKIE_AGE = 200 * 365 * 24 * 3600
    SiteSettings.objects.update(trusted_models=[invariants.LOCAL_MODEL])
    _remember_what_the_models_answer(monkeypatch)
    for person in (owner, outsider, moderator):
        # Here, since what is made during a run is rolled back after it.
        assert person.namespace
        assert person.browser
    return owner, outsider, moderator


def _remember_what_the_models_answer(monkeypatch):
    """They are the real ones, and are asked about the same few sentences thousands of times."""
    answer = cache(OnnxModel.__call__)
    monkeypatch.setattr(OnnxModel, "__call__", lambda model, texts: answer(model, (*texts,)).copy())
