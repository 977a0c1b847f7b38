//! Orchard passes a soak, and each checker fires on a planted fault.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::{
    Admitted, Checksum, CommandCtx, Frame, Game, GameCommand, HostRng, Issuer, Origin, Planner,
    Refusal, TickCtx, TurnCommand, Workers,
};
use phalanx_orchard::{Command, GOAL, Grower, Orchard, Weather, World};

use super::disruptions::{Direction, Disruption, Kind};
use super::plan::Fault;
use super::play::MatchSetup;
use super::record::Record;
use super::*;

/// Orchard with its bots, for at most this many steps.
struct Growers(u32);

impl SoakTarget for Growers {
    type Game = Orchard;

    fn game(&self) -> Orchard {
        Orchard
    }

    fn scenario(&self, rng: &mut HostRng) -> Result<Scenario<Orchard>, Refusal> {
        let start = phalanx_orchard::start(1 + rng.below(5) as u16, rng.next_u32().into());
        Ok(Scenario::new("an orchard", start, self.0).max_peers(7))
    }

    fn planners(&self) -> Vec<Box<dyn Planner<Orchard>>> {
        vec![Box::new(Weather)]
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<Orchard>>> {
        Some(Box::new(Grower(seat)))
    }

    /// The last kind never finds anything to alter.
    fn corruptions(&self) -> &[&'static str] {
        &["basket", "missing-tree", "blight"]
    }

    fn units(&self, world: &World) -> u64 {
        world.plots.iter().map(|plot| plot.trees.len() as u64).sum()
    }

    /// Half of the commands are for a neighbour's plot, and are not admitted.
    fn command(&self, _: &World, seat: u16, rng: &mut HostRng) -> Option<Command> {
        Some(Command::Plant(seat + rng.below(2) as u16))
    }
}

/// Plays this many seeds, and checks that each passes.
fn pass(target: impl SoakTarget, seeds: u64) -> Vec<Trial> {
    let mut trials = Vec::new();
    Soak::new(target).threads(2).run(0..seeds, |trial| {
        assert!(trial.findings.is_empty(), "{trial}");
        trials.push(trial);
        ControlFlow::Continue(())
    });
    assert_eq!(trials.len() as u64, seeds);
    trials
}

#[test]
fn orchard_passes_under_every_kind_of_trouble_and_a_seed_replays_exactly() {
    let (soak, trials) = (Soak::new(Growers(600)), pass(Growers(600), 60));
    assert!(trials.iter().all(|trial| trial.peers >= 3));
    assert!(trials.iter().filter(|trial| trial.steps == 600).count() >= 55);
    assert!(trials.iter().any(|trial| trial.migrations >= 2));
    assert!(trials.iter().filter(|trial| trial.repairs == 0).count() >= 10);
    let picked: String = trials.iter().map(Trial::to_string).collect();
    assert!(trials.iter().filter(|trial| trial.migrations > 0).count() >= 5);
    let faults = ["watches", "cut off", "pauses", "30% lost", "host plays; corrupt", "..\n"];
    let losses = ["; killed on", "; quits on", "losing its link"];
    let disruptions = ["is frozen", "are split from", "cannot hear", "cannot be heard"];
    for trouble in faults.into_iter().chain(losses).chain(disruptions) {
        assert!(picked.contains(trouble), "{trouble}");
    }
    let busiest = trials.iter().max_by_key(|trial| trial.repairs).unwrap();
    assert_eq!(Trial { elapsed: busiest.elapsed, ..soak.trial(busiest.seed) }, *busiest);
}

#[test]
fn an_endless_run_stops_when_told_to() {
    let mut count = 0;
    Soak::new(Growers(600)).threads(1).run(0..=u64::MAX, |_| {
        count += 1;
        ControlFlow::Break(())
    });
    assert!((1..=2).contains(&count));
}

fn sealed(records: &mut [Record], wanted: fn(&TurnCommand) -> bool) -> Vec<&mut TurnCommand> {
    records[0].turns.iter_mut().flat_map(|it| &mut it.commands).filter(|it| wanted(it)).collect()
}

/// The first plan for the scenario that `fits`.
fn plan_that(scenario: &Scenario<Orchard>, fits: impl Fn(&Plan) -> bool) -> Plan {
    let rng = &mut HostRng::from_seed(1);
    std::iter::repeat_with(|| generate::plan(&Growers(600), scenario, 600, rng)).find(fits).unwrap()
}

/// Plays a plan, which must pass, and returns its records.
#[track_caller]
fn sound_records(scenario: &Scenario<Orchard>, plan: &Plan) -> Vec<Record> {
    let (target, start) = (&Arc::new(Growers(600)), &scenario.start);
    let (workers, heartbeat) = (&Workers::inline(), &AtomicU64::new(0));
    let setup = MatchSetup { target, start, workers, heartbeat };
    let Ok(records) = setup.play(plan, 1) else { panic!("the match stopped") };
    assert_eq!(checkers::check(plan, &records), []);
    records
}

#[test]
fn each_checker_fires_on_a_record_that_breaks_its_invariant() {
    let scenario = Scenario::new("an orchard", phalanx_orchard::start(5, 1), 600);
    let is_plain = |plan: &Plan| {
        plan.disruptions.is_empty()
            && !plan.loses_host()
            && plan.peers.iter().all(|it| !it.is_killed)
    };
    let mut plan = plan_that(&scenario, is_plain);
    plan.peers.iter_mut().for_each(|peer| (peer.faults, peer.plays) = (Vec::new(), true));
    plan.peers[1].faults.push(Fault { what: "basket", step: 300, recurs: false });
    plan.peers[1].partition = None;
    let sound = sound_records(&scenario, &plan);

    let assert_fires = |checker, says: &str, plant: fn(&mut [Record])| {
        let mut records = sound.clone();
        plant(&mut records);
        let found = checkers::check(&plan, &records);
        let is_it = |it: &Finding| it.checker == checker && it.message.contains(says);
        assert!(found.iter().any(is_it), "{says}: {found:?}");
    };
    use Checker::*;
    assert_fires(Ending, "failed: lost", |all| all[2].failure = Some("lost".into()));
    assert_fires(Ending, "ended on step 599", |all| all[1].last_step -= 1);
    assert_fires(Agreement, "step 9, outside", |all| all[1].first_run.extend([(9, Checksum(0))]));
    assert_fires(Agreement, "still differs on step 300", |all| {
        all[1].checksums = all[1].first_run.clone();
    });
    assert_fires(Agreement, "another state", |all| all[1].last_state[20] ^= 1);
    assert_fires(Commands, "sealed twice", |all| {
        let again = sealed(all, |it| matches!(it.issuer, Issuer::Player(_)))[0].clone();
        all[0].turns[500].commands.push(again);
    });
    assert_fires(Commands, "requests were settled", |all| all[0].requests_settled += 1);
    assert_fires(Commands, "were run or refused", |all| all[0].commands_run += 1);
    assert_fires(Commands, "other turns", |all| all[1].turns[0].commands.clear());
    assert_fires(Commands, "tracers", |all| all[1].tracers.push(GameCommand::Pause));
    assert_fires(Commands, "client 1 lost", |all| all[1].unadmitted -= 1);
    assert_fires(Keys, "granted twice", |all| {
        let mut grants = sealed(all, |it| it.keys.count > 0);
        grants[5].keys = grants[1].keys;
    });
    assert_fires(Determinism, "step 400 by itself", |all| all[1].episodes.push((400, None)));
    assert_fires(Determinism, "step 400, outside", |all| all[2].repairs.push(400));
    assert_fires(Determinism, "2 times for 1", |all| all[1].repairs.push(300));
    assert_fires(Repair, "not told of basket@300", |all| all[1].episodes[0].0 += 1);
    assert_fires(Repair, "no repair", |all| all[1].repairs.clear());
    assert_fires(Repair, "ended desynced", |all| all[1].desynced = true);
    assert_fires(Seats, "did not keep", |all| all[1].last_seat = Some(9));
    assert_fires(Seats, "was given the seat None", |all| all[1].seat = None);
    assert_fires(Results, "both report success", |all| all[0].last_checksum = Some(Checksum(0)));
    assert_fires(Determinism, "host was repaired on step 7", |all| all[0].repairs.push(7));

    plan.peers[1].faults.clear();
    plan.peers[0].faults.push(Fault { what: "basket", step: 300, recurs: false });
    let mut records = sound_records(&scenario, &plan);
    records[0].checksums = records[0].first_run.clone();
    let found = checkers::check(&plan, &records);
    assert!(found.iter().any(|it| it.message.contains("kept its fault")), "{found:?}");
}

#[test]
fn a_host_that_hid_its_failure_after_a_split_would_fail_the_seed() {
    let scenario = Scenario::new("an orchard", phalanx_orchard::start(3, 1), 600).max_peers(3);
    let fits = |plan: &Plan| !plan.disruptions.is_empty() && plan.peers.iter().all(|it| it.plays);
    let mut plan = plan_that(&scenario, fits);
    plan.peers.iter_mut().for_each(|peer| (peer.faults, peer.link) = Default::default());
    let kind = Kind::Split { with_host: Vec::new(), direction: Direction::Both };
    (plan.disruptions, plan.must_recover) =
        (vec![Disruption { time_ms: 5000..99_000, kind }], false);
    let mut records = sound_records(&scenario, &plan);
    let fired = |plan: &Plan, records: &[Record]| {
        Vec::from_iter(checkers::check(plan, records).into_iter().map(|it| it.checker))
    };
    plan.must_recover = true;
    assert_eq!(fired(&plan, &records), [Checker::Ending]);
    assert!(records[0].failure.take().is_some());
    assert_eq!(fired(&plan, &records), [Checker::Results]);
}

/// Orchard with this many seats and another tick, and with no planners, bots or corruptions. The
/// player of a wet plot is defeated.
#[derive(Clone)]
struct Bare(u16, Arc<Tick>);

type Tick = dyn Fn(u64, &mut World) + Send + Sync;

/// Returns a soak of a game with a bug that strikes on tick 100.
fn buggy(bug: impl Fn(&mut World) + Send + Sync + 'static) -> Soak<Bare> {
    let tick = move |tick, world: &mut World| {
        if tick == 100 {
            bug(world)
        }
    };
    Soak::new(Bare(2, Arc::new(tick)))
}

impl Game for Bare {
    const NAME: &'static str = "bare";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 10;
    type World = World;
    type Command = Command;
    type Setup = u16;
    type Scratch = ();

