//! The cover job: finding the forcefield that shelters a ship.

use phalanx_engine::JobCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::Grid;

use super::JobInput;
use crate::stats::Stats;
use crate::world::ShipColumns;

/// The most allied generators that a ship considers in one strip of a grid's cells. Any more
/// are ignored, which bounds the cost where generators are packed together.
const MAX_CONSIDERED: usize = 32;

#[derive(Default)]
pub(crate) struct Cover {
    /// The rows of the forcefields that are up.
    generators: Vec<usize>,
    /// One grid for each alliance that has a forcefield up, so that enemy generators cannot use up
    /// the number of generators that a ship considers.
    grids: Vec<Grid>,
    /// The alliance of each grid that is in use, ascending.
    alliances: Vec<u8>,
}

impl Cover {
    #[inline]
    pub(crate) fn has_any(&self) -> bool {
        !self.alliances.is_empty()
    }

    /// The row of the nearest allied generator that reaches this ship, and was up when the tick
    /// began.
    #[inline]
    pub(crate) fn shelter_of(
        &self,
        stats: &Stats,
        ships: &ShipColumns,
        row: usize,
    ) -> Option<usize> {
        let place = self.alliances.binary_search(&stats.alliance(ships.faction[row])).ok()?;
        let at = ships.position(row);
        self.grids[place]
            .candidates(at, MAX_CONSIDERED)
            .map(|generator| ((ships.position(generator) - at).length_squared(), generator))
            .filter(|&(squared, it)| squared <= stats.kind(ships.kind[it]).forcefield.squared())
            .min()
            .map(|(_, generator)| generator)
    }
}

pub(super) fn job(cx: &JobCtx, input: &JobInput<'_>, cover: &mut Cover) {
    let (stats, ships) = (input.stats, &*input.planet.ships);
    let reach = |row: usize| stats.kind(ships.kind[row]).forcefield;
    let Cover { generators, grids, alliances } = cover;
    generators.clear();
    alliances.clear();
    if !input.is_fighting {
        return;
    }
    let fields = input.runs.iter().filter(|run| stats.kind(run.1).forcefield > Fx::ZERO);
    let up = fields.flat_map(|run| run.2.clone()).filter(|&row| ships.shield[row] > Fx::ZERO);
    generators.extend(up);

    let alliance = |row: usize| stats.alliance(ships.faction[row]);
    generators.sort_unstable_by_key(|&row| (alliance(row), row));
    for (place, allies) in generators.chunk_by(|&a, &b| alliance(a) == alliance(b)).enumerate() {
        if place == grids.len() {
            grids.push(Grid::default());
        }
        let widest = allies.iter().map(|&row| reach(row)).fold(Fx::ZERO, Fx::max);
        grids[place].rebuild(cx, ships.points(), allies.iter().copied(), widest);
        alliances.push(alliance(allies[0]));
    }
}
