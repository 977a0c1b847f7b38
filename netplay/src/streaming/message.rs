//! The messages of a stream of views.
//!
//! A *round* numbers one stream, so that a late packet of an earlier one is recognised.

use phalanx_engine::Turn;
use phalanx_engine::view::Focus;
use serde::{Deserialize, Serialize};

use crate::connection::messages;

messages!(Streaming: ToClient);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// Views follow, in place of any state and turns that the client has.
    Stream { round: u32 },
    /// A view that must not be lost. The others are sent unreliably, in [shards](super::shards).
    View(EncodedView),
    /// The client's own commands in a turn, and any that pause the match or set its speed.
    PartialTurn(Turn),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct EncodedView {
    pub(crate) round: u32,
    /// When it was made, by the host's clock.
    pub(crate) due_ms: u64,
    pub(crate) is_last: bool,
    /// Whether it has no fog.
    pub(crate) sees_all: bool,
    pub(crate) view: Vec<u8>,
}

/// What a streaming client sends, unreliably and often.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ViewAck {
    pub(super) round: u32,
    /// It rises with each one, so that a late one does not move the focus back.
    pub(super) serial: u32,
    /// The newest view that the client has.
    pub(super) seen: Option<u32>,
    pub(super) focus: Option<Focus>,
}
