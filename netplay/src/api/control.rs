//! What a person can ask for outside the simulation.

use phalanx_engine::view::Focus;
use serde::{Deserialize, Serialize};

/// The maximum length of a [`Control::Signal`].
pub const MAX_SIGNAL_BYTES: usize = 64;

/// A request from the local user that does not change the simulation, such as chat. One that is
/// refused comes back as [`Event::Denied`](crate::Event::Denied).
///
/// [`Place`](Self::Place) and the variants after it are only for the leader and the host's own
/// user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Control {
    /// Sends a chat message to everyone.
    Chat(String),
    /// Sends a chat message to the sender's team. A spectator's team is the other spectators.
    TeamChat(String),
    /// Sends game-defined data, such as a point on the map, to the sender's team. It is at most
    /// [`MAX_SIGNAL_BYTES`] long.
    Signal(Vec<u8>),
    /// Sets whether the player is ready to start.
    Ready(bool),
    /// Takes a seat, or spectates with `None`. In the lobby a seat may be shared; during play it
    /// must be free.
    Sit(Option<u16>),
    /// Tells the host where the user is looking. It matters only for a streaming client.
    Look(Focus),
    /// Asks for an [`Event::Saved`](crate::Event::Saved).
    Save,
    /// Stops looking for a host that is lost, and hosts the match from here. On a host that is
    /// [isolated](crate::Event::Isolation), it stops looking for the players.
    GoOnAlone,
    /// Moves a member to any seat, or to none.
    Place(String, Option<u16>),
    /// Gives a seat whose players are gone to the bot.
    Bot(u16),
    /// Lets an ally command a seat whose players are gone.
    Lend(u16, String),
    /// Takes a seat back from the bot or the ally.
    Vacate(u16),
    /// In the lobby: puts a seat on a team, or on none.
    Team(u16, Option<String>),
    /// In the lobby: picks one of the [`Lobby::scenarios`](crate::Lobby::scenarios).
    Scenario(String),
    /// In the lobby: sets one of the game's options, or goes back to the scenario's own.
    Set(String, Option<String>),
    /// Starts the match, if every player is ready.
    Start,
    /// Ends the match for everyone.
    End,
    /// Removes a member. They can join again.
    Kick(String),
    /// Removes a member, and refuses their key and their address from then on.
    Ban(String),
    /// Lifts the ban on the member who had this name. Only the host's own user can lift a ban that
    /// they made themselves.
    Unban(String),
}
