"""Who wins a scenario, over many seeds."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..intervals import wilson
from ..model import BadInput, Json, Result, Task, Verdict
from ..text import argument
from ..variants import HEAD, Variant, compare, first_seat, row
from . import Done, Job, Table

FACTS = ("winner", "step", "seconds", "checksum", "factions")


class Balance(Job):
    name = "balance"

    def __init__(
        self, scenario: Path, seeds: range, mods: Sequence[Path], options: Sequence[str]
    ) -> None:
        """`options` are for `phalanx run`, as they stand."""
        self.seeds, self.inputs = seeds, dict[str, Path]()
        #: Each path that `phalanx` is given on a worker, and the one that it stands for.
        self.aliases = {"scenario.toml": scenario} if scenario.is_file() else {}
        self.inputs.update(self.aliases)
        self.there = [next(iter(self.aliases), argument(scenario)), *options]
        self.here = [argument(scenario), *options]
        for number, mod in enumerate(mods):
            alias = f"mod-{number}"
            self.aliases[alias] = mod
            self.inputs.update({f"{alias}/{it.as_posix()}": mod / it for it in _files_in(mod)})
            self.there += ["--mod", alias]
            self.here += ["--mod", argument(mod)]

    def tasks(self) -> list[Task]:
        return [self.task(f"seed {seed}", seed) for seed in self.seeds]

    def task(self, name: str, seed: int, options: Sequence[str] = ()) -> Task:
        own = [*options, "--seed", str(seed)]
        words = ["run", *self.there, *own, "--threads", "1", "--json"]
        return Task(name, words, ["phalanx", "run", *self.here, *own], self.inputs)

    def read(self, task: Task, said: Json) -> Result:
        return Result(Verdict.PASSED, facts={name: said[name] for name in FACTS})

    def read_refusal(self, task: Task, error: str) -> Result:
        """Every other seed would be refused too."""
        for alias, path in self.aliases.items():
            error = error.replace(alias, str(path))
        raise BadInput(error + ("\nAdd --no-bot." if "--bot has no seat" in error else ""))

    def totals(self, done: Done) -> Json:
        lengths: dict[str | None, list[float]] = defaultdict(list)
        for _, result in done:
            if not result.is_failure:
                lengths[result.facts["winner"]].append(result.facts["seconds"] / 60)
        played = sum(map(len, lengths.values()))
        winners = [
            {
                "winner": winner,
                "matches": len(minutes),
                "share": len(minutes) / played,
                "interval": wilson(len(minutes), played),
                "minutes": [min(minutes), statistics.median(minutes), max(minutes)],
            }
            for winner, minutes in sorted(
                lengths.items(), key=lambda it: (-len(it[1]), it[0] or "")
            )
        ]
        return {"winners": winners}

    def table(self, done: Done) -> Table:
        rows = [
            [
                it["winner"] or "(nobody)",
                str(it["matches"]),
                f"{it['share']:.0%}",
                "{:.0%} to {:.0%}".format(*it["interval"]),
                ", ".join(f"{minutes:.1f}" for minutes in it["minutes"]),
            ]
            for it in self.totals(done)["winners"]
        ]
        return Table(
            ["winner", "matches", "share", "95% interval", "minutes: least, median, most"], rows
        )


class Comparison(Balance):
    """How the first seat does in each of several variants, on the same seeds."""

    def __init__(
        self,
        scenario: Path,
        seeds: range,
        mods: Sequence[Path],
        options: Sequence[str],
        variants: Sequence[Variant],
    ) -> None:
        super().__init__(scenario, seeds, mods, options)
        self.variants = variants
        #: By the name of the task. A seed's variants are adjacent, so a stopped job has its pairs.
        self.matches = {f"{it.name}, seed {seed}": (it, seed) for seed in seeds for it in variants}

    def tasks(self) -> list[Task]:
        return [self.task(name, seed, it.options) for name, (it, seed) in self.matches.items()]

    def read(self, task: Task, said: Json) -> Result:
        result = super().read(task, said)
        result.facts.update(first_seat(said))
        return result

    def read_refusal(self, task: Task, error: str) -> Result:
        return super().read_refusal(task, f"{task.name}: {error}")

    def totals(self, done: Done) -> Json:
        played: dict[str, dict[object, Json]] = {it.name: {} for it in self.variants}
        for task, result in done:
            if not result.is_failure:
                variant, seed = self.matches[task.name]
                played[variant.name][seed, task.platform] = result.facts
        return {"variants": [compare(it, played) for it in self.variants]}

    def table(self, done: Done) -> Table:
        return Table(HEAD, [row(it) for it in self.totals(done)["variants"]])


def _files_in(mod: Path) -> list[Path]:
    """From that folder: those that `phalanx` would read, and no others."""
    if not mod.is_dir() or "mod.toml" not in map(str.lower, os.listdir(mod)):
        raise BadInput(
            f"{mod}: --mod takes a folder that has a mod.toml, to send it to the workers"
        )
    files = []
    for parent, folders, names in os.walk(mod):
        folders[:] = [it for it in folders if not it.startswith(".")]
        shown = (Path(parent, it) for it in names if not it.startswith("."))
        files += [it for it in shown if it.suffix.lower() in (".toml", ".rhai")]
    for file in files:
        if not file.resolve().is_relative_to(mod.resolve()):
            raise BadInput(f"{file}: it is a link that leads out of the mod's folder")
    return sorted(it.relative_to(mod) for it in files)
