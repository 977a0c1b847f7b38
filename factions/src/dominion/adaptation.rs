//! Shifting the dominion's mix of ships against whatever has been beating it.

use std::cmp::Reverse;

use phalanx_sim::{Block, Stage};

use super::{Dominion, DominionData, Settings};
use crate::roster::{Force, Roster};

/// It counters this many types at once.
const COUNTERED_TYPES: usize = 2;
/// A grudge loses one part in this many each second, and so halves in about three minutes.
const FADING: u64 = 256;

/// Notes the enemy's ships wherever they outmatch the dominion's.
pub(super) fn remember(cx: &Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction) = (cx.world(), cx.faction());
    if settings.personality(data).adaptation == 0 {
        return;
    }
    data.grudges.values_mut().for_each(|grudge| *grudge -= grudge.div_ceil(FADING));
    data.grudges.retain(|_, grudge| *grudge > 0);
    let losing =
        world.planets().filter(|it| (1..it.threat_to(faction)).contains(&it.strength_of(faction)));
    for run in losing.flat_map(|planet| planet.ship_runs()) {
        let (ship, count) = (run.first(), run.ships().len() as u64);
        let name = &ship.ship_type().name;
        if world.are_hostile(faction, ship.faction())
            && !ship.is_cloaked()
            && settings.counters.contains_key(name)
        {
            let grudge = data.grudges.entry(name.clone()).or_default();
            *grudge = grudge.saturating_add(count * u64::from(ship.stats().strength));
        }
    }
}

/// The types that it counters now, the most feared first, each with its counter.
pub(super) fn countered<'a>(
    settings: &'a Settings,
    data: &DominionData,
) -> Vec<(&'a String, &'a String)> {
    let mut feared =
        Vec::from_iter(settings.counters.iter().filter(|it| data.grudges.contains_key(it.0)));
    feared.sort_by_key(|(ship, _)| Reverse(data.grudges[*ship]));
    feared.truncate(COUNTERED_TYPES);
    feared
}

/// The percentage of a new force that is counters, and their types.
fn counters(settings: &Settings, data: &DominionData) -> (u8, Roster) {
    let countered = countered(settings, data);
    let percent = if countered.is_empty() { 0 } else { settings.personality(data).adaptation };
    (percent, Roster::of(countered.into_iter().map(|(_, counter)| counter)))
}

/// The ships of an attacking force.
pub(super) fn attackers(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &DominionData,
    force: Force,
) -> Vec<Block> {
    let (rules, (percent, counters)) = (cx.world().rules(), counters(settings, data));
    let [chosen, usual] = force.split(percent);
    [settings.attackers.mixed(rules, cx.rng(), usual), counters.mixed(rules, cx.rng(), chosen)]
        .concat()
}

/// The ships of one reinforcement, which are all of one type.
pub(super) fn guards(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &DominionData,
    force: Force,
) -> Option<Block> {
    let (percent, counters) = counters(settings, data);
    let is_chosen = percent > 0 && cx.rng().chance(percent.into(), 100);
    let roster = if is_chosen { &counters } else { &settings.guards };
    roster.single(cx.world().rules(), cx.rng(), force)
}
