import multiprocessing
import os
import threading

import pytest

import symcheck
from symcheck.project.pool import map_in_pool


def square(number, tick):
    tick()
    if number < 0:
        os._exit(1)
    return number * number


def never_end(_, tick):
    threading.Event().wait()


def test_results_keep_their_order_and_ticks_are_counted():
    heard = []
    assert map_in_pool(square, [3, 1, 2], 2, lambda *progress: heard.append(progress)) == [9, 1, 4]
    assert heard[-1] == (3, 3)


def test_a_dead_worker_loses_only_its_own_input():
    assert map_in_pool(square, [3, -1, 2, 4], 2) == [9, None, 4, 16]


def test_an_interrupt_ends_busy_workers():
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_in_pool(never_end, range(8), 2, interrupt)
    assert not multiprocessing.active_children()


def test_helpers_on_one_long_file_change_no_verdict(tmp_path):
    steps = [
        rf"$${n} V^\pi(s) = {n + (n % 40 == 0)} \sum_a \pi(a|s) Q^\pi(s,a) + 0 \cdot r(s,a)$$" for n in range(2, 110)
    ]
    (tmp_path / "book.md").write_text("\n\n".join(steps))
    helped = symcheck.check(tmp_path, jobs=2)
    assert helped.summary["fails"] == 2
    assert helped.render("json") == symcheck.check(tmp_path, jobs=1).render("json")
    assert not multiprocessing.active_children()
