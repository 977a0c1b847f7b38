//! The plan of a match, as plain data.

use std::fmt;
use std::ops::Range;

use phalanx_engine::{Corruption, Kernels, Workers};
use phalanx_netplay::fake::Conditions;

use super::disruptions::Disruption;

/// The seconds that a peer is allowed for joining, and for its last commands to run.
pub(super) const MARGIN_S: u32 = 4;

/// Everything that is scheduled to happen in one match. It prints as a line for each peer, pause
/// and disruption.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub(super) scenario: String,
    /// The number of steps within which everything is scheduled.
    pub(super) steps: u64,
    /// The step on which the match ends if nobody wins it. It is past `steps` in a match that is
    /// expected to be won early.
    pub(super) last_step: u64,
    /// The host is the first.
    pub(super) peers: Vec<PeerPlan>,
    /// Who pauses, and for which of the host's steps.
    pub(super) pauses: Vec<(usize, Range<u64>)>,
    /// A plan with disruptions has no pauses or outages, though it may still inject faults.
    pub(super) disruptions: Vec<Disruption>,
    /// Whether all disruptions end early enough that every peer must finish the match.
    pub(super) must_recover: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct PeerPlan {
    pub(super) name: String,
    pub(super) plays: bool,
    /// The seat that it asks for, which it may share.
    pub(super) seat: Option<u16>,
    /// From the host's step on which this peer connects, to this peer's last step. A peer that
    /// is there at the end of the plan's steps stays until the match ends.
    pub(super) stay: Range<u64>,
    /// The steps on which the peer has certainly joined, and has time left for a command to run.
    pub(super) active: Range<u64>,
    pub(super) link: Link,
    pub(super) partition: Option<Range<u64>>,
    /// The step on which its port changes, and whether its link moves to the new port.
    pub(super) port_change: Option<(u64, bool)>,
    /// Whether the peer is killed at the end of `stay`, instead of leaving cleanly.
    pub(super) is_killed: bool,
    /// The index of the killed peer that this one restarts, with the same identity.
    pub(super) restarts: Option<usize>,
    pub(super) faults: Vec<Fault>,
    /// How it runs its steps, unless that is on the match's own thread with the widest kernels.
    pub(super) machine: Option<Machine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Machine {
    pub(super) threads: usize,
    pub(super) is_shuffled: bool,
    pub(super) kernels: Kernels,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Link {
    pub(super) loss_percent: u32,
    pub(super) duplicate_percent: u32,
    pub(super) delay_ms: u32,
    pub(super) jitter_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub(super) what: &'static str,
    pub(super) step: u64,
    pub(super) recurs: bool,
}

impl Plan {
    pub(super) fn loses_host(&self) -> bool {
        self.peers[0].stay.end < self.steps
    }

    pub(super) fn has_faults(&self) -> bool {
        self.peers.iter().any(|peer| !peer.faults.is_empty())
    }

    /// Replaces a fault that found nothing to alter with a `key-counter` fault. Returns false if
    /// the plan has no such fault, or if it is already of that kind.
    pub(super) fn replace_fault(&mut self, ineffective: &Corruption) -> bool {
        let mut faults = self.peers.iter_mut().flat_map(|peer| &mut peer.faults);
        let fault = faults.find(|it| it.corruption() == *ineffective);
        let fault = fault.filter(|fault| fault.what != Corruption::KEY_COUNTER);
        fault.map(|fault| fault.what = Corruption::KEY_COUNTER).is_some()
    }
}

impl Machine {
    pub(super) fn workers(self) -> Workers {
        let workers = Workers::new(self.threads).with_kernels(self.kernels);
        if self.is_shuffled { workers.shuffled(1) } else { workers }
    }
}

impl Link {
    pub(super) fn conditions(self) -> Conditions {
        Conditions::new()
            .loss_percent(self.loss_percent)
            .duplicate_percent(self.duplicate_percent)
            .delay_ms(self.delay_ms)
            .jitter_ms(self.jitter_ms)
            .mtu(1200)
    }
}

impl Fault {
    pub(super) fn corruption(&self) -> Corruption {
        let onward = if self.recurs { ".." } else { "" };
        format!("{}@{}{onward}", self.what, self.step).parse().expect("a kind has no @ in it")
    }

    pub(super) fn acts_on(&self, step: u64) -> bool {
        step == self.step || self.recurs && step > self.step
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, for {} steps", self.scenario, self.steps)?;
        if self.last_step > self.steps {
            write!(f, ", and then until it is won")?;
        }
        for (index, peer) in self.peers.iter().enumerate() {
            write!(f, "\n{} {}", peer.name, if peer.plays { "plays" } else { "watches" })?;
            if index > 0 {
                let Link { loss_percent, duplicate_percent, delay_ms, jitter_ms } = peer.link;
                write!(f, " steps {:?}; {loss_percent}% lost, ", peer.stay)?;
                write!(f, "{duplicate_percent}% duplicated, {delay_ms} ms + up to {jitter_ms}")?;
            }
            if let Some(Machine { threads, is_shuffled, kernels }) = peer.machine {
                let order = if is_shuffled { ", shuffled" } else { "" };
                write!(f, "; {threads} threads{order}, {kernels} kernels")?;
            }
            peer.partition.iter().try_for_each(|steps| write!(f, "; cut off for {steps:?}"))?;
            if let Some((step, follows)) = peer.port_change {
                let link = if follows { "" } else { ", losing its link" };
                write!(f, "; a new port on {step}{link}")?;
            }
            if peer.is_killed || index == 0 && self.loses_host() {
                let how = if peer.is_killed { "killed" } else { "quits" };
                write!(f, "; {how} on {}", peer.stay.end)?;
            }
            peer.faults.iter().try_for_each(|it| write!(f, "; corrupt {}", it.corruption()))?;
        }
        self.disruptions.iter().try_for_each(|disruption| write!(f, "\n{disruption}"))?;
        let mut pauses = self.pauses.iter();
        pauses.try_for_each(|(who, at)| write!(f, "\n{} pauses for {at:?}", self.peers[*who].name))
    }
}
