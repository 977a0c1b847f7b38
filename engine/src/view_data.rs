//! The types in which a game describes what a viewer sees. They are public in
//! [`view`](crate::view).

use serde::{Deserialize, Serialize};

use crate::Key;
use crate::math::{Fx, Vec2};

/// The number of fields that a [`Body`] has in addition to its position.
pub const FIELDS: usize = 14;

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
    /// The body's other data. [`Game::SYNC_POLICIES`](crate::Game::SYNC_POLICIES) gives each
    /// field's sync policy.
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
    pub(crate) at: [i32; 2],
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

/// A token that allows converting a body's numbers back into keys. Only a
/// [`View`](crate::view::View) can create one.
#[derive(Debug)]
pub struct KeyDecoder(pub(crate) ());

impl KeyDecoder {
    /// The key with this number.
    pub fn key<K>(&self, number: u32) -> Key<K> {
        Key::new(number)
    }
}
