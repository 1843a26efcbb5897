"""Run one function over many inputs on several cores, and leave no process behind."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Input = TypeVar("Input")
Result = TypeVar("Result")

_SECONDS_BETWEEN_UPDATES = 0.1
_ticks: Any = None  # in a worker, the counter that it shares with the others


def map_in_pool(
    work: Callable[[Input, Callable[[], None]], Result],
    inputs: Sequence[Input],
    jobs: int,
    listener: Callable[[int, int], None] | None = None,
) -> list[Result | None]:
    """Return `work(input, tick)` for each input, or None where its process died (out of memory, say).

    `listener` hears how many inputs are done and how often `tick` was called.
    """
    results: dict[int, Result] = {}
    ticks = multiprocessing.Value("q", 0)

    def attempt(indices: list[int], workers: int) -> None:
        with _pool(workers, ticks) as pool:
            futures: dict[Future[Result], int] = {}
            with _interrupts_held(), suppress(BrokenProcessPool):
                for index in indices:
                    futures[pool.submit(_call, work, inputs[index])] = index
            pending = set(futures)
            while pending:
                done, pending = wait(pending, _SECONDS_BETWEEN_UPDATES)
                for future in done:
                    with suppress(BrokenProcessPool):
                        results[futures[future]] = future.result()
                if listener:
                    listener(len(results), ticks.get_obj().value)

    attempt(list(range(len(inputs))), jobs)
    # One death breaks the whole pool, so each input that was left gets a process of its own.
    for index in range(len(inputs)):
        if index not in results:
            attempt([index], 1)
    return [results.get(index) for index in range(len(inputs))]


@contextmanager
def _pool(workers: int, ticks: Any) -> Iterator[ProcessPoolExecutor]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(ticks,)) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Delay Ctrl-C while workers start, as they don't ignore it yet."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def helpers(count: int, work: Callable[[Connection], None]) -> Iterator[list[Connection]]:
    """Run `work` in some processes for as long as a block lasts. Yield the ends at which what they send arrives."""
    pipes = [multiprocessing.Pipe(duplex=False) for _ in range(count)]
    processes = [multiprocessing.Process(target=_help, args=(work, end), daemon=True) for _, end in pipes]
    try:
        with _interrupts_held():
            for process in processes:
                process.start()
        yield [end for end, _ in pipes]
    finally:
        for process in (process for process in processes if process.pid):
            process.terminate()
            process.join()
        for end in (end for pipe in pipes for end in pipe):
            end.close()


def _help(work: Callable[[Connection], None], end: Connection) -> None:
    _start_worker(None)
    with suppress(Exception):  # The main process does the same work, and reports what goes wrong in it.
        work(end)


def _start_worker(ticks: Any) -> None:
    global _ticks
    _ticks = ticks
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(work: Callable[[Input, Callable[[], None]], Result], item: Input) -> Result:
    return work(item, _tick)


def _tick() -> None:
    with _ticks.get_lock():
        _ticks.value += 1
