//! The client's half: it knows where its host is, searches when that is lost, and takes part in
//! elections.

use phalanx_engine::{Game, Refusal, Turn};
use phalanx_transport::{Address, LinkId};

use super::claim::{Claim, Endpoint, Referral};
use super::election::{Election, LocalProgress};
use super::message::{ElectionInfo, ToClient, ToHost};
use super::search::{CALL_AFTER, Callee, HostAddress, Search};
use super::transition::{MigrationReason, PreviousHostInfo};
use crate::api::MemberId;
use crate::connection::Caller;
use crate::shared::{ClientCtx, JoinRequest, Term};
use crate::text::printable;
use crate::{Event, Failure, PublicKey};

pub(crate) struct MigrationClient {
    host: HostAddress,
    info: ElectionInfo,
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
        info: ElectionInfo,
    ) -> Self {
        let (host, search) = (HostAddress { addresses, key }, Some(Search::new(cx.now)));
        Self { host, info, acknowledged: None, search, election: Election::default() }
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

    pub(crate) fn into_parts(self) -> (PreviousHostInfo, Vec<(LinkId, Caller, JoinRequest)>) {
        let old_host = self.host.key.map(|key| Endpoint { key, addresses: self.host.addresses });
        (PreviousHostInfo { info: self.info, old_host }, self.election.into_callers())
    }

    /// Starts a search, because the link to the host has closed.
    pub(crate) fn on_link_lost<G: Game>(&mut self, cx: &mut ClientCtx<G>, reason: String) {
        cx.link = None;
        self.search.get_or_insert_with(|| Search::new(cx.now)).cause = reason;
    }

    /// Starts or ends a search, as the host falls silent or is heard again.
    pub(crate) fn watch_host<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        match (cx.host_silence(), &self.search) {
            (Some(silence), None) if silence >= CALL_AFTER => {
                self.search = Some(Search::new(cx.now - silence))
            }
            // A host that has this client's new request is about to close the old link.
            (Some(silence), Some(search))
                if silence < CALL_AFTER && !search.has_answered(Callee::Host) =>
            {
                let has_told_of_loss = self.end_search(cx);
                cx.local.events.extend(has_told_of_loss.then_some(Event::Reconnected));
            }
            _ => {}
        }
    }

    /// Advances the search for a host. If this client wins an election, it returns the turns that
    /// it lacks.
    pub(crate) fn search<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        request: &JoinRequest,
        local_progress: LocalProgress<'_>,
        is_done: bool,
    ) -> Result<Option<(MigrationReason, Vec<Turn>)>, Failure> {
        let Some(search) = &mut self.search else { return Ok(None) };
        if cx.host_silence().is_none_or(|silence| silence >= CALL_AFTER) {
            search.check_time(cx, is_done, self.election.is_under_way())?;
            let players = if self.info.can_migrate { &self.info.succession[..] } else { &[] };
            // A voter that went back to the old host would leave its candidate with a false count.
            search.make_calls(cx, &self.host, !self.election.has_voted(), players, request);
        }
        let victory = self.election.poll(cx, search, &self.info, local_progress);
        if victory.is_some() {
            self.leave_host(cx, "the host has been replaced");
        }
        Ok(victory)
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
                let Endpoint { key, addresses } =
                    successor.endpoint.seen_through(self.host.addresses.first());
                self.host = HostAddress { addresses, key: Some(key) };
                let search = self.search.insert(Search::new(cx.now));
                // The two sides of a split can each have given one id to a different newcomer.
                search.successor_id = successor.member.filter(|&id| has_key(cx, id, key));
                (search.successor_name, search.cause) =
                    (Some(printable(&successor.name)), "the host quit".into());
            }
            _ => return Err(Failure::HostLost("it sent an unexpected message".into())),
        }
        Ok(None)
    }

    /// Notes that the peer at the other end of a call has proved its key.
    pub(crate) fn on_answered(&mut self, link: LinkId, key: PublicKey) {
        self.search.iter_mut().for_each(|search| search.on_answered(link, key));
    }

    /// Takes the peer that has admitted this client as its host.
    pub(crate) fn on_welcome<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        me: MemberId,
    ) {
        let Some(search) = &mut self.search else { return };
        let Some((callee, host)) = search.take_call(link) else { return };
        let successor = match callee {
            Callee::Player(id) => cx.lobby.by_id(id).map(|member| member.name.clone()),
            Callee::Host => search.successor_name.take(),
        };
        cx.close_link("a newer link replaces it");
        cx.local.stats.migrations += u64::from(successor.is_some());
        cx.local.stats.reconnects += u64::from(cx.me.replace(me).is_some());
        let has_told_of_loss = self.end_search(cx);
        cx.local.events.extend(match successor {
            Some(name) => Some(Event::NewHost {
                name,
                is_local: false,
                address: host.addresses.first().cloned(),
            }),
            None => has_told_of_loss.then_some(Event::Reconnected),
        });
        (cx.link, self.host, self.acknowledged) = (Some(link), host, None);
    }

    /// Takes a message from a peer that this client has called, and that has not admitted it.
    pub(crate) fn on_call_message<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        message: ToClient,
    ) {
        match message {
            _ if self.search.as_ref().is_none_or(|search| search.callee(link).is_none()) => {}
            ToClient::RequestVote(request) => self.election.on_request(link, request),
            ToClient::Release => self.election.forget(link),
            ToClient::Referral(host) => self.add_hint(cx, host.member, host.endpoint),
            _ => {}
        }
    }

    /// Notes that a call has ended. It fails if the host has refused this client, or if the first
    /// call to it has failed.
    pub(crate) fn on_call_ended<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        failure: Option<Failure>,
    ) -> Result<(), Failure> {
        let Some(search) = &mut self.search else { return Ok(()) };
        let Some(callee) = search.callee(link) else { return Ok(()) };
        match failure.filter(|_| callee == Callee::Host && search.successor_id.is_none()) {
            Some(failure) if cx.me.is_none() || matches!(failure, Failure::Refused(_)) => {
                return Err(failure);
            }
            Some(failure) => search.cause = failure.to_string(),
            None => {}
        }
        search.hang_up(cx, link);
        self.election.forget(link);
        Ok(())
    }

    /// A client has called this one, in search of a host.
    pub(crate) fn on_join_request<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        caller: Caller,
        request: JoinRequest,
    ) {
        let mut members = cx.lobby.members.iter().filter(|_| self.info.can_migrate);
        match members.find(|member| member.is_person(caller.key, &request.name)).map(|it| it.id) {
            Some(id) => self.election.add_caller(cx, link, id, caller, request),
            None => cx.local.net.links.refuse(cx.now, link, "this peer is not the host"),
        }
    }

    pub(crate) fn on_caller_message(&mut self, link: LinkId, message: ToHost) {
        self.election.on_voter_message(link, message);
    }

    pub(crate) fn on_caller_lost(&mut self, link: LinkId) {
        self.election.forget(link);
    }

    /// Handles a call from a host. If this client has a host, it refers the caller there. Otherwise
    /// it calls the caller back.
    pub(crate) fn on_claim<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        link: LinkId,
        caller: &Caller,
        claim: &Claim,
    ) {
        if cx.me.is_none() || claim.term.match_id != self.info.term.match_id {
            return cx.local.net.links.refuse(cx.now, link, "this peer is not in that match");
        }
        if let Some(host) = self.referral(cx) {
            return cx.local.net.links.send_last(cx.now, link, &ToClient::Referral(host));
        }
        let addresses = cx
            .local
            .net
            .links
            .get(link)
            .map(|link| link.addresses(caller.port))
            .unwrap_or_default();
        cx.local.net.close(cx.now, link, "it is looking for a host");
        // That player may have been away when this client's succession was made, and so not be in it.
        let is_later = claim.term.epoch > self.info.term.epoch;
        let unlisted = claim.member.filter(|id| !self.info.succession.contains(id));
        self.info.succession.extend(unlisted.filter(|&id| is_later && has_key(cx, id, caller.key)));
        self.add_hint(cx, claim.member, Endpoint { key: caller.key, addresses });
    }

    /// Tells the clients that are calling this one where its host is.
    pub(crate) fn refer_callers<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        if self.election.has_callers()
            && let Some(host) = self.referral(cx)
        {
            self.election.refer_callers(cx, &host);
        }
    }

    /// This client's host, unless it has none.
    fn referral<G: Game>(&self, cx: &ClientCtx<G>) -> Option<Referral> {
        let key = self.host.key.filter(|_| self.search.is_none() && cx.link.is_some())?;
        let member = cx.lobby.members.iter().find(|member| member.is_host);
        Some(Referral {
            member: member.map(|member| member.id),
            name: member.map_or("the host".into(), |member| member.name.clone()),
            endpoint: Endpoint { key, addresses: self.host.addresses.clone() },
        })
    }

    fn add_hint<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        member: Option<MemberId>,
        Endpoint { key, addresses }: Endpoint,
    ) {
        let hint = member.filter(|&id| has_key(cx, id, key)).zip(addresses.into_iter().next());
        if let Some((search, (id, address))) = self.search.as_mut().zip(hint) {
            search.add_hint(cx, id, address);
        }
    }

    fn leave_host<G: Game>(&mut self, cx: &mut ClientCtx<G>, reason: &str) {
        self.end_search(cx);
        cx.close_link(reason);
    }

    /// True if the user has been told that the host is lost.
    fn end_search<G: Game>(&mut self, cx: &mut ClientCtx<G>) -> bool {
        let Some(search) = self.search.take() else { return false };
        self.election.reset(cx);
        search.finish(cx)
    }
}

fn has_key<G: Game>(cx: &ClientCtx<G>, id: MemberId, key: PublicKey) -> bool {
    cx.lobby.by_id(id).and_then(|member| member.who).is_some_and(|(own, _)| own == key)
}
