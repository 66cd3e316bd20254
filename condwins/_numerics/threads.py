"""Worker threads, which also make Ctrl-C safe.

numba runs Python code while it loads a function and while it boxes a result. A KeyboardInterrupt
raised there is lost or crashes the interpreter. Python raises it only on the main thread, so
compiled code runs on worker threads, and the main thread waits. An interrupted wait cancels the
workers, which stop at their next compiled call.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Event, current_thread, local, main_thread

POLL_INTERVAL = 0.1  # Seconds. Windows delivers Ctrl-C only between waits.
PENDING_TASKS_PER_THREAD = 4


class _ThreadContext(local):
    """The cores that this thread may use (0 for all), and the events that cancel its task."""

    core_count = 0
    cancel_events: tuple[Event, ...] = ()


_context = _ThreadContext()


@cache
def _get_worker(process_id: int) -> tuple[ThreadPoolExecutor, Event]:
    """Return the thread for the main thread's single calls, and the event that cancels it.

    Starting a thread takes longer than most calls. A forked process has no threads, so each
    ``process_id`` has its own.
    """
    cancel_event = Event()
    executor = ThreadPoolExecutor(1, initializer=_set_context, initargs=(0, (cancel_event,)))
    return executor, cancel_event


def call_in_worker[T](task: Callable[[], T]) -> T:
    """Return ``task()``, evaluated off the main thread. Raise CancelledError if cancelled."""
    if any(event.is_set() for event in _context.cancel_events):
        raise CancelledError
    if current_thread() is not main_thread() or _is_interpreted():
        return task()
    executor, cancel_event = _get_worker(os.getpid())
    try:
        future = executor.submit(task)
        _wait_until_done(future)
    except BaseException:
        # The task runs until its next compiled call, so later tasks need another thread.
        cancel_event.set()
        _get_worker.cache_clear()
        executor.shutdown(wait=False, cancel_futures=True)
        raise
    return future.result()


def map_in_parallel[A, T](function: Callable[[A], T], items: Sequence[A]) -> Iterator[T]:
    """Yield ``function(item)`` for each item, in order, using this thread's share of the cores."""
    core_count = _context.core_count or os.process_cpu_count() or 1
    thread_count = max(1, min(len(items), core_count))
    is_worker = current_thread() is not main_thread()
    if (is_worker and thread_count == 1) or _is_interpreted():
        yield from map(function, items)
        return

    cancel_events = (*_context.cancel_events, Event())
    context = core_count // thread_count, cancel_events
    executor = ThreadPoolExecutor(thread_count, initializer=_set_context, initargs=context)
    pending: deque[Future[T]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) == PENDING_TASKS_PER_THREAD * thread_count:
                yield _wait_for_result(pending.popleft())
        while pending:
            yield _wait_for_result(pending.popleft())
    finally:
        cancel_events[-1].set()
        executor.shutdown(wait=False, cancel_futures=True)


def _set_context(core_count: int, cancel_events: tuple[Event, ...]) -> None:
    _context.core_count = core_count
    _context.cancel_events = cancel_events


def _is_interpreted() -> bool:
    """Interpreted code is safe to interrupt, and a debugger needs it on the calling thread."""
    return os.environ.get("NUMBA_DISABLE_JIT") == "1"


def _wait_until_done[T](future: Future[T]) -> None:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(POLL_INTERVAL)


def _wait_for_result[T](future: Future[T]) -> T:
    _wait_until_done(future)
    return future.result()
