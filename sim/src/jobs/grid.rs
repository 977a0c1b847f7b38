//! A grid that finds the ships near a point.

use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};

use crate::world::ShipColumns;

/// The side of a cell, in the grid's own units.
pub(crate) const CELL: i32 = 256;

/// How many entries a vector kernel reads at once. That many blanks follow the last entry.
pub(crate) const LANES: usize = 8;

/// Enough that a few large ships leave most slots empty, and so cost those far away nothing.
const MIN_SLOTS: usize = 256;

/// Some of a planet's ships, sorted by cell.
///
/// The plane is wound round a table of two to four cells a ship, so memory and time follow the
/// ship count and not how far apart the ships are. Distant cells can share a slot; the caller's
/// distance test tells them apart.
#[derive(Default)]
pub(crate) struct Grid {
    /// The side of a cell, in the world.
    pub(crate) side: Fx,
    /// Grid units per bit of an `Fx`, times 2^32.
    scale: i64,
    /// Slots from one row of cells to the next.
    pitch: u32,
    mask: u32,
    /// Each slot's first entry. The first two slots are repeated after the last, so that any
    /// three cells in a row are one run of entries.
    starts: Vec<u32>,
    /// Each entry's row in the table, and its position and radius in grid units.
    pub(crate) rows: Vec<i32>,
    pub(crate) x: Vec<i32>,
    pub(crate) y: Vec<i32>,
    pub(crate) radius: Vec<i32>,
    /// Each member's position in grid units and its slot, while sorting.
    unsorted: Vec<(i32, i32, u32)>,
}

impl Grid {
    /// Sorts the ships in `members` into cells of this `side`, which is at least half a unit.
    pub(super) fn rebuild(
        &mut self,
        side: Fx,
        ships: &ShipColumns,
        members: &[u32],
        radius_of: impl Fn(usize) -> Fx,
    ) {
        let slots = (2 * members.len()).next_power_of_two().max(MIN_SLOTS);
        self.side = side;
        self.scale = (i64::from(CELL) << 32) / side.wide();
        self.pitch = (slots as u32).isqrt() | 1;
        self.mask = slots as u32 - 1;

        let (xs, ys) = (&*ships.x, &*ships.y);
        let mut unsorted = std::mem::take(&mut self.unsorted);
        unsorted.clear();
        unsorted.extend(members.iter().map(|&row| {
            let (x, y) = (self.units(xs[row as usize]), self.units(ys[row as usize]));
            (x, y, self.slot(x, y))
        }));

        // A counting sort. Each start first counts up to its slot's end, and then back down.
        self.starts.clear();
        self.starts.resize(slots, 0);
        let starts = &mut self.starts[..];
        for &(_, _, slot) in &unsorted {
            starts[slot as usize] = starts[slot as usize].wrapping_add(1);
        }
        let mut total = 0_u32;
        for start in starts.iter_mut() {
            total = total.wrapping_add(*start);
            *start = total;
        }
        let scale = self.scale;
        let mut columns = [&mut self.rows, &mut self.x, &mut self.y, &mut self.radius];
        columns.iter_mut().for_each(|column| column.resize(members.len(), 0));
        let [rows, sorted_x, sorted_y, radii] = columns.each_mut().map(|column| &mut column[..]);
        for (&row, &(x, y, slot)) in members.iter().zip(&unsorted).rev() {
            let entry = starts[slot as usize].wrapping_sub(1);
            starts[slot as usize] = entry;
            let entry = entry as usize;
            (rows[entry], sorted_x[entry], sorted_y[entry]) = (row as i32, x, y);
            radii[entry] = to_units(radius_of(row as usize), scale);
        }

        let repeated = [starts[0], starts[1], starts[2]];
        self.starts.extend(repeated.map(|start| total + start));
        for column in columns {
            column.extend_from_within(..repeated[2] as usize);
            column.extend([0; LANES]);
        }
        self.unsorted = unsorted;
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
    pub(crate) fn runs(&self, (x, y): (i32, i32)) -> [Range<usize>; 3] {
        let left = self.slot(x, y).wrapping_sub(1);
        let run = |first: u32| {
            let first = (first & self.mask) as usize;
            self.starts[first] as usize..self.starts[first + 3] as usize
        };
        [run(left.wrapping_sub(self.pitch)), run(left), run(left.wrapping_add(self.pitch))]
    }

    #[inline(always)]
    fn slot(&self, x: i32, y: i32) -> u32 {
        let cell = |units: i32| (units >> CELL.ilog2()) as u32;
        cell(y).wrapping_mul(self.pitch).wrapping_add(cell(x)) & self.mask
    }
}

#[inline(always)]
fn to_units(value: Fx, scale: i64) -> i32 {
    (value.wide().wrapping_mul(scale) / (1 << 32)) as i32
}
