//! Adds outages to a plan: pauses, lost links, crashed clients and the loss of the host.
//!
//! Outages are spaced just far enough apart that every match has exactly one correct outcome. For
//! example, losing the host when no majority is left would correctly end the match.

use phalanx_engine::HostRng;

use super::plan::{MARGIN_S, PeerPlan, Plan};
use super::random::{span, within};

/// Well past the 10 seconds of silence that close a link.
const MAX_PARTITION_S: u32 = 25;

pub(super) fn add(plan: &mut Plan, second: u32, rng: &mut HostRng) {
    if !(rng.chance(1, 2) && lose_host(plan, second, rng)) && rng.chance(1, 4) {
        crash_a_client(plan, second, rng);
    }
    disturb_links(plan, second, rng);
    for _ in 0..rng.below(3) {
        // A host with no seat can pause too, and a spectator cannot.
        let who = Some(rng.below(plan.peers.len() as u32) as usize);
        let who = who.filter(|&who| plan.peers[who].plays).unwrap_or(0);
        plan.pauses.push((who, span(&plan.peers[who].active, 4 * second, rng)));
    }
}

/// Makes the host quit or die, after all peers have joined and before any leave. Returns false
/// if the remaining players could not finish the match.
fn lose_host(plan: &mut Plan, second: u32, rng: &mut HostRng) -> bool {
    let (margin, steps) = (u64::from(MARGIN_S * second), plan.steps);
    let players = plan.peers[1..].iter().filter(|peer| peer.plays);
    if !players.clone().any(|peer| peer.stay.end == steps) {
        return false;
    }
    let is_killed = players.count() >= 2 && rng.chance(2, 3);
    let host = &mut plan.peers[0];
    host.stay.end = within(&(steps / 3 + 2 * margin..steps * 3 / 4), rng);
    (host.active.end, host.is_killed) = (host.stay.end - margin, is_killed);
    true
}

/// Kills a client, and restarts it with the same identity.
fn crash_a_client(plan: &mut Plan, second: u32, rng: &mut HostRng) {
    let (margin, steps) = (u64::from(MARGIN_S * second), plan.steps);
    let Some(who) = (2..plan.peers.len()).find(|&who| plan.peers[who].stay == (0..steps)) else {
        return;
    };
    let crash = within(&(3 * margin..steps / 2), rng);
    let back = within(&(crash + 1..steps - 2 * margin), rng);
    let (stay, active) = (back..steps, back + margin..steps - margin);
    plan.peers.push(PeerPlan { stay, active, restarts: Some(who), ..plan.peers[who].clone() });
    let victim = &mut plan.peers[who];
    (victim.stay.end, victim.active.end, victim.is_killed) = (crash, crash - margin, true);
}

/// Partitions clients and changes their ports, early enough that each can reconnect before it
/// is needed.
fn disturb_links(plan: &mut Plan, second: u32, rng: &mut HostRng) {
    let margin = u64::from(MARGIN_S * second);
    let election = plan.loses_host().then_some(plan.peers[0].active.end);
    for peer in &mut plan.peers[1..] {
        let needed = election.filter(|_| peer.plays).unwrap_or(peer.active.end);
        let window = peer.active.start..needed.min(peer.active.end) - margin;
        if !window.is_empty() && rng.chance(1, 3) {
            peer.partition = Some(span(&window, MAX_PARTITION_S * second, rng));
        }
        if !window.is_empty() && rng.chance(1, 5) {
            peer.port_change = Some((within(&window, rng), rng.chance(1, 2)));
        }
        // A spectator knows no player's address, so a successor must know the spectator's.
        if let Some(election) = election.filter(|_| !peer.plays) {
            let back = peer.partition.as_ref().map_or(0, |cut| cut.end);
            peer.port_change.take_if(|(step, _)| back.max(*step) > election - margin);
        }
    }
    // A peer that misses the election can find the new host only if some player is still at its
    // last known address.
    let is_findable =
        |it: &PeerPlan| it.plays && it.stay.end == plan.steps && it.port_change.is_none();
    if let Some(election) = election.filter(|_| !plan.peers[1..].iter().any(is_findable)) {
        for peer in &mut plan.peers[1..] {
            peer.partition.take_if(|cut| cut.end > election - margin);
        }
    }
}

/// Whether a fault can be injected into this peer. A fault on a successor host may have no
/// other peer to detect it, and a peer that is killed may die before it is repaired.
pub(super) fn allow_fault(plan: &Plan, who: usize) -> bool {
    match &plan.peers[who] {
        _ if who == 0 => !plan.loses_host() && plan.peers.iter().all(|peer| !peer.is_killed),
        peer => !(peer.is_killed || peer.restarts.is_some() || peer.plays && plan.loses_host()),
    }
}
