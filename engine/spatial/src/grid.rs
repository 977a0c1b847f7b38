//! Finding the points within one fixed distance.

use phalanx_engine::math::{Fx, Vec2};

use crate::executor::Executor;
use crate::hash::{SPARSE_SLOTS, SpatialHash};
use crate::points::{Circles, Points};

/// A uniform grid over some points, for queries whose greatest distance is known in advance.
///
/// Its memory and time depend on the number of points, and not on how far apart they are.
///
/// ```
/// use phalanx_engine::math::{Fx, Vec2};
/// use phalanx_spatial::{Grid, Points, SingleThread};
///
/// let (x, y) = ([0, 30, 900].map(Fx::int), [Fx::ZERO; 3]);
/// let (wells, reach) = (Points::new(&x, &y), Fx::int(50));
/// let mut grid = Grid::default();
/// grid.rebuild(&SingleThread::default(), wells, 0..3, reach);
///
/// let farm = Vec2::int(70, 10);
/// let near = grid.candidates(farm, 16).filter(|&row| wells.get(row).is_within(reach, farm));
/// assert!(near.eq([1]));
/// ```
#[derive(Default)]
pub struct Grid {
    hash: SpatialHash,
    members: Vec<Circles>,
}

impl Grid {
    /// Replaces the grid's contents with these rows of `points`. `reach` is the greatest distance
    /// at which a query must find them.
    ///
    /// # Panics
    /// If `points` lacks one of the rows, or `reach` is negative.
    pub fn rebuild(
        &mut self,
        executor: &impl Executor,
        points: Points<'_>,
        rows: impl IntoIterator<Item = usize>,
        reach: Fx,
    ) {
        assert!(reach >= Fx::ZERO, "a grid's reach is negative");
        self.members.clear();
        for row in rows {
            match self.members.last_mut() {
                Some(last) if last.rows.end == row => last.rows.end += 1,
                // Only separation reads the radius.
                _ => self.members.push(Circles::new(row..row + 1, Fx::ONE)),
            }
        }
        // A cell is a little wider than the reach, so that rounding cannot put a point that is
        // within reach two cells away.
        let side = reach + reach / 64 + Fx::ONE;
        self.hash.rebuild(executor, side, SPARSE_SLOTS, points, &self.members);
    }

    /// The rows that may be within reach of `at`. Some are further away, so test each distance.
    ///
    /// The candidates come from three strips of cells, and at most `limit` are taken from each.
    /// That bounds the cost of a query in a dense pile, where it may then miss some points.
    #[inline]
    pub fn candidates(&self, at: Vec2, limit: usize) -> impl Iterator<Item = usize> {
        let strips = match self.members.is_empty() {
            true => [0..0, 0..0, 0..0],
            false => self.hash.runs(self.hash.locate(at)),
        };
        strips.into_iter().flat_map(move |it| it.take(limit)).map(|entry| self.hash.row(entry))
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{HostRng, Kernels};

    use super::*;
    use crate::SingleThread;

    #[test]
    fn the_candidates_include_each_member_in_reach_once_on_all_lanes() {
        let (mut rng, mut grid) = (HostRng::from_seed(1), Grid::default());
        assert_eq!(grid.candidates(Vec2::ZERO, 9).count(), 0);
        for (count, spread, reach) in
            [(0, 9, 5), (9, 0, 0), (400, 300, 20), (400, 100_000, 9_000), (90, 100_000, 500_000)]
        {
            let mut coordinate = |_| Fx::int(rng.between(-spread..=spread));
            let [x, y] = [(); 2].map(|()| Vec::from_iter((0..count).map(&mut coordinate)));
            let (points, reach) = (Points::new(&x, &y), Fx::int(reach));
            let members = (0..count).filter(|row| row % 4 != 0);
            for kernels in Kernels::all() {
                grid.rebuild(&SingleThread(kernels), points, members.clone(), reach);
                for at in (0..count).map(|row| points.get(row)).chain([Vec2::ZERO]) {
                    let in_reach = |row: &usize| points.get(*row).is_within(reach, at);
                    let mut found = Vec::from_iter(grid.candidates(at, count).filter(in_reach));
                    found.sort_unstable();
                    assert_eq!(found, Vec::from_iter(members.clone().filter(in_reach)));
                }
            }
        }
    }
}
