"""The cluster that runs when no scheduler is given.

Dask runs any code for whoever can reach it, and any user of a machine can reach a port on loopback.
So this cluster lives inside the farm's own process, and opens no port.
"""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import dask.config
from distributed import Client, Scheduler, SpecCluster, Worker
from distributed.comm import inproc

from .model import Json

SETTINGS: Json = {
    "distributed.comm.require-encryption": False,
    # A task only waits for a child, so these two would spend 3% of a core on watching nothing.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
}


class _PortlessScheduler(Scheduler):
    def start_http_server(self, *args: object, **kwargs: object) -> None:
        """Dask starts one even with no dashboard, and has no setting against it."""


class _PortlessWorker(Worker):
    def start_http_server(self, *args: object, **kwargs: object) -> None:
        """Dask starts one for each worker too."""


@contextmanager
def local_client(threads: int) -> Iterator[Client]:
    """Child processes do the work, so one worker with `threads` keeps that many cores busy."""
    # An address in the process includes the machine's IP address. Dask would look for it by
    # finding a route to the internet, and warn on a machine that has none.
    inproc.global_manager._ip = "127.0.0.1"
    options = {"protocol": "inproc://", "dashboard": False}
    with (
        # Dask imports code from its scratch folder, which by default all users share.
        tempfile.TemporaryDirectory(prefix="phalanx-farm-") as scratch,
        dask.config.set(SETTINGS | {"temporary-directory": scratch}),
        SpecCluster(
            scheduler={"cls": _PortlessScheduler, "options": options},
            workers={"local": {"cls": _PortlessWorker, "options": options | {"nthreads": threads}}},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
