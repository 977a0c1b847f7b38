//! The spatial hash behind the grid and separation.

use std::ops::Range;

use phalanx_engine::Kernels;
use phalanx_engine::math::{Fx, Vec2};

use crate::executor::Executor;
use crate::lanes::{self, Kernel, Lanes, MAX_LANES};
use crate::points::{Circles, Points};

/// The side of a cell, in the grid's own units.
pub(crate) const CELL: i32 = 256;

/// The most neighbours that a circle looks at in one row of cells.
pub(crate) const MAX_NEIGHBOURS: usize = 24;

/// Enough slots that the nine cells around a point never share one.
const MIN_SLOTS: usize = 32;

/// Enough slots that a few large circles leave most of them empty, so that lookups from distant
/// circles cost nothing.
pub(crate) const SPARSE_SLOTS: usize = 256;

/// The value of a padding entry. As a coordinate it is far from any circle, and as a tag it has a
/// radius of zero.
const BLANK: i32 = 1 << 28;

/// Members in one parallel task.
const SHARE: usize = 16_384;

/// A set of circles, called its members, sorted by cell.
///
/// This is a spatial hash with two to four slots per member, so memory and time depend on their
/// count and not on how far apart they are. Distant cells can share a slot; the caller's
/// distance test tells them apart.
#[derive(Default)]
pub(crate) struct SpatialHash {
    /// The side of a cell, in the world.
    pub(crate) side: Fx,
    /// Grid units per bit of an `Fx`, times 2^32.
    scale: u32,
    /// Slots from one row of cells to the next.
    pub(crate) pitch: u32,
    pub(crate) mask: u32,
    /// Each slot's first entry. The first two slots are repeated after the last, so that any
    /// three cells in a row are one run of entries.
    pub(crate) starts: Vec<u32>,
    /// Each entry's position in grid units, and its [tag](tag). There is padding before and after
    /// the [entries](Self::entries), so a kernel can read past either end.
    pub(crate) x: Vec<i32>,
    pub(crate) y: Vec<i32>,
    pub(crate) tags: Vec<i32>,
    /// Each member's entry, in the order in which they were given.
    pub(crate) places: Vec<u32>,
    /// For each run of members, how many come before it.
    pub(crate) firsts: Vec<usize>,
    /// While sorting: the slot, position and tag of each member, and the member of each entry.
    unsorted: Vec<[i32; 4]>,
    order: Vec<u32>,
}

/// The bit of a [`tag`] that marks an obstacle.
pub(crate) const OBSTACLE: i32 = 1 << 8;

/// Packs a circle's row into the high bits, and its radius in grid units into the low byte. A bit
/// for [`OBSTACLE`] lies between them.
#[inline(always)]
pub(crate) fn tag(row: usize, is_obstacle: bool, radius: i32) -> i32 {
    (row as i32) << 9 | i32::from(is_obstacle) << 8 | radius
}

