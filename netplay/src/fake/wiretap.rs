//! Reading all that a host sends one client, as a client that cheats would.

use phalanx_engine::view::ViewDecoder;
use phalanx_engine::{Frame, Game, Turn, codec};
use phalanx_transport::Output;

use crate::connection::channel::Tap;
use crate::connection::handshake::FromCallee;
use crate::lobby::LobbyParts;
use crate::message::ToClient;
use crate::streaming::Assembler;
use crate::{lobby, lockstep, streaming};

/// Decodes what a host with one client hands to the network, whether or not it arrives. Feed it
/// from [`Harness::tap`](super::Harness::tap).
pub struct Wiretap<G: Game> {
    game: G,
    channel: Tap,
    shards: Assembler,
    decoder: ViewDecoder<G>,
    lobby: LobbyParts,
}

/// One item that the host sent, as a [`Wiretap`] has decoded it.
#[non_exhaustive]
pub enum Captured<G: Game> {
    /// A view, and the remarks that came with it.
    View(Box<Frame<G>>, Vec<u8>),
    /// A turn, or some of one.
    Turn(Turn),
    /// Any other message, in its debug format, which starts with its name.
    Message(String),
}

impl<G: Game> Wiretap<G> {
    /// Creates a wiretap. It must see all outputs from before the client calls.
    pub fn new(game: G) -> Self {
        let (decoder, (shards, lobby)) = (ViewDecoder::new(game.clone()), Default::default());
        Self { game, channel: Tap::new(), shards, decoder, lobby }
    }

    /// Decodes an output, and returns the messages that it completes.
    ///
    /// # Panics
    /// If any of it cannot be decoded.
    pub fn decode(&mut self, output: &Output) -> Vec<Captured<G>> {
        let datagram = match output {
            Output::Datagram(_, datagram) => datagram,
            Output::Blob(..) => return vec![Captured::Message("Blob".into())],
            _ => return Vec::new(),
        };
        let (messages, unreliable) = self.channel.decode(datagram).expect("it is a packet");
        let shard =
            (!unreliable.is_empty()).then(|| codec::decode(&unreliable).expect("it is a shard"));
        let view = shard.and_then(|shard| self.shards.add(shard));
        let view =
            view.map(|it| streaming::ToClient::View(codec::decode(&it).expect("it is a view")));
        let mut all =
            Vec::from_iter(messages.iter().map(|message| match ToClient::decode(message) {
                Some(message) => self.read(message),
                None => describe(&codec::decode::<FromCallee>(message).expect("it is a message")),
            }));
        all.extend(view.map(|view| self.read(ToClient::Streaming(view))));
        all
    }

    fn read(&mut self, message: ToClient) -> Captured<G> {
        match message {
            ToClient::Streaming(streaming::ToClient::View(encoded)) => {
                let view = self.decoder.receive(&encoded.view).ok().flatten();
                let view = view.expect("it is the next view");
                Captured::View(Box::new(view.frame(&self.game, 0)), view.remarks().to_vec())
            }
            ToClient::Lockstep(lockstep::ToClient::Turn { turn, .. })
            | ToClient::Streaming(streaming::ToClient::PartialTurn(turn)) => Captured::Turn(turn),
            ToClient::Lobby(lobby::ToClient::Update(update)) => {
                describe(&self.lobby.apply(*update).expect("it is a lobby"))
            }
            ToClient::Notice(_) => describe(&message),
            ToClient::Welcome(message) => describe(&message),
            ToClient::Lobby(message) => describe(&message),
            ToClient::Lockstep(message) => describe(&message),
            ToClient::Repair(message) => describe(&message),
            ToClient::Streaming(message) => describe(&message),
            ToClient::Migration(message) => describe(&message),
        }
    }
}

fn describe<G: Game>(message: &impl std::fmt::Debug) -> Captured<G> {
    Captured::Message(format!("{message:?}"))
}
