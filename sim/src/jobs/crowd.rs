//! The crowd job: who is near whom, for pushing ships apart.

use phalanx_engine::JobCtx;

use super::grid::SPARSE_SLOTS;
use super::{Grid, Members};
use crate::stats::{SIZE_CLASSES, Stats};
use crate::world::{OrderKind, Run, ShipColumns};

/// A grid for each size class, so that one giant does not coarsen the cells of a swarm.
///
/// Sleeping ships are left out. They cannot be pushed, so a garrison would block every passing
/// ship.
#[derive(Default)]
pub(crate) struct Crowd {
    classes: [SizeClass; SIZE_CLASSES],
}

#[derive(Default)]
pub(crate) struct SizeClass {
    /// A cell is as wide as the widest ship.
    pub(crate) grid: Grid,
    /// In order of their rows.
    pub(crate) members: Vec<Members>,
}

impl Crowd {
    /// Each size class that has ships here, from the smallest.
    pub(crate) fn classes(&self) -> impl Iterator<Item = &SizeClass> + Clone {
        self.classes.iter().filter(|class| !class.members.is_empty())
    }
}

pub(crate) fn job(
    cx: &JobCtx,
    &(stats, ships, runs): &(&Stats, &ShipColumns, &[Run]),
    crowd: &mut Crowd,
) {
    crowd.classes.iter_mut().for_each(|class| class.members.clear());
    let has_sleepers =
        ships.order_kinds().is_some_and(|order_kinds| *order_kinds.start() == OrderKind::Sleep);
    for (_, kind, rows) in runs.iter().cloned() {
        let stats = stats.kind(kind);
        let (members, radius) = (&mut crowd.classes[stats.size_class].members, stats.radius);
        if !has_sleepers {
            members.push(Members { rows, radius });
            continue;
        }
        let mut start = rows.start;
        for awake in ships.order_kind[rows].split(|&order_kind| order_kind == OrderKind::Sleep) {
            let rows = start..start + awake.len();
            start = rows.end + 1;
            members.extend((!rows.is_empty()).then_some(Members { rows, radius }));
        }
    }
    let mut least_slots = 0;
    for SizeClass { grid, members } in &mut crowd.classes {
        if let Some(largest) = members.iter().map(|it| it.radius).max() {
            grid.rebuild(cx, (largest * 2, least_slots), ships, members);
            least_slots = SPARSE_SLOTS;
        }
    }
}
