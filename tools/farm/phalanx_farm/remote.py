"""What runs on a worker. It is sent with each task, so a worker needs only Dask and `phalanx`.

It may import nothing of this package's, and takes and gives only plain data.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from distributed import Worker, get_worker

GLANCE_SECONDS = 0.5
#: Of each of standard output and standard error, this much of the end is kept.
MAX_TEXT_BYTES = 1 << 20


def identify() -> dict[str, Any]:
    """What `phalanx version` says here, or else an `error`."""
    try:
        command = [_program(), "version", "--json"]
        done = subprocess.run(command, capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        return {"error": str(error)}
    return {"stdout": done.stdout.decode(errors="replace")}


def execute(
    words: Sequence[str], inputs: Mapping[str, bytes], outputs: Sequence[str], timeout: float
) -> dict[str, Any]:
    """Runs `phalanx` in a folder that has only `inputs`, and gives the fields of an `Exit`."""
    worker, started = get_worker(), time.monotonic()
    # Dask clears this folder away after a worker that was killed.
    with (
        tempfile.TemporaryDirectory(dir=worker.local_directory) as name,
        tempfile.TemporaryFile(dir=name) as stdout,
        tempfile.TemporaryFile(dir=name) as stderr,
    ):
        folder = Path(name)
        for path, content in inputs.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        # A worker's own mods and settings must not change a result.
        env = {**os.environ, "PHALANX_HOME": str(folder / "home")}
        process = subprocess.Popen(
            [_program(), *words],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        return {
            "status": _wait(process, worker, started + timeout),
            "stdout": _tail(stdout),
            "stderr": _tail(stderr),
            "files": {it: (folder / it).read_bytes() for it in outputs if (folder / it).exists()},
            "seconds": time.monotonic() - started,
            "worker": worker.address,
        }


def _program() -> str:
    if found := shutil.which("phalanx"):
        return os.path.abspath(found)
    raise FileNotFoundError("there is no `phalanx` on its PATH")


def _wait(process: "subprocess.Popen[bytes]", worker: Worker, deadline: float) -> int | None:
    """Its exit status. It is killed at the deadline, or once nobody waits for it."""
    key = worker.get_current_task()
    try:
        while (left := deadline - time.monotonic()) > 0:
            try:
                return process.wait(min(left, GLANCE_SECONDS))
            except subprocess.TimeoutExpired:
                task = worker.state.tasks.get(key)
                if not task or task.state == "cancelled" or "clos" in worker.status.name:
                    raise InterruptedError("the task was given up") from None
        return None
    finally:
        process.kill()
        process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_TEXT_BYTES))
    return file.read().decode(errors="replace")
