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
from .model import BadInput, Exit, Json, Stopped, Task

#: For each thread: the one that it runs, and the next.
TASKS_PER_THREAD = 2
MAX_TRIES = 3
REFRESH_SECONDS = 1.0
#: How long a result may take to come, before it is asked whether its worker is still there.
FETCH_SECONDS = 5.0
#: A machine that is being taken away sends these. They say nothing of the task.
EVICTIONS = (-signal.SIGINT, -signal.SIGTERM, -9, -1)


@dataclass
class Attempt:
    task: Task
    tries: int = 0
    workers: tuple[str, ...] = ()
    #: How often all the workers that could run it have gone while it was out.
    losses: int = 0

    @property
    def is_suspect(self) -> bool:
        """Whether it may be what kills them. Its last try is made alone, to find out."""
        return self.losses == MAX_TRIES - 1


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
                yield from self._refresh()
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

    def _refresh(self) -> Iterator[tuple[Task, str]]:
        """Takes back the tasks whose workers have all gone. Dask would wait for them for ever."""
        if self.crew.client.status != "running":
            raise Stopped("the scheduler is lost")
        self.crew.refresh()
        for future, attempt in list(self.running.items()):
            if not future.done() and self.crew.present.keys().isdisjoint(attempt.workers):
                del self.running[future]
                future.cancel()
                attempt.losses, attempt.tries = attempt.losses + 1, attempt.tries - 1
                if attempt.losses == MAX_TRIES:
                    yield attempt.task, f"its worker was lost {MAX_TRIES} times"
                else:
                    self.waiting[attempt.task.platform].appendleft(attempt)

    def _submit(self) -> None:
        for platform, attempts in self.waiting.items():
            out = [it for it in self.running.values() if it.task.platform == platform]
            room = TASKS_PER_THREAD * self.crew.threads(platform)
            while attempts and len(out) < room:
                if out and (out[0].is_suspect or attempts[0].is_suspect):
                    break
                out.append(attempts.popleft())
                self._start(out[-1])

    def _start(self, attempt: Attempt) -> None:
        task = attempt.task
        try:
            inputs = {name: path.read_bytes() for name, path in task.inputs.items()}
        except OSError as error:
            raise BadInput(f"{error.filename}: {error.strerror}") from None
        attempt.tries += 1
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

    def _fetch(self, future: "Future[Any]") -> Json:
        """Dask waits for a result whose worker has died until another has made it again."""
        try:
            return dict(future.result(timeout=FETCH_SECONDS))
        except TimeoutError:
            if future.status != "finished":
                future.cancel()
                raise TimeoutError("its worker was lost with its result") from None
        return dict(future.result(timeout=self.crew.patience))

    def _ending(self, future: "Future[Any]") -> Exit | str:
        try:
            ending = Exit(**self._fetch(future))
        # This is whatever was raised on the worker, or Dask's own word that it has died.
        except (Exception, asyncio.CancelledError) as error:
            return f"{type(error).__name__}: {error}"
        if ending.status in EVICTIONS or ending.error().startswith("interrupted"):
            return "`phalanx` was killed from outside, or for want of memory"
        return ending
