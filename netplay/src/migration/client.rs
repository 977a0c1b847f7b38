//! The client's half: it knows where its host is, searches when that is lost, and takes part in
//! elections.

use phalanx_engine::{Game, Refusal};
use phalanx_transport::{Address, LinkId};

use super::calls::Destination;
use super::claim::{Claim, Endpoint, Referral};
use super::election::{Election, LocalProgress, MigrationReason, WaitingCaller};
use super::message::{ElectionInfo, ToClient, ToHost};
use super::search::{CALL_AFTER, Callee, Search};
use crate::api::MemberId;
use crate::connection::{Caller, Incoming, parse};
use crate::shared::{ClientCtx, JoinRequest, Term, Welcome};
use crate::text::printable;
use crate::{Event, Failure, Member, PublicKey};

pub(crate) struct MigrationClient {
    pub(super) host: Destination,
    pub(super) info: ElectionInfo,
    /// The electorate that it has last acknowledged on this link.
    acknowledged: Option<u32>,
    search: Option<Search>,
    election: Election,
}

impl MigrationClient {
    /// Starts to call a host.
    pub(crate) fn new<G: Game>(
        cx: &ClientCtx<G>,
        addresses: Vec<Address>,
        key: Option<PublicKey>,
    ) -> Self {
        let (host, search) = (Destination { addresses, key }, Some(Search::new(cx.now)));
        let (info, election) = Default::default();
        Self { host, info, acknowledged: None, search, election }
    }

    pub(crate) fn host_key(&self) -> Option<PublicKey> {
        self.host.key
    }

    /// The term of the last host that has admitted this client.
    pub(crate) fn term(&self) -> Term {
        self.info.term
    }

    pub(crate) fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Takes no part in any election for a match whose results it has had.
    pub(crate) fn end_match(&mut self) {
        self.info.can_migrate = false;
    }

    /// The members who are calling this client, for it to admit as their host.
    pub(crate) fn into_callers(self) -> impl Iterator<Item = (LinkId, WaitingCaller)> {
        self.election.callers.into_iter()
    }

    /// Starts a search, because the link to the host has closed.
    pub(crate) fn on_link_lost<G: Game>(&mut self, cx: &mut ClientCtx<G>, reason: String) {
        cx.link = None;
        self.search.get_or_insert_with(|| Search::new(cx.now)).cause = reason;
    }

