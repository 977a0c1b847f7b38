//! Jobs: the lookups that are computed for each planet at the start of a tick, before anything
//! moves.

mod cover;
mod sides;
pub(crate) mod strength;

use phalanx_engine::table::KeyIndex;
use phalanx_engine::{JobCtx, TickCtx};
use phalanx_spatial::BoxTree;

use crate::stats::Stats;
use crate::world::{Planet, Run, SlotStrength};
use crate::{PlanetKey, SpaceWar, World};

/// Stands for no ship in a column of rows.
pub(crate) const NO_ROW: u32 = u32::MAX;

/// What every job reads.
struct JobInput<'a> {
    stats: &'a Stats,
    /// The planet after this turn's commands. Its strengths are from the last tick.
    planet: &'a Planet,
    runs: &'a [Run],
    sides: &'a sides::Sides,
    /// Whether there are enemies or shots here.
    is_fighting: bool,
    searches: bool,
}

/// The jobs' output for one planet and one tick. Only the strengths are copied
/// into the state.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) index: KeyIndex,
    pub(crate) sides: sides::Sides,
    /// The planet's ships, for finding targets. It is empty unless this is a search tick, and there
    /// are enemies or shots here.
    pub(crate) tree: BoxTree,
    pub(crate) cover: cover::Cover,
    strength: Vec<SlotStrength>,
    /// Whether enemies shared the planet on the last tick.
    pub(crate) contested: bool,
    /// Whether enemies still shared the planet at the start of this tick.
    pub(crate) still_contested: bool,
    /// Whether any ship here has a cloak, up or down.
    pub(crate) has_cloaks: bool,
    /// Whether this is a search tick.
    pub(crate) searches: bool,
}

pub(crate) fn run(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    key: PlanetKey,
    planet: &mut Planet,
    runs: &[Run],
    searches: bool,
    results: &mut Results,
) {
    (results.contested, results.searches) = (is_contested(stats, &planet.strength), searches);
    results.has_cloaks = runs.iter().any(|run| stats.kind(run.1).cloak.is_some());
    results.sides.read(stats, runs, &planet.shots.faction, results.has_cloaks);
    let is_fighting = results.contested || !planet.shots.is_empty();
    let input = JobInput { stats, planet, runs, sides: &results.sides, is_fighting, searches };
    cx.jobs(&input)
        .small(planet.is_small())
        .job("sight", &mut results.tree, build_tree)
        .job("strength", &mut results.strength, strength::job)
        .job("key index", &mut results.index, index_keys)
        .job("cover", &mut results.cover, cover::job)
        .run();
    results.still_contested = is_contested(stats, &results.strength);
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
    if input.is_fighting && input.searches {
        input.sides.fill_tree(input.stats, &input.planet.ships, tree, cx);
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
