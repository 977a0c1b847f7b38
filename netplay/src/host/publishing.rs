//! Keeping everyone's copy of the lobby up to date.

use std::sync::Arc;

use phalanx_engine::Game;

use super::entry::Entry;
use super::{Hosting, Phase, Programme};
use crate::lobby::MemberId;
use crate::lobby_updates::PublishedLobby;
use crate::message::ToClient;
use crate::{Event, Lobby, Stage};

const MAX_PREVIEW_BYTES: usize = 16 << 10;

impl<G: Game> Hosting<G> {
    /// Shows everyone the lobby, if it has changed.
    pub(super) fn publish(&mut self) {
        self.refresh_lobby();
        self.ids().into_iter().for_each(|id| self.send_lobby(id));
    }

    /// Sends a member what has changed since the last lobby on their link.
    pub(super) fn send_lobby(&mut self, id: MemberId) {
        if let Some(Entry { card, remote: Some(remote), .. }) = self.entries.get_mut(&id)
            && let Some(link) = remote.link
            && let Some(update) = self.published.update(&mut remote.sent_lobby, card.seat.is_some())
        {
            self.station.links.send_low_priority(link, &ToClient::Lobby(Box::new(update)));
        }
    }

    /// Makes the lobby that is sent from now on, and shows it to this machine's user.
    pub(super) fn refresh_lobby(&mut self) {
        let stage = match self.phase {
            Phase::Lobby => Stage::Lobby,
            Phase::Loading { .. } => Stage::Loading,
            Phase::Running(_) | Phase::Sealed(..) | Phase::Ending { .. } => Stage::Playing,
            Phase::Results { .. } => Stage::Results,
            Phase::Closing | Phase::Ended => return,
        };
        let succession = self.succession();
        if stage == Stage::Playing && self.charter.migrates && !self.play.is_confirmed {
            let voters = self.entries.values().filter(|it| it.card.votes()).map(|it| it.card.id);
            let reached = succession.iter().copied().filter(|id| self.entries[id].link().is_some());
            self.play.doubt.quorum.publish(voters.collect(), reached.collect());
        }
        let Programme { catalogue, settings, number, is_led, wait, .. } = &self.programme;
        let gathering =
            catalogue.as_ref().filter(|_| stage == Stage::Lobby && (*is_led || *wait > 0));
        let preview = gathering
            .map(|it| self.play.preview.get_or_init(|| it.preview(settings, self.play.latest())));
        let lobby = Lobby {
            preview: preview
                .filter(|it| it.len() <= MAX_PREVIEW_BYTES)
                .cloned()
                .unwrap_or_default(),
            stage,
            number: *number,
            settings: settings.clone(),
            scenarios: catalogue.iter().flat_map(|catalogue| catalogue.scenarios()).collect(),
            seats: self.play.seats(),
            members: self.entries.values().map(|entry| entry.card.clone()).collect(),
            leader: self.leader().map(|id| self.entries[&id].card.name.clone()),
            waits_for_start: *is_led,
            charter: self.charter.clone(),
            succession,
            term: self.play.term,
            quorum: self.play.doubt.quorum.clone(),
            former_hosts: self.play.doubt.former_hosts().cloned().collect(),
            bans: self.bans.for_successor(),
        };
        if lobby != *self.lobby {
            self.published = PublishedLobby::new(&lobby);
            self.station.events.push_back(Event::Lobby(Arc::new(lobby.clone().printable())));
            self.lobby = Arc::new(lobby);
        }
    }
}
