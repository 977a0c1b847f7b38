"""The kinds of job. Each makes its tasks, and reads what `phalanx` says of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import Exit, Json, Result, Task, Verdict

Done = Sequence[tuple[Task, Result]]


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]


class Job(ABC):
    name: str

    @abstractmethod
    def tasks(self) -> list[Task]: ...

    @abstractmethod
    def read(self, task: Task, said: Json) -> Result:
        """The result of a task that has ended in a line of JSON."""

    def read_refusal(self, task: Task, error: str) -> Result:
        """The result of one that has ended as bad input."""
        return Result(Verdict.BROKEN, "refused by phalanx", error)

    def totals(self, done: Done) -> Json:
        """More fields for the summary."""
        return {}

    def table(self, done: Done) -> Table | None:
        """The same, to be read."""
        return None

    def judge(self, task: Task, ending: Exit | str) -> Result:
        if isinstance(ending, str):
            return Result(Verdict.BROKEN, "lost on every try", ending)
        if ending.status is None:
            detail = f"It was stopped after {ending.seconds:.0f} s. --timeout gives it longer."
            return Result(Verdict.BROKEN, "timed out", detail)
        if ending.status in (0, 1) and (said := ending.json()):
            return self.read(task, said)
        if ending.status == 2:
            return self.read_refusal(task, ending.error())
        cause = "a match that cannot go on" if ending.status == 1 else f"status {ending.status}"
        return Result(Verdict.FAILED, cause, ending.stderr.strip()[-4000:])
