"""One run of a job, from its tasks to their results."""

import hashlib
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from .crew import Crew
from .dispatch import Dispatcher
from .jobs import Job
from .ledger import Ledger
from .model import BadInput, Exit, Result, Stopped, Task, Verdict
from .text import note

#: A task's inputs pass through the memory of this process, the scheduler and a worker.
MAX_INPUT_BYTES = 512 << 20


@dataclass
class Run:
    job: Job
    tasks: list[Task]
    #: In the order of the tasks.
    done: list[tuple[Task, Result]] = field(default_factory=list)
    #: How many of those an earlier run had left.
    resumed: int = 0
    #: Why there are not more.
    stopped: str | None = None


def digest_inputs(tasks: Iterable[Task]) -> dict[Path, str]:
    """It refuses what could not be sent."""
    digests: dict[Path, str] = {}
    for task in tasks:
        if all(path in digests for path in task.inputs.values()):
            continue
        size = 0
        for path in task.inputs.values():
            found = path.stat()
            if not stat.S_ISREG(found.st_mode):
                raise BadInput(f"{path}: it is not a plain file")
            if (size := size + found.st_size) > MAX_INPUT_BYTES:
                raise BadInput(
                    f"{path}: it takes a task past the limit of {MAX_INPUT_BYTES >> 20} MiB"
                )
            with path.open("rb") as file:
                digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def on_each(platforms: Iterable[str], tasks: list[Task]) -> list[Task]:
    return [replace(task, platform=platform) for platform in platforms for task in tasks]


def carry_out(
    run: Run,
    digests: dict[Path, str],
    crew: Crew,
    ledger: Ledger,
    timeout: float,
    is_interrupted: Callable[[], bool],
) -> None:
    builds = {it.build.id for it in crew.present.values()}
    results: dict[str, Result] = {}
    for task in run.tasks:
        # A result from another build may be from before the fix that is being tried.
        old = ledger.results.get(task.fingerprint(digests))
        if old and old.build in builds and old.verdict != Verdict.BROKEN:
            results[task.title] = old
    run.resumed = len(results)
    if results:
        note(f"{len(results)} of {len(run.tasks)} tasks are done already")

    dispatcher = Dispatcher(crew, [it for it in run.tasks if it.title not in results], timeout)
    with tqdm(
        total=len(run.tasks), initial=len(results), unit="task", disable=None, leave=False
    ) as bar:
        try:
            for task, ending in dispatcher.results(is_interrupted):
                result = results[task.title] = run.job.judge(task, ending)
                files = {}
                if isinstance(ending, Exit):
                    hand = crew.known[ending.worker]
                    result.worker, result.build = hand.name, hand.build.id
                    result.seconds = ending.seconds
                    files = {it: ending.files[it] for it in task.outputs if it in ending.files}
                ledger.add(task.fingerprint(digests), result, files if result.is_failure else {})
                if result.is_failure:
                    note(f"{task.title}: {result.cause}")
                bar.update()
        except (Stopped, OSError) as error:
            run.stopped = str(error)
    run.done = [(task, results[task.title]) for task in run.tasks if task.title in results]
    if len(run.done) < len(run.tasks):
        run.stopped = run.stopped or "interrupted"