    /// Starts or ends a search, as the host falls silent or is heard again.
    pub(crate) fn watch_host<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        let Some(silence) = cx.host_silence() else { return };
        match &self.search {
            None if silence >= CALL_AFTER => self.search = Some(Search::new(cx.now - silence)),
            // A host that has this client's new request is about to close the old link.
            Some(search) if silence < CALL_AFTER && search.key_of(cx, Callee::Host).is_none() => {
                cx.local.events.extend(search.has_told_of_loss().then_some(Event::Reconnected));
                self.end_search(cx, &[]);
            }
            _ => {}
        }
    }

    /// Advances the search for a host. It returns a reason to take over if this client has won an
    /// election.
    pub(crate) fn search<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        request: &JoinRequest,
        progress: LocalProgress<'_>,
        is_done: bool,
    ) -> Result<Option<MigrationReason>, Failure> {
        let Some(search) = &mut self.search else { return Ok(None) };
        if cx.host_silence().is_none_or(|silence| silence >= CALL_AFTER) {
            search.check_time(cx, is_done, self.election.is_under_way())?;
            let players = if self.info.can_migrate { &self.info.succession[..] } else { &[] };
            // A voter that went back to the old host would leave its candidate with a false count.
            search.make_calls(cx, &self.host, !self.election.has_voted(), players, request);
        }
        let victory = self.election.poll(cx, search, &self.info, progress);
        Ok(victory.inspect(|_| self.leave_host(cx, "the host has been replaced")))
    }

    /// Stops the search for a host, so that this client can host the match by itself.
    pub(crate) fn go_on_alone<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        can_host: bool,
    ) -> Result<(), Refusal> {
        if self.search.as_ref().is_none_or(|search| cx.now < search.lost_at()) {
            return Err(Refusal::new("the host is not lost"));
        }
        if !can_host {
            return Err(Refusal::new("this peer has no match that it can host"));
        }
        self.leave_host(cx, "the host has been replaced");
        Ok(())
    }

    /// Takes a message from the host. It returns a reason to take over if that has handed over to
    /// this client.
    pub(crate) fn on_host_message<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        message: ToClient,
        can_host: bool,
    ) -> Result<Option<MigrationReason>, Failure> {
        match message {
            ToClient::ElectionInfo(info) => {
                let serial = info.quorum.serial();
                if self.acknowledged.replace(serial) != Some(serial) {
                    cx.send(&ToHost::HasElectionInfo(serial));
                }
                self.info = info;
            }
            ToClient::Handover { successor, state } if successor.member == cx.me => {
                self.leave_host(cx, "the host quit");
                if can_host {
                    return Ok(Some(MigrationReason::Handover(state.unwrap_or_default())));
                }
                self.on_link_lost(cx, "the host quit".into());
            }
            ToClient::Handover { successor, .. } | ToClient::Replaced(successor) => {
                self.leave_host(cx, "the host quit");
                let search = self.search.insert(Search::new(cx.now));
                // The two sides of a split can each have given one id to a different newcomer.
                search.successor_id = identify(cx, successor.member, successor.endpoint.key);
                search.successor_name = Some(printable(&successor.name));
                search.cause = "the host quit".into();
                self.host = successor.endpoint.seen_through(self.host.addresses.first()).into();
            }
            _ => return Err(Failure::HostLost("it sent an unexpected message".into())),
        }
        Ok(None)
    }

    /// Handles one of the calls of the search. It fails if the host has refused this client, or if
    /// the first call to it has failed.
    pub(crate) fn on_call<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        incoming: Incoming,
    ) -> Result<(), Failure> {
        let Some(search) = &mut self.search else { return Ok(()) };
        let Some(callee) = search.calls.callee(link) else { return Ok(()) };
        let is_to_host = callee == Callee::Host && search.successor_id.is_none();
        match incoming {
            Incoming::Message(bytes) => match (parse(&bytes), parse(&bytes)) {
                (Some(Welcome(me)), _) => drop(self.on_welcome(cx, callee, me)),
                (_, Some(ToClient::RequestVote(request))) => {
                    self.election.on_request(link, request)
                }
                (_, Some(ToClient::Release)) => self.election.forget(link),
                (_, Some(ToClient::Referral(host))) => {
                    self.add_hint(cx, host.member, host.endpoint)
                }
                _ => {}
            },
            Incoming::Failed(failure @ Failure::Refused(_)) if is_to_host => return Err(failure),
            Incoming::Failed(failure) if is_to_host && cx.me.is_none() => return Err(failure),
            Incoming::Failed(_) | Incoming::Lost(_) => {
                if let (Incoming::Failed(failure), true) = (incoming, is_to_host) {
                    search.cause = failure.to_string();
                }
                search.hang_up(cx, link);
                self.election.forget(link);
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the callee that has admitted this client as its host.
    fn on_welcome<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        callee: Callee,
        me: MemberId,
    ) -> Option<()> {
        let search = self.search.as_ref()?;
        let (link, addresses) = search.calls.to(&callee)?;
        let successor = match callee {
            Callee::Player(id) => cx.lobby.by_id(id).map(|member| member.name.clone()),
            Callee::Host => search.successor_name.clone(),
        };
        cx.local.stats.migrations += u64::from(successor.is_some());
        cx.local.stats.reconnects += u64::from(cx.me.replace(me).is_some());
        let address = addresses.first().cloned();
        cx.local.events.extend(match successor {
            Some(name) => Some(Event::NewHost { name, is_local: false, address }),
            None => search.has_told_of_loss().then_some(Event::Reconnected),
        });
        self.host = Destination { addresses: addresses.to_vec(), key: search.key_of(cx, callee) };
        cx.close_link("a newer link replaces it");
        self.end_search(cx, &[callee]);
        (cx.link, self.acknowledged) = (Some(link), None);
        Some(())
    }

    /// Handles a peer that has called this one: a client in search of a host, or a host in search
    /// of its members.
    pub(crate) fn on_caller<G: Game>(&mut self, cx: &mut ClientCtx<G>, link: LinkId, it: Incoming) {
        match it {
            Incoming::Caller(caller) if let Some(claim) = parse(&caller.request) => {
                self.on_claim(cx, link, &caller, &claim)
            }
            Incoming::Caller(caller) if let Some(request) = parse(&caller.request) => {
                self.election.add_caller(cx, &self.info, link, caller, request)
            }
            Incoming::Caller(_) => cx.local.net.refuse(link, "your request is malformed"),
            Incoming::Message(bytes) if let Some(message) = parse(&bytes) => {
                self.election.on_voter_message(link, message)
            }
            Incoming::Lost(_) => self.election.forget(link),
            _ => {}
        }
    }

    /// Handles a call from a host. If this client has a host, it refers the caller there. Otherwise
    /// it calls the caller back.
    fn on_claim<G: Game>(&mut self, cx: &mut ClientCtx<G>, link: LinkId, by: &Caller, it: &Claim) {
        if cx.me.is_none() || it.term.match_id != self.info.term.match_id {
            return cx.local.net.refuse(link, "this peer is not in that match");
        }
        if let Some(host) = self.referral(cx) {
            return cx.local.net.send_last(link, &ToClient::Referral(host));
        }
        cx.local.net.close(link, "it is looking for a host");
        // That player may have been away when this client's succession was made, and so not be in it.
        let is_later = it.term.epoch > self.info.term.epoch;
        let unlisted =
            identify(cx, it.member, by.key).filter(|id| !self.info.succession.contains(id));
        self.info.succession.extend(unlisted.filter(|_| is_later));
        self.add_hint(cx, it.member, Endpoint::of_caller(by));
    }

    /// Tells the clients that are calling this one where its host is. One who was cut off may have
    /// an old address for it.
    pub(crate) fn refer_callers<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        if !self.election.callers.is_empty()
            && let Some(host) = self.referral(cx)
        {
            for (&link, caller) in &mut self.election.callers {
                if std::mem::replace(&mut caller.referred_to, host.member) != host.member {
                    cx.local.net.send(link, &ToClient::Referral(host.clone()));
                }
            }
        }
    }

    /// This client's host, unless it has none.
    fn referral<G: Game>(&self, cx: &ClientCtx<G>) -> Option<Referral> {
        let endpoint =
            self.host.endpoint().filter(|_| self.search.is_none() && cx.link.is_some())?;
        let name = cx.lobby.host().map_or("the host".into(), |member| member.name.clone());
        Some(Referral { member: cx.lobby.host().map(|member| member.id), name, endpoint })
    }

    fn add_hint<G: Game>(&mut self, cx: &mut ClientCtx<G>, member: Option<MemberId>, at: Endpoint) {
        let hint = identify(cx, member, at.key).zip(at.addresses.into_iter().next());
        if let Some((search, (id, address))) = self.search.as_mut().zip(hint) {
            search.add_hint(cx, id, address);
        }
    }

    fn leave_host<G: Game>(&mut self, cx: &mut ClientCtx<G>, reason: &str) {
        self.end_search(cx, &[]);
        cx.close_link(reason);
    }

    /// Ends the search, and all its calls but those that are `kept`.
    fn end_search<G: Game>(&mut self, cx: &mut ClientCtx<G>, kept: &[Callee]) {
        if let Some(mut search) = self.search.take() {
            self.election.reset(cx);
            search.calls.retain(&mut cx.local.net, kept);
        }
    }
}

/// Returns the id that a peer has named, if this client's lobby has that member with this key.
fn identify<G: Game>(cx: &ClientCtx<G>, id: Option<MemberId>, key: PublicKey) -> Option<MemberId> {
    id.filter(|&id| cx.lobby.by_id(id).and_then(Member::key) == Some(key))
}
