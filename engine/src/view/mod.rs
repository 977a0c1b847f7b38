//! Showing a match to a peer that runs no simulation.
//!
//! A game splits what one [`Viewer`] may see into a *backdrop*, which is a world with all else taken
//! out, and [`Body`]s, which are the many things that move. On the host, a [`ViewEncoder`] makes a view
//! of each step within a budget of bytes. At the other end, a [`ViewDecoder`] turns that into a [`Frame`]
//! that can be read like any other, but not stepped.
//!
//! ```
//! # use phalanx_engine::view::{ViewEncoder, ViewDecoder, Viewer};
//! # use phalanx_engine::{Frame, Game, Refusal};
//! fn show<G: Game>(game: &G, frame: &Frame<G>) -> Result<Option<Frame<G>>, Refusal> {
//!     let (mut encoder, mut decoder) = (ViewEncoder::default(), ViewDecoder::new(game.clone()));
//!     let bytes = encoder.project(game, frame, &Viewer::seat(0), 8000, Vec::new);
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
mod rationing;
mod track;

pub use decoder::{View, ViewDecoder};
pub use encoder::ViewEncoder;
use serde::{Deserialize, Serialize};

use crate::math::{Fx, Vec2};
use crate::{Key, Speed};

/// How many numbers a [`Body`] has beside its place.
pub const FIELDS: usize = 14;

/// The most bodies in a view. Any more are left out.
pub const MAX_BODIES: usize = 65_536;

/// One thing that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// The number of the key of the space that it is in.
    pub zone: u32,
    /// The number of its own key.
    pub key: u32,
    /// Where it is. Near the focus, a view has it to a quarter of its radius.
    pub at: Vec2,
    /// How large it is. It is not sent.
    pub radius: Fx,
    /// All else about it. [`Game::CARES`](crate::Game::CARES) says how closely each is followed.
    pub fields: [i32; FIELDS],
}

/// How closely one of a body's fields is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncPolicy {
    /// Any change is sent soon.
    Exact,
    /// It runs from 0 to 255, and may be a little out: the more so, the further from the focus.
    Gauge,
    /// It is only for show. A change is sent near the focus, or along with another.
    Hint,
}

/// Where a viewer is looking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    pub(crate) zone: u32,
    at: [i32; 2],
}

impl Focus {
    /// On this point of this space.
    pub fn new<K>(zone: Key<K>, at: Vec2) -> Self {
        Self { zone: zone.number(), at: [at.x.bits(), at.y.bits()] }
    }

    /// Whether it is in this space.
    pub fn is_in<K>(self, zone: Key<K>) -> bool {
        self.zone == zone.number()
    }

    /// The point. It comes from a peer, and may be any.
    pub fn at(self) -> Vec2 {
        Vec2::new(Fx::from_bits(self.at[0]), Fx::from_bits(self.at[1]))
    }
}

/// Whom a view is for.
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
    /// Whether even a last view must keep the totals from them: they could leave, and come back.
    pub is_suspect: bool,
}

impl Viewer {
    /// The player in a seat.
    pub fn seat(seat: u16) -> Self {
        Self { seat: Some(seat), ..Self::default() }
    }

    /// Whether they are told the match's totals. As those rose, they would betray a hidden battle.
    pub fn sees_totals(&self) -> bool {
        self.sees_all || self.is_last && !self.is_suspect
    }
}

/// The right to turn a body's numbers back into keys. Only a [`View`] has it.
#[derive(Debug)]
pub struct Names(());

impl Names {
    /// The key with this number.
    pub fn key<K>(&self, number: u32) -> Key<K> {
        Key::new(number)
    }
}

/// A view as it travels.
#[derive(Serialize, Deserialize)]
struct Packed {
    head: Head,
    /// The view that the rest is coded against.
    base: Option<u32>,
    /// The remarks and the backdrop, if they differ from that one's.
    backdrop: Option<Vec<u8>>,
    tracks: Vec<u8>,
}

/// What every view says afresh.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Head {
    number: u32,
    step: u64,
    tick: u64,
    is_paused: bool,
    speed: Speed,
    commands_run: u64,
    is_filling: bool,
}
