//! The host's list of who should be in the match. Each turn carries the joins and leaves that bring
//! the synced state in line with it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::frame::MAX_PLAYER_ID;
use crate::{Frame, Game, GameCommand, Issuer, Occupant, Player, PlayerId, Refusal};

/// An upper bound for sequence numbers. No match can reach it, and it is far from overflow.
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

/// The form in which a member is saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedMember {
    id: PlayerId,
    name: String,
    seat: Option<u16>,
    last_seq: u64,
    occupant: Occupant,
}

impl Roster {
    /// Rebuilds the roster from a save. `saved` adds what the frame lacks: joins that have not run
    /// yet, and the sequence numbers of queued or rejected commands.
    pub(super) fn resume<G: Game>(frame: &Frame<G>, saved: Vec<SavedMember>) -> Self {
        let mut players = frame.players.clone();
        for SavedMember { id, name, seat, last_seq, occupant } in saved {
            if id.0 < MAX_PLAYER_ID {
                let player = players.entry(id).or_insert_with(|| Player::new(name, seat, occupant));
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
            let Player { name, seat, last_seq, occupant, .. } = member.player.clone();
            SavedMember { id, name, seat, last_seq, occupant }
        };
        self.members.iter().map(saved).collect()
    }

    /// Adds a member. Someone who rejoins before their leave has run keeps their player id, so
    /// saving and reloading changes nothing.
    pub(super) fn join(&mut self, name: &str, seat: Option<u16>, occupant: Occupant) -> PlayerId {
        for (&id, Member { player, leaving }) in &mut self.members {
            if *leaving && (&*player.name, player.seat, player.occupant) == (name, seat, occupant) {
                *leaving = false;
                return id;
            }
        }
        let id = PlayerId(self.next_id);
        self.next_id += 1;
        let player = Player::new(name.to_owned(), seat, occupant);
        self.members.insert(id, Member { player, leaving: false });
        id
    }

    pub(super) fn reseat(&mut self, id: PlayerId, seat: Option<u16>, lent: Vec<u16>) {
        if let Some(Member { player, .. }) = self.members.get_mut(&id) {
            (player.seat, player.lent) = (seat, lent);
        }
    }

    /// Marks a member as leaving. A member who is not in the frame and has issued no command is
    /// removed at once, so that people who join and leave before the first turn cannot make that
    /// turn large.
    pub(super) fn leave<G: Game>(&mut self, frame: &Frame<G>, id: PlayerId) {
        let Some(member) = self.members.get_mut(&id) else { return };
        member.leaving = true;
        if member.player.last_seq == 0 && !frame.players.contains_key(&id) {
            self.members.remove(&id);
        }
    }

    pub(super) fn player(&self, id: PlayerId) -> Option<&Player> {
        self.members.get(&id).map(|member| &member.player)
    }

    pub(super) fn next_seq(&self, id: PlayerId) -> u64 {
        self.members.get(&id).map_or(0, |member| member.player.last_seq) + 1
    }

    /// Records a player's sequence number. Returns false if it is a duplicate.
    pub(super) fn accept(&mut self, id: PlayerId, seq: u64) -> Result<bool, Refusal> {
        let member = self.members.get_mut(&id).filter(|member| !member.leaving);
        let player =
            &mut member.ok_or_else(|| Refusal::not_permitted("you are not in the match"))?.player;
        if seq > MAX_SEQ {
            return Err(Refusal::over_limit("its sequence number is past the limit"));
        }
        let fresh = seq > player.last_seq;
        player.last_seq = player.last_seq.max(seq);
        Ok(fresh)
    }

    /// A join for each member who is not in the frame, and a change for each whose seats differ.
    pub(super) fn seatings<G: Game>(&self, frame: &Frame<G>) -> Vec<GameCommand> {
        let mut commands = Vec::new();
        for (&player, Member { player: wanted, .. }) in &self.members {
            let (seat, occupant) = (wanted.seat, wanted.occupant);
            let known = frame.players.get(&player);
            if known.is_none() {
                commands.push(GameCommand::Join {
                    player,
                    name: wanted.name.clone(),
                    seat,
                    occupant,
                });
            }
            if known.map_or((seat, &[][..]), |it| (it.seat, &it.lent)) != (seat, &wanted.lent) {
                commands.push(GameCommand::Reseat { player, seat, lent: wanted.lent.clone() });
            }
        }
        commands
    }

    /// Removes each member who is leaving and has no queued commands, and returns their leave
    /// commands. `queued` gives the issuer of each queued command.
    pub(super) fn leaves(&mut self, queued: impl Iterator<Item = Issuer>) -> Vec<GameCommand> {
        let players = queued.filter_map(|issuer| match issuer {
            Issuer::Player(id) => Some(id),
            _ => None,
        });
        let waiting: BTreeSet<_> = players.collect();
        let waits = |id| waiting.contains(&id);
        let gone = self.members.extract_if(.., |&id, member| member.leaving && !waits(id));
        gone.map(|(id, _)| GameCommand::Leave(id)).collect()
    }
}
