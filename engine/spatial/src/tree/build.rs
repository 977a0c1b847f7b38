//! Building the tree. One counting sort makes several of its levels at once.

use std::ops::Range;

use phalanx_engine::Kernels;

use super::{Bounds, BoxTree, LEAF_POINTS, Leaf, Node, Teams, TreePoint};
use crate::lanes::{self, Kernel, Lanes};

/// One sort cuts each side of a square in up to 2^this parts.
const MAX_HALVINGS: u32 = 8;
/// About how many points a sort leaves in a cell, if they are spread evenly.
const CELL_POINTS: usize = 8;

#[derive(Default)]
pub(super) struct Sorter {
    pub(super) kernels: Kernels,
    /// The index of each cell's first point and then the end index, for every sort whose nodes are
    /// being added.
    starts: Vec<u32>,
    /// Each point's cell, and its rank within that cell.
    cells: Vec<u16>,
    ranks: Vec<u32>,
    pub(super) unsorted: Vec<TreePoint>,
}

impl BoxTree {
    /// Adds the subtree for a range of points.
    pub(super) fn build(&mut self, points: Range<usize>) -> Node {
        let (bounds, teams) =
            lanes::run(self.sorter.kernels, FindBounds(&self.points[points.clone()]));
        if points.len() <= LEAF_POINTS {
            return self.add_leaf(points, bounds, teams);
        } else if bounds.min == bounds.max {
            // Points that all have one position are split by count.
            let middle = points.start + points.len() / 2;
            return self.add_branch([points.start..middle, middle..points.end], Self::build);
        }
        let first = self.sorter.starts.len();
        self.sorter.sort(&mut self.points[points.clone()], points.start as u32, bounds);
        let node = self.build_cells(first..self.sorter.starts.len() - 1);
        self.sorter.starts.truncate(first);
        node
    }

    /// Adds the subtree of some of the sorter's cells, which are not all empty.
    fn build_cells(&mut self, cells: Range<usize>) -> Node {
        let middle = cells.start + cells.len() / 2;
        let [start, cut, end] =
            [cells.start, middle, cells.end].map(|it| self.sorter.starts[it] as usize);
        let halves = [cells.start..middle, middle..cells.end];
        if end - start <= LEAF_POINTS || cells.len() == 1 {
            self.build(start..end)
        } else if start < cut && cut < end {
            self.add_branch(halves, Self::build_cells)
        } else {
            self.build_cells(halves[usize::from(cut == start)].clone())
        }
    }

    fn add_leaf(&mut self, points: Range<usize>, bounds: Bounds, teams: Teams) -> Node {
        let (shown, points) = (points.len() as u8, [points.start as u32, points.end as u32]);
        self.leaves.push(Leaf(self.nodes.len() as u32));
        self.nodes.push(Node { bounds, teams, shown, points, second_child: 0 });
        self.nodes[self.nodes.len() - 1]
    }

    pub(super) fn add_branch(
        &mut self,
        halves: [Range<usize>; 2],
        build: fn(&mut Self, Range<usize>) -> Node,
    ) -> Node {
        let (index, [first, second]) = (self.nodes.len(), halves);
        self.nodes.push(Node::default());
        let first = build(self, first);
        let second_child = self.nodes.len() as u32;
        let second = build(self, second);
        self.nodes[index] = Node {
            bounds: first.bounds.union(second.bounds),
            teams: first.teams.union(second.teams),
            shown: 0,
            points: [first.points[0], second.points[1]],
            second_child,
        };
        self.nodes[index]
    }
}

impl Sorter {
    /// Sorts points, of which the first is at `offset`, into the cells of a square around their
    /// `bounds`. Cells are in Z order, so halving an aligned power-of-two range of cells gives two
    /// boxes.
    fn sort(&mut self, points: &mut [TreePoint], offset: u32, Bounds { min, max }: Bounds) {
        let bits = (max[0] - min[0]).max(max[1] - min[1]).ilog2() + 1;
        let halvings = ((points.len() / CELL_POINTS).ilog2() / 2 + 1).min(MAX_HALVINGS).min(bits);
        self.cells.resize(points.len(), 0);
        let shift = bits - halvings;
        lanes::run(self.kernels, Locate { points, min, shift, cells: &mut self.cells });
        points.clone_into(&mut self.unsorted);

        let first = self.starts.len();
        self.starts.resize(first + (1 << (2 * halvings)) + 1, 0);
        // Record each point's rank within its cell, and then turn the cell sizes into start
        // offsets.
        let sizes = &mut self.starts[first..];
        self.ranks.clear();
        self.ranks.extend(self.cells.iter().map(|&cell| {
            let size = &mut sizes[usize::from(cell)];
            std::mem::replace(size, size.wrapping_add(1))
        }));
        let mut total = offset;
        for size in sizes.iter_mut() {
            total = total.wrapping_add(std::mem::replace(size, total));
        }
        for ((&cell, &rank), &point) in self.cells.iter().zip(&self.ranks).zip(&self.unsorted) {
            points[sizes[usize::from(cell)].wrapping_sub(offset).wrapping_add(rank) as usize] =
                point;
        }
    }
}

/// Finds the bounding box of some points, and their teams. Each group of
/// four lanes holds the fields of one point.
struct FindBounds<'a>(&'a [TreePoint]);

impl Kernel for FindBounds<'_> {
    type Output = (Bounds, Teams);

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> Self::Output {
        let (mut least, mut most) = ([i32::MAX; 4], [i32::MIN; 4]);
        let fields: &[i32] = bytemuck::cast_slice(self.0);
        let mut fold = |low: &[i32], high: &[i32]| {
            for (low, high) in low.as_chunks::<4>().0.iter().zip(high.as_chunks::<4>().0) {
                for field in 0..4 {
                    least[field] = least[field].min(low[field]);
                    most[field] = most[field].max(high[field]);
                }
            }
        };
        if L::COUNT >= 4 && fields.len() >= L::COUNT {
            let last = zero.load(&fields[fields.len() - L::COUNT..]);
            let (mut low, mut high) = (last, last);
            for some in fields.chunks_exact(L::COUNT) {
                (low, high) = (low.min(zero.load(some)), high.max(zero.load(some)));
            }
            let [mut lows, mut highs] = [[0; lanes::MAX_LANES]; 2];
            low.store(&mut lows);
            high.store(&mut highs);
            fold(&lows[..L::COUNT], &highs[..L::COUNT]);
        } else {
            fold(fields, fields);
        }
        let [least, most]: [TreePoint; 2] = bytemuck::cast([least, most]);
        let teams = if least.team == most.team { Teams::One(least.team()) } else { Teams::Several };
        (Bounds { min: least.at, max: most.at }, teams)
    }
}

/// Computes each point's cell, in Z order. It uses no explicit SIMD, and is a kernel only so that
/// the compiler can auto-vectorise it for each processor.
struct Locate<'a> {
    points: &'a [TreePoint],
    min: [i32; 2],
    /// The right shift that converts the bits of an `Fx` to cells.
    shift: u32,
    cells: &'a mut [u16],
}

impl Kernel for Locate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { points, min, shift, cells } = self;
        for (cell, point) in cells.iter_mut().zip(points) {
            let part = |axis: usize| point.at[axis].wrapping_sub(min[axis]).wrapping_shr(shift);
            // Spread out the bits of both coordinates at once, so that they can be interleaved.
            let mut both = (part(0) << 16 | part(1)) as u32;
            for (shift, mask) in [(4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)] {
                both = (both | both << shift) & mask;
            }
            *cell = (both >> 15 | both) as u16;
        }
    }
}
