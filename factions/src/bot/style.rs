//! Which planets the bot wants. This is all that its styles differ in.

use std::collections::BTreeMap;

use phalanx_sim::{Faction, PlanetKey, PlanetView, Shortage};

use super::Cycle;
use super::strategy::ArmyStatus;
use crate::besiegers::{self, Besiegers};
use crate::landmarks::Kind;

/// These values rank planets. `TOLL` is what the alert for taking one planet from the dominion costs.
const TOLL: i64 = 100;
const GOAL: i64 = 2_000;
const THRONE: i64 = 1_000;
const DERELICT: i64 = 380;
const VAULT: i64 = 340;
const FACTORY: i64 = 360;
/// A planet that costs no alert, because the dominion does not own it.
const FREE: i64 = 150;
const ON_THE_WAY: i64 = 50;
/// The army grows on its way to a throne, so it sets out when its odds there are this percentage.
const STRIKING_ODDS: u64 = 75;

/// How the bot chooses the planets that it takes from a dominion. Every style builds, hacks, raids and
/// fights in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// It takes the prizes that are worth their alert, and the planets on the way to the throne. It
    /// takes others only when its army cannot grow without them.
    #[default]
    Selective,
    /// It takes every planet, and the throne last.
    Conquer,
    /// It takes only the planets on the way to the throne.
    Rush,
}

impl Style {
    /// Every style, with the name that the command line uses for it.
    pub const NAMES: [(&'static str, Self); 3] =
        [("selective", Self::Selective), ("conquer", Self::Conquer), ("rush", Self::Rush)];
}

/// How much the bot wants each planet. It does not attack one that is left out.
pub(super) fn values(cycle: &Cycle<'_>, status: &ArmyStatus<'_>) -> BTreeMap<PlanetKey, i64> {
    let (world, thrones) = (cycle.world, Vec::from_iter(cycle.thrones()));
    let mut values = BTreeMap::new();
    let mut want = |planet, value: i64| {
        values.entry(planet).and_modify(|it| *it = value.max(*it)).or_insert(value);
    };
    // Under siege it leaves the enemy's camps alone, and only takes back what guards its home.
    let is_besieged = world
        .factions()
        .any(|it| it.kind() == Besiegers::KIND && world.are_hostile(cycle.faction(), it.key()));
    let matters = |it: &PlanetView<'_>| !is_besieged || it.neighbours().any(|it| cycle.is_home(it));
    let others = world.planets().filter(|it| !thrones.contains(&it.key())).filter(matters);
    let (ruled, free): (Vec<_>, Vec<_>) = others.partition(|&it| cycle.is_dominion_planet(it));
    let free_value = if thrones.is_empty() { 0 } else { FREE };
    if thrones.is_empty() || cycle.style != Style::Rush {
        free.iter().for_each(|planet| want(planet.key(), free_value));
    }
    if thrones.is_empty() || cycle.style == Style::Conquer {
        ruled.iter().for_each(|planet| want(planet.key(), 0));
    }
    for (goal, is_required) in besiegers::targets(world, cycle.faction()) {
        let value = GOAL + i64::from(is_required);
        way_to(cycle, status, goal).into_iter().for_each(|planet| want(planet, value));
    }

    // A conqueror leaves only the planets that lie behind a throne.
    let around =
        world.routes_avoiding(status.main_planet.key(), |it| thrones.contains(&it.key()).into());
    let is_done =
        cycle.style != Style::Conquer || ruled.iter().all(|it| around.danger(it.key()) != Some(0));
    let main_way = Vec::from_iter(thrones.iter().flat_map(|&it| way_to(cycle, status, it)));
    for &planet in main_way.iter().filter(|_| is_done) {
        want(planet, if thrones.contains(&planet) { THRONE } else { ON_THE_WAY });
    }
    let is_ready = cycle.style == Style::Selective && throne_in_reach(cycle, status).is_some();
    if is_ready {
        main_way.iter().for_each(|&planet| want(planet, THRONE));
    }
    if is_ready || cycle.style == Style::Rush {
        return values;
    }

    for prize in cycle.landmarks.iter().filter(|it| it.kind.is_prize()) {
        let way = way_to(cycle, status, prize.place.planet);
        let detour = way.iter().filter(|it| !main_way.contains(it)).count() as i64;
        let value = worth(prize.kind) - TOLL * detour;
        if value > 0 && !way.iter().any(|it| thrones.contains(it)) {
            way.into_iter().for_each(|planet| want(planet, value));
        }
    }
    if is_stalled(cycle) {
        ruled.iter().for_each(|it| want(it.key(), i64::from(it.richness()) / 10 - TOLL));
    }
    values
}

/// A throne whose strength the army is close enough to that more prizes would only cost time.
pub(super) fn throne_in_reach(cycle: &Cycle<'_>, status: &ArmyStatus<'_>) -> Option<PlanetKey> {
    let thrones = cycle.thrones().filter_map(|throne| cycle.world.planet(throne));
    let mut known = thrones.filter(|&it| cycle.threat(it).is_some());
    known.find(|&it| status.odds_at(cycle, it) >= STRIKING_ODDS).map(PlanetView::key)
}

fn worth(prize: Kind) -> i64 {
    match prize {
        Kind::Derelict => DERELICT,
        Kind::Vault => VAULT,
        _ => FACTORY,
    }
}

/// Whether the army cannot grow without more planets.
fn is_stalled(cycle: &Cycle<'_>) -> bool {
    let treasury = cycle.me.treasury();
    treasury.shortage == Some(Shortage::Energy)
        && treasury.metal > treasury.metal_income.saturating_mul(15)
}

/// The planets that the army must take to reach `goal`, which is the last of them. The way has the
/// fewest of them, and of such ways the weakest.
fn way_to(cycle: &Cycle<'_>, status: &ArmyStatus<'_>, goal: PlanetKey) -> Vec<PlanetKey> {
    let toll = |planet: PlanetView<'_>| match cycle.threat(planet) {
        _ if cycle.holds(planet) => 0,
        Some(0) => 1,
        Some(threat) => 1_000 + (threat.saturating_mul(200) / status.strength.max(1)).min(900),
        None => 1_300,
    };
    let routes = cycle.world.routes_avoiding(goal, toll);
    let way =
        std::iter::successors(Some(status.main_planet.key()), |&it| Some(routes.next_gate(it)?.to));
    way.filter(|&planet| !cycle.holds_key(planet)).collect()
}
