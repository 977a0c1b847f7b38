"""The cluster that the farm starts by itself takes no code from the machine's other users."""

import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from conftest import until

#: The state of a TCP socket that listens, and the flag of a Unix one, as /proc shows them.
TCP_LISTEN, UNIX_LISTEN = "0A", "00010000"


def listening(pid):
    """The rows in /proc of each socket on which this process can be called."""
    open_files = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            open_files.add(os.readlink(descriptor))

    def rows(protocol):
        tables = Path(f"/proc/{pid}/net").glob(f"{protocol}*")
        return [line.split() for table in tables for line in table.read_text().splitlines()[1:]]

    found = [(row[9], row) for row in rows("tcp") if row[3] == TCP_LISTEN]
    found += [(row[9], row) for row in rows("udp")]
    found += [(row[6], row) for row in rows("unix") if row[3] == UNIX_LISTEN]
    return [row for inode, row in found if f"socket:[{inode}]" in open_files]


def test_it_opens_no_port_and_runs_a_task_on_each_thread(site):
    hold, running = site.folder / "hold", site.folder / "running"
    hold.touch(), running.mkdir()
    script = f"pwd >{running}/$$; while [ -e {hold} ]; do sleep 0.1; done"
    folder = site.stand_in("local", f'if [ "$1" = run ]; then {script}; fi')
    line = "balance duel.toml --steps 20 --seeds 1..5 --threads 3"
    farm = site.start(line, path=f"{folder}:/usr/bin:/bin")
    until(lambda: sum(bool(task.read_text()) for task in running.iterdir()) == 3)

    assert listening(farm.pid) == []
    with socket.create_server(("127.0.0.1", 0)):
        assert len(listening(os.getpid())) == 1, "the check must see a port that is open"
    temporary = Path(tempfile.gettempdir()).resolve()
    task_folder = Path(next(running.iterdir()).read_text().strip())
    scratch = temporary / task_folder.relative_to(temporary).parts[0]
    assert scratch.stat().st_mode & 0o077 == 0

    hold.unlink()
    said, summary = site.finish(farm, 0)
    assert summary["passed"] == 5 and "Warning" not in said and not scratch.exists()
