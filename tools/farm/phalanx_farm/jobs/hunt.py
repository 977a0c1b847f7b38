"""Looking for desyncs in replays and reports."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..model import BadInput, Json, Result, Task, Verdict
from ..text import argument
from . import Job

MAGIC = b"\x89PHXPLAY"
SUFFIXES = (".replay", ".report")
#: What a file is called on a worker, whose system may not take its own name.
ALIAS = "hunted.replay"
PAGE, CUT = "hunt.html", "cut.replay"
FIELDS = (
    *("step", "cause", "depends_on", "entity", "about", "field"),
    *("expected", "actual", "departs", "verdict"),
)


class Hunt(Job):
    name = "hunt"

    def __init__(self, paths: Sequence[Path], out: Path, only_verifies: bool) -> None:
        self.files, self.only_verifies = gather(paths, out), only_verifies

    def tasks(self) -> list[Task]:
        verb = ["replay", "verify"] if self.only_verifies else ["hunt"]
        more = ["--threads", "1"] if self.only_verifies else ["--html", PAGE, "--cut", CUT]
        words = [*verb, ALIAS, *more, "--json"]
        return [
            Task(str(it), words, ["phalanx", *verb, argument(it)], {ALIAS: it}, [PAGE, CUT])
            for it in self.files
        ]

    def read(self, task: Task, said: Json) -> Result:
        if said.get("diverged_at") is not None:
            step = said["diverged_at"]
            return Result(
                Verdict.FAILED, "it differs from its recording", f"step: {step}", {"step": step}
            )
        if said.get("found"):
            facts = {it: said[it] for it in FIELDS if said.get(it) not in (None, "", [])}
            detail = "\n".join(f"{name}: {_words(value)}" for name, value in facts.items())
            signature = said["groups"][0]["signature"]
            return Result(Verdict.FAILED, signature, detail.replace(ALIAS, task.name), facts)
        file = said if self.only_verifies else said["files"][0]
        if file.get("rerun") or not file.get("verified", True):
            return Result(
                Verdict.FAILED, "it has older rules, so it cannot be compared with its recording"
            )
        if file["truncated"]:
            return Result(Verdict.NOTED, "cut short, and sound up to the cut")
        return Result(Verdict.PASSED)

    def read_refusal(self, task: Task, error: str) -> Result:
        return Result(Verdict.FAILED, "the file cannot be read", error.removeprefix(f"{ALIAS}: "))


def _words(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def gather(paths: Sequence[Path], out: Path) -> list[Path]:
    """The files that `phalanx hunt` would take, each once, but for the farm's own."""
    files: dict[Path, Path] = {}
    for path in paths:
        path.stat()
        found = list(_walk(path, out.resolve())) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path}: it holds no replay or report")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _walk(folder: Path, out: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if path.is_dir():
            if not path.is_symlink() and path.resolve() != out:
                yield from _walk(path, out)
        elif path.suffix in SUFFIXES or (path.is_file() and _starts_as_a_replay(path)):
            yield path


def _starts_as_a_replay(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False
