//! The calls that a client makes to find a host: when it first joins, after it loses its link, and
//! when another player may take over.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::{Address, LinkId};

use super::claim::Endpoint;
use crate::api::MemberId;
use crate::connection::Message;
use crate::shared::{ClientCtx, JoinRequest};
use crate::{Event, Failure, PublicKey};

/// After this much silence a client starts to call. A call commits it to nothing, and its link
/// stays open meanwhile.
pub(super) const CALL_AFTER: Duration = Duration::from_secs(1);
/// After this much silence the client treats the host as lost.
const LOST_AFTER: Duration = Duration::from_secs(3);
/// After this much silence the user is offered the choice to save or to go on alone.
const STRANDED_AFTER: Duration = Duration::from_secs(10);
/// How long a client that has run its last step looks for a host to confirm it.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(15);
/// How much later each player is called than the one before in the succession.
const STAGGER: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(500);

/// Where a host is, and its key once that is known.
#[derive(Clone)]
pub(super) struct HostAddress {
    pub(super) addresses: Vec<Address>,
    pub(super) key: Option<PublicKey>,
}

/// Whom a call is to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    Host,
    Player(MemberId),
}

pub(super) struct Search {
    /// When the host was last heard.
    since: Duration,
    /// The player to whom the host has handed over, who is now called as the host.
    pub(super) successor_id: Option<MemberId>,
    /// The name of that successor, even if it is no member that this client knows.
    pub(super) successor_name: Option<String>,
    /// Why the link closed, or why the last call failed.
    pub(super) cause: String,
    calls: BTreeMap<Callee, Call>,
    /// Newer addresses of players, which other peers have given.
    hints: BTreeMap<MemberId, Address>,
    has_told_of_loss: bool,
    has_told_of_stranding: bool,
}

enum Call {
    /// The key in `to` is set once the callee has proved it.
    Open {
        link: LinkId,
        to: HostAddress,
    },
    WaitingToRetry {
        until: Duration,
    },
}

impl Call {
    fn link(&self) -> Option<LinkId> {
        if let Self::Open { link, .. } = self { Some(*link) } else { None }
    }
}

impl Search {
    pub(super) fn new(since: Duration) -> Self {
        Self {
            since,
            successor_id: None,
            successor_name: None,
            cause: "it went silent".into(),
            calls: BTreeMap::new(),
            hints: BTreeMap::new(),
            has_told_of_loss: false,
            has_told_of_stranding: false,
        }
    }

    /// The time from which this client may be a candidate, or vote.
    pub(super) fn lost_at(&self) -> Duration {
        self.since + LOST_AFTER
    }

    pub(super) fn callee(&self, link: LinkId) -> Option<Callee> {
        self.calls.iter().find(|(_, call)| call.link() == Some(link)).map(|(&callee, _)| callee)
    }

    /// The player at the other end of a call.
    pub(super) fn player_at(&self, link: LinkId) -> Option<MemberId> {
        match self.callee(link)? {
            Callee::Player(id) => Some(id),
            Callee::Host => self.successor_id,
        }
    }

    pub(super) fn call_to_host(&self) -> Option<LinkId> {
        self.calls.get(&Callee::Host)?.link()
    }

    pub(super) fn has_answered(&self, callee: Callee) -> bool {
        matches!(self.calls.get(&callee), Some(Call::Open { to, .. }) if to.key.is_some())
    }

