"""How many of a process's threads a service that hangs can hold, and for how many calls."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from memories import limits
from memories.outside import lines
from memories.outside.lines import Line, NoAnswerError
from memories.outside.middleware import mark_requests
from tests.support.server import wait_for

FOR_EVER = timedelta(minutes=10).total_seconds()


def in_a_request(line, work, seconds=FOR_EVER):
    """What `work` gives, or None if the request had to do without."""
    try:
        return mark_requests(lambda request: line.call(work, seconds))(None)
    except NoAnswerError:
        return None


@pytest.mark.parametrize(("seats", "held"), [([3], 3), ([4, 4, 3, 2], limits.WEB_THREADS - 2)])
def test_services_that_hang_leave_threads_for_the_rest(released, seats, held):
    each = [Line(count, usual_seconds=0) for count in seats]
    with ThreadPoolExecutor(limits.WEB_THREADS) as web:
        try:
            calls = [web.submit(in_a_request, line, released.wait) for line in each * 10]
            wait_for(lambda: sum(not call.done() for call in calls) == held)
            assert web.submit(lambda: "ok").result(90) == "ok"
        finally:
            released.set()
    assert [call.result() for call in calls].count(True) == held
    wait_for(lambda: in_a_request(each[0], released.wait))


def test_a_burst_is_not_turned_away_from_a_service_that_is_well():
    line = Line(seats=1, usual_seconds=FOR_EVER)
    together = threading.Barrier(limits.WEB_THREADS, timeout=90)
    with ThreadPoolExecutor(limits.WEB_THREADS) as web:
        calls = [web.submit(in_a_request, line, together.wait) for _ in range(together.parties)]
    assert {call.result() for call in calls} == set(range(together.parties))


def test_after_two_time_outs_no_request_waits_until_the_pause_is_over(released, monkeypatch):
    now = [0]
    monkeypatch.setattr(lines, "monotonic", lambda: now[0])
    line = Line(seats=1, usual_seconds=0)

    def is_tried():
        return in_a_request(line, lambda: True) is not None

    in_a_request(line, released.wait, seconds=0)
    assert is_tried()
    for _ in range(lines.TIMEOUTS):
        in_a_request(line, released.wait, seconds=0)
    assert not is_tried()

    now[0] += lines.PAUSE_SECONDS
    in_a_request(line, released.wait, seconds=0)
    assert not is_tried()

    now[0] += lines.PAUSE_SECONDS
    assert is_tried()
    assert is_tried()


def test_calls_that_never_end_do_not_pile_up(released, monkeypatch):
    monkeypatch.setattr(lines, "PAUSE_SECONDS", 0)
    line = Line(seats=1, usual_seconds=0)
    before = set(threading.enumerate())
    for _ in range(2 * lines.MOST_UNFINISHED):
        in_a_request(line, released.wait, seconds=0)
    assert len(set(threading.enumerate()) - before) == lines.MOST_UNFINISHED
    released.set()
    wait_for(lambda: in_a_request(line, released.wait))


def test_the_worker_and_commands_wait_in_their_own_thread():
    assert Line(0, 0).call(threading.current_thread, seconds=0) is threading.current_thread()
