"""Builds this platform's release archive, tries it away from the checkout, and prints its path."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from notices import cargo, notices

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = "phalanx.exe" if os.name == "nt" else "phalanx"
#: What is copied, from where in the checkout. Links among the docs hold in both.
CONTENTS = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "mods/examples"]
FOR_LINUX = ["tools/hosting/phalanx.service", "tools/hosting/server.toml"]
COMPLETIONS = {
    "bash": "phalanx.bash",
    "fish": "phalanx.fish",
    "powershell": "phalanx.ps1",
    "zsh": "_phalanx",
}


def build(selection: list[str]) -> Path:
    said = cargo(ROOT, "build", "--release", *selection, "--message-format=json-render-diagnostics")
    made = (json.loads(line).get("executable") for line in said.splitlines())
    return Path(next(filter(None, made)))


def fill(folder: Path, program: Path) -> None:
    for name in CONTENTS + FOR_LINUX * (sys.platform == "linux"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name)
        else:
            shutil.copy(ROOT / name, folder / name)
    shutil.copy(program, folder / PROGRAM)
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        script = subprocess.check_output([program, "completions", shell])
        (folder / "completions" / name).write_bytes(script)


def try_out(archive: Path, name: str) -> None:
    """Unpacks it as a stranger would, and plays a network match, and one with an example mod."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(archive, scratch)
        folder, env = Path(scratch, name), {**os.environ, "PHALANX_HOME": scratch}
        for line in [
            "demo",
            "run skirmish --bot --steps 900 --mod mods/examples/marauders --add marauders",
        ]:
            words = [str(folder / PROGRAM), *line.split(), "--json"]
            done = subprocess.run(words, cwd=folder, env=env, capture_output=True, timeout=600)
            if done.returncode != 0 or json.loads(done.stdout.splitlines()[-1])["step"] != 900:
                sys.exit(f"`phalanx {line}` fails:\n{done.stderr.decode(errors='replace')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder for it (dist)")
    parser.add_argument("--server", action="store_true", help="with no window")
    parser.add_argument("--no-invites", action="store_true", help="which is quicker to build")
    parser.add_argument("--tag", default="", help="fail unless this is `v` and the version")
    args = parser.parse_args()
    selection = ["--locked", "--package=phalanx-cli"]
    selection += ["--no-default-features"] * args.server + ["--features=invites"] * (
        not args.no_invites
    )
    program = build(selection)

    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    if args.tag and args.tag != f"v{version}":
        sys.exit(f"the tag is {args.tag}, and the version {version}")
    (target,) = re.findall(r"(?m)^host: (\S+)", cargo(ROOT, "--version", "--verbose"))
    name = f"phalanx{'-server' * args.server}-{version}-{target}"
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch, name), program)
        text = notices(ROOT, selection, target)
        Path(scratch, name, "THIRD-PARTY.txt").write_text(text, "utf-8")
        kind = "zip" if os.name == "nt" else "gztar"
        untried = Path(shutil.make_archive(str(Path(scratch, "out", name)), kind, scratch, name))
        try_out(untried, name)
        args.out.mkdir(parents=True, exist_ok=True)
        archive = Path(shutil.move(untried, args.out.resolve() / untried.name))
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{digest}  {archive.name}\n".encode())
    print(archive)


if __name__ == "__main__":
    main()
