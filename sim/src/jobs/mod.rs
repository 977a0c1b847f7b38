//! Jobs: the lookups that are computed for each planet at the start of a tick, before anything
//! moves.

mod cover;
mod sides;
pub(crate) mod strength;
mod tractors;

use phalanx_engine::table::KeyIndex;
use phalanx_engine::{JobCtx, TickCtx};
use phalanx_spatial::BoxTree;

use crate::stats::Stats;
use crate::world::{OrderKind, Planet, Run, SlotStrength};
use crate::{PlanetKey, SpaceWar, World};

/// Ships without a target look for one on every third tick. All ships at a planet do so on the
/// same tick, so that neither side shoots first, and planets take turns.
const SEARCH_TICKS: u64 = 3;

/// Stands for no ship in a column of rows.
pub(crate) const NO_ROW: u32 = u32::MAX;

/// What every job reads.
struct JobInput<'a> {
    stats: &'a Stats,
    /// The planet after this turn's commands. Its strengths are from the last tick.
    planet: &'a Planet,
    runs: &'a [Run],
    sides: &'a sides::Sides,
    searching: bool,
}

/// The jobs' output for one planet and one tick. Only the strengths and the tractor holds are
/// copied into the state.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) index: KeyIndex,
    pub(crate) sides: sides::Sides,
    /// The planet's ships, for finding targets. It is empty on a tick with no search.
    pub(crate) tree: BoxTree,
    pub(crate) cover: cover::Cover,
    pub(crate) tractors: tractors::Tractors,
    strength: Vec<SlotStrength>,
    /// Whether enemies shared the planet on the last tick.
    pub(crate) contested: bool,
    /// Whether enemies still shared the planet at the start of this tick.
    pub(crate) still_contested: bool,
    /// Whether this is a search tick and some ship may have a sweep order.
    pub(crate) may_sweep: bool,
}

pub(crate) fn run(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    key: PlanetKey,
    planet: &mut Planet,
    runs: &[Run],
    results: &mut Results,
) {
    let its_turn = (cx.tick() + u64::from(key.number())).is_multiple_of(SEARCH_TICKS);
    let contested = is_contested(stats, &planet.strength);
    let sweeps = || {
        planet.ships.order_kinds().is_some_and(|order_kinds| *order_kinds.end() >= OrderKind::Sweep)
    };
    (results.contested, results.may_sweep) = (contested, its_turn && sweeps());
    results.sides.read(stats, runs, &planet.shots.faction);
    let input =
        JobInput { stats, planet, runs, sides: &results.sides, searching: its_turn && contested };
    cx.jobs(&input)
        .small(planet.is_small())
        .job("sight", &mut results.tree, build_tree)
        .job("strength", &mut results.strength, strength::job)
        .job("key index", &mut results.index, index_keys)
        .job("cover", &mut results.cover, cover::job)
        .job("tractors", &mut results.tractors, tractors::job)
        .run();
    results.still_contested = is_contested(stats, &results.strength);
    cx.write_part("the tractor job", key, planet, |it| {
        it.holds.clone_from(&results.tractors.holds)
    });
    cx.write_part("the strength job", key, planet, |planet| {
        planet.strength.clone_from(&results.strength)
    });
}

pub(crate) fn is_contested(stats: &Stats, strengths: &[SlotStrength]) -> bool {
    // Unless some sides are at peace, the first faction has an enemy if any has.
    let mut factions = strengths.iter().take(if stats.has_peace() { strengths.len() } else { 1 });
    factions.any(|a| strengths.iter().any(|b| stats.are_hostile(a.faction, b.faction)))
}

fn build_tree(cx: &JobCtx, input: &JobInput<'_>, tree: &mut BoxTree) {
    if input.searching {
        input.sides.fill_tree(input.stats, &input.planet.ships, tree, cx.kernels());
    } else {
        tree.clear();
    }
}

fn index_keys(_: &JobCtx, input: &JobInput<'_>, index: &mut KeyIndex) {
    index.rebuild(&input.planet.ships.key);
}

/// Gives a new world its strengths, so that planners can read step 0.
pub(crate) fn count_strength_everywhere(world: &mut World) {
    let mut stats = Stats::default();
    stats.read(world);
    for (_, planet) in world.planets.iter_mut() {
        strength::recount(&stats, planet);
    }
}
