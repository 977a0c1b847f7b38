"""How a run went: as text, JSON, JUnit XML and one HTML page."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import jinja2

from .crew import Crew
from .jobs import Table
from .model import Json, Result, Task, Verdict
from .run import Run
from .text import command, printable

PAGE = "summary.html"
#: How many of each group the terminal shows.
SHOWN = 5


@dataclass(frozen=True)
class Group:
    cause: str
    is_failure: bool
    members: list[tuple[Task, Result]]


class Summary:
    def __init__(self, run: Run, crew: Crew) -> None:
        self.run, self.crew = run, crew
        self.failed = sum(result.is_failure for _, result in run.done)
        self.table = run.job.table(run.done)
        by_cause = defaultdict(list)
        for task, result in run.done:
            if result.verdict != Verdict.PASSED:
                by_cause[result.cause, result.is_failure].append((task, result))
        groups = (Group(*key, members) for key, members in by_cause.items())
        self.groups = sorted(groups, key=lambda it: (not it.is_failure, -len(it.members), it.cause))

    @property
    def headline(self) -> str:
        run = self.run
        counts = f"{len(run.done) - self.failed} of {len(run.tasks)} passed, {self.failed} failed"
        left = f", {len(run.tasks) - len(run.done)} not run: {run.stopped}" if run.stopped else ""
        return f"{run.job.name}: {counts}{left}"

    def text(self) -> str:
        lines = _columns(self.table) if self.table else []
        for group in self.groups:
            lines.append(f"{group.cause} ({len(group.members)})")
            for task, _ in group.members[:SHOWN]:
                lines.append(
                    f"  {command(task.again)}"
                    + (f"  # on {task.platform}" if task.platform else "")
                )
            if len(group.members) > SHOWN:
                lines.append(f"  and {len(group.members) - SHOWN} more")
        return printable("\n".join([*lines, self.headline]))

    def json(self) -> Json:
        run = self.run
        causes = [
            {"cause": it.cause, "tasks": [task.title for task, _ in it.members]}
            for it in self.groups
            if it.is_failure
        ]
        return {
            "tasks": len(run.tasks),
            "passed": len(run.done) - self.failed,
            "failed": self.failed,
            "resumed": run.resumed,
            "stopped": run.stopped,
            "causes": causes,
            "refused": list(self.crew.refused.values()),
            **run.job.totals(run.done),
        }

    def write(self, folder: Path) -> None:
        results = {task.title: asdict(result) for task, result in self.run.done}
        whole = json.dumps({**self.json(), "results": results}, indent=1)
        (folder / "summary.json").write_text(whole + "\n", encoding="utf-8")
        ElementTree(self._junit()).write(folder / "junit.xml", "UTF-8", xml_declaration=True)
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, ""),
            autoescape=True,
            finalize=lambda value: printable(str(value)),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = pages.get_template(PAGE).render(summary=self, command=command)
        (folder / PAGE).write_text(page, encoding="utf-8")

    def _junit(self) -> Element:
        run, suites = self.run, Element("testsuites")
        results = {task.title: result for task, result in run.done}
        verdicts = [it.verdict for it in results.values()]
        suite = SubElement(
            suites,
            "testsuite",
            name=run.job.name,
            tests=str(len(run.tasks)),
            failures=str(verdicts.count(Verdict.FAILED)),
            errors=str(verdicts.count(Verdict.BROKEN)),
            skipped=str(len(run.tasks) - len(results)),
            time=f"{sum(it.seconds for it in results.values()):.3f}",
        )
        for task in run.tasks:
            case = SubElement(suite, "testcase", classname=run.job.name, name=printable(task.title))
            if not (result := results.get(task.title)):
                SubElement(case, "skipped", message=printable(run.stopped or ""))
                continue
            case.set("time", f"{result.seconds:.3f}")
            if result.is_failure:
                tag = "failure" if result.verdict == Verdict.FAILED else "error"
                fault = SubElement(case, tag, message=printable(result.cause))
                fault.text = printable(f"{result.detail}\nTo see it again: {command(task.again)}")
        indent(suites)
        return suites


def _columns(table: Table) -> list[str]:
    rows = [table.head, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
