"""Plays matches back to back on one dedicated host, and prints what it holds and spends in each.

It needs Linux. Its figures are the host's own metrics, read between matches. All is on loopback.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

COLUMNS = "match  steps  most ships  cores  peak MiB  in KB/s  out KB/s  idle MiB  threads  files"
#: What the last match's threads are given to end in.
SETTLING_SECONDS = 2
GLANCE_SECONDS = 0.25
STEPS_PER_SECOND = 10


def scrape(url: str) -> dict[str, float]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{url}/metrics", timeout=10) as page:
        lines = page.read().decode().splitlines()
    return {it.rpartition(" ")[0]: float(it.rpartition(" ")[2]) for it in lines if it[0] != "#"}


def start(stack: ExitStack, words: list[str], home: Path) -> "subprocess.Popen[bytes]":
    home.mkdir(exist_ok=True)
    log = stack.enter_context((home / "log").open("ab"))
    env = {**os.environ, "PHALANX_HOME": str(home), "PHALANX_HEADLESS": "1"}
    process = subprocess.Popen(words, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def addresses(host: "subprocess.Popen[bytes]", log: Path) -> tuple[str, str]:
    """Of its metrics, and of its game."""
    while not (found := re.search(r"(http://\S+)\n.*listening on (\S+)\n", log.read_text(), re.S)):
        if host.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(GLANCE_SECONDS)
    return found[1], found[2]


def play(args: argparse.Namespace, url: str, address: str, folder: Path) -> str:
    """One match, as a row. Rates are for a second of game time."""
    before, samples = scrape(url), []
    with ExitStack() as stack:
        join = [
            args.phalanx,
            "join",
            address,
            "--bot",
            "--threads",
            "1",
            "--steps",
            str(args.steps),
        ]
        join += ["--stream"] * args.stream
        homes = [folder / f"player{number}" for number in range(args.players)]
        players = [start(stack, [*join, "--name", home.name], home) for home in homes]
        while any(player.poll() is None for player in players):
            samples.append(scrape(url))
            time.sleep(GLANCE_SECONDS)
    for player, home in zip(players, homes, strict=True):
        if player.returncode != 0:
            sys.exit((home / "log").read_text()[-2000:])
    while not scrape(url)['phalanx_stage{stage="lobby"}']:
        time.sleep(GLANCE_SECONDS)
    time.sleep(SETTLING_SECONDS)
    after = scrape(url)

    steps = after["phalanx_steps_total"] - before["phalanx_steps_total"]
    cores, bytes_in, bytes_out = (
        (after[name] - before[name]) * STEPS_PER_SECOND / steps
        for name in (
            "process_cpu_seconds_total",
            "phalanx_received_bytes_total",
            "phalanx_sent_bytes_total",
        )
    )
    ships, peak = (
        max(it[name] for it in samples)
        for name in ("phalanx_ships", "process_resident_memory_bytes")
    )
    return (
        f"{steps:5.0f}  {ships:10.0f}  {cores:5.3f}  {peak / 2**20:8.1f}  {bytes_in / 1e3:7.1f}  "
        f"{bytes_out / 1e3:8.1f}  {after['process_resident_memory_bytes'] / 2**20:8.1f}  "
        f"{after['process_threads']:7.0f}  {after['process_open_fds']:5.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--phalanx", default="target/release/phalanx", help="the binary")
    parser.add_argument("--players", type=int, default=2, help="how many bots join")
    parser.add_argument("--stream", action="store_true", help="they stream")
    parser.add_argument("--steps", type=int, default=600, help="of each match")
    parser.add_argument("--speed", default="1")
    parser.add_argument("--matches", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        words = [
            args.phalanx,
            "host",
            args.game,
            "--rotate",
            args.game,
            "--dedicated",
            "--unlisted",
        ]
        words += ["--listen", "127.0.0.1:0", "--metrics", "0", "--wait", str(args.players)]
        words += ["--steps", str(args.steps), "--speed", args.speed]
        home = Path(name, "host")
        url, address = addresses(start(stack, words, home), home / "log")
        print(COLUMNS)
        for number in range(1, args.matches + 1):
            print(f"{number:5}  {play(args, url, address, Path(name))}", flush=True)


if __name__ == "__main__":
    main()
