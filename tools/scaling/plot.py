"""Times more and more copies of `clash`, and plots a ship's cost against their number."""

import argparse
import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SHIPS_IN_A_BATTLE = 10_000
BATTLES = [1, 3, 10, 30, 100]
COLOURS = {"a planet for each battle": "#0072b2", "all on one planet": "#d55e00"}
WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 640, 320, 56, 36, 600, 272
GRID_NS = 20

RULES = """
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]
[[ship_type]]
name = "trooper"
hull = 500
speed = 60
radius = 12
weapon = { range = 300, reload = 1.0, damage = 10, shot_speed = 450 }
"""


def battle(x: int, y: int) -> str:
    return "".join(
        f'[[planet.fleet]]\nfaction = "{faction}"\nship = "trooper"\ncount = 5000\nabreast = 142\n'
        f"spacing = 32\nat = [{x + offset}, {y}]\nadvance = [{-2 * offset}, 0]\n"
        for faction, offset in [("red", -760), ("blue", 760)]
    )


def scenarios(battles: int) -> dict[str, str]:
    planet = RULES + '[[planet]]\nname = "field"\n'
    tiles = (battle(it % 10 * 6000 - 27_000, it // 10 * 6000 - 27_000) for it in range(battles))
    texts = [f"{planet}copies = {battles}\n{battle(0, 0)}", planet + "".join(tiles)]
    return dict(zip(COLOURS, texts, strict=True))


def ns_per_ship(binary: str, scenario: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "battles.toml")
        path.write_text(scenario)
        command = [binary, "bench", str(path), "--threads", "1", "--json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return float(json.loads(output.splitlines()[-1])["ns_per_ship"])


def draw(lines: dict[str, list[float]]) -> str:
    top_ns = GRID_NS * (1 + int(max(map(max, lines.values()))) // GRID_NS)
    xs = [round(LEFT + 20 + (RIGHT - LEFT - 40) * math.log(it, BATTLES[-1])) for it in BATTLES]

    def y(ns: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * ns / top_ns)

    def text(x: int, y: int, words: str, anchor: str = "middle", fill: str = "#333") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    parts.append(text(LEFT, 22, "Nanoseconds a ship and step, on one thread", "start"))
    parts.append(text((LEFT + RIGHT) // 2, HEIGHT - 10, "Ships at the start"))
    for ns in range(0, top_ns + 1, GRID_NS):
        parts.append(f'<path d="M{LEFT} {y(ns)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(ns) + 4, str(ns), "end"))
    for x, battles in zip(xs, BATTLES, strict=True):
        parts.append(text(x, BOTTOM + 18, f"{battles * SHIPS_IN_A_BATTLE:,}"))
    for (name, costs), label_offset in zip(lines.items(), [22, -12], strict=True):
        colour, points = COLOURS[name], list(zip(xs, map(y, costs), strict=True))
        path = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += (f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in points)
        parts.append(text(RIGHT, points[-1][1] + label_offset, name, "end", colour))
    size = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svg", type=Path, help="the file to write")
    parser.add_argument("--phalanx", default="target/release/phalanx", help="the binary")
    parser.add_argument(
        "--runs", type=int, default=2, help="of each size, of which the best counts"
    )
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not shutil.which(args.phalanx):
        parser.error(f"{args.phalanx} is no program; build it, or give --phalanx")
    if not args.svg.parent.is_dir():
        parser.error(f"{args.svg.parent} is no folder")
    best = {name: [math.inf] * len(BATTLES) for name in COLOURS}
    for _ in range(args.runs):
        for place, battles in enumerate(BATTLES):
            for name, scenario in scenarios(battles).items():
                best[name][place] = min(best[name][place], ns_per_ship(args.phalanx, scenario))
    print(json.dumps({"battles": BATTLES, **best}))
    args.svg.write_text(draw(best))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
