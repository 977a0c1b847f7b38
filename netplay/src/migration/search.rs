//! The calls that a client makes to find a host: when it first joins, after it loses its link, and
//! when another player may take over.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::{Address, LinkId};

use super::calls::{Calls, Destination};
use super::claim::Endpoint;
use crate::api::MemberId;
use crate::shared::{ClientCtx, JoinRequest, Profile};
use crate::{Event, Failure, PublicKey};

/// After this much silence a client starts to call. A call commits it to nothing, and its link
/// stays open meanwhile.
pub(super) const CALL_AFTER: Duration = Duration::from_secs(1);
/// After this much silence the client treats the host as lost.
const LOST_AFTER: Duration = Duration::from_secs(3);
/// After this much silence the user is offered the choice to save or to go on alone.
const NOT_FOUND_AFTER: Duration = Duration::from_secs(10);
/// How long a client that has run its last step looks for a host to confirm it.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(15);
/// How much later each player is called than the one before in the succession.
const STAGGER: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(500);

/// Whom a call is to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    Host,
    Player(MemberId),
}

#[derive(Default)]
pub(super) struct Search {
    /// When the host was last heard.
    since: Duration,
    /// The player to whom the host has handed over, who is now called as the host.
    pub(super) successor_id: Option<MemberId>,
    /// The name of that successor, even if it is no member that this client knows.
    pub(super) successor_name: Option<String>,
    /// Why the link closed, or why the last call failed.
    pub(super) cause: String,
    pub(super) calls: Calls<Callee>,
    /// Newer addresses of players, which other peers have given.
    hints: BTreeMap<MemberId, Address>,
    /// How long the search had lasted when its user was last kept informed.
    reported: Duration,
}

impl Search {
    pub(super) fn new(since: Duration) -> Self {
        Self { since, cause: "it went silent".into(), ..Self::default() }
    }

    /// The time from which this client may be a candidate, or vote.
    pub(super) fn lost_at(&self) -> Duration {
        self.since + LOST_AFTER
    }

    /// Whether the user has been told that the host is lost.
    pub(super) fn has_told_of_loss(&self) -> bool {
        self.reported >= LOST_AFTER
    }

    /// The player at the other end of a call.
    pub(super) fn player_at(&self, link: LinkId) -> Option<MemberId> {
        match self.calls.callee(link)? {
            Callee::Player(id) => Some(id),
            Callee::Host => self.successor_id,
        }
    }

    /// The key of a callee who has answered.
    pub(super) fn key_of<G: Game>(&self, cx: &ClientCtx<G>, callee: Callee) -> Option<PublicKey> {
        cx.local.net.link(self.calls.to(&callee)?.0)?.callee_key()
    }

    /// Tells the user how the search is going, and fails once it has taken too long. A client that
    /// `is_done` has run its last step.
    pub(super) fn check_time<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        is_done: bool,
        is_electing: bool,
    ) -> Result<(), Failure> {
        let (waited, Profile { timeout, reconnect, .. }) = (cx.now - self.since, &cx.local.profile);
        if cx.me.is_none() {
            return if waited >= *timeout { Err(Failure::Unreachable(*timeout)) } else { Ok(()) };
        }
        if is_done && waited >= CONFIRMATION_TIMEOUT
            || waited >= *reconnect && (is_done || !is_electing)
        {
            let reason = format!("{}, and no host was found in {reconnect:?}", self.cause);
            return Err(Failure::HostLost(reason));
        }
        let before = std::mem::replace(&mut self.reported, waited);
        let has_passed = |time| before < time && time <= waited;
        cx.local.events.extend(has_passed(LOST_AFTER).then_some(Event::Reconnecting));
        cx.local.events.extend(has_passed(NOT_FOUND_AFTER).then_some(Event::NoHostFound));
        Ok(())
    }

    /// Makes the calls that are due: to the host if it `may_call_host`, and to one more of
    /// the `players` with each [`STAGGER`].
    pub(super) fn make_calls<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        host: &Destination,
        may_call_host: bool,
        players: &[MemberId],
        request: &JoinRequest,
    ) {
        if may_call_host && self.calls.is_due(cx.now, &Callee::Host) {
            self.calls.dial(&mut cx.local.net, Callee::Host, host.clone(), request);
        }
        let (not_called, mut call_at) = ([cx.me, self.successor_id], self.since + CALL_AFTER);
        for &id in players.iter().filter(|&&id| !not_called.contains(&Some(id))) {
            if cx.now >= call_at
                && self.calls.is_due(cx.now, &Callee::Player(id))
                && let Some(to) = self.locate(cx, host, id)
            {
                self.calls.dial(&mut cx.local.net, Callee::Player(id), to, request);
            }
            call_at += STAGGER;
        }
    }

    /// Where to call a player. A spectator does not know until that player has called it.
    fn locate<G: Game>(
        &self,
        cx: &ClientCtx<G>,
        host: &Destination,
        id: MemberId,
    ) -> Option<Destination> {
        let mut player = Endpoint::of(cx.lobby.by_id(id)?)?.seen_through(host.addresses.first());
        if let Some(hint) = self.hints.get(&id).filter(|hint| !player.addresses.contains(hint)) {
            player.addresses.truncate(1);
            player.addresses.push(hint.clone());
        }
        (!player.addresses.is_empty()).then(|| player.into())
    }

    /// Calls a player at this address too. Whoever answers there must still have that player's key.
    pub(super) fn add_hint<G: Game>(&mut self, cx: &mut ClientCtx<G>, id: MemberId, at: Address) {
        if let Some((link, dialled)) = self.calls.to(&Callee::Player(id))
            && !dialled.contains(&at)
            && self.key_of(cx, Callee::Player(id)).is_none()
        {
            self.hang_up(cx, link);
        }
        self.hints.insert(id, at);
    }

    /// Ends a call, to make it again in a moment.
    pub(super) fn hang_up<G: Game>(&mut self, cx: &mut ClientCtx<G>, link: LinkId) {
        self.calls.hang_up(&mut cx.local.net, link, cx.now + RETRY);
    }
}
