//! Who the host wants in the match. Each turn carries the joins and leaves that make it so.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::sequencer::Queued;
use crate::frame::MAX_PLAYER_ID;
use crate::{Frame, Game, GameCommand, Issuer, Player, PlayerId, Refusal};

/// Far more commands than a match can hold, and far from overflow.
const MAX_SEQ: u64 = 1 << 48;

pub(super) struct Roster {
    members: BTreeMap<PlayerId, Member>,
    next_id: u32,
}

struct Member {
    /// Here `last_seq` is the last command accepted, which may not have run yet.
    player: Player,
    leaving: bool,
}

/// A member, as a save holds them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedMember {
    id: PlayerId,
    name: String,
    seat: Option<u16>,
    last_seq: u64,
}

impl Roster {
    /// `saved` knows what the frame does not: joins that have not run, and sequence numbers
    /// that are queued or were refused.
    pub(super) fn resume<G: Game>(frame: &Frame<G>, saved: Vec<SavedMember>) -> Self {
        let mut players = frame.players.clone();
        for SavedMember { id, name, seat, last_seq } in saved {
            if id.0 < MAX_PLAYER_ID {
                let player = players.entry(id).or_insert(Player { name, seat, last_seq });
                player.last_seq = player.last_seq.max(last_seq);
            }
        }
        let after_last = players.last_key_value().map_or(0, |(id, _)| id.0.saturating_add(1));
        let member = |(id, player): (PlayerId, Player)| {
            let player = Player { last_seq: player.last_seq.min(MAX_SEQ), ..player };
            (id, Member { player, leaving: true })
        };
        let members = players.into_iter().map(member).collect();
        Self { members, next_id: frame.next_player.max(after_last) }
    }

    pub(super) fn save(&self) -> Vec<SavedMember> {
        let saved = |(&id, member): (&PlayerId, &Member)| {
            let Player { name, seat, last_seq } = member.player.clone();
            SavedMember { id, name, seat, last_seq }
        };
        self.members.iter().map(saved).collect()
    }

    /// Someone who comes back before their leave has run carries on as the same player, so a
    /// save and reload changes nothing.
    pub(super) fn join(&mut self, name: &str, seat: Option<u16>) -> PlayerId {
        for (&id, member) in &mut self.members {
            if member.leaving && member.player.name == name && member.player.seat == seat {
                member.leaving = false;
                return id;
            }
        }
        let id = PlayerId(self.next_id);
        self.next_id += 1;
        let player = Player { name: name.to_owned(), seat, last_seq: 0 };
        self.members.insert(id, Member { player, leaving: false });
        id
    }

    pub(super) fn leave(&mut self, id: PlayerId) {
        if let Some(member) = self.members.get_mut(&id) {
            member.leaving = true;
        }
    }

    pub(super) fn seat(&self, id: PlayerId) -> Option<u16> {
        self.members.get(&id)?.player.seat
    }

    pub(super) fn next_seq(&self, id: PlayerId) -> u64 {
        self.members.get(&id).map_or(0, |member| member.player.last_seq) + 1
    }

    /// Notes a player's sequence number. False if it is a repeat.
    pub(super) fn accept(&mut self, id: PlayerId, seq: u64) -> Result<bool, Refusal> {
        let member = self.members.get_mut(&id).filter(|member| !member.leaving);
        let player = &mut member.ok_or_else(|| Refusal::new("you are not in the match"))?.player;
        if seq > MAX_SEQ {
            return Err(Refusal::new("its sequence number is past the limit"));
        }
        let fresh = seq > player.last_seq;
        player.last_seq = player.last_seq.max(seq);
        Ok(fresh)
    }

    /// A join for each member who is not in the frame.
    pub(super) fn joins<G: Game>(&self, frame: &Frame<G>) -> Vec<GameCommand> {
        let new = self.members.iter().filter(|(id, _)| !frame.players.contains_key(id));
        new.map(|(&id, Member { player, .. })| GameCommand::Join {
            player: id,
            name: player.name.clone(),
            seat: player.seat,
        })
        .collect()
    }

    /// A leave for each member who is leaving and has nothing queued. They are then forgotten.
    pub(super) fn leaves(&mut self, queue: &[Queued]) -> Vec<GameCommand> {
        let waits = |id| queue.iter().any(|queued| queued.issuer == Issuer::Player(id));
        let gone = self.members.extract_if(.., |&id, member| member.leaving && !waits(id));
        gone.map(|(id, _)| GameCommand::Leave(id)).collect()
    }
}
