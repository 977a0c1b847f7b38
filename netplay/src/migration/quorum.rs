//! Whether the players that a host has lost could have elected a successor.
//!
//! A candidate counts its votes by the last list of voters that it received, and a player who is cut off
//! receives no more. So the host remembers every such list, or *electorate*, that some candidate may
//! still hold. Clients are sent these too, so that a successor can go on from them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::api::MemberId;
use crate::shared::Term;

/// Past this many, the two oldest electorates are merged into one that is at least as strict.
const MAX_ELECTORATES: usize = 128;

type Members = BTreeSet<MemberId>;

/// How many votes elect a successor when there are this many voters. The host counts as one more.
pub(crate) fn majority_of(voters: usize) -> usize {
    let electorate = voters + 1;
    electorate / 2 + 1
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Quorum {
    /// Oldest first.
    electorates: Vec<Electorate>,
    /// The serial number of the newest, which clients acknowledge.
    serial: u32,
}

/// Who could vote at one time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Electorate {
    serial: u32,
    voters: Members,
    majority: usize,
    /// The voters who could become candidates, and who may not have received a newer electorate.
    candidates: Members,
    /// The voters who may have held an election. It is empty unless they are a majority.
    possible_electors: Members,
    /// If this is set, the risk is not an election, but that the voters still follow the host of
    /// this term.
    former_host: Option<Term>,
}

/// What the host knows of a member whose link is alive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Presence {
    /// The newest electorate that they have acknowledged.
    pub(crate) serial: u32,
    /// Whether they are a new process, which cannot know what its predecessor did.
    pub(crate) has_restarted: bool,
    /// Whether an earlier host showed them an end of the match that this one has not got.
    pub(crate) has_seen_another_end: bool,
}

impl Quorum {
    pub(crate) fn serial(&self) -> u32 {
        self.serial
    }

    /// Returns a copy with only the serial number, for spectators. A former player acknowledges it,
    /// which shows that they can no longer be a candidate.
    pub(crate) fn without_electorates(&self) -> Self {
        Self { electorates: Vec::new(), serial: self.serial }
    }

    /// The highest id that has a vote in any electorate.
    pub(crate) fn last_voter(&self) -> Option<MemberId> {
        self.electorates.iter().filter_map(|electorate| electorate.voters.last()).max().copied()
    }

    /// Notes a list of voters that is about to be sent to these `candidates`.
    pub(crate) fn publish(&mut self, voters: Members, candidates: Members) {
        let majority = majority_of(voters.len());
        let is_same = |it: &&mut Electorate| {
            (&it.voters, it.majority, it.serial) == (&voters, majority, self.serial)
                && it.former_host.is_none()
        };
        match self.electorates.last_mut().filter(is_same) {
            Some(newest) => newest.candidates.extend(candidates),
            None => self.push(Electorate { voters, majority, candidates, ..Electorate::default() }),
        }
    }

    /// Updates which voters are present. `presence` gives `None` for a member who is not.
    pub(crate) fn update(&mut self, presence: impl Fn(MemberId) -> Option<Presence>) {
        self.electorates.iter_mut().for_each(|electorate| electorate.update(&presence));
        self.electorates.retain(|it| match it.former_host {
            Some(_) => !it.possible_electors.is_empty(),
            None => !it.candidates.is_empty() || it.serial == self.serial,
        });
    }

    /// Whether the match may be going on under another host.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.electorates.iter().any(|electorate| !electorate.possible_electors.is_empty())
    }

    /// Whether every successor would have a step, given the members who have it.
    pub(crate) fn is_committed(&self, has_step: impl Fn(MemberId) -> bool) -> bool {
        let lacking =
            |it: &Electorate| it.voters.iter().copied().filter(|&id| !has_step(id)).collect();
        !self.is_in_doubt() && !self.electorates.iter().any(|it| it.could_elect(&lacking(it)))
    }

    /// Whether a member has a vote in any electorate.
    pub(crate) fn counts(&self, id: MemberId) -> bool {
        self.electorates.iter().any(|electorate| electorate.voters.contains(&id))
    }

    /// Notes that a member will never vote or be a candidate.
    pub(crate) fn remove(&mut self, id: MemberId) {
        for Electorate { voters, candidates, possible_electors, .. } in &mut self.electorates {
            for members in [voters, candidates, possible_electors] {
                members.remove(&id);
            }
        }
    }

    /// Updates the quorum for a host that has been handed the match. Voters who know of the
    /// handover count the successor in place of the old host, and so may need one vote fewer.
    pub(crate) fn inherit(&mut self, successor_id: MemberId) {
        self.remove(successor_id);
        if let Some(Electorate { voters, candidates, .. }) = self.electorates.last().cloned() {
            let majority = majority_of(voters.len());
            self.push(Electorate { voters, majority, candidates, ..Electorate::default() });
        }
    }

    /// Updates the quorum for the `winner` of an election among these `voters`. A voter who never
    /// hears the outcome may go back to the host of the `former` term, so the winner is in doubt
    /// until a majority has come to it.
    pub(crate) fn win_election(&mut self, winner: MemberId, mut voters: Members, former: Term) {
        let may_be_missing = voters.len().saturating_sub(majority_of(voters.len()));
        self.remove(winner);
        voters.remove(&winner);
        self.push(Electorate {
            majority: may_be_missing + 1,
            candidates: voters.clone(),
            possible_electors: voters.clone(),
            voters,
            former_host: Some(former),
            serial: 0,
        });
    }

    /// Notes that the host of this term hosts no longer.
    pub(crate) fn retire(&mut self, former: Term) {
        self.electorates.retain(|electorate| electorate.former_host != Some(former));
    }

    /// Forgets all electorates, which ends any doubt.
    pub(crate) fn clear(&mut self) {
        self.electorates.clear();
    }

    fn push(&mut self, electorate: Electorate) {
        self.serial = self.serial.saturating_add(1);
        self.electorates.push(Electorate { serial: self.serial, ..electorate });
        while self.electorates.len() > MAX_ELECTORATES {
            let (oldest, next) = (self.electorates.remove(0), &mut self.electorates[0]);
            next.voters.extend(oldest.voters);
            next.candidates.extend(oldest.candidates);
            next.possible_electors.extend(oldest.possible_electors);
            (next.majority, next.former_host) = (next.majority.min(oldest.majority), None);
        }
    }
}

