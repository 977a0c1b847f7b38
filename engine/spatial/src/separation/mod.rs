//! Pushing overlapping circles apart.

mod overlap;
mod pushes;
mod size_class;
#[cfg(test)]
mod tests;

use overlap::{Neighbours, Overlap};
pub use pushes::Pushes;
use pushes::Sum;
use size_class::{SIZE_CLASSES, SizeClasses};

use crate::executor::Executor;
use crate::points::{Circles, Points};

/// Rows in one parallel task.
const CHUNK: usize = 4096;

/// Computes the push that each circle gets from the circles that it overlaps. See the
/// [crate's example](crate#example).
///
/// Circles are sorted into size classes, each up to four times as wide as the last. A circle gives
/// way to those of its own class and of larger ones. It looks at a bounded number of them, so the
/// cost stays linear even in a dense pile.
#[derive(Default)]
pub struct Separation {
    classes: SizeClasses,
    /// For each occupied class, the overlaps within that class, by entry.
    overlaps: [Vec<Overlap<i32>>; SIZE_CLASSES],
    pushes: Pushes,
}

impl Separation {
    /// Computes a push for every row of `points`. A row that is in none of the `groups` neither
    /// pushes nor is pushed.
    ///
    /// `seed` picks which neighbours a circle in a dense pile looks at, and which way two circles
    /// on the same spot move. It must be the same on every peer, and should differ on each tick.
    ///
    /// A profiler sees the phases `crowd`, `separate` and `push`.
    ///
    /// # Panics
    /// If the groups overlap, are not in order of their rows, or name a row that `points` lacks.
    pub fn run(
        &mut self,
        executor: &impl Executor,
        points: Points<'_>,
        groups: impl IntoIterator<Item = Circles>,
        seed: u32,
    ) -> &Pushes {
        let Self { classes, overlaps, pushes } = self;
        let (kernels, salt) = (executor.kernels(), (seed >> 2).cast_signed());
        executor.phase("crowd", || classes.rebuild(executor, points, groups));

        for (class, overlaps) in classes.occupied().zip(overlaps.iter_mut()) {
            let (neighbours, entries) =
                (Neighbours { grid: &class.grid, salt }, class.grid.entries());
            overlaps.resize(entries.end, Overlap::default());
            let tasks = overlaps[entries.clone()].chunks_mut(CHUNK).enumerate();
            executor.for_each(tasks, |(task, overlaps)| {
                let first = entries.start + task * CHUNK;
                executor.phase("separate", || neighbours.of_own_entries(kernels, first, overlaps));
            });
        }

        let Pushes { x, y, crowding, obstruction } = pushes;
        let [x, y, crowding, obstruction] = [x, y, crowding, obstruction].map(|column| {
            column.resize(points.len(), 0);
            column.chunks_mut(CHUNK)
        });
        let tasks = x.zip(y).zip(crowding.zip(obstruction)).enumerate();
        executor.for_each(tasks, |(task, ((x, y), (crowding, obstruction)))| {
            let rows = task * CHUNK..task * CHUNK + x.len();
            let sum = Sum {
                points,
                classes,
                overlaps,
                salt,
                rows,
                pushes: [x, y, crowding, obstruction],
            };
            executor.phase("push", || sum.run_with(kernels));
        });
        pushes
    }

    /// The result of the last [`run`](Self::run).
    #[inline]
    pub fn pushes(&self) -> &Pushes {
        &self.pushes
    }
}
