"""Plays the battle of `clash` in Spring's headless build, with no network."""

import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import assets

UNITS = 10_000
FRAMES_PER_SECOND = 30
TIMEOUT_SECONDS = 3000

# Lengths are in elmos, Spring's unit, and times in seconds.
FIGURES = {
    "spacing": 32,
    "gap": 400,
    "speed": 60,
    "range": 300,
    "reload": 1.0,
    "hp": 500,
    "damage": 10,
    "projectile_speed": 450,
}

MODES = {
    # The cheapest that gives a real battle: units walk straight, with no path finder.
    "ground-raw": {"air": False, "order": "raw"},
    "ground-fight": {"air": False, "order": "fight"},
    # Gunships hardly keep apart.
    "air-fight": {"air": True, "order": "fight"},
}

SETTINGS = """WorkerThreadCount = 1
HangTimeout = -1
Sound = 0
LuaSocketEnabled = 0
TCPAllowConnect =
TCPAllowListen =
UDPAllowListen =
AutohostPort = 0
HostIPDefault = 127.0.0.1
AllowSpectatorJoin = 0
SpeedControl = 2
UseNetMessageSmoothingBuffer = 0
LogFlushLevel = 0
"""

START_SCRIPT = """[GAME] {
MapName=Flat; MapSeed=1; GameType=Clash 1; GameStartDelay=0; StartPosType=0; RecordDemo=0;
IsHost=1; OnlyLocal=1; HostIP=127.0.0.1; HostPort=0; MyPlayerName=bench;
[MAPOPTIONS] { new_map_x=SIZE; new_map_y=SIZE; }
[MODOPTIONS] {
MaxUnits=32000; MinSpeed=1000; MaxSpeed=1000; DisableMapDamage=1; LuaGaia=0; GhostedBuildings=0;
}
[PLAYER0] { Name=bench; Spectator=1; }
[TEAM0] { TeamLeader=0; AllyTeam=0; }
[TEAM1] { TeamLeader=0; AllyTeam=1; }
[ALLYTEAM0] { NumAllies=0; }
[ALLYTEAM1] { NumAllies=0; }
}
"""


class RunError(Exception):
    """A program that was to be timed did not finish."""


@dataclass(frozen=True)
class Result:
    """One run of one program."""

    ms_per_game_s: float
    shots: int
    destroyed: int


@dataclass(frozen=True)
class Mark:
    """What the game prints once a game-second, and the clocks at that time, in seconds."""

    alive: int
    shots: int
    destroyed: int
    sim: float
    cpu: float
    wall: float


def engine() -> str:
    """Debian puts games in a folder that root's PATH lacks."""
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/games"])
    found = os.environ.get("SPRING_HEADLESS") or shutil.which("spring-headless", path=path)
    if not found:
        raise RunError(
            "there is no spring-headless: apt-get install --no-install-recommends spring"
        )
    return found


def prepare(work: Path, mode: str, seconds: int) -> None:
    game = work / "games" / "clash.sdd"
    shutil.copytree(Path(__file__).with_name("clash.sdd"), game)
    binaries = {
        "objects3d/soldier.s3o": assets.model(),
        "scripts/soldier.cob": assets.unit_script(),
    }
    for name, data in binaries.items():
        (game / name).parent.mkdir()
        (game / name).write_bytes(data)
    # Each block is four times as wide as it is deep.
    files = math.ceil(math.sqrt(2 * UNITS))
    shape = {"n": UNITS, "files": files, "ranks": math.ceil(UNITS / 2 / files), "seconds": seconds}
    params = {**FIGURES, **shape, **MODES[mode]}
    fields = ", ".join(f"{key} = {json.dumps(value)}" for key, value in params.items())
    (game / "params.lua").write_text(f"return {{ {fields} }}\n")
    # The engine downloads a bundle of certificates unless this file has something in it.
    (work / ".spring").mkdir()
    (work / ".spring" / "cacert.pem").write_text("# none\n")
    size = 2 * math.ceil((files * FIGURES["spacing"] + 1024) / 1024)
    (work / "script.txt").write_text(START_SCRIPT.replace("SIZE", str(size)))
    (work / "settings.cfg").write_text(SETTINGS)


def play(work: Path) -> tuple[list[Mark], list[str]]:
    """Returns the marks, and all that the engine has printed."""
    command = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    command += ["stdbuf", "-oL", engine(), "--nocolor", "--write-dir", str(work)]
    command += ["--config", str(work / "settings.cfg"), str(work / "script.txt")]
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(work))
    marks, lines = [], []
    with subprocess.Popen(
        command,
        cwd=work,
        env={**os.environ, **homes},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        # What Linux's clock_getcpuclockid gives: the time of all the process's threads.
        cpu_clock = (~process.pid << 3) | 2
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            for line in process.stdout or []:
                lines.append(line)
                if match := re.search(r"MARK ([\d. ]+)$", line):
                    cpu, wall = time.clock_gettime(cpu_clock), time.monotonic()
                    _, red, blue, shots, _, dead, sim_ms = map(float, match[1].split())
                    marks.append(
                        Mark(int(red + blue), int(shots), int(dead), sim_ms / 1000, cpu, wall)
                    )
                elif "RunCallInTraceback" in line:
                    break
        finally:
            watchdog.cancel()
            process.kill()
    return marks, lines


def run(mode: str, seconds: int) -> Result:
    """The CPU time of Spring's simulation alone, on one thread."""
    with tempfile.TemporaryDirectory(prefix="spring-clash-") as folder:
        prepare(Path(folder), mode, seconds)
        marks, lines = play(Path(folder))
    if len(marks) != seconds + 1 or marks[0].alive != UNITS:
        raise RunError("".join(lines[-8:]) + f"Spring ended after {len(marks)} marks")
    first, last = marks[0], marks[-1]
    # Between frames it spins through drawing that draws nothing. So only that share of its CPU
    # time counts which its own timer saw in the simulation.
    share = (last.sim - first.sim) / (last.wall - first.wall)
    return Result((last.cpu - first.cpu) * share * 1000 / seconds, last.shots, last.destroyed)
