//! Finding the host: at first, again after a loss, or in one of the other players.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Game, HostState};
use phalanx_transport::{Address, LinkId};

use super::Following;
use crate::host::Mandate;
use crate::lobby::MemberId;
use crate::message::{Application, Holding, Plea, ToClient};
use crate::station::Heard;
use crate::{Event, Failure, PublicKey, Stage};

/// After this much silence a client starts to call. Calls bind it to nothing, and its link stays
/// open beside them.
pub(super) const CALL_AFTER: Duration = Duration::from_secs(1);
/// After this much it takes the host for lost.
const LOST_AFTER: Duration = Duration::from_secs(3);
/// After this much its user is offered a way out.
const STRANDED_AFTER: Duration = Duration::from_secs(10);
/// How much later each player is called than the one before in the succession.
const STAGGER: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(500);
/// How long it looks for a host that has already ended the match.
const PATIENCE_AFTER_THE_END: Duration = Duration::from_secs(15);

pub(super) struct Search {
    /// When the host was last heard.
    since: Duration,
    /// The player to whom the host has handed over. They are called as the host.
    pub(super) heir: Option<MemberId>,
    /// By the player who is called, or `None` for the host.
    calls: BTreeMap<Option<MemberId>, Call>,
    /// Why the link closed, or what the last refusal said.
    cause: String,
    has_told_of_loss: bool,
    has_offered: bool,
}

enum Call {
    Open { link: LinkId, addresses: Vec<Address>, answered_by: Option<PublicKey> },
    Resting { until: Duration },
}

impl Search {
    pub(super) fn new(since: Duration) -> Self {
        Self {
            since,
            heir: None,
            calls: BTreeMap::new(),
            cause: "it went silent".into(),
            has_told_of_loss: false,
            has_offered: false,
        }
    }

    /// From when this client may stand or vote.
    pub(super) fn lost_at(&self) -> Duration {
        self.since + LOST_AFTER
    }

    /// The player at the end of a call.
    pub(super) fn callee(&self, link: LinkId) -> Option<MemberId> {
        self.target(link)?.or(self.heir)
    }

    fn target(&self, link: LinkId) -> Option<Option<MemberId>> {
        self.calls.iter().find(|(_, call)| call.link() == Some(link)).map(|(&target, _)| target)
    }
}

impl Call {
    fn link(&self) -> Option<LinkId> {
        if let Self::Open { link, .. } = self { Some(*link) } else { None }
    }
}

impl<G: Game> Following<G> {
    /// Whether another player could take over.
    pub(super) fn can_migrate(&self) -> bool {
        self.lobby.stage == Stage::Playing && self.lobby.charter.migrates
    }

    pub(super) fn look_for_host(&mut self, now: Duration) -> Result<(), Failure> {
        let link = self.link.and_then(|link| self.station.links.get(link));
        match (link.map(|link| link.channel.silence(now)), &self.search) {
            _ if self.mandate.is_some() || self.leaving.is_some() => return Ok(()),
            (Some(silence), None) if silence >= CALL_AFTER => {
                self.search = Some(Search::new(now - silence))
            }
            // Once the host has this client's plea, it is about to close the old link.
            (Some(silence), Some(search)) if silence < CALL_AFTER => {
                if !matches!(search.calls.get(&None), Some(Call::Open { answered_by: Some(_), .. }))
                {
                    self.end_search(now, Some(Event::Reconnected));
                }
                return Ok(());
            }
            _ => {}
        }
        let (has_seen_it_out, is_member) = (self.has_seen_it_out(), self.me.is_some());
        let Some(search) = &mut self.search else { return Ok(()) };
        let (waited, reconnect) = (now - search.since, self.terms.reconnect);
        if !is_member && waited >= self.terms.timeout {
            return Err(Failure::Unreachable(self.terms.timeout));
        } else if has_seen_it_out && waited >= PATIENCE_AFTER_THE_END.min(reconnect) {
            self.end(now, None);
            return Ok(());
        } else if is_member && waited >= reconnect && !self.election.is_under_way() {
            let cause = &search.cause;
            return Err(Failure::HostLost(format!(
                "{cause}, and no host was found in {reconnect:?}"
            )));
        }
        for (after, has_told, event) in [
            (LOST_AFTER, &mut search.has_told_of_loss, Event::CutOff),
            (STRANDED_AFTER, &mut search.has_offered, Event::Stranded),
        ] {
            if is_member && waited >= after && !std::mem::replace(has_told, true) {
                self.station.events.push_back(event);
            }
        }
        self.make_calls(now);
        Ok(())
    }

