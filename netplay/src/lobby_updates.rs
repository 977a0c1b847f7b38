//! Sending each member only what has changed in the lobby.
//!
//! The whole lobby grows with the number of members, and it changes whenever one of them joins. To
//! send it whole each time would cost the cube of that number.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lobby::MemberId;
use crate::migration::Quorum;
use crate::{Ban, Condition, Lobby, Member};

/// More members than any host has, with a bot in every seat.
const MAX_MEMBERS: usize = 2048;

/// A lobby, in the parts that change separately. Each link starts from the default.
#[derive(Default)]
pub(crate) struct LobbyParts {
    members: BTreeMap<MemberId, Member>,
    succession: Vec<MemberId>,
    quorum: Quorum,
    bans: Vec<Ban>,
    /// The lobby without the other parts.
    rest: Lobby,
}

/// The parts that have changed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LobbyUpdate {
    members: Vec<Member>,
    /// Of the members in whom nothing else has changed: their condition, and if they have the state.
    statuses: Vec<(MemberId, Condition, bool)>,
    gone: Vec<MemberId>,
    succession: Option<Vec<MemberId>>,
    quorum: Option<Quorum>,
    bans: Option<Vec<Ban>>,
    rest: Option<Lobby>,
}

/// The lobby that a host is sending out.
#[derive(Default)]
pub(crate) struct PublishedLobby {
    for_players: Arc<LobbyParts>,
    for_spectators: Arc<LobbyParts>,
}

impl PublishedLobby {
    pub(crate) fn new(lobby: &Lobby) -> Self {
        Self {
            for_players: Arc::new(LobbyParts::of(lobby.clone())),
            for_spectators: Arc::new(LobbyParts::of(lobby.clone().for_spectators())),
        }
    }

    /// The update for a member who has been `sent` an earlier lobby, unless they need none.
    pub(crate) fn update(&self, sent: &mut Arc<LobbyParts>, has_seat: bool) -> Option<LobbyUpdate> {
        let wanted = if has_seat { &self.for_players } else { &self.for_spectators };
        if Arc::ptr_eq(sent, wanted) {
            return None;
        }
        let update = wanted.since(sent);
        *sent = wanted.clone();
        (update != LobbyUpdate::default()).then_some(update)
    }
}

impl LobbyParts {
    fn of(mut lobby: Lobby) -> Self {
        Self {
            members: take(&mut lobby.members).into_iter().map(|it| (it.id, it)).collect(),
            succession: take(&mut lobby.succession),
            quorum: take(&mut lobby.quorum),
            bans: take(&mut lobby.bans),
            rest: lobby,
        }
    }

    fn since(&self, earlier: &Self) -> LobbyUpdate {
        fn changed<T: Clone + PartialEq>(now: &T, before: &T) -> Option<T> {
            (now != before).then(|| now.clone())
        }
        let (mut members, mut statuses) = (Vec::new(), Vec::new());
        for member @ &Member { id, condition, has_state, .. } in self.members.values() {
            match earlier.members.get(&id) {
                Some(before) if before == member => {}
                Some(before) if (Member { condition, has_state, ..before.clone() }) == *member => {
                    statuses.push((id, condition, has_state))
                }
                _ => members.push(member.clone()),
            }
        }
        LobbyUpdate {
            members,
            statuses,
            gone: earlier
                .members
                .keys()
                .copied()
                .filter(|id| !self.members.contains_key(id))
                .collect(),
            succession: changed(&self.succession, &earlier.succession),
            quorum: changed(&self.quorum, &earlier.quorum),
            bans: changed(&self.bans, &earlier.bans),
            rest: changed(&self.rest, &earlier.rest),
        }
    }

    /// Takes an update, and returns the whole lobby unless that makes no sense.
    pub(crate) fn apply(&mut self, update: LobbyUpdate) -> Option<Lobby> {
        let LobbyUpdate { members, statuses, gone, succession, quorum, bans, rest } = update;
        gone.iter().for_each(|id| drop(self.members.remove(id)));
        self.members.extend(members.into_iter().map(|member| (member.id, member)));
        for (id, condition, has_state) in statuses {
            let member = self.members.get_mut(&id)?;
            (member.condition, member.has_state) = (condition, has_state);
        }
        self.succession = succession.unwrap_or_else(|| take(&mut self.succession));
        self.quorum = quorum.unwrap_or_else(|| take(&mut self.quorum));
        self.bans = bans.unwrap_or_else(|| take(&mut self.bans));
        self.rest = rest.unwrap_or_else(|| take(&mut self.rest));
        (self.members.len() <= MAX_MEMBERS).then(|| Lobby {
            members: self.members.values().cloned().collect(),
            succession: self.succession.clone(),
            quorum: self.quorum.clone(),
            bans: self.bans.clone(),
            ..self.rest.clone()
        })
    }
}
