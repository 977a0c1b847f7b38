//! The plan of a match, which is generated from a seed.

use std::fmt;
use std::ops::Range;

use phalanx_engine::{Corruption, Game, HostRng};
use phalanx_netplay::fake::Conditions;

use super::disruptions::Disruption;
use super::{Scenario, SoakTarget};

/// The seconds that a peer is allowed for joining, and for its last commands to run.
pub(super) const MARGIN_S: u32 = 4;

/// Everything that is scheduled to happen in one match. It prints as a line for each peer, pause
/// and disruption.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    scenario: String,
    pub(super) steps: u64,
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
    /// From the host's step on which this peer connects, to this peer's last step.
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Link {
    loss_percent: u32,
    duplicate_percent: u32,
    delay_ms: u32,
    jitter_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub(super) what: &'static str,
    pub(super) step: u64,
    pub(super) recurs: bool,
}

impl Plan {
    pub(super) fn pick<S: SoakTarget>(
        target: &S,
        scenario: &Scenario<S::Game>,
        rng: &mut HostRng,
    ) -> Self {
        let (steps, second) = (u64::from(scenario.steps), S::Game::STEPS_PER_SECOND);
        let seats = target.game().seats(scenario.start.world()).len() as u32;
        let mut plan = Self {
            scenario: scenario.name.clone(),
            steps,
            peers: Vec::new(),
            pauses: Vec::new(),
            disruptions: Vec::new(),
            must_recover: false,
        };
        let count = 3 + rng.below(scenario.max_peers - 2);
        if seats > 0 && rng.chance(1, 3) {
            // An election needs many voters, so they are all there from the start, and share seats.
            for index in 0..count {
                let (peer, plays) = (PeerPlan::pick(index, steps, second, rng), rng.chance(7, 8));
                let (stay, seat) = (0..peer.stay.end, plays.then_some((index % seats) as u16));
                plan.peers.push(PeerPlan { plays, seat, stay, ..peer });
            }
            plan.disrupt(scenario.start.step_period() * scenario.steps, rng);
        } else {
            let mut free = seats;
            for index in 0..count {
                let plays = free > 0 && rng.chance(3, 4);
                free -= u32::from(plays);
                plan.peers.push(PeerPlan { plays, ..PeerPlan::pick(index, steps, second, rng) });
            }
            plan.add_outages(second, rng);
        }
        if rng.chance(3, 5) {
            (0..=rng.below(3)).for_each(|_| plan.add_fault(target.corruptions(), rng));
        }
        plan
    }

    fn add_outages(&mut self, second: u32, rng: &mut HostRng) {
        if !(rng.chance(1, 2) && self.lose_host(second, rng)) && rng.chance(1, 4) {
            self.crash_a_client(second, rng);
        }
        self.disturb_links(second, rng);
        for _ in 0..rng.below(3) {
            // A host with no seat can pause too, and a spectator cannot.
            let who = Some(rng.below(self.peers.len() as u32) as usize);
            let who = who.filter(|&who| self.peers[who].plays).unwrap_or(0);
            self.pauses.push((who, span(&self.peers[who].active, 4 * second, rng)));
        }
    }

    fn add_fault(&mut self, kinds: &[&'static str], rng: &mut HostRng) {
        let who = rng.below(self.peers.len() as u32) as usize;
        if !self.can_be_at_fault(who) {
            return;
        }
        let PeerPlan { stay, active, .. } = &self.peers[who];
        // Sometimes aim at the last steps, where a repair can race with leaving.
        let first = if rng.chance(1, 6) { stay.end - 3 } else { active.start };
        let step = within(&(first..stay.end + 1), rng);
        let what = kinds.get(rng.below(kinds.len() as u32 + 1) as usize);
        let what = what.copied().unwrap_or(Corruption::KEY_COUNTER);
        // Two faults on one step could cancel out.
        if self.peers.iter().flat_map(|peer| &peer.faults).all(|other| other.step != step) {
            self.peers[who].faults.push(Fault { what, step, recurs: rng.chance(1, 5) });
        }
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

impl PeerPlan {
    fn pick(index: u32, steps: u64, second: u32, rng: &mut HostRng) -> Self {
        let margin = u64::from(MARGIN_S * second);
        let mut stay = 0..steps;
        // The first client is there throughout, so that every step is compared.
        if index > 1 && rng.chance(1, 2) {
            stay.start = within(&(1..steps / 3), rng);
        }
        if index > 2 && rng.chance(1, 3) {
            stay.end = within(&(steps * 3 / 4..steps), rng);
        }
        let active = stay.start + margin..stay.end - margin;
        if index == 0 {
            return Self { name: "host".into(), stay, active, ..Self::default() };
        }
        let mut one_of = |choices: &[u32]| choices[rng.below(choices.len() as u32) as usize];
        let link = Link {
            loss_percent: one_of(&[0, 0, 1, 5, 15, 30]),
            duplicate_percent: one_of(&[0, 0, 2, 20]),
            delay_ms: one_of(&[1, 10, 25, 50, 120, 250]),
            jitter_ms: one_of(&[0, 5, 40, 150]),
        };
        Self { name: format!("client {index}"), stay, active, link, ..Self::default() }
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

pub(super) fn within(range: &Range<u64>, rng: &mut HostRng) -> u64 {
    range.start + u64::from(rng.below((range.end - range.start) as u32))
}

/// Picks a random range of up to `longest` steps within `range`.
pub(super) fn span(range: &Range<u64>, longest: u32, rng: &mut HostRng) -> Range<u64> {
    let start = within(range, rng);
    start..range.end.min(start + 1 + u64::from(rng.below(longest)))
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, for {} steps", self.scenario, self.steps)?;
        for (index, peer) in self.peers.iter().enumerate() {
            write!(f, "\n{} {}", peer.name, if peer.plays { "plays" } else { "watches" })?;
            if index > 0 {
                let Link { loss_percent, duplicate_percent, delay_ms, jitter_ms } = peer.link;
                write!(f, " steps {:?}; {loss_percent}% lost, ", peer.stay)?;
                write!(f, "{duplicate_percent}% doubled, {delay_ms} ms + up to {jitter_ms}")?;
            }
            peer.partition.iter().try_for_each(|steps| write!(f, "; cut off for {steps:?}"))?;
            if let Some((step, follows)) = peer.port_change {
                write!(
                    f,
                    "; a new port on {step}{}",
                    if follows { "" } else { ", losing its link" }
                )?;
            }
            if peer.is_killed || index == 0 && self.loses_host() {
                write!(
                    f,
                    "; {} on {}",
                    if peer.is_killed { "killed" } else { "quits" },
                    peer.stay.end
                )?;
            }
            peer.faults.iter().try_for_each(|it| write!(f, "; corrupt {}", it.corruption()))?;
        }
        self.disruptions.iter().try_for_each(|disruption| write!(f, "\n{disruption}"))?;
        let mut pauses = self.pauses.iter();
        pauses.try_for_each(|(who, at)| write!(f, "\n{} pauses for {at:?}", self.peers[*who].name))
    }
}
