//! Plans that freeze hosts, split the network and cause several elections in a row.
//!
//! Such a match can have two hosts at once, and so no single step count. Its disruptions are
//! therefore scheduled by time, and they may leave some peers with no result.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use phalanx_engine::HostRng;
use phalanx_netplay::fake::Node;

use super::random::within;

/// How long peers may take to find each other again after the network has recovered.
const RECOVERY_MS: u64 = 20_000;
/// The longest that a disruption lasts, unless it is permanent.
const MAX_LENGTH_MS: u64 = 30_000;
/// The longest gap between the starts of two disruptions. An election takes about 4 seconds.
const MAX_GAP_MS: u64 = 12_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Disruption {
    /// In milliseconds since the first step.
    pub(super) time_ms: Range<u64>,
    pub(super) kind: Kind,
}

/// The kind of a disruption. "The host" means the peer that most recently became host when the
/// disruption starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    FreezeHost,
    /// Cuts the host and these peers off from the rest.
    Split {
        with_host: Vec<usize>,
        direction: Direction,
    },
    KillHost,
    StopHost,
    Kill(usize),
}

/// Which packets a split stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Both,
    FromHost,
    ToHost,
}

/// Picks one to four disruptions for a match of this length. They often overlap.
pub(super) fn pick(peers: usize, length: Duration, rng: &mut HostRng) -> Vec<Disruption> {
    let length_ms = length.as_millis() as u64;
    // Sometimes aim at the end of the match, where confirming the result can race with an election.
    let window =
        if rng.chance(1, 4) { length_ms - 6000..length_ms + 500 } else { 2000..length_ms / 3 };
    let (mut start, mut all) = (within(&window, rng), Vec::new());
    for _ in 0..=rng.below(4) {
        let longest = [5000, MAX_LENGTH_MS / 2, MAX_LENGTH_MS][rng.below(3) as usize];
        let lasts = if rng.chance(1, 12) { 2 * length_ms } else { within(&(500..longest), rng) };
        all.push(Disruption { time_ms: start..start + lasts, kind: pick_kind(peers, rng) });
        start += within(&(0..MAX_GAP_MS), rng);
    }
    all
}

fn pick_kind(peers: usize, rng: &mut HostRng) -> Kind {
    match rng.below(12) {
        0 => Kind::KillHost,
        1 => Kind::StopHost,
        2 => Kind::Kill(rng.below(peers as u32) as usize),
        3..=6 => Kind::FreezeHost,
        _ => {
            let with_host = (0..peers).filter(|_| rng.chance(1, 4)).collect();
            let directions = [Direction::Both, Direction::FromHost, Direction::ToHost];
            Kind::Split { with_host, direction: directions[rng.below(4) as usize % 3] }
        }
    }
}

impl Disruption {
    /// Whether it stops packets from one peer to another. `host` was the host when it began.
    pub(super) fn blocks(&self, host: Node, from: Node, to: Node) -> bool {
        let Kind::Split { with_host, direction } = &self.kind else { return false };
        let is_near = |node: Node| node == host || with_host.contains(&(node.0 as usize));
        let spared = if is_near(from) { Direction::ToHost } else { Direction::FromHost };
        is_near(from) != is_near(to) && *direction != spared
    }

    /// Whether it is over early enough for all peers to recover in a match of this length.
    pub(super) fn ends_in_time(&self, length: Duration) -> bool {
        matches!(self.kind, Kind::FreezeHost | Kind::Split { .. })
            && self.time_ms.end + RECOVERY_MS <= length.as_millis() as u64
    }
}

impl fmt::Display for Disruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Range { start, end } = self.time_ms;
        match &self.kind {
            Kind::FreezeHost => write!(f, "the host is frozen from {start} to {end} ms"),
            Kind::Split { with_host, direction } => {
                let cannot = match direction {
                    Direction::Both => "are split from",
                    Direction::FromHost => "cannot be heard by",
                    Direction::ToHost => "cannot hear",
                };
                let near = format!("the host and peers {with_host:?}");
                write!(f, "{near} {cannot} the rest from {start} to {end} ms")
            }
            Kind::KillHost => write!(f, "the host is killed at {start} ms"),
            Kind::StopHost => write!(f, "the host quits at {start} ms"),
            Kind::Kill(who) => write!(f, "peer {who} is killed at {start} ms"),
        }
    }
}
