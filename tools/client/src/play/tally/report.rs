//! The summary of a finished battle, which outlasts its tally.

use phalanx_sim::{FactionKey, PlanetKey, World};

use super::{Battles, Camp, Count, SECOND, Tally};
use crate::look;

/// How long a battle must have been over before it is reported, since more ships may be arriving.
const SETTLE_TICKS: u64 = 2 * SECOND;
/// A camp is beaten if it has no more than this share of its greatest strength left.
const BEATEN_SHARE: f32 = 0.15;

pub(in crate::play) struct Report {
    pub(in crate::play) planet: PlanetKey,
    /// The ticks of the first and the last fighting.
    pub(in crate::play) began: u64,
    pub(in crate::play) ended: u64,
    pub(in crate::play) outcome: Outcome,
    /// The friends, and then the foes.
    pub(in crate::play) camps: [CampReport; 2],
    /// Whether some losses were worked out from a stream's counts of ships.
    pub(in crate::play) is_estimate: bool,
    anchor: FactionKey,
}

/// How a battle went for the friends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::play) enum Outcome {
    Won,
    Lost,
    Undecided,
}

pub(in crate::play) struct CampReport {
    pub(in crate::play) leader: Option<FactionKey>,
    pub(in crate::play) first_strength: u64,
    pub(in crate::play) peak_strength: u64,
    /// What it had at the end.
    pub(in crate::play) strength: u64,
    pub(in crate::play) strength_lost: u64,
    /// Its own types that were lost, and its own types that destroyed the other camp's ships.
    pub(in crate::play) victims: Vec<Count>,
    pub(in crate::play) killers: Vec<Count>,
}

impl Battles {
    /// Returns the battles that have ended, or have resumed and ended again, since the last call.
    /// With no `tick`, the match is over, and so are all of its battles.
    pub(in crate::play) fn take_reports(&mut self, tick: Option<u64>) -> Vec<Report> {
        let due = self.tallies.iter_mut().filter(|(_, it)| {
            let has_ended = |tick| it.is_over && tick >= it.last_fought + SETTLE_TICKS;
            it.reported != Some(it.last_fought) && tick.is_none_or(has_ended)
        });
        let report = |(&planet, tally): (&PlanetKey, &mut Tally)| {
            tally.reported = Some(tally.last_fought);
            tally.report(planet)
        };
        due.map(report).collect()
    }

    /// Forgets every battle, because a replay has jumped.
    pub(in crate::play) fn forget(&mut self) {
        self.tallies.clear();
    }
}

impl Tally {
    fn report(&self, planet: PlanetKey) -> Report {
        let camps =
            [(Camp::Friends, Camp::Foes), (Camp::Foes, Camp::Friends)].map(|(own, other)| {
                let forces = &self.camps[own as usize];
                CampReport {
                    leader: forces.leader,
                    first_strength: forces.first_strength,
                    peak_strength: forces.peak_strength,
                    strength: forces.strength,
                    strength_lost: forces.strength_lost,
                    victims: self.victims(own),
                    killers: self.killers(other),
                }
            });
        let is_beaten =
            |it: &CampReport| it.strength as f32 <= BEATEN_SHARE * it.peak_strength as f32;
        let [friends, foes] = &camps;
        let outcome = match friends.strength.cmp(&foes.strength) {
            std::cmp::Ordering::Less if is_beaten(friends) => Outcome::Lost,
            std::cmp::Ordering::Greater if is_beaten(foes) => Outcome::Won,
            _ => Outcome::Undecided,
        };
        let Self { began, last_fought: ended, is_estimate, anchor, .. } = *self;
        Report { planet, began, ended, outcome, camps, is_estimate, anchor }
    }
}

impl Report {
    /// Whether a faction's side is the battle's friends.
    pub(in crate::play) fn has_fought(&self, world: &World, faction: FactionKey) -> bool {
        world.are_allied(faction, self.anchor)
    }
}

impl CampReport {
    pub(in crate::play) fn name(&self, world: &World) -> String {
        let leader = self.leader.and_then(|it| world.faction(it));
        leader.map_or(tr!("Unseen ships").into(), |it| look::faction_title(it.name()))
    }

    pub(in crate::play) fn lost(&self) -> u32 {
        self.victims.iter().map(|it| it.ships).sum()
    }
}
