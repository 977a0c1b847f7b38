"""The cluster, and which of its workers are fit to be given tasks."""

import json
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cloudpickle
import dask.config
from distributed import Client

from . import remote
from .local import local_client
from .model import BadInput, Json, Stopped
from .text import note

GLANCE_SECONDS = 0.2
CALL_SECONDS = 10

cloudpickle.register_pickle_by_value(remote)


def by_value(function: Callable[..., Json]) -> Callable[..., Json]:
    """Dask sends a function's name where it can. It cannot for this one, and so sends the code."""

    def call(*args: Any) -> Json:  # noqa: ANN401
        return function(*args)

    return call


@contextmanager
def connect(scheduler: str | None, threads: int) -> Iterator[Client]:
    """A client of that scheduler, or with none, of one in this process with `threads`."""
    # Dask logs a traceback for each trouble that is told here in a line.
    logging.disable(logging.ERROR)
    # Inputs go with their tasks, so that Dask can run them again when a worker is lost.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GiB"}),
        _call(scheduler) if scheduler else local_client(threads) as client,
    ):
        yield client


def _call(scheduler: str) -> Client:
    """On a thread, since Dask waits for ever for a port that is open but is not a scheduler's."""
    answers: queue.SimpleQueue[Client | Exception] = queue.SimpleQueue()

    def call() -> None:
        try:
            answers.put(Client(scheduler, timeout=CALL_SECONDS))
        except Exception as error:
            answers.put(error)

    threading.Thread(target=call, daemon=True).start()
    try:
        answer = answers.get(timeout=CALL_SECONDS * 1.5)
    except queue.Empty:
        answer = OSError("it does not answer as a scheduler does; is that its dashboard's port?")
    if isinstance(answer, Exception):
        raise BadInput(f"cannot reach the scheduler at {scheduler}: {answer}")
    return answer


@dataclass(frozen=True)
class Build:
    id: str
    platform: str
    rules: int

    @staticmethod
    def parse(answer: object) -> "Build | str":
        """From what `remote.identify` gave. Failing that, why there is none."""
        if not isinstance(answer, dict) or "error" in answer:
            return str(answer["error"] if isinstance(answer, dict) else answer)
        try:
            said = json.loads(answer["stdout"])
            return Build(str(said["build"]), str(said["platform"]), int(said["rules_version"]))
        except (ValueError, KeyError, TypeError):
            return "its `phalanx version --json` makes no sense"


@dataclass(frozen=True)
class Hand:
    """A worker that is fit."""

    name: str
    threads: int
    build: Build


class Crew:
    def __init__(self, client: Client, rules: int | None, patience: float) -> None:
        """With no `rules`, they are this machine's, or else the newest of the first workers'."""
        own = Build.parse(remote.identify())
        self.rules = own.rules if rules is None and isinstance(own, Build) else rules
        self.client, self.patience = client, patience
        #: By address: all that have been fit, and those that are there now.
        self.known: dict[str, Hand] = {}
        self.present: dict[str, Hand] = {}
        #: By address: its name, and why.
        self.refused: dict[str, str] = {}

    def muster(self, count: int) -> None:
        """Waits until so many workers have come, and one of them is fit."""
        deadline = time.monotonic() + self.patience
        self.refresh()
        if len(self.present) + len(self.refused) < count:
            note(f"waiting up to {self.patience:g} s for workers")
        while (come := len(self.present) + len(self.refused)) < count:
            if time.monotonic() > deadline:
                raise Stopped(f"{come} of {count} workers have come in {self.patience:g} s")
            time.sleep(GLANCE_SECONDS)
            self.refresh()
        if not self.present:
            raise BadInput("every worker is refused")

    def refresh(self) -> None:
        workers = self.client.scheduler_info()["workers"]
        if new := [it for it in workers if it not in self.known and it not in self.refused]:
            self._admit(new, workers)
        for address in self.present.keys() - workers.keys():
            note(f"the worker {self.known[address].name} is lost; its tasks go to others")
        self.present = {address: it for address, it in self.known.items() if address in workers}

    def _admit(self, addresses: list[str], workers: Json) -> None:
        answers = self.client.run(by_value(remote.identify), workers=addresses, on_error="return")
        builds = {address: Build.parse(answer) for address, answer in answers.items()}
        if self.rules is None:
            versions = (it.rules for it in builds.values() if isinstance(it, Build))
            self.rules = max(versions, default=None)
        for address, build in builds.items():
            name = str(workers[address]["name"])
            if isinstance(build, Build) and build.rules == self.rules:
                self.known[address] = Hand(name, workers[address]["nthreads"], build)
                continue
            if isinstance(build, Build):
                build = f"it has rules version {build.rules}, and this run has {self.rules}"
            self.refused[address] = f"the worker {name} is refused: {build}"
            note(self.refused[address])

    def fit_for(self, platform: str | None) -> list[str]:
        return [at for at, it in self.present.items() if platform in (None, it.build.platform)]

    def platforms(self) -> list[str]:
        return sorted({it.build.platform for it in self.present.values()})

    def threads(self, platform: str | None) -> int:
        return sum(self.present[address].threads for address in self.fit_for(platform))
