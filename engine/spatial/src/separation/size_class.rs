//! Sorting circles by size, so that one giant does not coarsen the cells of a swarm.

use phalanx_engine::math::Fx;

use crate::executor::Executor;
use crate::hash::{SPARSE_SLOTS, SpatialHash};
use crate::points::{Circles, Points};

/// How many size classes there are. Each holds radii up to four times those of the one before.
pub(super) const SIZE_CLASSES: usize = 6;

#[derive(Default)]
pub(super) struct SizeClasses([SizeClass; SIZE_CLASSES]);

#[derive(Default)]
pub(super) struct SizeClass {
    /// A cell is as wide as the widest circle.
    pub(super) grid: SpatialHash,
    /// In order of their rows.
    pub(super) members: Vec<Circles>,
}

impl SizeClasses {
    pub(super) fn rebuild(
        &mut self,
        executor: &impl Executor,
        points: Points<'_>,
        groups: impl IntoIterator<Item = Circles>,
    ) {
        self.0.iter_mut().for_each(|class| class.members.clear());
        let mut end = 0;
        groups.into_iter().filter(|group| !group.rows.is_empty()).for_each(|group| {
            assert!(end <= group.rows.start, "groups of circles overlap, or are out of order");
            end = group.rows.end;
            self.0[class_of(group.radius)].members.push(group);
        });
        assert!(end <= points.len(), "a group of circles is past the last point");

        // Smaller circles also query each class after the first, so those need a sparse table.
        let mut least_slots = 0;
        for SizeClass { grid, members } in &mut self.0 {
            if let Some(largest) = members.iter().map(|it| it.radius).max() {
                grid.rebuild(executor, largest * 2, least_slots, points, members);
                least_slots = SPARSE_SLOTS;
            }
        }
    }

    /// Each class that has members, from the smallest.
    #[inline]
    pub(super) fn occupied(&self) -> impl Iterator<Item = &SizeClass> + Clone {
        self.0.iter().filter(|class| !class.members.is_empty())
    }
}

#[inline]
fn class_of(radius: Fx) -> usize {
    (1..SIZE_CLASSES).filter(|class| radius > Fx::int(5 << (2 * class - 2))).count()
}
