//! Generates a plan from a seed.

use phalanx_engine::{Corruption, Game, HostRng, Kernels};

use super::plan::{Fault, Link, MARGIN_S, Machine, PeerPlan, Plan};
use super::random::within;
use super::target::{MIN_OUTAGE_PLAN_S, Scenario, SoakTarget};
use super::{disruptions, outages};

/// Generates a plan in which everything happens within the first `steps` steps of the scenario.
pub(super) fn plan<S: SoakTarget>(
    target: &S,
    scenario: &Scenario<S::Game>,
    steps: u64,
    rng: &mut HostRng,
) -> Plan {
    let (second, last_step) = (S::Game::STEPS_PER_SECOND, scenario.steps.into());
    let seats = target.game().seats(scenario.start.world()).len() as u32;
    let mut plan = Plan { scenario: scenario.name.clone(), steps, last_step, ..Plan::default() };
    let count = 3 + rng.below(scenario.max_peers - 2);
    let is_short = is_short(steps, second);
    if !is_short && seats > 0 && rng.chance(1, 3) {
        // An election needs many voters, so they are all there from the start, and share seats.
        for index in 0..count {
            let (peer, plays) = (peer(index, steps, second, rng), rng.chance(7, 8));
            let (stay, seat) = (0..peer.stay.end, plays.then_some((index % seats) as u16));
            plan.peers.push(PeerPlan { plays, seat, stay, ..peer });
        }
        let length = scenario.start.step_period() * steps as u32;
        plan.disruptions = disruptions::pick(count as usize, length, rng);
        plan.must_recover = plan.disruptions.iter().all(|it| it.ends_in_time(length));
    } else {
        let mut free = seats;
        for index in 0..count {
            let plays = free > 0 && rng.chance(3, 4);
            free -= u32::from(plays);
            plan.peers.push(PeerPlan { plays, ..peer(index, steps, second, rng) });
        }
        if !is_short {
            outages::add(&mut plan, second, rng);
        }
    }
    if steps > LAST_STEPS && rng.chance(3, 5) {
        (0..=rng.below(3)).for_each(|_| add_fault(&mut plan, target.corruptions(), rng));
    }
    // Other threads and narrower kernels are slow here, so only one peer in some matches has them.
    if rng.chance(1, 3) {
        let kernels = *rng.pick(&Vec::from_iter(Kernels::all())).expect("there are some");
        let (threads, is_shuffled) = (2 + rng.below(3) as usize, rng.chance(1, 4));
        let who = rng.below(plan.peers.len() as u32) as usize;
        plan.peers[who].machine = Some(Machine { threads, is_shuffled, kernels });
    }
    plan
}

/// How many steps count as the end of a peer's stay, where a repair can race with leaving.
const LAST_STEPS: u64 = 3;

/// A short plan has only lossy links and corruptions, and its peers are there throughout.
fn is_short(steps: u64, second: u32) -> bool {
    steps < u64::from(MIN_OUTAGE_PLAN_S * second)
}

fn peer(index: u32, steps: u64, second: u32, rng: &mut HostRng) -> PeerPlan {
    let (margin, is_short) = (u64::from(MARGIN_S * second), is_short(steps, second));
    let mut stay = 0..steps;
    // The first client is there throughout, so that every step is compared.
    if index > 1 && !is_short && rng.chance(1, 2) {
        stay.start = within(&(1..steps / 3), rng);
    }
    if index > 2 && !is_short && rng.chance(1, 3) {
        stay.end = within(&(steps * 3 / 4..steps), rng);
    }
    let active = if is_short { 1 } else { stay.start + margin }..stay.end.saturating_sub(margin);
    if index == 0 {
        return PeerPlan { name: "host".into(), stay, active, ..PeerPlan::default() };
    }
    let mut one_of = |choices: &[u32]| choices[rng.below(choices.len() as u32) as usize];
    let link = Link {
        loss_percent: one_of(&[0, 0, 1, 5, 15, 30]),
        duplicate_percent: one_of(&[0, 0, 2, 20]),
        delay_ms: one_of(&[1, 10, 25, 50, 120, 250]),
        jitter_ms: one_of(&[0, 5, 40, 150]),
    };
    PeerPlan { name: format!("client {index}"), stay, active, link, ..PeerPlan::default() }
}

fn add_fault(plan: &mut Plan, kinds: &[&'static str], rng: &mut HostRng) {
    let who = rng.below(plan.peers.len() as u32) as usize;
    if !outages::allow_fault(plan, who) {
        return;
    }
    let PeerPlan { stay, active, .. } = &plan.peers[who];
    let first = if rng.chance(1, 6) { stay.end - LAST_STEPS } else { active.start };
    let step = within(&(first..stay.end + 1), rng);
    let what = kinds.get(rng.below(kinds.len() as u32 + 1) as usize);
    let what = what.copied().unwrap_or(Corruption::KEY_COUNTER);
    // Two faults on one step could cancel out.
    if plan.peers.iter().flat_map(|peer| &peer.faults).all(|other| other.step != step) {
        plan.peers[who].faults.push(Fault { what, step, recurs: rng.chance(1, 5) });
    }
}