    fn create(&self, cx: &mut CommandCtx, seats: &u16) -> Result<World, Refusal> {
        let mut world = Orchard.create(cx, seats)?;
        self.1(0, &mut world);
        Ok(world)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        Orchard.validate(world)
    }

    fn seats(&self, world: &World) -> Vec<String> {
        Orchard.seats(world)
    }

    fn admit(&self, world: &World, by: Origin, it: Command) -> Result<Admitted<Command>, Refusal> {
        Orchard.admit(world, by, it)
    }

    fn execute(&self, cx: &mut CommandCtx, world: &mut World, it: Command) -> Result<(), Refusal> {
        Orchard.execute(cx, world, it)
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, (): &mut ()) {
        self.1(cx.tick(), world);
    }

    fn is_defeated(&self, world: &World, seat: u16) -> bool {
        world.plots[usize::from(seat)].wet > 0
    }

    fn winner(&self, world: &World) -> Option<String> {
        Orchard.winner(world)
    }
}

impl SoakTarget for Bare {
    type Game = Self;

    fn game(&self) -> Self {
        self.clone()
    }

    fn scenario(&self, _: &mut HostRng) -> Result<Scenario<Self>, Refusal> {
        Ok(Scenario::new("a bare orchard", Frame::create(self, &self.0, 1)?, 600))
    }
}

#[test]
fn a_game_with_few_seats_and_no_bots_passes_whenever_it_is_won() {
    for (seats, won_on) in [(1, 1), (2, 30), (1, 200), (2, 450), (1, 500), (1, 9999), (2, 9999)] {
        let tick = move |tick, world: &mut World| {
            world.plots[0].wet = u32::from(tick >= 150);
            world.plots[0].basket = if tick >= won_on { GOAL } else { 0 };
        };
        let trials = pass(Bare(seats, Arc::new(tick)), 12);
        assert!(trials.iter().any(|trial| trial.repairs > 0) || won_on == 1);
        assert!(trials.iter().filter(|trial| trial.steps >= won_on.min(600)).count() >= 10);
        assert!(trials.iter().all(|trial| trial.steps < 600 || won_on > 600));
    }
}

#[test]
fn orchard_passes_when_its_bots_win_it() {
    let trials = pass(Growers(10_000), 4);
    assert!(trials.iter().any(|trial| trial.to_string().contains("until it is won")));
}

#[test]
fn a_match_that_is_won_from_the_start_fails() {
    let trial = Soak::new(Bare(1, Arc::new(|_, world| world.plots[0].basket = GOAL))).trial(1);
    assert!(trial.to_string().contains("has won it before its first step"), "{trial}");
}

#[track_caller]
fn assert_fails(soak: &Soak<Bare>, says: &str) -> Trial {
    let trial = soak.trial(2);
    assert!(trial.to_string().contains(says) && trial.plan.is_some(), "{trial}");
    trial
}

#[test]
fn a_hidden_counter_fails_its_seed_though_it_is_repaired() {
    let hidden = AtomicU64::new(0);
    let bug = move |it: &mut World| it.plots[0].wet = hidden.fetch_add(1, Ordering::Relaxed) as u32;
    assert_fails(&buggy(bug), "determinism checker: client 1 desynced");
}

#[test]
fn a_hang_fails_its_seed() {
    let bug = |_: &mut World| loop {
        std::thread::park();
    };
    assert_fails(&buggy(bug).hang_timeout(Duration::from_secs(1)), "it hangs");
}

#[test]
fn a_panic_fails_its_seed_and_is_escaped_in_the_report() {
    let soak = buggy(|_| panic!("<a> & \"b\"\x1b\u{ffff}"));
    let mut junit = Junit::default();
    junit.add(&assert_fails(&soak, "ending checker: host failed"), "again");
    junit.add(&Trial::default(), "again");
    let xml = junit.to_string();
    assert!(xml.contains(r#"tests="2" skipped="0" failures="1""#), "{xml}");
    assert!(
        xml.contains(r"&lt;a&gt; &amp; &quot;b&quot;\u{1b}\u{ffff}") && !xml.contains("<a>"),
        "{xml}"
    );
    let of_first_release = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"soak\">";
    assert!(xml.starts_with(Junit::HEADER) && of_first_release.starts_with(Junit::HEADER));
}
