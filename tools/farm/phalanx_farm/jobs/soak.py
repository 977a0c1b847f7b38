"""Whole matches under seeded faults."""

import re

from ..model import Json, Result, Task, Verdict
from . import Done, Job, Table

COUNTS = ("desyncs", "repairs", "reconnects", "migrations")


class Soak(Job):
    name = "soak"

    def __init__(self, seeds: range) -> None:
        self.seeds = seeds

    def tasks(self) -> list[Task]:
        lines = (["soak", "--seeds", str(seed)] for seed in self.seeds)
        return [
            Task(f"seed {it[-1]}", [*it, "--threads", "1", "--json"], ["phalanx", *it])
            for it in lines
        ]

    def read(self, task: Task, said: Json) -> Result:
        (trial,) = said["trials"].values()
        lines = [f"{it['checker']} checker: {it['message']}" for it in trial["findings"]]
        if not lines:
            return Result(Verdict.PASSED, facts=trial)
        # One fault shows on other steps and peers, and with other checksums, from seed to seed.
        cause = re.sub(r"\b[0-9a-f]{16}\b|\d+", "N", lines[0].partition("\n")[0])
        return Result(Verdict.FAILED, cause, "\n".join(lines), trial)

    def totals(self, done: Done) -> Json:
        return {name: sum(result.facts.get(name, 0) for _, result in done) for name in COUNTS}

    def table(self, done: Done) -> Table:
        return Table(COUNTS, [[str(count) for count in self.totals(done).values()]])