impl SpatialHash {
    /// Sorts `members` into cells of this `side`, which is at least half a unit. The table has at
    /// least `least_slots` slots. Zero means that only the members will query this grid. In that
    /// case, if there are [few](Self::has_few), they are only listed, and the grid has no `starts`
    /// or [`runs`](Self::runs).
    pub(crate) fn rebuild(
        &mut self,
        executor: &impl Executor,
        side: Fx,
        least_slots: usize,
        points: Points<'_>,
        members: &[Circles],
    ) {
        let count = members.iter().map(|it| it.rows.len()).sum::<usize>();
        let slots = (2 * count).max(least_slots).max(MIN_SLOTS).next_power_of_two();
        self.side = side;
        self.scale = ((i64::from(CELL) << 32) / side.wide()) as u32;
        // The pitch is a little off the square root, so that a column of cells does not map to one
        // cache set.
        self.pitch = ((slots as u32).isqrt() * 33 / 32) | 1;
        self.mask = slots as u32 - 1;
        self.firsts.clear();
        let counts = members.iter().map(|it| it.rows.len());
        self.firsts.extend(counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))));

        self.places.resize(count, 0);
        for column in [&mut self.x, &mut self.y, &mut self.tags] {
            column.resize(MAX_LANES + count, BLANK);
        }
        let repeated = if least_slots == 0 && self.has_few() {
            self.list(points, members);
            0..0
        } else {
            let mut unsorted = std::mem::take(&mut self.unsorted);
            unsorted.resize(count, [0; 4]);
            executor.for_each(unsorted.chunks_mut(SHARE).enumerate(), |(share, unsorted)| {
                let first = share * SHARE;
                Locate { grid: self, points, members, first, unsorted }
                    .run_with(executor.kernels());
            });
            self.unsorted = unsorted;
            self.sort();
            self.fill(executor);
            MAX_LANES..self.starts[2] as usize
        };
        for column in [&mut self.x, &mut self.y, &mut self.tags] {
            column.extend_from_within(repeated.clone());
            column.extend([BLANK; MAX_LANES]);
        }
    }

    fn list(&mut self, points: Points<'_>, members: &[Circles]) {
        self.starts.clear();
        for (Circles { rows, radius, .. }, first) in members.iter().zip(&self.firsts) {
            let radius = to_radius(*radius, self.scale);
            for (number, row) in (*first..).zip(rows.clone()) {
                let entry = MAX_LANES + number;
                (self.x[entry], self.y[entry]) = self.locate(points.get(row));
                self.tags[entry] = tag(row, points.obstacles.get(row) == Some(&true), radius);
                self.places[number] = entry as u32;
            }
        }
    }

    /// A counting sort, which gives the `starts`, the `places` and the `order`.
    fn sort(&mut self) {
        let Self { starts, places, unsorted, order, .. } = self;
        let mask = self.mask as usize;
        order.resize(unsorted.len(), 0);
        starts.clear();
        starts.resize(mask + 1, 0);
        // Record each member's rank within its slot, and then turn the slot sizes into start
        // offsets.
        let (sizes, order) = (&mut starts[..=mask], &mut order[..]);
        for (place, member) in places.iter_mut().zip(&*unsorted) {
            let size = &mut sizes[member[0] as usize & mask];
            *place = std::mem::replace(size, size.wrapping_add(1));
        }
        let mut end = MAX_LANES as u32;
        for eight in sizes.as_chunks_mut::<8>().0 {
            eight.iter_mut().for_each(|it| end = end.wrapping_add(std::mem::replace(it, end)));
        }
        for (number, (place, member)) in places.iter_mut().zip(&*unsorted).enumerate() {
            *place = place.wrapping_add(sizes[member[0] as usize & mask]);
            order[(*place as usize).wrapping_sub(MAX_LANES)] = number as u32;
        }
        starts.extend([starts[0], starts[1], starts[2]].map(|start| start + order.len() as u32));
    }

    /// Lays the entries out in their `order`.
    fn fill(&mut self, executor: &impl Executor) {
        let entries = self.entries();
        let Self { x, y, tags, unsorted, order, .. } = self;
        let [x, y, tags] = [x, y, tags].map(|it| it[entries.clone()].chunks_mut(SHARE));
        executor.for_each(
            order.chunks(SHARE).zip(tags.zip(x.zip(y))),
            |(order, (tags, (x, y)))| {
                let (cells, unsorted) = (tags.iter_mut().zip(x.iter_mut().zip(y)), &unsorted[..]);
                for (&number, (tag, (x, y))) in order.iter().zip(cells) {
                    [_, *x, *y, *tag] = unsorted[number as usize];
                }
            },
        );
    }

    /// The row of an entry.
    #[inline(always)]
    pub(crate) fn row(&self, entry: usize) -> usize {
        (self.tags[entry] >> 9) as usize
    }

    /// Whether there are so few members that it is quickest to test every pair.
    #[inline(always)]
    pub(crate) fn has_few(&self) -> bool {
        self.places.len() <= MAX_NEIGHBOURS
    }

    /// The range of entries that are members, and not padding.
    #[inline]
    pub(crate) fn entries(&self) -> Range<usize> {
        MAX_LANES..MAX_LANES + self.places.len()
    }

    /// A length or a coordinate in grid units, rounded toward zero.
    #[inline(always)]
    pub(crate) fn units(&self, value: Fx) -> i32 {
        to_units(value, self.scale)
    }

    /// A point in grid units.
    #[inline(always)]
    pub(crate) fn locate(&self, point: Vec2) -> (i32, i32) {
        (self.units(point.x), self.units(point.y))
    }

    /// The entries in the nine cells about a point in grid units: a run for each row of cells.
    #[inline(always)]
    pub(crate) fn runs(&self, at: (i32, i32)) -> [Range<usize>; 3] {
        let left = slot(at, self.pitch, self.mask).wrapping_sub(1);
        let run = |first: u32| {
            let starts = &self.starts[(first & self.mask) as usize..][..4];
            starts[0] as usize..starts[3] as usize
        };
        [run(left.wrapping_sub(self.pitch)), run(left), run(left.wrapping_add(self.pitch))]
    }
}

