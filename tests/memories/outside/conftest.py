import threading

import pytest


@pytest.fixture
def released():
    """What a hanging service waits for."""
    event = threading.Event()
    yield event
    event.set()
