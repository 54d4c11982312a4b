import threading
from collections import Counter

import pytest

from memories.tasks import lanes


def test_people_take_turns_and_a_repeated_message_gains_no_place():
    left, served = Counter({1: 3, 2: 1, 3: 2}), []

    def step(person):
        if not served:
            for newcomer in (1, 2, 3, 3, 2):
                lane.serve(newcomer)
        served.append(person)
        left[person] -= 1
        return left[person] > 0

    lane = lanes.Lane(1, step)
    lane.serve(1)
    assert served == [1, 2, 3, 1, 3, 1]


def test_a_message_that_comes_during_the_last_step_is_not_lost():
    served = []

    def step(person):
        served.append(person)
        if len(served) == 1:
            lane.serve(person)
        return False

    lane = lanes.Lane(2, step)
    lane.serve(1)
    assert served == [1, 1]


def test_a_full_lane_takes_no_further_thread():
    inside, go_on, workers = threading.Semaphore(0), threading.Event(), {}

    def step(person):
        workers[person] = threading.current_thread()
        inside.release()
        go_on.wait()
        return False

    lane = lanes.Lane(2, step)
    threads = [threading.Thread(target=lane.serve, args=[person], daemon=True) for person in (1, 2)]
    for thread in threads:
        thread.start()
        assert inside.acquire(timeout=90)
    lane.serve(3)
    assert 3 not in workers
    go_on.set()
    for thread in threads:
        thread.join()
    assert workers[3] in threads


def test_a_fault_frees_its_place():
    lane = lanes.Lane(1, lambda person: 1 / 0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            lane.serve(1)


def test_a_worker_that_is_stopping_begins_nothing_more(monkeypatch):
    monkeypatch.setattr(lanes, "closing", threading.Event())
    served = []

    def step(person):
        served.append(person)
        lanes.closing.set()
        return len(served) < 3

    lanes.Lane(1, step).serve(1)
    assert served == [1]
