import threading

import pytest
from django.core.management import CommandError

from memoryhub.supervisor import Supervisor


def test_a_thread_that_has_ended_is_named(tmp_path):
    supervisor, end = Supervisor(tmp_path / "serve.json"), threading.Event()
    supervisor.start_thread("schedule", end.wait)
    supervisor.check()
    end.set()
    supervisor.threads[0].join()
    with pytest.raises(CommandError, match="The schedule stopped"):
        supervisor.check()