impl Electorate {
    fn could_elect(&self, voters: &Members) -> bool {
        voters.len() >= self.majority && !voters.is_disjoint(&self.candidates)
    }

    fn update(&mut self, presence: &impl Fn(MemberId) -> Option<Presence>) {
        // A client that has followed a later host does not come back to an earlier one. So a client
        // that is back has not followed a later host, unless it is a new process and cannot know.
        let is_about_former_host = self.former_host.is_some();
        let is_missing = |id: &MemberId| match presence(*id) {
            Some(Presence { has_restarted, has_seen_another_end, .. }) => {
                self.possible_electors.contains(id)
                    && (has_restarted || is_about_former_host && has_seen_another_end)
            }
            None => true,
        };
        let missing: Members = self.voters.iter().copied().filter(is_missing).collect();
        // If they have all joined again, then none of them is playing anywhere else.
        let are_all_back =
            !is_about_former_host && missing.iter().all(|&id| presence(id).is_some());
        if self.could_elect(&missing) && !are_all_back {
            self.possible_electors = missing;
        } else {
            self.possible_electors.clear();
            self.candidates.retain(|&id| presence(id).is_none_or(|it| it.serial <= self.serial));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(ids: &[u32]) -> Members {
        ids.iter().copied().map(MemberId).collect()
    }

    fn of(voters: &[u32]) -> Quorum {
        let mut quorum = Quorum::default();
        quorum.publish(members(voters), members(voters));
        quorum
    }

    /// Whether it is in doubt once these members are here, and have the newest lobby.
    fn doubts(quorum: &mut Quorum, here: &[u32], restarted: &[u32]) -> bool {
        let serial = quorum.serial();
        quorum.update(|MemberId(id)| {
            let has_restarted = restarted.contains(&id);
            let presence = Presence { serial, has_restarted, has_seen_another_end: false };
            (has_restarted || here.contains(&id)).then_some(presence)
        });
        quorum.is_in_doubt()
    }

    #[test]
    fn only_the_loss_of_a_majority_causes_doubt() {
        assert!(!doubts(&mut of(&[1]), &[], &[]));
        assert!(doubts(&mut of(&[1, 2]), &[], &[]));
        assert!(!doubts(&mut of(&[1, 2, 3]), &[3], &[]));
        assert!(doubts(&mut of(&[1, 2, 3, 4]), &[4], &[]));
    }

    #[test]
    fn losses_that_come_one_by_one_add_up_by_the_lobby_that_the_first_still_holds() {
        let mut quorum = of(&[1, 2]);
        assert!(!doubts(&mut quorum, &[2], &[]));
        quorum.publish(members(&[2]), members(&[2]));
        assert!(!doubts(&mut quorum, &[2], &[]));
        let mut after_a_farewell = quorum.clone();
        after_a_farewell.remove(MemberId(2));
        assert!(doubts(&mut quorum, &[], &[]) && !doubts(&mut after_a_farewell, &[], &[]));
    }

    #[test]
    fn a_new_process_ends_the_doubt_only_if_all_the_others_are_back_too() {
        let mut quorum = of(&[1, 2]);
        assert!(doubts(&mut quorum, &[], &[]) && doubts(&mut quorum, &[], &[1]));
        assert!(!doubts(&mut quorum.clone(), &[2], &[]) && !doubts(&mut quorum, &[], &[1, 2]));
    }

    #[test]
    fn a_winner_is_in_doubt_until_a_majority_has_come_or_the_former_host_has_retired() {
        let mut quorum = of(&[1, 2, 3]);
        quorum.win_election(MemberId(1), members(&[1, 2, 3]), Term::default());
        assert!(doubts(&mut quorum, &[2], &[]));
        let mut retired = quorum.clone();
        retired.retire(Term::default());
        assert!(!doubts(&mut retired, &[2], &[]));
        assert!(!doubts(&mut quorum, &[2, 3], &[]) && !doubts(&mut quorum, &[2], &[]));
    }

    #[test]
    fn a_step_is_committed_once_those_who_lack_it_are_no_majority() {
        let quorum = of(&[1, 2, 3, 4]);
        assert!(!quorum.is_committed(|id| id.0 == 1) && quorum.is_committed(|id| id.0 <= 2));
    }

    #[test]
    fn a_candidate_who_acknowledges_nothing_costs_bounded_memory_and_is_still_counted() {
        let mut quorum = of(&[1, 2]);
        (3..999).for_each(|id| quorum.publish(members(&[1, id, 1000, 1001]), members(&[1])));
        assert_eq!(quorum.electorates.len(), MAX_ELECTORATES);
        assert!(doubts(&mut quorum, &Vec::from_iter(3..1002), &[]));
    }
}
