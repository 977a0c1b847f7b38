//! Keeping each member's copy of the lobby up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::Game;

use super::message::ToClient;
use super::update::LobbyParts;
use crate::api::MemberId;
use crate::shared::HostCtx;
use crate::{Event, Lobby};

#[derive(Default)]
pub(crate) struct LobbyPublisher {
    lobby: Lobby,
    for_players: Arc<LobbyParts>,
    for_spectators: Arc<LobbyParts>,
    /// What each member was last sent on their present link.
    sent: BTreeMap<MemberId, Arc<LobbyParts>>,
}

impl LobbyPublisher {
    /// The lobby as it was last set.
    pub(crate) fn lobby(&self) -> &Lobby {
        &self.lobby
    }

    /// Sets what is sent from now on, and shows a changed lobby to the host's own user.
    pub(crate) fn set<G: Game>(&mut self, cx: &mut HostCtx<G>, lobby: Lobby) {
        let bans = cx.local.profile.bans.for_successor();
        let earlier = &self.for_players;
        if lobby != self.lobby || cx.policy != earlier.policy || bans != earlier.bans {
            let parts = LobbyParts::new(lobby.clone(), cx.policy.clone(), bans);
            (self.for_spectators, self.for_players) =
                (Arc::new(parts.for_spectators()), Arc::new(parts));
        }
        if lobby != self.lobby {
            cx.local.emit(Event::Lobby(Arc::new(lobby.clone().printable())));
            self.lobby = lobby;
        }
    }

    /// Sends a member what has changed for them.
    pub(crate) fn send<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        let Some(entry) = cx.roster.get(id).filter(|entry| entry.link().is_some()) else { return };
        let wanted =
            if entry.member.seat.is_some() { &self.for_players } else { &self.for_spectators };
        let earlier = self.sent.insert(id, wanted.clone()).unwrap_or_default();
        if !Arc::ptr_eq(&earlier, wanted)
            && let Some(update) = wanted.since(&earlier)
        {
            cx.send_low_priority(id, &ToClient::Update(Box::new(update)));
        }
    }

    /// Forgets what a member was sent, because their link has closed.
    pub(crate) fn disconnect(&mut self, id: MemberId) {
        self.sent.remove(&id);
    }
}
