//! The crowd job: who is near whom, for pushing ships apart.

use phalanx_engine::JobCtx;
use phalanx_engine::math::Fx;

use super::{Grid, Scene};
use crate::stats::SIZE_CLASSES;
use crate::world::Duty;

/// A grid for each size class, so that one giant does not coarsen the cells of a swarm.
///
/// Sleepers are in none. They cannot give way, so a garrison would be a wall to all who pass.
#[derive(Default)]
pub(crate) struct Crowd {
    grids: [Grid; SIZE_CLASSES],
    members: [Vec<u32>; SIZE_CLASSES],
}

impl Crowd {
    /// Each size class that has ships here, with its grid. A cell is as wide as the widest ship.
    pub(crate) fn grids(&self) -> impl Iterator<Item = (usize, &Grid)> {
        self.grids.iter().enumerate().filter(|(class, _)| !self.members[*class].is_empty())
    }
}

pub(super) fn job(_: &JobCtx, scene: &Scene<'_>, crowd: &mut Crowd) {
    let ships = &scene.planet.ships;
    let kinds = &*ships.kind;
    let mut largest = [Fx::ZERO; SIZE_CLASSES];
    crowd.members.iter_mut().for_each(Vec::clear);
    if !scene.stirring {
        return;
    }
    let mut start = 0;
    for run in kinds.chunk_by(|a, b| a == b) {
        let (stats, end) = (scene.stats.kind(run[0]), start + run.len() as u32);
        largest[stats.size_class] = largest[stats.size_class].max(stats.radius);
        let members = &mut crowd.members[stats.size_class];
        if scene.has_sleepers {
            members.extend((start..end).filter(|&row| ships.duty[row as usize] != Duty::Sleep));
        } else {
            members.extend(start..end);
        }
        start = end;
    }
    for ((grid, members), largest) in crowd.grids.iter_mut().zip(&crowd.members).zip(largest) {
        if !members.is_empty() {
            grid.rebuild(largest * 2, ships, members, |row| scene.stats.kind(kinds[row]).radius);
        }
    }
}
