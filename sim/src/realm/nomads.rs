//! Nomad planets, whose wormholes change.

use phalanx_engine::{SimRng, TickCtx};

use crate::world::wormholes;
use crate::{PlanetKey, SpaceWar, World};

/// How many new ends a wormhole tries before it stays as it is.
const TRIES: usize = 8;

/// Moves one wormhole of each nomad whose time has come.
pub(super) fn drift(cx: &TickCtx<'_, SpaceWar>, world: &mut World, second: u64) {
    let is_due = |seconds: u16| second.is_multiple_of(seconds.into());
    let due = world.planets().filter(|planet| planet.drift_seconds().is_some_and(is_due));
    for nomad in due.map(|planet| planet.key()).collect::<Vec<_>>() {
        move_one(world, nomad, &mut cx.rng("nomad", nomad.number().into()));
    }
}

/// The new end is next to one of the nomad's neighbours, so it wanders and does not leap. A move
/// that would cut a planet off is taken back.
fn move_one(world: &mut World, nomad: PlanetKey, rng: &mut SimRng) -> Option<()> {
    let gate = *rng.pick(&world.planets[nomad].gates)?;
    let beyond = world.planet(nomad)?.neighbours().flat_map(|planet| planet.neighbours());
    let mut ends: Vec<PlanetKey> = beyond.map(|planet| planet.key()).collect();
    rng.shuffle(&mut ends);
    for to in ends.into_iter().take(TRIES) {
        let before = [nomad, gate.to, to].map(|key| (key, world.planets[key].gates.clone()));
        if wormholes::redirect(world, nomad, gate.wormhole, to).is_ok() {
            if world.routes_to(nomad).hops(gate.to).is_some() {
                return Some(());
            }
            before.into_iter().for_each(|(key, gates)| world.planet_at(key).gates = gates);
        }
    }
    None
}