    fn has_seen_it_out(&self) -> bool {
        self.stream.as_ref().is_some_and(|it| it.is_over && it.is_playable)
            && self.playout.held() == 0
    }

    fn make_calls(&mut self, now: Duration) {
        let Some(search) = &self.search else { return };
        let others = self
            .lobby
            .succession
            .iter()
            .filter(|&&id| Some(id) != self.me && Some(id) != search.heir);
        let count = (now - search.since).checked_sub(CALL_AFTER).filter(|_| self.can_migrate());
        let count = count.map_or(0, |time| 1 + time.div_duration_f64(STAGGER) as usize);
        // A voter that went back to the old host would leave its candidate with a false count.
        let host = (!self.election.has_pledged()).then_some(None);
        let is_due = |target: &Option<MemberId>| match search.calls.get(target) {
            Some(Call::Resting { until }) => now >= *until,
            call => call.is_none(),
        };
        let due: Vec<_> =
            host.into_iter().chain(others.take(count).copied().map(Some)).filter(is_due).collect();
        for target in due {
            let (addresses, key) =
                target.map_or_else(|| self.host.clone(), |id| self.whereabouts(id));
            let link = self.station.call(addresses.clone(), key, self.plea());
            let call = Call::Open { link, addresses, answered_by: None };
            self.search.as_mut().map(|search| search.calls.insert(target, call));
        }
    }

    /// A player whom the host sees on its own machine is, from here, where the host is.
    fn whereabouts(&self, id: MemberId) -> (Vec<Address>, Option<PublicKey>) {
        let Some(card) = self.lobby.by_id(id) else { return (Vec::new(), None) };
        let place = |address: &Address| match (address, self.host.0.first()) {
            (Address::Udp(own), Some(Address::Udp(host))) if own.ip().is_loopback() => {
                Address::Udp((host.ip(), own.port()).into())
            }
            _ => address.clone(),
        };
        (card.addresses.iter().take(2).map(place).collect(), card.who.map(|(key, _)| key))
    }

    fn plea(&self) -> Plea {
        let (profile, terms, stream) = (&self.station.profile, &self.terms, self.stream.as_ref());
        Plea::Join(Application {
            name: profile.name.clone().unwrap_or_default(),
            is_lasting: profile.is_lasting,
            process: profile.process,
            wish: terms.wish,
            is_ready: terms.is_ready,
            repair: terms.repair,
            last_step: terms.last_step,
            build: Build::current(self.workers.threads(), Vec::new()),
            can_host: profile.staff.is_some(),
            holding: Holding {
                reign: stream.map(|stream| stream.reign),
                last_turn: stream.filter(|it| it.is_playable).map(|it| it.log.last()),
                has_state: self.replica.is_some(),
            },
        })
    }

