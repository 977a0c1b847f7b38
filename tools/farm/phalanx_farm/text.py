"""Text that came from a user, a file or a worker, made safe to show."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence

from tqdm import tqdm


def printable(text: str) -> str:
    """Spells out what would drive a terminal, or what XML and UTF-8 cannot hold."""
    return "".join(it if it.isprintable() or it in "\n\t" else ascii(it)[1:-1] for it in text)


def note(line: str) -> None:
    tqdm.write(printable(line), file=sys.stderr)


def command(words: Sequence[str]) -> str:
    """The line that gives these words to this machine's shell."""
    if os.name == "nt":
        return subprocess.list2cmdline(words)
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        chr(it) if 32 <= it < 127 and it not in b"'\\" else f"\\x{it:02x}"
        for it in os.fsencode(word)
    )
    return f"$'{''.join(plain)}'"


def argument(path: os.PathLike[str]) -> str:
    """A path that no program takes for an option."""
    text = os.fspath(path)
    return os.path.join(os.curdir, text) if text.startswith("-") else text
