//! Placing and reinforcing the garrisons.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Command, Execution, Stage};

use super::installations::{self, Role};
use super::personality::boosted;
use super::{Dominion, DominionData, Settings, adaptation, second};
use crate::garrison::SPREAD;
use crate::roster::{Force, percent_of};
use crate::squad;

/// Gives each of the dominion's planets a station and a garrison. Garrisons are stronger the
/// further they are from the players' homes.
pub(super) fn found(
    cx: &mut Execution<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
) -> Result<(), Refusal> {
    let (faction, world) = (cx.faction(), cx.world().clone());
    let throne = boosted(settings.garrisons.throne.into(), settings.personality(data).boost.throne);
    let (garrisons, scale) = (&settings.garrisons, settings.garrison_scale(&world, faction, data));
    let foes = world.seats().filter(|seat| world.are_hostile(faction, seat.key()));
    let routes: Vec<_> =
        foes.filter_map(|seat| seat.home()).map(|it| world.routes_to(it)).collect();
    let home = world.faction(faction).and_then(|own| own.home());
    if home.is_none_or(|home| world.planet(home).is_none_or(|it| it.owner() != Some(faction))) {
        return Err(Refusal::invalid("a dominion needs a home planet of its own, for its throne"));
    }
    let owned = world.planets().filter(|planet| planet.owner() == Some(faction));
    for planet in owned {
        let (key, is_home) = (planet.key(), Some(planet.key()) == home);
        let hops = routes.iter().filter_map(|routes| routes.hops(key)).min().unwrap_or(1);
        let quota = garrisons.per_hop.saturating_mul(hops.saturating_sub(1));
        let quota = quota.saturating_add(garrisons.frontier).saturating_add(if is_home {
            throne as u32
        } else {
            0
        });
        data.quotas.insert(key, quota);

        let strength = percent_of(percent_of(quota.into(), scale), garrisons.start);
        let force = Force::new(strength, 0, Vec2::ZERO, SPREAD);
        let mut blocks = settings.guards.mixed(world.rules(), cx.rng(), force);
        if planet.station().is_none() {
            let station = if is_home { &settings.throne } else { &settings.station };
            blocks.insert(0, Block::new(station, 1, Vec2::ZERO));
        }
        cx.spawn(key, &blocks.into_iter().map(Block::asleep).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// Tops up each garrison that is at peace. Planets take turns, so the commands are spread out.
pub(super) fn reinforce(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &DominionData) {
    let (world, faction, garrisons) = (cx.world(), cx.faction(), &settings.garrisons);
    let (second, scale) = (second(cx), settings.garrison_scale(world, faction, data));
    let mustering = installations::percent_standing(data, Role::Muster);
    for (&key, &quota) in &data.quotas {
        let its_turn = (second + u64::from(key.number())).is_multiple_of(garrisons.seconds.into());
        let Some(planet) =
            world.planet(key).filter(|it| its_turn && it.armed_threat_to(faction) == 0)
        else {
            continue;
        };
        let full = percent_of(quota.into(), scale);
        let lacking = full.saturating_sub(
            planet.strength_of(faction).saturating_sub(squad::strength(&planet.station())),
        );
        let strength =
            lacking.min(percent_of(percent_of(full, garrisons.reinforcement), mustering));
        let force = Force::new(strength, data.alert, Vec2::ZERO, SPREAD);
        if let Some(block) = adaptation::guards(cx, settings, data, force) {
            cx.request(Command::Spawn { faction, planet: key, blocks: vec![block.asleep()] });
        }
    }
}

/// The strength that the garrison of a planet with this quota is reinforced towards.
pub(super) fn full_strength(
    cx: &Stage<'_, Dominion>,
    settings: &Settings,
    data: &DominionData,
    quota: u32,
) -> u64 {
    percent_of(quota.into(), settings.garrison_scale(cx.world(), cx.faction(), data))
}