    /// Tells the user how the search is going, and fails once it has taken too long. A client that
    /// `is_done` has run its last step.
    pub(super) fn check_time<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        is_done: bool,
        is_electing: bool,
    ) -> Result<(), Failure> {
        let (waited, timeout, reconnect) =
            (cx.now - self.since, cx.settings.timeout, cx.settings.reconnect);
        if cx.me.is_none() {
            return if waited >= timeout { Err(Failure::Unreachable(timeout)) } else { Ok(()) };
        }
        if is_done && waited >= CONFIRMATION_TIMEOUT.min(reconnect)
            || waited >= reconnect && !is_electing
        {
            return Err(Failure::HostLost(format!(
                "{}, and no host was found in {reconnect:?}",
                self.cause
            )));
        }
        for (after, has_told, event) in [
            (LOST_AFTER, &mut self.has_told_of_loss, Event::Reconnecting),
            (STRANDED_AFTER, &mut self.has_told_of_stranding, Event::NoHostFound),
        ] {
            if waited >= after && !std::mem::replace(has_told, true) {
                cx.local.emit(event);
            }
        }
        Ok(())
    }

    /// Makes the calls that are due: to the host if it `may_call_host`, and to one more of
    /// the `players` with each [`STAGGER`].
    pub(super) fn make_calls<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        host: &HostAddress,
        may_call_host: bool,
        players: &[MemberId],
        request: &JoinRequest,
    ) {
        let count = (cx.now - self.since)
            .checked_sub(CALL_AFTER)
            .map_or(0, |time| 1 + time.div_duration_f64(STAGGER) as usize);
        let (me, successor_id) = (cx.me, self.successor_id);
        let others =
            players.iter().filter(|&&id| Some(id) != me && Some(id) != successor_id).take(count);
        for callee in may_call_host
            .then_some(Callee::Host)
            .into_iter()
            .chain(others.map(|&id| Callee::Player(id)))
        {
            let to = match (self.calls.get(&callee), callee) {
                (Some(Call::Open { .. }), _) => None,
                (Some(Call::WaitingToRetry { until }), _) if cx.now < *until => None,
                (_, Callee::Host) => Some(host.clone()),
                (_, Callee::Player(id)) => self.address_of(cx, host, id),
            };
            if let Some(HostAddress { addresses, key }) = to {
                let link = cx.local.net.call(addresses.clone(), key, request.to_bytes());
                self.calls
                    .insert(callee, Call::Open { link, to: HostAddress { addresses, key: None } });
            }
        }
    }

    /// Where to call a player. A spectator does not know until that player has called it.
    fn address_of<G: Game>(
        &self,
        cx: &ClientCtx<G>,
        host: &HostAddress,
        id: MemberId,
    ) -> Option<HostAddress> {
        let Endpoint { key, mut addresses } =
            Endpoint::of(cx.lobby.by_id(id)?)?.seen_through(host.addresses.first());
        if let Some(hint) = self.hints.get(&id).filter(|hint| !addresses.contains(hint)) {
            addresses.truncate(1);
            addresses.push(hint.clone());
        }
        (!addresses.is_empty()).then_some(HostAddress { addresses, key: Some(key) })
    }

    /// Calls a player at this address too. Whoever answers there must still have that player's key.
    pub(super) fn add_hint<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        id: MemberId,
        address: Address,
    ) {
        let stale = match self.calls.get(&Callee::Player(id)) {
            Some(Call::Open { link, to })
                if to.key.is_none() && !to.addresses.contains(&address) =>
            {
                Some(*link)
            }
            _ => None,
        };
        self.hints.insert(id, address);
        stale.into_iter().for_each(|link| self.hang_up(cx, link));
    }

    pub(super) fn on_answered(&mut self, link: LinkId, key: PublicKey) {
        if let Some(Call::Open { to, .. }) =
            self.calls.values_mut().find(|it| it.link() == Some(link))
        {
            to.key = Some(key);
        }
    }

    /// Ends a call, to make it again in a moment.
    pub(super) fn hang_up<G: Game>(&mut self, cx: &mut ClientCtx<G>, link: LinkId) {
        cx.local.net.close(cx.now, link, "it hung up");
        if let Some(callee) = self.callee(link) {
            self.calls.insert(callee, Call::WaitingToRetry { until: cx.now + RETRY });
        }
    }

    /// Removes a call from the search, because its callee has admitted this client.
    pub(super) fn take_call(&mut self, link: LinkId) -> Option<(Callee, HostAddress)> {
        match self.calls.remove_entry(&self.callee(link)?)? {
            (callee, Call::Open { to, .. }) => Some((callee, to)),
            (_, Call::WaitingToRetry { .. }) => None,
        }
    }

    /// Ends all calls. True if the user has been told that the host is lost.
    pub(super) fn finish<G: Game>(self, cx: &mut ClientCtx<G>) -> bool {
        for link in self.calls.values().filter_map(Call::link) {
            cx.local.net.close(cx.now, link, "it has a host");
        }
        self.has_told_of_loss
    }
}
