//! Building the tree. One counting sort makes several of its levels at once.

use std::ops::Range;

use super::{Blip, Bounds, LEAF_SHIPS, Leaf, Node, Sight};

/// One sort cuts each side of a square in up to 2^this parts.
const MAX_HALVINGS: u32 = 8;
/// About how many ships a sort leaves in a cell, if they are spread evenly.
const CELL_SHIPS: usize = 8;

#[derive(Default)]
pub(super) struct Sorter {
    /// Each cell's first blip and then the end, for every sort whose nodes are being added.
    starts: Vec<u32>,
    cells: Vec<u16>,
    unsorted: Vec<Blip>,
}

impl Sight {
    /// Adds the subtree of some blips.
    pub(super) fn build(&mut self, blips: Range<usize>) -> Node {
        let bounds = Bounds::of(&self.blips[blips.clone()]);
        if blips.len() <= LEAF_SHIPS {
            return self.add_leaf(blips, bounds);
        } else if bounds.min == bounds.max {
            // Ships that are all on one point are split by count.
            let middle = blips.start + blips.len() / 2;
            return self.add_fork([blips.start..middle, middle..blips.end], Self::build);
        }
        let first = self.sorter.starts.len();
        self.sorter.sort(&mut self.blips[blips.clone()], blips.start as u32, bounds);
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
        if end - start <= LEAF_SHIPS || cells.len() == 1 {
            self.build(start..end)
        } else if start < cut && cut < end {
            self.add_fork(halves, Self::build_cells)
        } else {
            self.build_cells(halves[usize::from(cut == start)].clone())
        }
    }

    fn add_leaf(&mut self, blips: Range<usize>, bounds: Bounds) -> Node {
        let (ships, first) = (&self.blips[blips.clone()], self.blips[blips.start].alliance);
        let sole = ships.iter().fold(true, |all, it| all & (it.alliance == first)).then_some(first);
        let blips = [blips.start as u32, blips.end as u32];
        self.leaves.push(Leaf(self.nodes.len() as u32));
        self.nodes.push(Node { bounds, sole, blips, second_child: 0 });
        self.nodes[self.nodes.len() - 1]
    }

    fn add_fork(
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
            sole: first.sole.filter(|_| first.sole == second.sole),
            blips: [first.blips[0], second.blips[1]],
            second_child,
        };
        self.nodes[index]
    }
}

impl Sorter {
    /// Sorts blips, of which the first is at `offset`, into the cells of a square about their
    /// `bounds`. Cells go in Z order, so each half of any power of two of them is a box.
    fn sort(&mut self, blips: &mut [Blip], offset: u32, Bounds { min, max }: Bounds) {
        let bits = (max[0] - min[0]).max(max[1] - min[1]).ilog2() + 1;
        let halvings = ((blips.len() / CELL_SHIPS).ilog2() / 2 + 1).min(MAX_HALVINGS).min(bits);
        let part = |blip: &Blip, axis: usize| {
            SPREAD[usize::from((blip.at[axis].wrapping_sub(min[axis]) >> (bits - halvings)) as u8)]
        };
        self.cells.clear();
        self.cells.extend(blips.iter().map(|blip| part(blip, 0) << 1 | part(blip, 1)));
        blips.clone_into(&mut self.unsorted);

        let first = self.starts.len();
        self.starts.resize(first + (1 << (2 * halvings)) + 1, 0);
        self.starts[first] = offset;
        // Each of these counts its cell, then holds its start, and at last has moved on to its end.
        let ends = &mut self.starts[first + 1..];
        for &cell in &self.cells {
            ends[usize::from(cell)] = ends[usize::from(cell)].wrapping_add(1);
        }
        let mut total = offset;
        for end in ends.iter_mut() {
            total = total.wrapping_add(std::mem::replace(end, total));
        }
        for (&cell, &blip) in self.cells.iter().zip(&self.unsorted) {
            let end = &mut ends[usize::from(cell)];
            blips[end.wrapping_sub(offset) as usize] = blip;
            *end = end.wrapping_add(1);
        }
    }
}

/// Each byte, with a zero put above each of its bits.
static SPREAD: [u16; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < table.len() {
        table[byte] = table[byte / 2] << 2 | (byte & 1) as u16;
        byte += 1;
    }
    table
};
