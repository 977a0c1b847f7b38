//! Where a value is in the state.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The location of one value in the state, such as `world.planets[3].ships[17].hull`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path(pub Vec<Segment>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Segment {
    /// A field, a column or a variant.
    Field(String),
    /// An entity with a primary key.
    Key {
        /// Its [kind's name](crate::KeyKind::NAME).
        kind: String,
        /// Its key.
        number: u32,
    },
    /// An entry of a list or a map.
    Entry(String),
}

impl Path {
    /// The kind and key of each entity that the path passes through, outermost first.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = (&str, u32)> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Key { kind, number } => Some((kind.as_str(), *number)),
            _ => None,
        })
    }

    /// The innermost entity on the path, such as `ship 17`.
    pub fn entity(&self) -> Option<String> {
        self.keys().next_back().map(|(kind, number)| format!("{kind} {number}"))
    }

    /// The path within that entity, such as `hull`. It is empty for the entity itself.
    pub fn field(&self) -> Self {
        let last_key = self.0.iter().rposition(|segment| matches!(segment, Segment::Key { .. }));
        Self(self.0[last_key.map_or(0, |place| place + 1)..].to_vec())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, segment)| match segment {
            Segment::Field(name) if place == 0 => write!(f, "{name}"),
            Segment::Field(name) => write!(f, ".{name}"),
            Segment::Key { number, .. } => write!(f, "[{number}]"),
            Segment::Entry(entry) => write!(f, "[{entry}]"),
        })
    }
}
