//! Showing a match to a peer that runs no simulation.
//!
//! A game splits what one [`Viewer`] may see into [`Body`]s, which are the many moving entities,
//! and a *backdrop*, which is the rest of the visible world. On the host, a [`ViewEncoder`] encodes
//! a view of each step within a byte budget. On the viewer's machine, a [`ViewDecoder`] turns the
//! view into a [`Frame`] that can be read like any other, but not stepped.
//!
//! ```
//! # use phalanx_engine::view::{ViewEncoder, ViewDecoder, Viewer};
//! # use phalanx_engine::{Frame, Game, Refusal};
//! fn show<G: Game>(game: &G, frame: &Frame<G>) -> Result<Option<Frame<G>>, Refusal> {
//!     let (mut encoder, mut decoder) = (ViewEncoder::default(), ViewDecoder::new(game.clone()));
//!     let bytes = encoder.encode(game, frame, &Viewer::seat(0), 8000, Vec::new);
//!     let view = decoder.receive(&bytes)?;
//!     encoder.acknowledge(decoder.acknowledgement());
//!     Ok(view.map(|view| view.frame(game, 0)))
//! }
//! ```
//!
//! [`Frame`]: crate::Frame

mod decoder;
mod delta;
mod encoder;
mod prioritizer;
mod track;

pub use decoder::{View, ViewDecoder};
pub use encoder::ViewEncoder;
use serde::{Deserialize, Serialize};

use crate::Speed;
pub use crate::view_data::{Body, FIELDS, Focus, KeyDecoder, SyncPolicy, Viewer};

/// The most bodies in a view. Any more are left out.
pub const MAX_BODIES: usize = 65_536;

/// The wire format of a view.
#[derive(Serialize, Deserialize)]
struct Packed {
    head: Head,
    /// The view that the rest is coded against.
    base: Option<u32>,
    /// The remarks and the backdrop, if they differ from those of the base view.
    backdrop: Option<Vec<u8>>,
    tracks: Vec<u8>,
}

/// The fields that every view sends in full.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Head {
    number: u32,
    step: u64,
    tick: u64,
    is_paused: bool,
    speed: Speed,
    commands_run: u64,
    is_scope_changing: bool,
}
