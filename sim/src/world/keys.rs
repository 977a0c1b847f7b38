//! The things that have primary keys.

use phalanx_engine::{Key, KeySet};

/// Names a ship, wherever it goes.
pub type ShipKey = Key<kinds::Ship>;
/// Names a planet.
pub type PlanetKey = Key<kinds::Planet>;
/// Names a wormhole.
pub type WormholeKey = Key<kinds::Wormhole>;
/// Names a faction.
pub type FactionKey = Key<kinds::Faction>;
/// Names a fleet.
pub type FleetKey = Key<kinds::Fleet>;
/// A set of ships, as commands carry it. Collect it from their keys.
pub type ShipSet = KeySet<kinds::Ship>;

/// Marker types that keep one kind of key from being used as another.
pub mod kinds {
    macro_rules! kinds {
        ($($kind:ident: $name:literal),*) => {$(
            #[doc = concat!("Marks the key of a ", $name, ".")]
            #[derive(Debug)]
            pub enum $kind {}

            impl phalanx_engine::KeyKind for $kind {
                const NAME: &'static str = $name;
            }
        )*};
    }

    kinds!(Ship: "ship", Planet: "planet", Wormhole: "wormhole", Faction: "faction", Fleet: "fleet");
}
