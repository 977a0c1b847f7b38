"""The licences of the crates in a binary, which their terms ask to be passed on with it."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice|^ofl|^ufl")
RULE = "\n" + "=" * 80 + "\n"


def cargo(root: Path, *words: str) -> str:
    return subprocess.run(
        ["cargo", *words], cwd=root, stdout=subprocess.PIPE, check=True
    ).stdout.decode()


def notices(root: Path, selection: Sequence[str], target: str) -> str:
    """Every crate and its terms, and then each text once. `selection` is as for `cargo build`."""
    tree = cargo(root, "tree", *selection, "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    words = ["metadata", "--locked", "--format-version=1", "--all-features"]
    crates, holders = [], defaultdict(list)
    for crate in json.loads(cargo(root, *words, "--filter-platform", target))["packages"]:
        if not crate["source"] or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        name = f"{crate['name']} {crate['version']}"
        crates.append(f"{name}: {crate['license'] or 'see below'}  {crate['repository'] or ''}")
        folder = Path(crate["manifest_path"]).parent
        # Fonts and C libraries have their own, a folder down.
        for file in sorted([*folder.glob("*"), *folder.glob("*/*")]):
            is_licence = LICENCE_FILE.search(file.name) or file.match("fonts/*.txt")
            if is_licence and file.is_file() and file.suffix != ".rs":
                holders[file.read_text("utf-8", errors="replace").strip()].append(name)
    texts = [f"{', '.join(names)}\n\n{text}\n" for text, names in holders.items()]
    return RULE.join(["Phalanx is built with these crates.\n\n" + "\n".join(crates) + "\n", *texts])
