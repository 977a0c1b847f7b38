"""A real scheduler and workers, each a process, and the real `phalanx-farm` and `phalanx`."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

PHALANX = shutil.which("phalanx")
ROOT = Path(__file__).parents[3]
DUEL = """
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]
[[planet]]
name = "field"
fleet = [
  { faction = "red", ship = "dart", count = 25, at = [-150, 0] },
  { faction = "blue", ship = "cutter", count = 9, at = [150, 40] },
]
"""
#: Neither a scheduler nor a worker may need this package.
DASK = "import sys; sys.modules['phalanx_farm'] = None; from dask.__main__ import main; main()"
HUNG_SECONDS = 240


def until(look):
    deadline = time.monotonic() + HUNG_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "it hangs"
        time.sleep(0.05)
    return found


class Site:
    """A folder, and the processes that are started from it."""

    def __init__(self, folder):
        self.folder, self.processes, self.address = folder, [], None

    def spawn(self, words, folder=None, path=None, **more):
        env = {**os.environ, "PHALANX_HOME": str(self.folder / "home")}
        env["PATH"] = path or env["PATH"]
        process = subprocess.Popen(
            words, cwd=folder or self.folder, env=env, start_new_session=True, text=True, **more
        )
        self.processes.append(process)
        return process

    def worker(self, name, script=None):
        """`script` is the shell's, and stands before the real `phalanx`."""
        if not self.address:
            self.address = self._scheduler()
        folder = self.stand_in(name, script)
        options = "--no-nanny --no-dashboard --nthreads 1 --host 127.0.0.1 --local-directory ."
        words = [sys.executable, "-c", DASK, "worker", self.address, "--name", name]
        return self.spawn([*words, *options.split()], folder, f"{folder}:/usr/bin:/bin")

    def stand_in(self, name, script):
        """A new folder, with a `phalanx` that runs `script` first."""
        folder = self.folder / ".workers" / name
        folder.mkdir(parents=True)
        stand_in = folder / "phalanx"
        stand_in.write_text(f'#!/bin/sh\nreal="{PHALANX}"\n{script or ""}\nexec "$real" "$@"\n')
        stand_in.chmod(0o755)
        return folder

    def _scheduler(self):
        options = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0"
        file = self.folder / ".scheduler.json"
        words = [sys.executable, "-c", DASK, "scheduler", "--scheduler-file", file]
        self.scheduler = self.spawn([*words, *options.split()])
        return json.loads(until(lambda: file.exists() and file.read_text()))["address"]

    def start(self, line, path=None):
        words = [Path(sys.executable).with_name("phalanx-farm"), *line.split(), "--json"]
        words += ["--scheduler", self.address] if self.address else []
        return self.spawn(words, path=path, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, farm, status):
        """What it said, and its summary if it has one."""
        out, said = farm.communicate(timeout=HUNG_SECONDS)
        assert farm.returncode == status and "Traceback" not in said, said
        return said, out and json.loads(self.read("summary.json"))

    def farm(self, line, status=0):
        return self.finish(self.start(line), status)

    def phalanx(self, line):
        process = self.spawn([PHALANX, *line.split(), "--json"], stdout=subprocess.PIPE)
        return json.loads(process.communicate()[0].splitlines()[-1])

    def read(self, name):
        path = self.folder / "farm" / name
        return path.read_text() if path.exists() else ""

    def wait_for_results(self, count):
        until(lambda: self.read("results.jsonl").count("\n") >= count)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def site(tmp_path):
    assert PHALANX, "put `phalanx` on the PATH, as .ci/farm does"
    site = Site(tmp_path)
    (tmp_path / "duel.toml").write_text(DUEL)
    yield site
    for process in site.processes:
        if process.returncode is None:
            site.kill(process)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
