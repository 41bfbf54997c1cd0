"""Sharing work between the calling thread and the other threads."""

import threading

import pytest

from id3.support import threads

MANY_CELLS = 10**9


@pytest.fixture(autouse=True, params=[1, 2, 4])
def any_number_of_cores(request, monkeypatch):
    monkeypatch.setattr(threads, "N_THREADS", request.param)


def test_each_item_is_done_once_and_the_results_keep_their_order():
    done = []

    def square(number):
        done.append(number)
        return number**2

    assert threads.thread_map(square, range(200), MANY_CELLS) == [n**2 for n in range(200)]
    assert sorted(done) == list(range(200))


def test_the_error_of_the_first_failing_item_is_raised():
    def fail_from_five(number):
        if number >= 5:
            raise ValueError(f"item {number}")

    with pytest.raises(ValueError, match=r"^item 5$"):
        threads.thread_map(fail_from_five, range(50), MANY_CELLS)


def test_nested_work_stays_on_its_thread():
    def stays(_):
        inner = threads.thread_map(lambda _: threading.get_ident(), range(8), MANY_CELLS)
        return set(inner) == {threading.get_ident()}

    assert all(threads.thread_map(stays, range(8), MANY_CELLS))
