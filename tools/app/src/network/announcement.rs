//! Announcing a hosted match on the local network.

use std::net::SocketAddr;

use phalanx_engine::Game;
use phalanx_netplay::transport::lan::{Announcer, Listing};
use phalanx_netplay::transport::{Kind, Socket};
use phalanx_netplay::{Lobby, PROTOCOL_VERSION, Stage};

use crate::options::PeerArgs;

pub(crate) struct Announcement {
    pub(crate) address: SocketAddr,
    /// The invite code by which others can reach this peer, if it has one.
    pub(crate) code: Option<String>,
    /// The fields of the listing that never change, or `None` if the match is unlisted.
    listing: Option<Listing>,
    announcer: Option<Announcer>,
}

impl Announcement {
    pub(crate) fn new<G: Game>(socket: &Socket, kind: Kind, args: &PeerArgs) -> Self {
        let mut listing = Listing::default();
        (listing.game, listing.protocol) = (G::NAME.into(), PROTOCOL_VERSION);
        (listing.transport, listing.password) = (kind, args.password.is_some());
        let (address, code) = (socket.local_addr(), socket.invited_addr().map(|it| it.to_string()));
        Self { address, code, listing: (!args.unlisted).then_some(listing), announcer: None }
    }

    /// Announces the lobby under the host's `name`. With no name, it stops announcing.
    pub(crate) fn show(&mut self, name: Option<&str>, lobby: &Lobby) {
        let (Some(name), Some(mut listing)) = (name, self.listing.clone()) else {
            self.announcer = None;
            return;
        };
        (listing.name, listing.scenario) = (name.into(), lobby.settings.scenario.clone());
        let people = lobby.members.iter().filter(|it| it.seat.is_some() && !it.is_bot());
        (listing.players, listing.seats) = (people.count() as u32, lobby.seats.len() as u32);
        listing.in_progress = lobby.stage != Stage::Lobby;
        match self.announcer.take().map_or_else(|| Announcer::start(self.address), Ok) {
            Ok(announcer) => self.announcer.insert(announcer).set(listing),
            Err(error) => {
                tracing::warn!("this game cannot be found on the local network: {error}");
                self.listing = None;
            }
        }
    }
}
