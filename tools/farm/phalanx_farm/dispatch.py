"""Handing tasks to Dask, which places them, and moves them when a worker is lost.

Only a few are handed over at a time. That bounds the inputs that the scheduler holds, and lets a
worker that comes late take part.
"""

import asyncio
import queue
import signal
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from distributed import Future

from . import remote
from .crew import Crew, by_value
from .model import BadInput, Exit, Stopped, Task

#: For each thread: the one that it runs, and the next.
TASKS_PER_THREAD = 2
MAX_TRIES = 3
REFRESH_SECONDS = 1.0
#: A machine that is being taken away sends these. They say nothing of the task.
EVICTIONS = (-signal.SIGINT, -signal.SIGTERM, -9, -1)


@dataclass
class Attempt:
    task: Task
    tries: int = 0
    workers: tuple[str, ...] = ()


class Dispatcher:
    def __init__(self, crew: Crew, tasks: Iterable[Task], timeout: float) -> None:
        self.crew, self.timeout = crew, timeout
        self.waiting: dict[str | None, deque[Attempt]] = defaultdict(deque)
        for task in tasks:
            self.waiting[task.platform].append(Attempt(task))
        self.running: dict[Future[Any], Attempt] = {}
        self.done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()

    def results(self, is_interrupted: Callable[[], bool]) -> Iterator[tuple[Task, Exit | str]]:
        """Each task once: how it ended, or else why it never did."""
        refreshed = busy = time.monotonic()
        while (self.running or any(self.waiting.values())) and not is_interrupted():
            if time.monotonic() > refreshed + REFRESH_SECONDS:
                self._refresh()
                refreshed = time.monotonic()
            self._submit()
            if self.running:
                busy = time.monotonic()
            elif time.monotonic() > busy + self.crew.patience:
                raise Stopped(f"no fit worker has been there for {self.crew.patience:g} s")
            try:
                future = self.done.get(timeout=REFRESH_SECONDS / 4)
            except queue.Empty:
                continue
            if attempt := self.running.pop(future, None):
                ending = self._ending(future)
                if isinstance(ending, Exit) or attempt.tries == MAX_TRIES:
                    yield attempt.task, ending
                else:
                    self.waiting[attempt.task.platform].append(attempt)

    def _refresh(self) -> None:
        """Takes back the tasks whose workers have all gone. Dask would wait for them for ever."""
        if self.crew.client.status != "running":
            raise Stopped("the scheduler is lost")
        self.crew.refresh()
        for future, attempt in list(self.running.items()):
            if not future.done() and self.crew.present.keys().isdisjoint(attempt.workers):
                del self.running[future]
                future.cancel()
                self.waiting[attempt.task.platform].appendleft(attempt)

    def _submit(self) -> None:
        for platform, attempts in self.waiting.items():
            out = sum(it.task.platform == platform for it in self.running.values())
            for _ in range(
                min(TASKS_PER_THREAD * self.crew.threads(platform) - out, len(attempts))
            ):
                self._start(attempts.popleft())

    def _start(self, attempt: Attempt) -> None:
        task = attempt.task
        try:
            inputs = {name: path.read_bytes() for name, path in task.inputs.items()}
        except OSError as error:
            raise BadInput(f"{error.filename}: {error.strerror}") from None
        attempt.tries = min(attempt.tries + 1, MAX_TRIES)
        attempt.workers = tuple(self.crew.fit_for(task.platform))
        future = self.crew.client.submit(
            by_value(remote.execute),
            list(task.words),
            inputs,
            list(task.outputs),
            self.timeout,
            workers=list(attempt.workers),
            pure=False,
        )
        self.running[future] = attempt
        future.add_done_callback(self.done.put)

    def _ending(self, future: "Future[Any]") -> Exit | str:
        try:
            ending = Exit(**future.result(timeout=self.crew.patience))
        # This is whatever was raised on the worker, or Dask's own word that it has died.
        except (Exception, asyncio.CancelledError) as error:
            return f"{type(error).__name__}: {error}"
        if ending.status in EVICTIONS or ending.error().startswith("interrupted"):
            return "`phalanx` was killed from outside, or for want of memory"
        return ending
