//! A client's copy of the lobby.

use std::sync::Arc;

use phalanx_engine::Game;

use super::update::{LobbyParts, LobbyUpdate};
use crate::shared::{ClientCtx, SeatRequest};
use crate::text::printable;
use crate::{Ban, Event, Failure, Lobby, PublicKey};

#[derive(Default)]
pub(crate) struct LobbyReplica {
    /// What has come on the present link.
    parts: LobbyParts,
    /// The host's bans, which this client keeps if it takes over.
    bans: Vec<Ban>,
}

impl LobbyReplica {
    /// Starts again, because a new link's updates do not build on the old one's.
    pub(crate) fn reset(&mut self) {
        self.parts = LobbyParts::default();
    }

    /// Returns the lobby that an update gives.
    pub(crate) fn apply<G: Game>(
        &mut self,
        cx: &ClientCtx<G>,
        update: LobbyUpdate,
    ) -> Result<Lobby, Failure> {
        let lobby =
            self.parts.apply(update).filter(|it| cx.me.is_some_and(|me| it.is_valid_for(me)));
        lobby.ok_or_else(|| Failure::HostLost("it sent an invalid lobby".into()))
    }

    /// Makes that lobby the current one, and shows it to the user. `host` is the host's key.
    pub(crate) fn show<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        lobby: Lobby,
        host: Option<PublicKey>,
    ) {
        let is_first = cx.lobby.members.is_empty();
        (cx.lobby, cx.policy) = (Arc::new(lobby.printable()), self.parts.policy.clone());
        self.bans.clone_from(&self.parts.bans);
        if let Some(host) = host.filter(|_| is_first) {
            cx.local.emit(Event::Admitted { name: cx.name(), host });
        }
        // If a host forgets this client, it asks for the seat that it has now.
        cx.local.profile.request.seat = cx.seat().map_or(SeatRequest::Watch, SeatRequest::Prefer);
        cx.local.emit(Event::Lobby(cx.lobby.clone()));
    }

    pub(crate) fn into_bans(self) -> impl Iterator<Item = Ban> {
        self.bans.into_iter().map(|ban| Ban { name: printable(&ban.name), ..ban })
    }
}
