//! The ships of a state, as `replay dump` lists them.

use phalanx_app::Fog;
use phalanx_sim::{PlanetView, ShipView, World};
use serde::{Serialize, Serializer};

/// Serializes one ship at a time, because there may be millions.
pub(crate) struct ShipList<'a>(pub(crate) &'a World, pub(crate) Option<Fog>);

impl Serialize for ShipList<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let &Self(world, fog) = self;
        let planets = world.planets().filter(|&it| fog.is_none_or(|fog| shows(fog, world, it)));
        let own = fog.and_then(|fog| world.seats().nth(fog.seat?.into())).map(|it| it.key());
        let ships = planets.flat_map(|planet| planet.ships());
        out.collect_seq(
            ships
                .filter(|it| own.is_none_or(|own| !it.is_hidden_from(own)))
                .map(|ship| describe(world, ship)),
        )
    }
}

fn shows(fog: Fog, world: &World, planet: PlanetView<'_>) -> bool {
    // Visibility is computed once a second, and a player's own ships must not wait for that.
    fog.seat.and_then(|seat| world.seats().nth(seat.into())).is_some_and(|own| {
        planet.is_visible_to(own.key()) || planet.ships_of(own.key()).next().is_some()
    })
}

#[derive(Serialize)]
struct Ship<'a> {
    key: u32,
    planet: &'a str,
    faction: Option<&'a str>,
    r#type: &'a str,
    x: f64,
    y: f64,
    hull: f64,
    shield: f64,
}

fn describe<'a>(world: &'a World, ship: ShipView<'a>) -> Ship<'a> {
    Ship {
        key: ship.key().number(),
        planet: ship.planet().name(),
        faction: world.faction(ship.faction()).map(|faction| faction.name()),
        r#type: &ship.ship_type().name,
        x: ship.position().x.to_f64(),
        y: ship.position().y.to_f64(),
        hull: ship.hull().to_f64(),
        shield: ship.shield().to_f64(),
    }
}
