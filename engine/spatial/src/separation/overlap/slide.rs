//! The overlaps of consecutive entries, with one in each lane. Their neighbours are nearly
//! consecutive too, so sliding the lanes along the grid soon passes them all.

use std::ops::Range;

use super::{MAX_NEIGHBOURS, Neighbours, Overlap, Probe};
use crate::hash::{CELL, SpatialHash};
use crate::lanes::{Lanes, MAX_LANES};

/// The ranges of entries that the first lane is compared with. No lane is compared with a circle
/// twice, or with itself. Any extra circles that a lane sees are outside its nine cells, and so too
/// far away to count.
type Slides = [Range<usize>; 4];

impl Neighbours<'_> {
    /// Returns `None` if sliding cannot be used, as in a dense pile or at the table's edge.
    #[inline(always)]
    pub(super) fn of_several<L: Lanes>(
        self,
        zero: L,
        first: usize,
        out: &mut [Overlap<i32>],
    ) -> Option<()> {
        let (circle, SpatialHash { tags, x, y, .. }) = (self.entries(zero, first), self.grid);
        let slides = self.slides(circle, first, out.len())?;
        let none = Overlap::none(zero);
        // Circles on one spot are rare, and this loop is twice as fast for having no test in it.
        let (mut sum, mut nearest) = (none, zero.splat(1));
        for slide in &slides {
            let cells = slide.start..slide.end + L::COUNT - 1;
            let (tags, x, y) = (&tags[cells.clone()], &x[cells.clone()], &y[cells]);
            let points = x.windows(L::COUNT).zip(y.windows(L::COUNT));
            for (tag, (x, y)) in tags.windows(L::COUNT).zip(points) {
                let other = Probe { tag: zero.load(tag), x: zero.load(x), y: zero.load(y) };
                let pair = circle.with(other);
                nearest = nearest.min(pair.squared);
                sum.add(pair, other.tag);
            }
        }
        if L::any(nearest.is(0)) {
            sum = none;
            for stop in slides.into_iter().flatten() {
                self.add_overlap(circle, self.entries(zero, stop), zero.is(0), &mut sum);
            }
        }
        sum.store(out);
        Some(())
    }

    #[inline(always)]
    fn slides<L: Lanes>(self, circle: Probe<L>, first: usize, count: usize) -> Option<Slides> {
        // One load must hold four starts.
        if L::COUNT < 4 {
            return None;
        }
        let (zero, SpatialHash { starts, pitch, mask, .. }) = (circle.x.splat(0), self.grid);
        let (column, row) = (circle.x >> CELL.ilog2(), circle.y >> CELL.ilog2());
        let slot = (row * zero.splat(*pitch as i32) + column) & zero.splat(*mask as i32);
        let (mut slots, pitch) = ([0; MAX_LANES], *pitch as usize);
        slot.store(&mut slots);
        // The entries of the first two slots are repeated after the last slot.
        if slots[0] as usize <= pitch + 2 {
            return None;
        }
        let (starts, length) = (bytemuck::cast_slice(starts), starts.len() - 2 * pitch);
        let rows = [&starts[..length], &starts[pitch..][..length], &starts[2 * pitch..][..length]];
        // The margin of two slots keeps the row above out of the repeated entries.
        let last = length.checked_sub(L::COUNT + 2)?;
        // Of four starts in a row, the first begins a circle's three cells and the last ends them.
        let (mut least, mut most) = ([zero.splat(i32::MAX); 3], [zero; 3]);
        for (lane, &slot) in (0..L::COUNT as i32).zip(&slots[..count]) {
            let left = Some((slot as usize).wrapping_sub(pitch + 1)).filter(|&it| it <= last)?;
            for row in 0..3 {
                let stops = zero.load(&rows[row][left..]) - zero.splat(lane);
                (least[row], most[row]) = (least[row].min(stops), most[row].max(stops));
            }
        }
        let [mut from, mut to] = [[[0; MAX_LANES]; 3]; 2];
        for row in 0..3 {
            least[row].store(&mut from[row]);
            most[row].store(&mut to[row]);
        }
        let [below, own, above] = [0, 1, 2].map(|it| from[it][0] as usize..to[it][3] as usize);
        (below.len().max(own.len()).max(above.len()) <= MAX_NEIGHBOURS).then(|| {
            let (behind, ahead) = (own.start.max(below.end)..first, first + 1..own.end);
            [below, behind, ahead, above.start.max(own.end)..above.end]
        })
    }
}