#[inline(always)]
fn slot((x, y): (i32, i32), pitch: u32, mask: u32) -> u32 {
    let cell = |units: i32| (units >> CELL.ilog2()) as u32;
    cell(y).wrapping_mul(pitch).wrapping_add(cell(x)) & mask
}

/// Fills in `unsorted` for the members from `first` on. It uses no explicit SIMD, and is a kernel
/// only so that the compiler can auto-vectorise it for each processor.
struct Locate<'a> {
    grid: &'a SpatialHash,
    points: Points<'a>,
    members: &'a [Circles],
    first: usize,
    unsorted: &'a mut [[i32; 4]],
}

impl Locate<'_> {
    /// This is not generic, so the kernel is compiled once and not for each executor.
    fn run_with(self, kernels: Kernels) {
        lanes::run(kernels, self);
    }
}

impl Kernel for Locate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self {
            grid: &SpatialHash { scale, pitch, mask, ref firsts, .. }, points, first, ..
        } = self;
        let from = firsts.partition_point(|&it| it <= first) - 1;
        let (mut skipped, mut left) = (first - firsts[from], self.unsorted);
        for Circles { rows, radius, .. } in &self.members[from..] {
            let start = rows.start + std::mem::take(&mut skipped);
            let Some(some) = left.split_off_mut(..left.len().min(rows.end - start)) else { break };
            let radius = to_radius(*radius, scale);
            let (x, y) = (&points.x[start..][..some.len()], &points.y[start..][..some.len()]);
            for (place, member) in some.iter_mut().enumerate() {
                let at = (to_units(x[place], scale), to_units(y[place], scale));
                let tag = tag(start.wrapping_add(place), false, radius);
                *member = [slot(at, pitch, mask) as i32, at.0, at.1, tag];
            }
            let obstacles = points.obstacles.get(start..).unwrap_or_default();
            for ([.., tag], &is_obstacle) in some.iter_mut().zip(obstacles) {
                *tag |= if is_obstacle { OBSTACLE } else { 0 };
            }
            if left.is_empty() {
                break;
            }
        }
    }
}

#[inline(always)]
fn to_radius(radius: Fx, scale: u32) -> i32 {
    to_units(radius, scale).clamp(1, CELL / 2)
}

#[inline(always)]
fn to_units(value: Fx, scale: u32) -> i32 {
    let size = (u64::from(value.bits().unsigned_abs()).wrapping_mul(scale.into()) >> 32) as i32;
    if value < Fx::ZERO { size.wrapping_neg() } else { size }
}
