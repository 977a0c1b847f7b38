//! The lobby's messages. A client's are its user's [`Control`]s.

use phalanx_engine::Refusal;
use serde::{Deserialize, Serialize};

use super::update::LobbyUpdate;
use crate::Control;
use crate::connection::messages;

messages!(Lobby: Control, ToClient);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// What has changed since the last lobby on this link.
    Update(Box<LobbyUpdate>),
    /// A control was refused, for this reason.
    Denied(Refusal),
}
