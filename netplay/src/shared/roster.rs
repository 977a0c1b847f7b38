//! A host's list of its members.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use phalanx_engine::{Checksum, MAX_COMMAND_BYTES, Occupant, Person, PlayerId};
use phalanx_transport::LinkId;

use super::JoinRequest;
use crate::api::MemberId;
use crate::connection::RateLimiter;
use crate::{Condition, Member, PublicKey};

/// The most remote peers in a match, spectators included.
pub const MAX_PEERS: usize = 64;

/// What one member may send: a rate for each second, and a burst.
const COMMANDS: (f64, u32) = (500.0, 1024);
const COMMAND_BYTES: (f64, u32) = (64.0 * 1024.0, 4 * MAX_COMMAND_BYTES as u32);
const CONTROLS: (f64, u32) = (4.0, 20);

#[derive(Default)]
pub(crate) struct Roster {
    entries: BTreeMap<MemberId, Entry>,
    next_id: u32,
    /// The host's own player. A dedicated host has none.
    pub(crate) local: Option<MemberId>,
}

pub(crate) struct Entry {
    /// What the lobby shows of them.
    pub(crate) member: Member,
    /// Their id in the simulation, once the match has started.
    pub(crate) player: Option<PlayerId>,
    /// It is `None` for the host's own player, and for a bot.
    pub(crate) remote: Option<Box<Remote>>,
}

/// A member on another machine. It is kept when their link is lost.
pub(crate) struct Remote {
    pub(crate) link: Option<LinkId>,
    /// When their last link closed, and why.
    pub(crate) lost: (Duration, String),
    /// The request that they last called with.
    pub(crate) request: JoinRequest,
    /// The port of their own socket.
    pub(crate) port: u16,
    /// Whether their machine has loaded this match.
    pub(crate) has_state: bool,
    /// The steps and checksums that they last reported, for the report of anybody's desync.
    pub(crate) reported: VecDeque<(u64, Checksum)>,
    /// Their last step, once they have said on this link that they are leaving.
    pub(crate) leaves_after: Option<u64>,
    /// Whether they have had this match's results, or came too late for it.
    pub(crate) is_done: bool,
    pub(crate) commands: RateLimiter,
    pub(crate) command_bytes: RateLimiter,
    pub(crate) controls: RateLimiter,
}

impl Roster {
    pub(crate) fn new_id(&mut self) -> MemberId {
        let id = MemberId(self.next_id);
        self.next_id = self.next_id.wrapping_add(1);
        id
    }

    /// Makes sure that no new member gets this id or a lower one.
    pub(crate) fn reserve(&mut self, id: MemberId) {
        self.next_id = self.next_id.max(id.0.saturating_add(1));
    }

    /// Adds a member with no seat and no link. A bot has no `who`.
    pub(crate) fn add(
        &mut self,
        id: MemberId,
        name: String,
        who: Option<(PublicKey, Person)>,
        has_stored_key: bool,
    ) -> &mut Entry {
        // The match remembers each person's seat. A key that ends with its process would only fill
        // that memory, and make two runs of one seed differ.
        let occupant = match who {
            Some((_, person)) if has_stored_key => Occupant::Person(person),
            Some(_) => Occupant::Guest,
            None => Occupant::Bot,
        };
        self.insert(Member {
            name,
            seat: None,
            lent: Vec::new(),
            is_ready: true,
            is_host: false,
            condition: Condition::Fine,
            is_streaming: false,
            id,
            occupant,
            who,
            addresses: Vec::new(),
        })
    }

    pub(crate) fn insert(&mut self, member: Member) -> &mut Entry {
        self.reserve(member.id);
        let place = self.entries.entry(member.id);
        place.insert_entry(Entry { member, player: None, remote: None }).into_mut()
    }

    pub(crate) fn remove(&mut self, id: MemberId) -> Option<Entry> {
        self.entries.remove(&id)
    }

    pub(crate) fn ids(&self) -> Vec<MemberId> {
        self.entries.keys().copied().collect()
    }

    /// The members on other machines.
    pub(crate) fn remote_ids(&self) -> Vec<MemberId> {
        self.iter().filter(|it| it.remote.is_some()).map(|it| it.member.id).collect()
    }

    /// Every member, in the order that they joined.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.values()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.values_mut()
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.iter().map(|entry| &entry.member)
    }

    pub(crate) fn get(&self, id: MemberId) -> Option<&Entry> {
        self.entries.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: MemberId) -> Option<&mut Entry> {
        self.entries.get_mut(&id)
    }

    /// # Panics
    /// If there is no such member.
    pub(crate) fn member(&self, id: MemberId) -> &Member {
        &self.entries[&id].member
    }

    /// # Panics
    /// If there is no such member.
    pub(crate) fn entry_mut(&mut self, id: MemberId) -> &mut Entry {
        self.get_mut(id).expect("they are a member")
    }

    pub(crate) fn name(&self, id: MemberId) -> String {
        self.member(id).name.clone()
    }

    pub(crate) fn remote(&self, id: MemberId) -> Option<&Remote> {
        self.get(id)?.remote.as_deref()
    }

    /// # Panics
    /// If there is no such member on another machine.
    pub(crate) fn remote_mut(&mut self, id: MemberId) -> &mut Remote {
        self.entry_mut(id).remote.as_mut().expect("they are on another machine")
    }

    pub(crate) fn link(&self, id: MemberId) -> Option<LinkId> {
        self.remote(id)?.link
    }

    pub(crate) fn local_player(&self) -> Option<PlayerId> {
        self.get(self.local?)?.player
    }
}

impl Entry {
    pub(crate) fn link(&self) -> Option<LinkId> {
        self.remote.as_ref()?.link
    }

    /// Whether this is a person with that seat, who is either connected or expected back.
    pub(crate) fn is_person_in(&self, seat: u16) -> bool {
        self.member.seat == Some(seat) && !self.member.is_bot()
    }

    pub(crate) fn is_away(&self) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.link.is_none())
    }

    /// Their id in the simulation, if they are connected and this match is still on for them.
    pub(crate) fn connected_player(&self) -> Option<PlayerId> {
        self.remote.as_ref().filter(|it| it.link.is_some() && !it.is_done).and(self.player)
    }
}

impl Remote {
    /// A member who has no link yet.
    pub(crate) fn new(now: Duration, request: JoinRequest) -> Box<Self> {
        Box::new(Self {
            link: None,
            lost: (now, "it did not find the new host".into()),
            request,
            port: 0,
            has_state: false,
            reported: VecDeque::new(),
            leaves_after: None,
            is_done: false,
            commands: RateLimiter::new(COMMANDS),
            command_bytes: RateLimiter::new(COMMAND_BYTES),
            controls: RateLimiter::new(CONTROLS),
        })
    }
}
