"""The `phalanx-farm` command."""

import argparse
import io
import json
import signal
import sys
import threading

from .crew import Crew, connect
from .ledger import open_ledger
from .model import BadInput, Stopped
from .options import parser
from .run import Run, carry_out, digest_inputs, on_each
from .summary import PAGE, Summary
from .text import note


def main() -> int:
    args = parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return farm(args)
    except (BadInput, Stopped) as error:
        note(f"error: {error}")
        return 1 if isinstance(error, Stopped) else 2
    except OSError as error:
        note(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 2
    except KeyboardInterrupt:
        return 1


def farm(args: argparse.Namespace) -> int:
    if args.wait > 1 and not args.scheduler:
        raise BadInput("--wait needs --scheduler: a local cluster has one worker")
    job = args.make(args)
    tasks = job.tasks()
    digests = digest_inputs(tasks)
    with open_ledger(args.out) as ledger, connect(args.scheduler, args.threads) as client:
        crew = Crew(client, args.rules, args.patience)
        crew.muster(args.wait)
        run = Run(job, on_each(crew.platforms(), tasks) if args.per_platform else tasks)
        carry_out(run, digests, crew, ledger, args.timeout, _catch_interrupts().is_set)
        summary = Summary(run, crew)
        summary.write(args.out)
    print(json.dumps(summary.json()) if args.json else summary.text())
    note(
        f"wrote {args.out / PAGE}" + ("; the same command goes on from here" if run.stopped else "")
    )
    return 1 if summary.failed or run.stopped else 0


def _catch_interrupts() -> threading.Event:
    """The first Ctrl-C or SIGTERM lets the summary be written. A second ends the process."""
    caught = threading.Event()

    def catch(number: int, _: object) -> None:
        caught.set()
        signal.signal(number, signal.SIG_DFL)

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, catch)
    return caught
