//! Where a fault is, as plain data from the game.

/// What the game can say about a value that differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The entity in a player's words, such as `dart of red, at Vega`. `None` if the state
    /// lacks it.
    pub about: Option<String>,
    /// What is around it.
    pub map: Option<Map>,
}

/// Things on a plane, with y upward.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// What it shows.
    pub title: String,
    /// The things.
    pub dots: Vec<Dot>,
}

/// One thing on a [`Map`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dot {
    /// Its centre, in world units.
    pub position: [f64; 2],
    /// Its size, in world units.
    pub radius: f64,
    /// Its line in the legend, which gives it its colour.
    pub group: String,
    /// Whether it is the entity that differs.
    pub highlighted: bool,
}
