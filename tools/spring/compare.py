"""Times Phalanx and Spring in turn, and compares the best run of each."""

import argparse
import json
import resource
import subprocess
import sys
import time

import spring
from spring import Result, RunError

STEPS_PER_SECOND = 10


def phalanx(binary: str, game: str, threads: int, seconds: int) -> Result:
    """Times the whole process, with its start-up and its planners.

    It gives CPU time on one thread, as for Spring, and wall time on more.
    """
    steps = str(seconds * STEPS_PER_SECOND)
    command = [binary, "run", game, "--threads", str(threads), "--steps", steps, "--json"]
    before = elapsed_seconds(threads)
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise RunError(f"{binary}: {error.strerror}; build it, or give --phalanx") from error
    if done.returncode != 0:
        raise RunError(done.stderr.strip() or f"{binary} ended with status {done.returncode}")
    figures = json.loads(done.stdout.splitlines()[-1])
    ms_per_game_s = (elapsed_seconds(threads) - before) * 1000 / seconds
    return Result(ms_per_game_s, figures["shots_fired"], figures["ships_destroyed"])


def elapsed_seconds(threads: int) -> float:
    """The CPU time of the child processes that have ended or, for several threads, wall time."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime if threads == 1 else time.monotonic()


def report(best: dict[str, Result]) -> str:
    rows = [f"{'':20}{'ms/game-s':>10}{'shots':>12}{'destroyed':>11}{'a game-s':>10}{'a step':>9}"]
    for name, result in best.items():
        row = f"{name:20}{result.ms_per_game_s:10.2f}{result.shots:12,}{result.destroyed:11,}"
        ratio = best["Spring"].ms_per_game_s / result.ms_per_game_s
        per_step = ratio * STEPS_PER_SECOND / spring.FRAMES_PER_SECOND
        rows.append(
            row if name == "Spring" else f"{row}{f'1/{ratio:.1f}':>10}{f'1/{per_step:.1f}':>9}"
        )
    return "\n".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phalanx", default="target/release/phalanx", help="the binary")
    parser.add_argument("--runs", type=int, default=3, help="of each program")
    parser.add_argument("--seconds", type=int, default=60, help="of game time in a run")
    parser.add_argument("--mode", choices=spring.MODES, default="ground-raw", help="Spring's units")
    args = parser.parse_args()
    if args.runs < 1 or args.seconds < 1:
        parser.error("--runs and --seconds must be at least 1")
    spring.engine()
    runs = []
    for number in range(1, args.runs + 1):
        print(f"run {number} of {args.runs}", file=sys.stderr)
        clash = phalanx(args.phalanx, "clash", 1, args.seconds)
        theirs = spring.run(args.mode, args.seconds)
        million = phalanx(args.phalanx, "million", 2, args.seconds)
        runs.append({"Spring": theirs, "clash, 1 thread": clash, "million, 2 threads": million})
    best = {
        name: min((run[name] for run in runs), key=lambda it: it.ms_per_game_s) for name in runs[0]
    }
    print(report(best))
    print(f"Spring has {spring.UNITS:,} units, as clash has; million has a hundred times as many.")


if __name__ == "__main__":
    try:
        main()
    except RunError as error:
        sys.exit(f"error: {error}")