    pub(super) fn hear_call(
        &mut self,
        now: Duration,
        link: LinkId,
        heard: Heard,
    ) -> Result<(), Failure> {
        let has_seen_it_out = self.has_seen_it_out();
        let Some(search) = &mut self.search else { return Ok(()) };
        let Some(target) = search.target(link) else { return Ok(()) };
        let is_host = target.is_none() && search.heir.is_none();
        match heard {
            Heard::Answered(key) => {
                if let Some(Call::Open { answered_by, .. }) = search.calls.get_mut(&target) {
                    *answered_by = Some(key);
                }
            }
            Heard::FromCallee(ToClient::Welcome(me)) => self.follow(now, target, me),
            Heard::FromCallee(message) => self.hear_candidate(link, message),
            Heard::Failed(Failure::Refused(_)) if is_host && has_seen_it_out => self.end(now, None),
            Heard::Failed(failure)
                if is_host && (self.me.is_none() || matches!(failure, Failure::Refused(_))) =>
            {
                return Err(failure);
            }
            Heard::Failed(_) | Heard::Lost(_) => {
                if let (Heard::Failed(failure), true) = (&heard, is_host) {
                    search.cause = failure.to_string();
                }
                self.hang_up(now, link);
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends a call, to make it again in a moment.
    pub(super) fn hang_up(&mut self, now: Duration, link: LinkId) {
        self.station.close(now, link, "it hung up");
        self.election.forget_candidate(link);
        if let Some(search) = &mut self.search
            && let Some(target) = search.target(link)
        {
            search.calls.insert(target, Call::Resting { until: now + RETRY });
        }
    }

    /// Stops listening to the old host, unless that is who is at the end of `spared`.
    pub(super) fn forsake_host(&mut self, now: Duration, spared: Option<LinkId>) {
        self.drop_link(now, "it went silent");
        let call = self.search.as_ref().and_then(|search| search.calls.get(&None)?.link());
        call.filter(|_| call != spared).into_iter().for_each(|link| self.hang_up(now, link));
    }

    /// Takes whoever has welcomed this client as its host.
    fn follow(&mut self, now: Duration, target: Option<MemberId>, me: MemberId) {
        // One that is leaving has nothing to say on a new link, so the old one's end is its own.
        self.drop_link(now, "a newer link replaces it");
        let Some(search) = self.search.as_mut().filter(|_| !self.has_ended) else { return };
        let Some(Call::Open { link, addresses, answered_by }) = search.calls.remove(&target) else {
            return;
        };
        let successor = target.or(search.heir).and_then(|id| self.lobby.by_id(id));
        let news = match successor {
            Some(card) => Event::NewHost { name: card.name.clone(), is_local: false },
            None => Event::Reconnected,
        };
        self.station.stats.migrations += u64::from(successor.is_some());
        self.station.stats.reconnects += u64::from(self.me.replace(me).is_some());
        self.end_search(now, Some(news));
        (self.link, self.host) = (Some(link), (addresses, answered_by));
        self.playout.change_link();
    }

    /// A user who has not been told of the loss need not hear that the same host is back.
    pub(super) fn end_search(&mut self, now: Duration, news: Option<Event<G>>) {
        let Some(search) = self.search.take() else { return };
        for link in search.calls.values().filter_map(Call::link) {
            self.station.close(now, link, "it has a host");
        }
        self.stand_down(now);
        let matters =
            |news: &Event<G>| search.has_told_of_loss || !matches!(news, Event::Reconnected);
        self.station.events.extend(news.filter(matters));
    }

    pub(super) fn drop_link(&mut self, now: Duration, reason: &str) {
        if let Some(link) = self.link {
            self.station.close(now, link, reason);
            self.lose_link(now, reason.to_owned());
        }
    }

    pub(super) fn lose_link(&mut self, now: Duration, reason: String) {
        (self.link, self.loading, self.pinned, self.outbox.is_open) = (None, None, None, false);
        if self.leaving.is_some() {
            return self.end(now, None);
        }
        self.search.get_or_insert_with(|| Search::new(now)).cause = reason;
    }

    pub(super) fn hear_handover(
        &mut self,
        now: Duration,
        successor: MemberId,
        state: Option<HostState>,
    ) {
        self.end_search(now, None);
        self.drop_link(now, "the host quit");
        if Some(successor) == self.me && self.can_host() {
            self.accede(now, Mandate::Handed(state.unwrap_or_default()));
        } else if Some(successor) != self.me {
            self.host = self.whereabouts(successor);
            self.search.iter_mut().for_each(|search| search.heir = Some(successor));
        }
    }
}
