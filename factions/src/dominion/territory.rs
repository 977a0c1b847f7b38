//! Losing planets, and taking them back.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Command, PLAYER, PlanetKey, PlanetView, Stage};

use super::{Cause, Dominion, DominionData, Settings, Wave, garrisons, hacks, second, ticks};
use crate::roster::percent_of;

/// The dominion tries to retake a planet only if its force is at least this percentage of the
/// defenders'.
const RETAKE_ODDS: u32 = 50;

/// Notes the planets that it has lost or regained since the last second.
pub(super) fn count_losses(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
) {
    let (world, faction) = (cx.world(), cx.faction());
    let holds = |key| world.planet(key).is_some_and(|it| it.owner() == Some(faction));
    for (&key, &quota) in data.lost.iter().filter(|(key, _)| holds(**key)) {
        data.quotas.entry(key).or_insert(quota);
    }
    for (key, quota) in Vec::from_iter(data.quotas.extract_if(.., |&key, _| !holds(key))) {
        // The players pay for a planet only once, and not for one that a third side has taken.
        let is_new = data.lost.insert(key, quota).is_none();
        if !is_new || world.planet(key).is_some_and(|it| has_fallen_to_others(cx, it)) {
            continue;
        }
        data.planets_lost = data.planets_lost.saturating_add(1);
        hacks::reward_conquest(cx, settings);
        let lost = garrisons::full_strength(cx, settings, data, quota);
        let strength = percent_of(lost, settings.personality(data).counterattack);
        let (due, cause) = (cx.tick() + ticks(settings.waves.warning), Cause::Counterattack);
        data.waves.extend((strength > 0).then_some(Wave { target: key, due, strength, cause }));
    }
}

/// Whether the dominion has enemies at a planet, and the strongest is not a player.
fn has_fallen_to_others(cx: &Stage<'_, Dominion>, planet: PlanetView<'_>) -> bool {
    let world = cx.world();
    let enemies = planet.strengths().filter(|it| world.are_hostile(cx.faction(), it.faction));
    let strongest = enemies.max_by_key(|it| it.strength).and_then(|it| world.faction(it.faction));
    strongest.is_some_and(|it| it.kind() != PLAYER)
}

/// Now and then announces an attack on the weakest of its lost planets. Builds a station at each of
/// them that its ships have cleared, and returns those planets.
pub(super) fn retake(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
) -> Vec<PlanetKey> {
    let (world, faction, plan) = (cx.world(), cx.faction(), settings.personality(data).retake);
    if plan.seconds == 0 {
        return Vec::new();
    }
    let lost = data.lost.keys().filter_map(|&key| world.planet(key));
    let lost = lost.filter(|it| it.owner().is_none_or(|owner| world.are_hostile(faction, owner)));
    if second(cx).is_multiple_of(plan.seconds.into()) {
        let strength = percent_of(settings.wave_strength(world, faction, data), plan.strength);
        let borders =
            lost.clone().filter(|it| it.neighbours().any(|it| it.owner() == Some(faction)));
        let weakest = borders.min_by_key(|it| it.threat_to(faction));
        let target =
            weakest.filter(|it| strength >= percent_of(it.threat_to(faction), RETAKE_ODDS));
        let (due, cause) = (cx.tick() + ticks(settings.waves.warning), Cause::Retake);
        data.waves.extend(target.map(|it| Wave { target: it.key(), due, strength, cause }));
    }
    let cleared = lost.filter(|it| {
        it.strength_of(faction) > 0 && it.armed_threat_to(faction) == 0 && it.station().is_none()
    });
    let cleared = Vec::from_iter(cleared.map(PlanetView::key));
    for &planet in &cleared {
        let blocks = vec![Block::new(&settings.station, 1, Vec2::ZERO)];
        cx.request(Command::Spawn { faction, planet, blocks });
    }
    cleared
}
