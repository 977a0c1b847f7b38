"""A run outlives its workers, its tasks and its own process."""

import signal
from pathlib import Path
from xml.etree import ElementTree

from conftest import until

MATCHES = "balance duel.toml --steps 20 --seeds"
#: It holds seed 3 for as long as a file is there.
HOLD = (
    'case "$*" in *"--seed 3 "*) echo $$ >{0}/held; while [ -e {0}/hold ]; do sleep 0.1; done; esac'
)


def holding(site):
    (site.folder / "hold").touch()
    return HOLD.format(site.folder)


def held(site):
    """The process that is holding."""
    file = site.folder / "held"
    return Path("/proc", until(lambda: file.exists() and file.read_text().strip()))


def test_a_soak_gives_what_one_process_gives_though_a_worker_is_killed(site):
    site.worker("steady")
    doomed = site.worker("doomed", f'[ "$1" = soak ] && touch {site.folder}/begun && sleep 600')
    farm = site.start("soak --seeds 1..4 --wait 2")
    until((site.folder / "begun").exists)
    site.kill(doomed)
    said, summary = site.finish(farm, 0)
    alone = site.phalanx("soak --seeds 1..4")
    assert {name[5:]: it["facts"] for name, it in summary["results"].items()} == alone["trials"]
    assert summary["repairs"] == alone["repairs"] > 0
    assert "the worker doomed is lost" in said


def test_a_worker_that_comes_after_the_last_has_gone_takes_over(site):
    first = site.worker("first", holding(site))
    farm = site.start(f"{MATCHES} 1..5")
    held(site)
    site.kill(first)
    site.worker("second")
    _, summary = site.finish(farm, 0)
    assert (summary["passed"], summary["results"]["seed 3"]["worker"]) == (5, "second")


def test_workers_with_other_rules_or_no_phalanx_are_refused_by_name(site):
    other = """[ "$1" = version ] && "$real" "$@" | sed 's/"rules_version":/&99/' && exit"""
    site.worker("ahead", other)
    site.worker("bare", "exit 127")
    said, _ = site.farm(f"{MATCHES} 1 --wait 2", 2)
    assert "every worker is refused" in said
    site.worker("fit")
    said, summary = site.farm(f"{MATCHES} 1..6 --wait 3")
    assert "ahead is refused: it has rules version 99" in said and "bare is refused" in said
    assert {it["worker"] for it in summary["results"].values()} == {"fit"}
    assert "ahead is refused" in site.read("summary.html")


def test_a_hung_task_times_out_and_only_it_is_run_again(site):
    site.worker("only", holding(site))
    _, summary = site.farm(f"{MATCHES} 1..4 --timeout 5", 1)
    assert summary["causes"] == [{"cause": "timed out", "tasks": ["seed 3"]}]
    assert not held(site).exists()
    suite = ElementTree.fromstring(site.read("junit.xml"))[0]
    assert [suite.get(it) for it in ("tests", "failures", "errors")] == ["4", "0", "1"]
    (site.folder / "hold").unlink()
    _, summary = site.farm(f"{MATCHES} 1..4")
    assert (summary["passed"], summary["resumed"]) == (4, 3)


def test_an_interrupted_run_stops_its_tasks_and_is_taken_up_again(site):
    site.worker("only", holding(site))
    farm = site.start(f"{MATCHES} 1..6")
    task = held(site)
    site.wait_for_results(1)
    assert "another run is writing" in site.farm(f"{MATCHES} 1", 2)[0]
    farm.send_signal(signal.SIGINT)
    _, first = site.finish(farm, 1)
    assert first["stopped"] == "interrupted" and 0 < first["passed"] < 6
    until(lambda: not task.exists())

    (site.folder / "hold").unlink()
    with (site.folder / "farm/results.jsonl").open("a") as results:
        results.write('{"task": "cut sh')
    _, second = site.farm(f"{MATCHES} 1..6")
    assert (second["passed"], second["resumed"]) == (6, first["passed"])
    assert site.farm(f"{MATCHES} 1..6")[1]["resumed"] == 6
    with (site.folder / "duel.toml").open("a") as scenario:
        scenario.write("# edited\n")
    assert site.farm(f"{MATCHES} 1..6")[1]["resumed"] == 0


def test_a_crash_is_a_failure_and_an_eviction_is_tried_again(site):
    once = f"mkdir {site.folder}/evicted 2>/dev/null && kill -TERM $$"
    site.worker("only", f'case "$*" in *"d 1 "*) {once};; *"d 2 "*|*"d 3 "*) kill -SEGV $$; esac')
    _, summary = site.farm(f"{MATCHES} 1..3", 1)
    assert summary["causes"] == [{"cause": "status -11", "tasks": ["seed 2", "seed 3"]}]
    assert (site.folder / "evicted").exists()


def test_a_run_whose_scheduler_dies_keeps_what_it_has(site):
    site.worker("only", holding(site))
    farm = site.start(f"{MATCHES} 1..6")
    held(site)
    site.wait_for_results(1)
    site.kill(site.scheduler)
    _, summary = site.finish(farm, 1)
    assert "scheduler" in summary["stopped"] and summary["passed"] > 0 == summary["failed"]


def test_a_task_that_kills_each_worker_fails_alone(site):
    killer = 'case "$*" in *"--seed 2 "*) kill -KILL $PPID; exit; esac'
    worker = site.worker("w0", killer)
    farm = site.start(f"{MATCHES} 1..4")
    for number in range(1, 4):
        worker.wait()
        until(lambda: f"w{number - 1} is lost" in farm.stderr.readline())  # noqa: B023
        worker = site.worker(f"w{number}", killer)
    _, summary = site.finish(farm, 1)
    assert [it["tasks"] for it in summary["causes"]] == [["seed 2"]] and summary["passed"] == 3
