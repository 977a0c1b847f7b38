//! What scripts add to a step: `cargo run --release -p phalanx-tests --example scripts`.

use std::time::{Duration, Instant};

use phalanx_engine::{Authority, Pace, Workers};
use phalanx_mods::{Loader, Pack};
use phalanx_sim::SpaceWar;
use phalanx_sim::limits::MAX_SCRIPTED_FACTIONS;
use phalanx_tests::{Modded, RULE_MODS, RUNAWAYS, Subject, example};

const WAR_STEPS: usize = 6000;
const RUNAWAY_STEPS: usize = 40;
const RUNS: usize = 3;

/// Queries that never end, beside the runaways of the language.
const GREEDY: [&str; 7] = [
    "let s = `${planets()}`; loop { s - \"e\"; }",
    "loop { ships(#{ enemies: true, type: \"dart\" }); }",
    "loop { planets(#{ enemies: true }).sort_by(\"threat\"); }",
    "loop { for planet in planets() { hops(planet, planet); } }",
    "loop { safe_route(planets()[0], planets()[9]); }",
    "loop { for faction in factions() { faction.strength; } }",
    "loop { log(planets()); }",
];

fn main() {
    beside_war("8 marauders", &[example("marauders")], &vec!["marauders".to_owned(); 8], false);
    beside_war("the six rule mods", &RULE_MODS.map(example), &[], true);
    for factions in [8, MAX_SCRIPTED_FACTIONS as usize] {
        let statements = RUNAWAYS.iter().map(|it| it.0).chain(GREEDY);
        let mut worst = Vec::from_iter(statements.map(|it| (runaway(it, factions), it)));
        worst.sort();
        let (time, statement) = worst[worst.len() - 1];
        let median = worst[worst.len() / 2].0;
        println!("{factions} factions and 2,000 ships that run away in every hook, on one thread:");
        println!(
            "  slowest step {time:.1?} with `{statement}`; of the median runaway {median:.1?}"
        );
    }
}

fn war(packs: &[Pack], added: &[String], threads: usize, has_bot: bool) -> Authority<SpaceWar> {
    let game = phalanx_mods::game();
    let scenario = Loader::new(&game).packs(packs).add(added).built_in("war");
    let subject = Subject::of(game, scenario.unwrap_or_else(|error| panic!("{error}")), 0);
    match has_bot {
        true => subject.solo(subject.start(), Workers::new(threads)),
        false => subject.host(subject.start(), Workers::new(threads), Pace::Inline),
    }
}

/// Each step's time, without the planners', as the best of a few runs of the same match.
fn best_times<const N: usize>(
    steps: usize,
    start: impl Fn() -> [Authority<SpaceWar>; N],
) -> [Vec<Duration>; N] {
    let mut best = [(); N].map(|()| vec![Duration::MAX; steps]);
    for _ in 0..RUNS {
        let mut hosts = start();
        for step in 0..steps {
            for (host, best) in hosts.iter_mut().zip(&mut best) {
                host.plan();
                let (began, turn) = (Instant::now(), host.seal().turn);
                host.step(turn).expect("the step runs");
                best[step] = best[step].min(began.elapsed());
            }
        }
    }
    best
}

fn beside_war(name: &str, packs: &[Pack], added: &[String], has_bot: bool) {
    let times =
        best_times(WAR_STEPS, || [war(&[], &[], 2, has_bot), war(packs, added, 2, has_bot)]);
    let base = if has_bot { "the bot's war" } else { "war" };
    for (title, mut times) in [base.into(), format!("{base} with {name}")].into_iter().zip(times) {
        let mean = times.iter().sum::<Duration>() / WAR_STEPS as u32;
        // Stages run on every tenth.
        let staged = times.iter().skip(9).step_by(10).sum::<Duration>() / (WAR_STEPS / 10) as u32;
        times.sort();
        let (p99, most) = (times[WAR_STEPS * 99 / 100], times[WAR_STEPS - 1]);
        println!(
            "{title}: a step takes {mean:.2?}, one with stages {staged:.2?}, p99 {p99:.2?}, most {most:.2?}"
        );
    }
}

fn runaway(statement: &str, factions: usize) -> Duration {
    let hooks = |heads: &[&str]| {
        String::from_iter(heads.iter().map(|head| format!("fn {head} {{ {statement} }}\n")))
            + Modded::HELPERS
    };
    let found =
        format!("fn found() {{ spawn(pick(planets()), \"sprite\", {}); }}", 2000 / factions);
    let modded = Modded::new(
        found + &hooks(&["stage1()", "stage2()", "stage3()"]),
        hooks(&["on_spawn(ship)", "on_timer(ship)", "on_hit(ship, by, damage)", "on_death(ship)"]),
    );
    let (packs, added) = ([modded.pack()], vec!["band".to_owned(); factions]);
    let [times] = best_times(RUNAWAY_STEPS, || [war(&packs, &added, 1, false)]);
    times.into_iter().max().unwrap_or_default()
}
