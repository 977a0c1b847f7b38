"""The output folder, which holds every result so far, so that a run can be taken up again."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from .model import BadInput, Result, Verdict

RESULTS = "results.jsonl"
REPORTS = "reports"


class Ledger:
    def __init__(self, folder: Path, file: IO[str]) -> None:
        self.folder, self._file = folder, file
        file.seek(0)
        lines = file.readlines()
        #: By fingerprint. A later line replaces an earlier.
        self.results = dict(filter(None, map(_parse, lines)))
        if lines and not lines[-1].endswith("\n"):
            file.write("\n")

    def add(self, fingerprint: str, result: Result, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            path = self.folder / REPORTS / fingerprint / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            result.reports.append(path.relative_to(self.folder).as_posix())
        print(json.dumps({"task": fingerprint, **asdict(result)}), file=self._file, flush=True)
        self.results[fingerprint] = result


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder must be new, empty, or the farm's own."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / RESULTS).exists() and any(folder.iterdir()):
        raise BadInput(f"{folder}: it holds other files; give --out a new or an empty folder")
    with (folder / RESULTS).open("a+", encoding="utf-8", errors="replace") as file:
        try:
            lock = FileLock(folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise BadInput(f"{folder}: another run is writing there") from None
        with lock:
            yield Ledger(folder, file)


def _parse(line: str) -> tuple[str, Result] | None:
    """A line that a crash has cut short is only a task to run again."""
    try:
        fields = json.loads(line)
        return fields.pop("task"), Result(**{**fields, "verdict": Verdict(fields["verdict"])})
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
