//! `phalanx replay dump`.

use phalanx_engine::state::Value;
use phalanx_session::fog::Fog;
use phalanx_session::{Fault, terminal};
use phalanx_sim::{ShipView, World};
use serde::{Serialize, Serializer};

use super::replay::{fog_on, open, seek, verdict};
use crate::args::Dump;

#[derive(Serialize)]
struct Step<'a> {
    step: u64,
    checksum: String,
    /// Whether the match is live, so that only one seat's view of it is shown.
    fogged: bool,
    #[serde(serialize_with = "list_ships")]
    ships: (&'a World, Option<Fog>),
    /// Every field, as it is stored. Under fog, the fields of what a streaming player is sent.
    state: Value,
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

pub(crate) fn dump(args: &Dump) -> Result<(), Fault> {
    let mut replay = open(&args.replay.file)?;
    let fog = fog_on(&mut replay)?;
    let playback = seek(&mut replay, args.step, &args.replay)?;
    let (frame, checksum) = (playback.simulation().snapshot(), playback.simulation().checksum());
    let view = fog.map(|fog| fog.view(frame)).transpose()?;
    terminal::say_json(&Step {
        step: frame.step(),
        checksum: checksum.to_string(),
        fogged: fog.is_some(),
        ships: (frame.world(), fog),
        state: Value::of(view.as_ref().unwrap_or(frame)),
    })?;
    verdict(&playback, &args.replay.file)
}

/// One at a time, because there may be millions.
fn list_ships<S: Serializer>(
    &(world, fog): &(&World, Option<Fog>),
    out: S,
) -> Result<S::Ok, S::Error> {
    let planets = world.planets().filter(|&it| fog.is_none_or(|fog| fog.shows(world, it)));
    out.collect_seq(planets.flat_map(|planet| planet.ships()).map(|ship| describe(world, ship)))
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
