//! The names of the integer fields that factions and behaviours keep on ships.

/// A named, synced integer field on ships. It stays with a ship when the ship changes planet.
///
/// The field costs nothing at planets where it has not been set on any ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShipField<'a>(&'a str);

impl<'a> ShipField<'a> {
    /// The field of this name. Start it with your faction's kind, as in `"hunters.prowls"`.
    pub const fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// Its name.
    pub const fn name(self) -> &'a str {
        self.0
    }
}
