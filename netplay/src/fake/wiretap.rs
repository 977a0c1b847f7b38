//! Reading all that a host sends one client, as a client that cheats would.

use phalanx_engine::view::Screen;
use phalanx_engine::{Frame, Game, Turn, codec};
use phalanx_transport::Output;

use crate::channel::Tap;
use crate::lobby_updates::LobbyParts;
use crate::message::{Picture, ToClient};
use crate::shards::Assembler;

/// Decodes what a host with one client hands to the network, whether or not it arrives. Feed it
/// from [`Harness::tap`](super::Harness::tap).
pub struct Wiretap<G: Game> {
    game: G,
    channel: Tap,
    shards: Assembler,
    screen: Screen<G>,
    lobby: LobbyParts,
}

/// One thing that was sent.
#[non_exhaustive]
pub enum Overheard<G: Game> {
    /// A view, and the remarks that came with it.
    View(Box<Frame<G>>, Vec<u8>),
    /// A turn, or some of one.
    Turn(Turn),
    /// Any other message, with its name first.
    Message(String),
}

impl<G: Game> Wiretap<G> {
    /// One that starts before the client calls.
    pub fn new(game: G) -> Self {
        let screen = Screen::new(game.clone());
        Self {
            game,
            channel: Tap::new(),
            shards: Assembler::default(),
            screen,
            lobby: LobbyParts::default(),
        }
    }

    /// What an output completes.
    ///
    /// # Panics
    /// If any of it cannot be decoded.
    pub fn hear(&mut self, output: &Output) -> Vec<Overheard<G>> {
        let datagram = match output {
            Output::Datagram(_, datagram) => datagram,
            Output::Parcel(..) => return vec![Overheard::Message("Parcel".into())],
            _ => return Vec::new(),
        };
        let (messages, loose) = self.channel.hear(datagram).expect("it is a packet");
        let shard = (!loose.is_empty()).then(|| codec::decode(&loose).expect("it is a shard"));
        let picture = shard.and_then(|shard| self.shards.add(shard));
        let picture = picture.map(|it| codec::decode(&it).map(ToClient::Picture));
        let all = messages.iter().map(|it| codec::decode(it)).chain(picture);
        all.map(|message| self.read(message.expect("it is a message"))).collect()
    }

    fn read(&mut self, message: ToClient) -> Overheard<G> {
        match message {
            ToClient::Picture(Picture { view, .. }) => {
                let view = self.screen.receive(&view).ok().flatten().expect("it is the next view");
                Overheard::View(Box::new(view.frame(&self.game, 0)), view.remarks().to_vec())
            }
            ToClient::Turn { turn, .. } | ToClient::Ran(turn) => Overheard::Turn(turn),
            ToClient::Lobby(update) => Overheard::Message(format!(
                "{:?}",
                self.lobby.apply(*update).expect("it is a lobby")
            )),
            other => Overheard::Message(format!("{other:?}")),
        }
    }
}
