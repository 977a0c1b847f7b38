//! Who is at a host, where they sit, and which match is played next.
//!
//! On the host, the [`Gate`] decides who gets in, [`Seating`] places them, and the [`Playlist`]
//! opens matches. The [`LobbyPublisher`] sends the result to each client's [`LobbyReplica`].

mod chat;
mod gate;
mod message;
mod passwords;
mod playlist;
mod publisher;
mod replica;
mod seating;
mod update;

pub(crate) use chat::{chat, check_chat, signal};
pub(crate) use gate::{Gate, ban, free_name, member_named, person_of};
pub(crate) use message::ToClient;
pub(crate) use playlist::{Playlist, PlaylistOptions};
pub(crate) use publisher::LobbyPublisher;
pub(crate) use replica::LobbyReplica;
pub(crate) use seating::Seating;
pub(crate) use update::LobbyParts;
