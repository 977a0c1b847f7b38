//! Plain data, supplied by the game, that describes where in the world a fault is.

/// The game's description of the entity that differs, and of its surroundings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The entity in a player's words, such as `apple tree in plot 2`. `None` if the state
    /// lacks it.
    pub description: Option<String>,
    /// A map of the entity's surroundings.
    pub map: Option<Map>,
}

/// A two-dimensional map of objects, with y pointing up.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The map's title.
    pub title: String,
    /// The objects on the map.
    pub dots: Vec<Dot>,
}

/// One object on a [`Map`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dot {
    /// Its centre, in world units.
    pub position: [f64; 2],
    /// Its size, in world units.
    pub radius: f64,
    /// The legend entry that it belongs to, which decides its colour.
    pub group: String,
    /// Whether it is the entity that differs.
    pub highlighted: bool,
}

impl Place {
    /// Creates a place from an optional description and an optional map.
    pub fn new(description: Option<String>, map: Option<Map>) -> Self {
        Self { description, map }
    }
}

impl Map {
    /// Creates a map from a title and its dots.
    pub fn new(title: impl Into<String>, dots: impl IntoIterator<Item = Dot>) -> Self {
        Self { title: title.into(), dots: dots.into_iter().collect() }
    }
}

impl Dot {
    /// Creates a dot.
    pub fn new(
        position: [f64; 2],
        radius: f64,
        group: impl Into<String>,
        highlighted: bool,
    ) -> Self {
        Self { position, radius, group: group.into(), highlighted }
    }
}
