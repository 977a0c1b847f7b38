"""What each job makes of its inputs."""

import os
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from phalanx_farm.intervals import wilson
from phalanx_farm.jobs.soak import Soak
from phalanx_farm.model import Task
from phalanx_farm.text import command

from conftest import ROOT

HOSTILE = "<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.texts.append(data)


def test_a_hunt_names_the_desync_and_the_damaged_file_and_no_other(site):
    (site.folder / "all/deep").mkdir(parents=True)
    for seed in range(3):
        site.phalanx(f"run duel.toml --steps 40 --seed {seed} --record all/clean{seed}.replay")
    site.phalanx("run duel.toml --steps 40 --corrupt ship@20 --record bad")
    planted = f"all/deep/{HOSTILE} '$(x)'"
    (site.folder / "bad").rename(site.folder / planted)
    damaged = bytearray((site.folder / "all/clean0.replay").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (site.folder / os.fsdecode(b"all/\x1b[2J\xff.replay")).write_bytes(damaged)

    site.worker("one"), site.worker("two")
    said, summary = site.farm("hunt all all/clean1.replay --wait 2", 1)
    assert (summary["tasks"], summary["failed"], len(summary["causes"])) == (5, 2, 2)
    assert summary["results"][planted]["facts"]["step"] == 20
    assert "\x1b" not in said and "\\x1b[2J\\udcff.replay: the file cannot be read" in said
    page = Page(site.read("summary.html"))
    assert planted in page.texts and "img" not in page.tags
    assert not any("clean" in text for text in page.texts)
    assert page.links and all((site.folder / "farm" / it).is_file() for it in page.links)
    assert len(ElementTree.fromstring(site.read("junit.xml")).findall(".//failure")) == 2

    lines = [text for text in page.texts if text.startswith("phalanx hunt ")]
    statuses = [site.spawn(["bash", "-c", line]).wait() for line in lines]
    assert sorted(statuses) == [1, 2]


def test_a_players_name_stays_text(site):
    line = "host duel.toml --headless --wait 1 --steps 30 --speed 10 --listen 127.0.0.1:0"
    host = site.spawn(["phalanx", *line.split()], stderr=subprocess.PIPE)
    address = host.stderr.readline().split()[-1]
    options = ["--headless", "--corrupt", "ship@10", "--reports", "reports", "--name"]
    assert site.spawn(["phalanx", "join", address, *options, HOSTILE]).wait() == 0
    site.farm("hunt reports", 1)
    pages = [site.read("summary.html")]
    pages += [site.read(it) for it in Page(pages[0]).links if it.endswith(".html")]
    assert len(pages) == 2
    for page in map(Page, pages):
        assert any(HOSTILE in text for text in page.texts) and "img" not in page.tags


def test_a_replay_is_verified_once_on_each_platform(site):
    site.phalanx("run duel.toml --steps 40 --record a.replay")
    whole = (site.folder / "a.replay").read_bytes()
    (site.folder / "cut.replay").write_bytes(whole[:-9])
    other = """[ "$1" = version ] && "$real" "$@" | sed 's/"platform":"/&odd-/' && exit"""
    site.worker("usual"), site.worker("twin"), site.worker("odd", other)
    _, summary = site.farm("hunt a.replay cut.replay --verify --per-platform --wait 3")
    ran = [
        (it["verdict"], it["worker"] == "odd", "odd-" in name)
        for name, it in summary["results"].items()
    ]
    assert sorted(ran) == [
        (verdict, odd, odd) for verdict in ("noted", "passed") for odd in (False, True)
    ]


def test_a_replay_of_older_rules_does_not_pass_even_if_it_is_cut_short(site):
    whole = (ROOT / "tests/fixtures/format-1/match.replay").read_bytes()
    (site.folder / "old.replay").write_bytes(whole)
    (site.folder / "cut.replay").write_bytes(whole[:-9])
    _, summary = site.farm("hunt old.replay cut.replay --verify", 1)
    assert summary["failed"] == 2
    assert ["older rules" in it["cause"] for it in summary["causes"]] == [True]


def test_balance_sends_a_mod_and_counts_the_winners(site):
    options = f"--steps 30 --mod {ROOT}/mods/examples/marauders --add marauders"
    _, summary = site.farm(f"balance skirmish --seeds 1..3 {options}")
    alone = site.phalanx(f"run skirmish --bot --seed 2 {options}")
    assert summary["results"]["seed 2"]["facts"]["checksum"] == alone["checksum"]
    assert [(it["winner"], it["matches"]) for it in summary["winners"]] == [(None, 3)]
    assert wilson(17, 20) == pytest.approx((0.640, 0.948), abs=0.001)


def test_soak_failures_that_differ_only_in_numbers_have_one_cause():
    def cause(checker, message):
        trial = {"findings": [{"checker": checker, "message": message}]}
        return Soak(range(1)).read(Task("", [], []), {"trials": {"1": trial}}).cause

    first = cause("agreement", "peer 2 has 0a1b2c3d4e5f6a7b on step 70")
    assert first == cause("agreement", "peer 1 has ffffffff00000000 on step 1213")
    assert first != cause("keys", "peer 2 has 0a1b2c3d4e5f6a7b on step 70")


def test_a_command_gives_the_shell_its_words():
    words = ["printf", "%s|", "a b", "'$(x)'", "new\nline\\", os.fsdecode(b"\xff1"), "é"]
    printed = subprocess.run(["bash", "-c", command(words)], capture_output=True).stdout
    assert printed == b"".join(os.fsencode(word) + b"|" for word in words[2:])


def test_bad_input_is_named_and_nothing_is_lost(site, closed_port):
    (site.folder / "empty").mkdir()
    (site.folder / "wrong.toml").write_text("nmae = 'x'\n")
    with (site.folder / "huge.replay").open("wb") as huge:
        huge.truncate(513 << 20)
    for line, says in [
        ("soak --seeds 5..1", "past the last"),
        ("soak --seeds 0..1000000", "past the limit"),
        ("hunt nowhere", "nowhere: No such file"),
        ("hunt empty", "empty: it holds no replay"),
        ("hunt huge.replay", "past the limit of 512 MiB"),
        ("soak --seeds 1 --out .", "it holds other files"),
        ("balance wrong.toml --seeds 1..9", "wrong.toml:1:1"),
        ("balance duel.toml --seeds 1 --mod empty", "has a mod.toml"),
        (f"soak --seeds 1 --scheduler 127.0.0.1:{closed_port}", "cannot reach the scheduler"),
    ]:
        assert says in site.farm(line, 2)[0], line
