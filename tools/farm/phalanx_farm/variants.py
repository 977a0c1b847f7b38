"""The variants of a balance job, and how their matches compare on the same seeds."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .intervals import paired, wilson
from .model import BadInput, Json

OUTCOMES = ("wins", "losses", "undecided")
HEAD = [
    "variant",
    "won",
    "lost",
    "undecided",
    "wins (95% interval)",
    "points over the first (95% interval)",
    "minutes",
    "peak ships in wins",
]


@dataclass(frozen=True)
class Variant:
    name: str
    style: str | None = None
    #: Each is `KIND.KEY=VALUE`.
    settings: tuple[str, ...] = ()
    #: The name of the variant that it is compared with.
    baseline: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Variant":
        """Reads `[NAME:]PART,...`, in which a part is a bot style or a setting."""
        name, colon, rest = text.partition(":")
        if not colon or "=" in name:
            name, rest = text, text
        parts = [it.strip() for it in rest.split(",")]
        styles = [it for it in parts if "=" not in it]
        if not name.strip() or not all(parts) or len(styles) > 1:
            raise BadInput(
                f"--variant {text}: write [NAME:]PART,... with at most one bot style, and any "
                "number of KIND.KEY=VALUE"
            )
        return cls(name.strip(), next(iter(styles), None), tuple(it for it in parts if "=" in it))

    @property
    def options(self) -> list[str]:
        """For `phalanx run`."""
        style = [f"--bot-style={self.style}"] if self.style else []
        return [*style, *(f"--setting={it}" for it in self.settings)]


def plan(written: Sequence[str], each: str | None) -> list[Variant]:
    """The variants of `--variant`, once for each value of `--each`, with their baselines."""
    groups = [[Variant.parse(it) for it in written]]
    if each is not None:
        key, _, listed = each.partition("=")
        values = [it.strip() for it in listed.split(",")]
        if not key or not all(values):
            raise BadInput(f"--each {each}: write KIND.KEY=VALUE,VALUE,...")
        if not written:
            raise BadInput("--each repeats the variants, so it needs a --variant")
        groups = [
            [
                replace(it, name=f"{it.name} / {value}", settings=(*it.settings, f"{key}={value}"))
                for it in groups[0]
            ]
            for value in values
        ]
    variants = [
        replace(it, baseline=group[0].name if place else None)
        for group in groups
        for place, it in enumerate(group)
    ]
    names = [it.name for it in variants]
    if twice := next((it for it in names if names.count(it) > 1), None):
        raise BadInput(f"two variants have the name {twice}")
    return variants


def first_seat(said: Json) -> Json:
    """How the first seat did in a match, from the report of `phalanx run`."""
    own = next((it for it in said["factions"] if it.get("seat") == 0), None)
    if own is None:
        raise BadInput("variants are compared by how the first seat does, and the match has none")
    if own["standing"] == "victor":
        outcome = "wins"
    elif own["standing"] == "defeated" or said["winner"] is not None:
        outcome = "losses"
    else:
        outcome = "undecided"
    samples = [it["ships"] for it in said["history"] if it["faction"] == own["name"]]
    return {"outcome": outcome, "peak_ships": max([own["ships"], *samples])}


def compare(variant: Variant, played: Mapping[str, Mapping[object, Json]]) -> Json:
    """`played` has the facts of each variant's matches, under keys that pair them."""
    own = played[variant.name]
    totals: Json = {"name": variant.name, "matches": len(own)}
    for outcome in OUTCOMES:
        matches = [it for it in own.values() if it["outcome"] == outcome]
        totals[outcome] = {
            "matches": len(matches),
            "share": len(matches) / len(own) if own else None,
            "interval": wilson(len(matches), len(own)) if own else None,
            "minutes": _spread([it["seconds"] / 60 for it in matches]),
            "peak_ships": _spread([it["peak_ships"] for it in matches]),
        }
    totals["minutes"] = _spread([it["seconds"] / 60 for it in own.values()])
    first = played[variant.baseline] if variant.baseline else {}
    changes = [
        (own[key]["outcome"] == "wins") - (first[key]["outcome"] == "wins")
        for key in own.keys() & first.keys()
    ]
    gained, lost = changes.count(1), changes.count(-1)
    totals["difference"] = None
    if changes:
        totals["difference"] = {
            "baseline": variant.baseline,
            "pairs": len(changes),
            "gained": gained,
            "lost": lost,
            "share": (gained - lost) / len(changes),
            "interval": paired(gained, lost, len(changes)),
        }
    return totals


def row(totals: Json) -> list[str]:
    """What `compare` gives, in the columns of `HEAD`."""
    wins, difference, minutes = totals["wins"], totals["difference"], totals["minutes"]
    share = points = length = ships = "-"
    if minutes:
        share = "{:.1%} ({:.1%} to {:.1%})".format(wins["share"], *wins["interval"])
        length = "{1:.1f} ({0:.1f} to {2:.1f})".format(*minutes)
    if difference:
        shares = difference["share"], *difference["interval"]
        points = "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * it for it in shares))
    if wins["peak_ships"]:
        ships = "{1:,.0f} ({0:,} to {2:,})".format(*wins["peak_ships"])
    counts = [str(totals[it]["matches"]) for it in OUTCOMES]
    return [totals["name"], *counts, share, points, length, ships]


def _spread(values: Sequence[float]) -> list[float] | None:
    return [min(values), statistics.median(values), max(values)] if values else None
