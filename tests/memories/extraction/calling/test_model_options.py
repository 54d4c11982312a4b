"""A chat's options go back to Open WebUI with the chat's own model, and nowhere else."""

import pytest

from memories.extraction.endpoints import OPEN_WEBUI_ROUTES
from memories.models import Endpoint, Source
from tests.memories.extraction.calling.services import SAID

OPTIONS = {"num_ctx": 16384, "think": False, "keep_alive": "2h"}


@pytest.fixture
def open_webui(lent):
    Endpoint.objects.update(url=lent.url + OPEN_WEBUI_ROUTES)
    return lent


def test_the_chats_own_model_gets_them(guest, open_webui):
    guest.say(SAID, model="chat", model_options=OPTIONS)
    assert open_webui.requests[0].body["model_options"] == OPTIONS


def test_another_model_does_not(guest, open_webui):
    Endpoint.objects.update(model="small")
    guest.say(SAID, model="chat", model_options=OPTIONS)
    assert "model_options" not in open_webui.requests[0].body


def test_another_kind_of_service_does_not(guest, lent):
    guest.say(SAID, model="chat", model_options=OPTIONS)
    assert "model_options" not in lent.requests[0].body


@pytest.mark.parametrize(
    "options",
    [
        ["think"],
        {"stop": ["}"]},
        {"think": None},
        {"keep_alive": "9" * 51},
        {"n" * 51: 1},
        {f"option {number}": 1 for number in range(21)},
    ],
)
def test_options_beyond_the_limits_are_refused(guest, options):
    turn = {"id": "1", "messages": [{"role": "user", "content": SAID}], "model_options": options}
    assert "model_options" in str(guest.call("post", "retain", turn, 400))
    assert not Source.objects.exists()
