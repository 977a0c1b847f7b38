//! Finding the host: at first, again after a loss, or in one of the other players.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Game, HostState};
use phalanx_transport::LinkId;

use super::Following;
use super::calls::Call;
use crate::host::Mandate;
use crate::lobby::MemberId;
use crate::{Event, Failure, Stage};

/// After this much silence a client starts to call. Calls bind it to nothing, and its link stays
/// open beside them.
pub(super) const CALL_AFTER: Duration = Duration::from_secs(1);
/// After this much it takes the host for lost.
const LOST_AFTER: Duration = Duration::from_secs(3);
/// After this much its user is offered a way out.
const STRANDED_AFTER: Duration = Duration::from_secs(10);
/// How long it looks for a host that has already ended the match.
const PATIENCE_AFTER_THE_END: Duration = Duration::from_secs(15);

pub(super) struct Search {
    /// When the host was last heard.
    pub(super) since: Duration,
    /// The player to whom the host has handed over. They are called as the host.
    pub(super) heir: Option<MemberId>,
    /// By the player who is called, or `None` for the host.
    pub(super) calls: BTreeMap<Option<MemberId>, Call>,
    /// Why the link closed, or what the last refusal said.
    pub(super) cause: String,
    has_told_of_loss: bool,
    has_offered: bool,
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

    pub(super) fn target(&self, link: LinkId) -> Option<Option<MemberId>> {
        self.calls.iter().find(|(_, call)| call.link() == Some(link)).map(|(&target, _)| target)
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

    pub(super) fn has_seen_it_out(&self) -> bool {
        self.stream.as_ref().is_some_and(|it| it.is_over && it.is_playable)
            && self.playout.held() == 0
            || self.watching.as_ref().is_some_and(|it| it.is_over)
    }

    /// Stops listening to the old host, unless that is who is at the end of `spared`.
    pub(super) fn forsake_host(&mut self, now: Duration, spared: Option<LinkId>) {
        self.drop_link(now, "it went silent");
        let call = self.search.as_ref().and_then(|search| search.calls.get(&None)?.link());
        call.filter(|_| call != spared).into_iter().for_each(|link| self.hang_up(now, link));
    }

    /// Takes whoever has welcomed this client as its host.
    pub(super) fn follow(&mut self, now: Duration, target: Option<MemberId>, me: MemberId) {
        // One that is leaving has nothing to say on a new link, so the old one's end is its own.
        self.drop_link(now, "a newer link replaces it");
        let Some(search) = self.search.as_mut().filter(|_| !self.has_ended) else { return };
        let Some(Call::Open { link, addresses, answered_by }) = search.calls.remove(&target) else {
            return;
        };
        let successor = target.or(search.heir).and_then(|id| self.lobby.by_id(id));
        let news = match successor {
            Some(card) => Event::NewHost {
                name: card.name.clone(),
                is_local: false,
                address: addresses.first().cloned(),
            },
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
