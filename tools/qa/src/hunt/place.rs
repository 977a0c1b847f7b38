//! Where a fault is, as plain data from the game.

/// What the game can say about a value that differs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The entity in a player's words, such as `dart of red, at Vega`. `None` if the state
    /// lacks it.
    pub about: Option<String>,
    /// What is around it.
    pub map: Option<Map>,
}

/// Things on a plane, with y upward.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// What it shows.
    pub title: String,
    /// The things.
    pub dots: Vec<Dot>,
}

/// One thing on a [`Map`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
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

impl Place {
    /// With whatever the game knows of the two.
    pub fn new(about: Option<String>, map: Option<Map>) -> Self {
        Self { about, map }
    }
}

impl Map {
    /// A map of these things.
    pub fn new(title: impl Into<String>, dots: impl IntoIterator<Item = Dot>) -> Self {
        Self { title: title.into(), dots: dots.into_iter().collect() }
    }
}

impl Dot {
    /// One that is `highlighted`, or not.
    pub fn new(
        position: [f64; 2],
        radius: f64,
        group: impl Into<String>,
        highlighted: bool,
    ) -> Self {
        Self { position, radius, group: group.into(), highlighted }
    }
}
