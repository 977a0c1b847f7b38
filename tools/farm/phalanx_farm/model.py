"""What is to be run, and what came of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class BadInput(Exception):
    """The user's mistake, for exit status 2."""


class Stopped(Exception):
    """The run cannot go on, for exit status 1. What is done is kept."""


@dataclass(frozen=True)
class Task:
    """One run of `phalanx`, in an empty folder on a worker."""

    name: str
    words: Sequence[str]
    #: What to type on this machine to see the same.
    again: Sequence[str]
    #: The files that it is given, by their names in that folder.
    inputs: Mapping[str, Path] = field(default_factory=dict)
    #: Those that come back, if it writes them.
    outputs: Sequence[str] = ()
    #: The only platform that will do, such as `x86_64-linux`.
    platform: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} on {self.platform}" if self.platform else self.name

    def fingerprint(self, digests: Mapping[Path, str]) -> str:
        """It changes with anything of the task's that could change the result."""
        inputs = {name: digests[path] for name, path in self.inputs.items()}
        whole = json.dumps([self.name, self.words, inputs, self.platform], sort_keys=True)
        return hashlib.sha256(whole.encode()).hexdigest()[:16]


class Verdict(StrEnum):
    PASSED = "passed"
    #: It passed, with something that its user should know.
    NOTED = "noted"
    FAILED = "failed"
    #: There is no answer, so the next run tries again.
    BROKEN = "broken"


@dataclass
class Result:
    verdict: Verdict
    #: Results that have the same are shown together.
    cause: str = ""
    detail: str = ""
    #: What `phalanx` gave, of all that follows from the task.
    facts: Json = field(default_factory=dict)
    worker: str = ""
    build: str = ""
    seconds: float = 0.0
    #: The files that came back, from the output folder.
    reports: list[str] = field(default_factory=list)

    @property
    def is_failure(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.BROKEN)


@dataclass(frozen=True)
class Exit:
    """How `phalanx` ended on a worker."""

    #: None if it ran out of time.
    status: int | None
    stdout: str
    stderr: str
    files: dict[str, bytes]
    seconds: float
    worker: str

    def json(self) -> Json | None:
        try:
            last = json.loads(self.stdout.rstrip().rpartition("\n")[2])
        except ValueError:
            return None
        return last if isinstance(last, dict) else None

    def error(self) -> str:
        """Its own words for what went wrong."""
        _, mark, message = f"\n{self.stderr}".rpartition("\nerror: ")
        return (message if mark else self.stderr).strip()
