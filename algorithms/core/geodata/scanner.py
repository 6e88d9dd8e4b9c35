"""The one scanner: runs a function over windows on a few threads, with progress and cancelling."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import TypeVar

import numpy as np

from ..errors import CancelledError

Item = TypeVar("Item")
Result = TypeVar("Result")

WINDOW_PIXELS = 2**20
MAX_THREADS = 4
PROGRESS_INTERVAL = 0.05  # seconds


class Scanner:
    """Progress and cancelling are handled on the calling thread, where `qgis_process` notices Ctrl-C."""

    def __init__(
        self,
        on_progress: Callable[[float], None] = lambda percent: None,
        is_cancelled: Callable[[], bool] = lambda: False,
        *,
        threads: int = 0,
        in_worker: bool = False,
    ) -> None:
        self.threads = min(threads if threads > 0 else os.cpu_count() or 1, MAX_THREADS)
        # Each thread holds a window's arrays, so with more threads windows are smaller.
        self.window_pixels = WINDOW_PIXELS * 2 // max(self.threads, 2)
        self.passes = 1  # how many scans the run expects; only progress depends on it
        self._on_progress, self._in_worker = on_progress, in_worker
        self._is_cancelled = is_cancelled
        self._percent = 0.0
        self._reported = 0.0

    def check(self) -> None:
        """Raise if the user has cancelled. Long steps outside a scan call this now and then."""
        if time.monotonic() - self._reported >= PROGRESS_INTERVAL:
            self._on_progress(self._percent)
            self._reported = time.monotonic()
        self.check_cancelled()

    def check_cancelled(self) -> None:
        """As `check`, for a worker: it reports no progress."""
        if self._is_cancelled():
            raise CancelledError

    def quiet(self) -> Scanner:
        """A scanner for use inside a worker: it can be cancelled, but reports no progress."""
        return Scanner(is_cancelled=self._is_cancelled, threads=self.threads, in_worker=True)

    def scan(
        self,
        items: Sequence[Item],
        work: Callable[[Item], Result],
        merge: Callable[[Result], object],
        *,
        until: Callable[[], bool] = lambda: False,
        minor: bool = False,
    ) -> None:
        """Call `work` on each item in a worker and `merge` on the results here, in the items' order.

        `until` ends the scan early. A `minor` scan does not move the progress bar.
        """
        step = 0 if minor else (95 - self._percent) / max(self.passes, 1) / max(len(items), 1)
        self.passes -= not minor
        with closing(self._results(items, work)) as results:
            for result in results:
                merge(result)
                self._percent += step
                if until():
                    break

    def map(self, items: Sequence[Item], work: Callable[[Item], Result], *, minor: bool = True) -> list[Result]:
        """A scan that keeps every result."""
        results: list[Result] = []
        self.scan(items, work, results.append, minor=minor)
        return results

    def _results(self, items: Sequence[Item], work: Callable[[Item], Result]) -> Generator[Result, None, None]:
        def guarded(item: Item) -> Result:
            with np.errstate(all="ignore"):
                return work(item)

        if self._in_worker and len(items) == 1:  # for a small tile, a new thread would cost more than the work
            self.check()
            yield from map(guarded, items)
            return
        _raise_mmap_threshold()
        waiting = iter(items)
        pool = ThreadPoolExecutor(self.threads, "geof1")
        try:
            pending: deque[Future[Result]] = deque(pool.submit(guarded, i) for i in islice(waiting, 2 * self.threads))
            while pending:
                self.check()
                if pending[0].done() or wait([pending[0]], timeout=0.1).done:
                    pending.extend(pool.submit(guarded, item) for item in islice(waiting, 1))
                    yield pending.popleft().result()
        finally:
            # Files that a worker opened are closed as its thread ends.
            pool.shutdown(cancel_futures=True)


def _raise_mmap_threshold() -> None:
    """Make glibc reuse the memory of a window's arrays, instead of having the kernel zero new pages for each.

    It maps every large block afresh until it has seen one freed, and then only those larger still, up to 32 MB.
    """
    np.empty(30 * 2**20, np.uint8)
