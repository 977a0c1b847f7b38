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

use crate::math::{Fx, Vec2};
use crate::{Key, Speed};

/// The number of fields that a [`Body`] has in addition to its position.
pub const FIELDS: usize = 14;

/// The most bodies in a view. Any more are left out.
pub const MAX_BODIES: usize = 65_536;

/// A moving entity in a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// The key number of the zone, or coordinate space, that the body is in.
    pub zone: u32,
    /// The body's own key number.
    pub key: u32,
    /// The body's position. Near the focus, it is accurate to a quarter of the radius.
    pub at: Vec2,
    /// The body's radius, which is not sent to the viewer.
    pub radius: Fx,
    /// The body's other data. [`Game::SYNC_POLICIES`](crate::Game::SYNC_POLICIES) gives each field's sync policy.
    pub fields: [i32; FIELDS],
}

/// How accurately a view keeps one of a body's fields in sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncPolicy {
    /// Any change is sent soon.
    Exact,
    /// The value ranges from 0 to 255 and may be slightly inaccurate. The tolerance grows with
    /// distance from the focus.
    Gauge,
    /// The value is cosmetic. A change is sent only near the focus, or together with another
    /// update.
    Hint,
}

/// Where a viewer is looking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    pub(crate) zone: u32,
    at: [i32; 2],
}

impl Focus {
    /// Creates a focus on this point of this zone.
    pub fn new<K>(zone: Key<K>, at: Vec2) -> Self {
        Self { zone: zone.number(), at: [at.x.bits(), at.y.bits()] }
    }

    /// Whether the focus is in this zone.
    pub fn is_in<K>(self, zone: Key<K>) -> bool {
        self.zone == zone.number()
    }

    /// The focus point. It comes from a peer, so it can have any value.
    pub fn at(self) -> Vec2 {
        Vec2::new(Fx::from_bits(self.at[0]), Fx::from_bits(self.at[1]))
    }
}

/// The recipient of a view, and what they may see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Viewer {
    /// Their seat.
    pub seat: Option<u16>,
    /// Whether nothing is secret from them. Otherwise they see what their seat may.
    pub sees_all: bool,
    /// Where they are looking. With none, the game chooses.
    pub focus: Option<Focus>,
    /// Whether no view will follow this one.
    pub is_last: bool,
    /// Whether the match totals must be hidden even in the last view, because the viewer could
    /// leave and then rejoin.
    pub may_rejoin: bool,
}

impl Viewer {
    /// The player in a seat.
    pub fn seat(seat: u16) -> Self {
        Self { seat: Some(seat), ..Self::default() }
    }

    /// Whether the viewer is sent the match totals. Rising totals would reveal a hidden battle.
    pub fn sees_totals(&self) -> bool {
        self.sees_all || self.is_last && !self.may_rejoin
    }
}

/// A token that allows converting a body's numbers back into keys. Only a [`View`] can create one.
#[derive(Debug)]
pub struct KeyDecoder(());

impl KeyDecoder {
    /// The key with this number.
    pub fn key<K>(&self, number: u32) -> Key<K> {
        Key::new(number)
    }
}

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
