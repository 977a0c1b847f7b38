"""Comparing variants in the balance job."""

import math

import pytest
from phalanx_farm.intervals import paired
from phalanx_farm.model import Result, Verdict
from phalanx_farm.options import parser

GALAXY = """
galaxy = { planets = 10, layout = "web" }
faction = [{ name = "red", kind = "player", kit = "capital" }]
option = [{ name = "galaxy.planets", label = "Size" }, { name = "galaxy.layout", label = "Shape" }]
"""


def job(line):
    args = parser().parse_args(["balance", "skirmish", *line.split()])
    return args.make(args)


def report(standing, minutes, ships):
    """The first seat is not the first faction, and ends with fewer ships than it had."""
    winner = {"victor": "us", "defeated": "them", "contender": None}[standing]
    factions = [
        {"name": "foe", "seat": None, "standing": "contender", "ships": 9999},
        {"name": "red", "seat": 0, "standing": standing, "ships": 1},
    ]
    history = [{"faction": "foe", "ships": 9999}, {"faction": "red", "ships": ships}]
    facts = {"winner": winner, "step": minutes * 600, "seconds": minutes * 60, "checksum": ""}
    return {**facts, "factions": factions, "history": history}


def test_each_variant_plays_the_same_seeds_as_a_plain_run_would(site):
    (site.folder / "galaxy.toml").write_text(GALAXY)
    line = (
        "balance galaxy.toml --seeds 7+2 --minutes 1 --variant selective "
        "--variant wide:rush,galaxy.planets=11 --each galaxy.layout=ring,spiral"
    )
    _, summary = site.farm(line)
    alone = site.phalanx(
        "run galaxy.toml --bot --bot-style rush --seed 8 --steps 600 "
        "--setting galaxy.planets=11,galaxy.layout=spiral"
    )
    facts = summary["results"]["wide / spiral, seed 8"]["facts"]
    assert (facts["checksum"], alone["planets"]) == (alone["checksum"], 11)
    assert facts["peak_ships"] >= alone["factions"][0]["ships"] > 0
    assert [
        (it["name"], it["undecided"]["matches"], (it["difference"] or {}).get("baseline"))
        for it in summary["variants"]
    ] == [
        ("selective / ring", 2, None),
        ("wide / ring", 2, "selective / ring"),
        ("selective / spiral", 2, None),
        ("wide / spiral", 2, "selective / spiral"),
    ]
    assert site.farm(line.replace("7+2", "7+3"))[1]["resumed"] == 8


def test_the_difference_counts_only_the_seeds_that_both_variants_finished():
    comparison = job("--seeds 1..5 --variant selective --variant rush --variant conquer")
    won, lost, undecided = "victor", "defeated", "contender"
    standings = {"selective": [won, won, won, lost, None], "rush": [won, lost, undecided, won, won]}
    done = []
    for task in comparison.tasks():
        variant, seed = comparison.matches[task.name]
        if variant.name in standings:
            standing = standings[variant.name][seed - 1]
            result = standing and comparison.read(task, report(standing, 10 * seed, 1000 * seed))
            done.append((task, result or Result(Verdict.FAILED)))
    difference = comparison.totals(done)["variants"][1]["difference"]
    assert [difference[it] for it in ("pairs", "gained", "lost")] == [4, 1, 2]
    assert ["|".join(it) for it in comparison.table(done).rows] == [
        "selective|3|1|0|75.0% (30.1% to 95.4%)|-|25.0 (10.0 to 40.0)|2,000 (1,000 to 3,000)",
        "rush|3|1|1|60.0% (23.1% to 88.2%)|-25.0 (-88.5 to +55.2)|30.0 (10.0 to 50.0)"
        "|4,000 (1,000 to 5,000)",
        "conquer|0|0|0|-|-|-|-",
    ]


@pytest.mark.parametrize("pairs", [12, 200])
@pytest.mark.parametrize(("gain", "loss"), [(0.05, 0.4), (0.1, 0.2), (0.02, 0.02), (0.4, 0.4)])
def test_the_paired_interval_holds_the_true_difference_19_times_in_20(pairs, gain, loss):
    covered = 0
    for gained in range(pairs + 1):
        for lost in range(pairs - gained + 1):
            low, high = paired(gained, lost, pairs)
            if low <= gain - loss <= high:
                ways = math.comb(pairs, gained) * math.comb(pairs - gained, lost)
                same = (1 - gain - loss) ** (pairs - gained - lost)
                covered += ways * gain**gained * loss**lost * same
    assert covered > 0.935
    assert pairs < 200 or gain < 0.05 or covered < 0.96


def test_a_wrong_variant_is_named(site):
    for options, says in [
        ("--variant rush,conquer", "at most one bot style"),
        ("--variant a:", "--variant a:"),
        ("--variant a:rush --variant a:conquer", "two variants have the name a"),
        ("--variant rush --no-bot", "leaves no bot"),
        ("--variant rush --each a.b", "--each a.b: write"),
        ("--each a.b=1", "needs a --variant"),
        ("--variant shy", "shy, seed 1: invalid value"),
        ("--variant odd:a.b=1", "is not a setting to choose"),
        ("--minutes 1 --steps 5", "not allowed with"),
        ("--seeds 3+0", "a whole number from 1"),
    ]:
        said = site.farm(f"balance duel.toml --seeds 1 {options}", 2)[0]
        assert says in said and "Add --no-bot" not in said, said
