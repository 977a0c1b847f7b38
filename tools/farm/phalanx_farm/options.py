"""The command line."""

import argparse
import math
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from dask.system import CPU_COUNT

from .jobs import Job
from .jobs.balance import Balance, Comparison
from .jobs.hunt import Hunt
from .jobs.soak import Soak
from .model import BadInput
from .variants import plan

MAX_SEEDS = 1_000_000
STEPS_PER_MINUTE = 600
EXIT_STATUS = (
    "Exit status: 0 if every task passed; 1 if one failed or was not run; 2 for bad input. "
    "The same command goes on from where it was interrupted."
)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="phalanx-farm",
        description="Runs the phalanx on each worker's PATH, on a Dask cluster.",
        epilog=EXIT_STATUS,
    )
    top.add_argument("--version", action="version", version=version("phalanx-farm"))
    jobs = top.add_subparsers(title="jobs", required=True, metavar="JOB")

    def job(
        name: str, text: str, make: Callable[[argparse.Namespace], Job]
    ) -> argparse.ArgumentParser:
        own = jobs.add_parser(name, help=text, description=text, epilog=EXIT_STATUS)
        own.set_defaults(make=make)
        _add_shared(own)
        return own

    hunt = job("hunt", "look for desyncs in replays", lambda it: Hunt(it.paths, it.out, it.verify))
    hunt.add_argument("paths", metavar="REPLAYS", type=Path, nargs="+", help="files or folders")
    hunt.add_argument(
        "--verify", action="store_true", help="only re-simulate each, which is quicker"
    )

    soak = job("soak", "play whole matches under seeded faults", lambda it: Soak(it.seeds))
    balance = job("balance", "count who wins a scenario", _balance)
    for own in soak, balance:
        text = "B is included; A+N is N seeds from A"
        own.add_argument("--seeds", metavar="A..B", type=seeds, required=True, help=text)

    add = balance.add_argument
    add("scenario", metavar="SCENARIO", type=Path, help="a built-in one, a mod's, or a file")
    limit = balance.add_mutually_exclusive_group().add_argument
    limit("--steps", metavar="N", type=count, default=36000, help="the longest match (36000)")
    limit("--minutes", metavar="N", type=count, help="the same, in minutes of game time")
    add(
        "--bot",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="the bot has the first seat",
    )
    add("--difficulty", metavar="NAME", help="replace the scenario's difficulty")
    add("--mod", metavar="DIR", type=Path, action="append", default=[], help="send and load a mod")
    add("--add", metavar="FACTION", action="append", default=[], help="add a mod's faction")
    add(
        "--setting",
        metavar="KIND.KEY=VALUE",
        action="append",
        default=[],
        help="choose a galaxy option or a mod's setting for every match",
    )
    add(
        "--variant",
        metavar="[NAME:]PART,...",
        action="append",
        default=[],
        help="play each seed with this bot style and these settings; repeat it to compare them",
    )
    add("--each", metavar="KIND.KEY=A,B,...", help="repeat the variants under each of these values")
    return top


def _add_shared(job: argparse.ArgumentParser) -> None:
    add = job.add_argument
    add("--out", metavar="DIR", type=Path, default=Path("farm"), help="for the results (farm)")
    add("--json", action="store_true", help="end standard output with one line of JSON")
    add("--timeout", metavar="SECONDS", type=seconds, default=3600, help="for one task (3600)")
    add("--per-platform", action="store_true", help="run each task on every platform that is there")
    add = job.add_argument_group("the cluster").add_argument
    add("--scheduler", metavar="ADDR", help="such as tcp://HOST:8786 (one in this process)")
    add(
        "--threads",
        metavar="N",
        type=count,
        default=CPU_COUNT,
        help="of that local cluster (one a core)",
    )
    add("--wait", metavar="N", type=count, default=1, help="start once N workers have come (1)")
    add(
        "--patience",
        metavar="SECONDS",
        type=seconds,
        default=300,
        help="how long to wait for workers (300)",
    )
    add(
        "--rules",
        metavar="N",
        type=count,
        help="the rules version that workers must have (that of the phalanx here)",
    )


def _balance(args: argparse.Namespace) -> Balance:
    steps = args.minutes * STEPS_PER_MINUTE if args.minutes else args.steps
    options = ["--steps", str(steps), *["--bot"] * args.bot]
    options += [f"--difficulty={args.difficulty}"] if args.difficulty else []
    options += [f"--add={faction}" for faction in args.add]
    options += [f"--setting={setting}" for setting in args.setting]
    if not (variants := plan(args.variant, args.each)):
        return Balance(args.scenario, args.seeds, args.mod, options)
    if not args.bot and any(it.style for it in variants):
        raise BadInput("a variant names a bot style, and --no-bot leaves no bot to play it")
    if len(variants) * len(args.seeds) > MAX_SEEDS:
        raise BadInput(f"the seeds and variants are past the limit of {MAX_SEEDS:,} matches")
    return Comparison(args.scenario, args.seeds, args.mod, options, variants)


def seeds(text: str) -> range:
    if not (found := re.fullmatch(r"([0-9]{1,20})(?:(\.\.|\+)([0-9]{1,20}))?", text.strip())):
        raise argparse.ArgumentTypeError("write A..B, A+N, or one number")
    first, last = int(found[1]), int(found[3] or found[1])
    if found[2] == "+":
        last = first + count(found[3]) - 1
    if first > last:
        raise argparse.ArgumentTypeError("the first seed is past the last")
    if last >= 1 << 64:
        raise argparse.ArgumentTypeError(f"the last seed there is, is {(1 << 64) - 1}")
    if last - first >= MAX_SEEDS:
        raise argparse.ArgumentTypeError(f"that is past the limit of {MAX_SEEDS:,} seeds")
    return range(first, last + 1)


def count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("write a whole number from 1")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("write a number of seconds above 0")
    return float(text)
