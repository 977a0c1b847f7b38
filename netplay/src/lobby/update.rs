//! Sending each member only what has changed in the lobby.
//!
//! The whole lobby grows with the number of members, and it changes whenever one of them joins. To
//! send it whole each time would cost the cube of that number.

use std::collections::BTreeMap;
use std::mem::take;

use serde::{Deserialize, Serialize};

use crate::api::MemberId;
use crate::shared::HostPolicy;
use crate::{Ban, Condition, Lobby, Member};

/// More members than any host has, even with a bot in every seat.
const MAX_MEMBERS: usize = 2048;

/// A lobby and what a successor needs with it, in the parts that change separately. Both ends of a
/// new link start from the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LobbyParts {
    members: BTreeMap<MemberId, Member>,
    /// The lobby without its members.
    rest: Lobby,
    pub(super) policy: HostPolicy,
    pub(super) bans: Vec<Ban>,
}

/// The parts that have changed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LobbyUpdate {
    members: Vec<Member>,
    /// The new conditions of the members in whom nothing else has changed.
    conditions: Vec<(MemberId, Condition)>,
    gone: Vec<MemberId>,
    rest: Option<Lobby>,
    policy: Option<HostPolicy>,
    bans: Option<Vec<Ban>>,
}

impl LobbyParts {
    pub(super) fn new(mut lobby: Lobby, policy: HostPolicy, bans: Vec<Ban>) -> Self {
        let members = take(&mut lobby.members).into_iter().map(|it| (it.id, it)).collect();
        Self { members, rest: lobby, policy, bans }
    }

    /// A copy without addresses and bans. Only a player who could take over needs those.
    pub(super) fn for_spectators(&self) -> Self {
        let mut parts = Self { bans: Vec::new(), ..self.clone() };
        parts.members.values_mut().for_each(|member| member.addresses.clear());
        parts
    }

    pub(super) fn lobby(&self) -> Lobby {
        Lobby { members: self.members.values().cloned().collect(), ..self.rest.clone() }
    }

    /// What has changed since `earlier`, if anything has.
    pub(super) fn since(&self, earlier: &Self) -> Option<LobbyUpdate> {
        fn changed<T: Clone + PartialEq>(now: &T, before: &T) -> Option<T> {
            (now != before).then(|| now.clone())
        }
        let gone = earlier.members.keys().filter(|id| !self.members.contains_key(id));
        let mut update = LobbyUpdate {
            gone: gone.copied().collect(),
            rest: changed(&self.rest, &earlier.rest),
            policy: changed(&self.policy, &earlier.policy),
            bans: changed(&self.bans, &earlier.bans),
            ..LobbyUpdate::default()
        };
        for member @ &Member { id, condition, .. } in self.members.values() {
            match earlier.members.get(&id) {
                Some(before) if before == member => {}
                Some(before) if (Member { condition, ..before.clone() }) == *member => {
                    update.conditions.push((id, condition))
                }
                _ => update.members.push(member.clone()),
            }
        }
        (update != LobbyUpdate::default()).then_some(update)
    }

    /// Applies an update, and returns the whole lobby unless the update is invalid.
    pub(crate) fn apply(&mut self, update: LobbyUpdate) -> Option<Lobby> {
        let LobbyUpdate { members, conditions, gone, rest, policy, bans } = update;
        gone.iter().for_each(|id| drop(self.members.remove(id)));
        self.members.extend(members.into_iter().map(|member| (member.id, member)));
        for (id, condition) in conditions {
            self.members.get_mut(&id)?.condition = condition;
        }
        self.rest = rest.unwrap_or_else(|| take(&mut self.rest));
        self.policy = policy.unwrap_or_else(|| take(&mut self.policy));
        self.bans = bans.unwrap_or_else(|| take(&mut self.bans));
        (self.members.len() <= MAX_MEMBERS).then(|| self.lobby())
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::codec;

    use super::*;
    use crate::shared::Roster;

    #[test]
    fn updates_rebuild_the_lobby_and_a_change_of_condition_costs_a_few_bytes() {
        let mut roster = Roster::default();
        for number in 0..50 {
            roster.add(MemberId(number), format!("bot {number}"), None, false);
        }
        let parts_of = |roster: &Roster| {
            let lobby = Lobby { members: roster.members().cloned().collect(), ..Lobby::default() };
            LobbyParts::new(lobby, HostPolicy::default(), Vec::new())
        };
        let (first, mut replica) = (parts_of(&roster), LobbyParts::default());
        let update = first.since(&LobbyParts::default()).unwrap();
        assert_eq!(replica.apply(update), Some(first.lobby()));
        assert_eq!(first.since(&first), None);

        roster.remove(MemberId(3));
        roster.get_mut(MemberId(7)).unwrap().member.condition = Condition::Slow;
        let second = parts_of(&roster);
        let update = second.since(&first).unwrap();
        assert!(codec::encode(&update).len() < 12);
        assert_eq!(replica.apply(update), Some(second.lobby()));
    }
}
