//! The cover job: which forcefield shelters each ship.

use phalanx_engine::JobCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::Grid;

use super::{JobInput, NO_ROW};

/// The most allied generators that a ship considers in one strip of a grid's cells. Any more
/// are ignored, which bounds the cost where generators are packed together.
const MAX_CONSIDERED: usize = 32;

#[derive(Default)]
pub(crate) struct Cover {
    /// By row. Empty if no forcefield is up, or nothing can hit.
    shelters: Vec<u32>,
    /// The rows of the forcefields that are up.
    generators: Vec<usize>,
    /// One grid for each alliance that has a forcefield up, so that enemy generators cannot use up
    /// the number of generators that a ship considers.
    grids: Vec<Grid>,
}

impl Cover {
    /// The row of the nearest allied generator that is up and reaches this ship.
    pub(crate) fn shelter_of(&self, row: usize) -> Option<usize> {
        self.shelters
            .get(row)
            .filter(|&&shelter| shelter != NO_ROW)
            .map(|&shelter| shelter as usize)
    }
}

pub(super) fn job(cx: &JobCtx, input: &JobInput<'_>, cover: &mut Cover) {
    let (stats, ships) = (input.stats, &*input.planet.ships);
    let reach = |row: usize| stats.kind(ships.kind[row]).forcefield;
    let Cover { shelters, generators, grids } = cover;
    shelters.clear();
    generators.clear();
    // Only a shot that is already in flight can hit on this tick.
    if input.planet.shots.is_empty() {
        return;
    }
    let fields = input.runs.iter().filter(|run| stats.kind(run.1).forcefield > Fx::ZERO);
    let up = fields.flat_map(|run| run.2.clone()).filter(|&row| ships.shield[row] > Fx::ZERO);
    generators.extend(up);
    if generators.is_empty() {
        return;
    }

    let alliance = |row: usize| usize::from(stats.alliance(ships.faction[row]));
    generators.sort_unstable_by_key(|&row| (alliance(row), row));
    let (points, mut grid_of) = (ships.points(), [None; 256]);
    for (place, allies) in generators.chunk_by(|&a, &b| alliance(a) == alliance(b)).enumerate() {
        if place == grids.len() {
            grids.push(Grid::default());
        }
        let widest = allies.iter().map(|&row| reach(row)).fold(Fx::ZERO, Fx::max);
        grids[place].rebuild(cx, points, allies.iter().copied(), widest);
        grid_of[alliance(allies[0])] = Some(place as u8);
    }
    shelters.extend((0..ships.key.len()).map(|row| {
        let Some(place) = grid_of[alliance(row)] else { return NO_ROW };
        let (at, grid) = (ships.position(row), &grids[usize::from(place)]);
        grid.candidates(at, MAX_CONSIDERED)
            .map(|generator| ((ships.position(generator) - at).length_squared(), generator))
            .filter(|&(squared, generator)| squared <= reach(generator).squared())
            .min()
            .map_or(NO_ROW, |(_, generator)| generator as u32)
    }));
}
