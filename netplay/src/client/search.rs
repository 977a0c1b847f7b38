//! Finding the host: at first, again after a loss, or in one of the other players.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Game, HostState};
use phalanx_transport::LinkId;

use super::Following;
use super::calls::Call;
use crate::host::Mandate;
use crate::lobby::MemberId;
use crate::lobby_updates::LobbyParts;
use crate::migration::{Endpoint, Referral};
use crate::text::printable;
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
    /// What that successor is called, even if it is no member that this client knows.
    successor_name: Option<String>,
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
            successor_name: None,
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
    /// Whether another player could take over. One who has had the results has no more to say.
    pub(super) fn can_migrate(&self) -> bool {
        self.lobby.stage == Stage::Playing && self.lobby.charter.migrates && self.finished.is_none()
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
        let (is_done, is_member) =
            (self.has_seen_it_out() || self.is_at_own_end(), self.me.is_some());
        let Some(search) = &mut self.search else { return Ok(()) };
        let (waited, reconnect) = (now - search.since, self.settings.reconnect);
        if !is_member && waited >= self.settings.timeout {
            return Err(Failure::Unreachable(self.settings.timeout));
        } else if is_done && waited >= PATIENCE_AFTER_THE_END.min(reconnect) {
            self.end_without_farewell(now);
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
        // One that is quitting has nothing to say on a new link, so the old one's end is its own.
        self.drop_link(now, "a newer link replaces it");
        let Some(search) = self.search.as_mut().filter(|_| !self.has_ended) else { return };
        let Some(Call::Open { link, addresses, answered_by }) = search.calls.remove(&target) else {
            return;
        };
        let successor = match target {
            Some(id) => self.lobby.by_id(id).map(|card| card.name.clone()),
            None => search.successor_name.take(),
        };
        let news = match &successor {
            Some(name) => Event::NewHost {
                name: name.clone(),
                is_local: false,
                address: addresses.first().cloned(),
            },
            None => Event::Reconnected,
        };
        self.station.stats.migrations += u64::from(successor.is_some());
        self.station.stats.reconnects += u64::from(self.me.replace(me).is_some());
        self.end_search(now, Some(news));
        (self.link, self.host) = (Some(link), (addresses, answered_by));
        (self.lobby_parts, self.acknowledged) = (LobbyParts::default(), None);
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
        // One that is at its last step needs a host to confirm that.
        if self.leaving.take().is_some() && self.is_quitting {
            return self.end_without_farewell(now);
        }
        self.search.get_or_insert_with(|| Search::new(now)).cause = reason;
    }

    pub(super) fn hear_handover(
        &mut self,
        now: Duration,
        successor: Referral,
        state: Option<HostState>,
    ) {
        if successor.member != self.me {
            return self.hear_replaced(now, successor);
        }
        self.end_search(now, None);
        self.drop_link(now, "the host quit");
        if self.can_host() {
            self.accede(now, Mandate::Handed(state.unwrap_or_default()));
        }
    }

    /// Leaves the host, and calls its successor instead.
    pub(super) fn hear_replaced(&mut self, now: Duration, successor: Referral) {
        self.end_search(now, None);
        self.drop_link(now, "the host quit");
        let Endpoint { key, addresses } = successor.endpoint.seen_through(self.host.0.first());
        self.host = (addresses, Some(key));
        // The two sides of a split can each have given one id to another newcomer.
        let heir = successor.member.filter(|&id| self.has_key(id, key));
        if let Some(search) = &mut self.search {
            (search.heir, search.successor_name) = (heir, Some(printable(&successor.name)));
        }
    }
}
