//! Finding the nearest enemy for all the points of a leaf in one walk, with a point in each lane.

use phalanx_engine::Kernels;
use phalanx_engine::math::Fx;

use super::{Bounds, BoxTree, LEAF_POINTS, Leaf, MAX_LEAVES, Node, TreePoint, Walk, squared};
use crate::lanes::{self, Kernel, Lanes};

/// Once every point has an enemy in range, they settle for the nearest in this many leaves.
const ENOUGH_LEAVES: u32 = 8;
/// A point measures distances in units that give its range this many bits.
const RANGE_BITS: u32 = 12;
/// The number of bits in a point's index within its leaf.
const PLACE_BITS: u32 = LEAF_POINTS.ilog2();

impl BoxTree {
    /// Finds the nearest point of another team for each point of these [leaves](Self::leaves), and
    /// appends a pair of rows to `found` for each point that has one in range. `range_of` gives a
    /// row's range, and a row whose range is zero is skipped.
    ///
    /// Unlike [`nearest_enemy`](Self::nearest_enemy), it walks the tree once for a whole leaf. It
    /// compares distances to about one part in 2,000 of the range, but never returns an enemy that
    /// is out of range. To use several threads, give each some of the leaves.
    pub fn nearest_enemies(
        &self,
        kernels: Kernels,
        leaves: &[Leaf],
        range_of: impl Fn(u32) -> Fx,
        found: &mut Vec<(u32, u32)>,
    ) {
        lanes::run(kernels, Seek { tree: self, leaves, range_of, found });
    }
}

struct Seek<'a, F> {
    tree: &'a BoxTree,
    leaves: &'a [Leaf],
    range_of: F,
    found: &'a mut Vec<(u32, u32)>,
}

/// The points of one leaf that are looking for an enemy.
#[derive(Default)]
struct Seekers {
    count: usize,
    /// Their indices in the leaf.
    places: [u8; LEAF_POINTS],
    ranges: [Fx; LEAF_POINTS],
    x: [i32; LEAF_POINTS],
    y: [i32; LEAF_POINTS],
    team: [i32; LEAF_POINTS],
    /// The right shift that converts the bits of an `Fx` to the point's own units.
    shift: [i32; LEAF_POINTS],
    /// The squared distance to beat, in those units.
    nearest: [i32; LEAF_POINTS],
    /// The index among all points of the nearest enemy so far, or -1.
    enemy: [i32; LEAF_POINTS],
}

impl<F: Fn(u32) -> Fx> Kernel for Seek<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (Self { tree, leaves, range_of, found }, mut seekers) = (self, Seekers::default());
        for &leaf in leaves {
            let (node, points) = (&tree.nodes[leaf.0 as usize], tree.points_in(leaf));
            let mut reach = seekers.gather(points, &range_of).squared();
            if seekers.count == 0 {
                continue;
            }
            let is_own = |team| Some(team) == node.only_team;
            let (mut walk, mut visited) = (Walk::new(tree, node.bounds, is_own), 0);
            let mut is_cut_short = false;
            while let Some(others) = walk.next_leaf(reach) {
                if visited == 0 {
                    seekers.load(points);
                }
                let all_have_one = seekers.test_leaf(zero, tree, others);
                visited += 1;
                is_cut_short = visited == MAX_LEAVES;
                if is_cut_short || (all_have_one && visited >= ENOUGH_LEAVES) {
                    break;
                } else if all_have_one {
                    reach = reach.min(seekers.reach());
                }
            }
            for seeker in 0..if visited > 0 { seekers.count } else { 0 } {
                let (point, range) =
                    (&points[usize::from(seekers.places[seeker])], seekers.ranges[seeker]);
                let in_range = |it: &TreePoint| {
                    squared(it.at[0] - point.at[0], it.at[1] - point.at[1]) <= range.squared()
                };
                // Rounding can select an enemy that is just out of range. The point then does an
                // exact search of its own.
                let enemy = match tree.points.get(seekers.enemy[seeker] as usize) {
                    Some(enemy) if in_range(enemy) => Some(enemy.row),
                    None if !is_cut_short => None,
                    _ => tree.nearest_enemy(point, range),
                };
                found.extend(enemy.map(|enemy| (point.row, enemy)));
            }
        }
    }
}

impl Seekers {
    /// Collects the points that need an enemy, and returns their longest range.
    #[inline(always)]
    fn gather(&mut self, points: &[TreePoint], range_of: &impl Fn(u32) -> Fx) -> Fx {
        let (mut count, mut longest) = (0, Fx::ZERO);
        for (place, point) in (0..).zip(points) {
            let range = range_of(point.row);
            (self.places[count], self.ranges[count]) = (place, range);
            (count, longest) = (count + usize::from(range > Fx::ZERO), longest.max(range));
        }
        self.count = count;
        longest
    }

    #[inline(always)]
    fn load(&mut self, points: &[TreePoint]) {
        for seeker in 0..self.count {
            let (point, range) =
                (&points[usize::from(self.places[seeker])], self.ranges[seeker].bits());
            let shift = (range.ilog2() + 1).saturating_sub(RANGE_BITS);
            [self.x[seeker], self.y[seeker]] = point.at;
            (self.team[seeker], self.shift[seeker]) = (point.team, shift as i32);
            (self.nearest[seeker], self.enemy[seeker]) = (((range >> shift) + 1).pow(2), -1);
        }
    }

    /// Tests the points of `leaf`, and returns whether every seeker now has an enemy.
    #[inline(always)]
    fn test_leaf<L: Lanes>(&mut self, zero: L, tree: &BoxTree, leaf: &Node) -> bool {
        let (others, Bounds { min, max }) = (tree.points_of(leaf), leaf.bounds);
        let mut all_have_one = true;
        for at in (0..self.count).step_by(L::COUNT) {
            let (x, y) = (zero.load(&self.x[at..]), zero.load(&self.y[at..]));
            let (team, shift) = (zero.load(&self.team[at..]), zero.load(&self.shift[at..]));
            let (far, none) = (zero.splat(1 << RANGE_BITS), zero.splat(i32::MAX));
            let (nearest, mut enemy) =
                (zero.load(&self.nearest[at..]), zero.load(&self.enemy[at..]));
            let seeks = zero.indices().is_below(zero.splat((self.count - at) as i32));
            let across = (zero.splat(min[0]) - x).max(x - zero.splat(max[0])).max(zero);
            let up = (zero.splat(min[1]) - y).max(y - zero.splat(max[1])).max(zero);
            let (across, up) = (across.shr_each(shift).min(far), up.shr_each(shift).min(far));
            // No point is nearer than its leaf's box.
            if L::any(seeks & (across * across + up * up).is_below(nearest)) {
                // The distance is packed above the index, so that one `min` keeps both.
                let (mut best, mut place) = (none, zero);
                for other in others {
                    let across = (x - zero.splat(other.at[0])).abs().shr_each(shift).min(far);
                    let up = (y - zero.splat(other.at[1])).abs().shr_each(shift).min(far);
                    let rank = ((across * across + up * up) << PLACE_BITS) + place;
                    best = best.min(none.when(team.is(other.team), rank));
                    place = place + zero.splat(1);
                }
                let is_nearer = (best >> PLACE_BITS).is_below(nearest);
                let place =
                    (best & zero.splat(LEAF_POINTS as i32 - 1)) + zero.splat(leaf.points[0] as i32);
                enemy = place.when(is_nearer, enemy);
                (best >> PLACE_BITS).min(nearest).store(&mut self.nearest[at..]);
                enemy.store(&mut self.enemy[at..]);
            }
            all_have_one &= !L::any(seeks & enemy.is(-1));
        }
        all_have_one
    }

    /// The squared distance past which no enemy is nearer than one that has been found.
    #[inline(always)]
    fn reach(&self) -> u64 {
        let seekers = self.nearest[..self.count].iter().zip(&self.shift);
        seekers.fold(0, |most, (&nearest, &shift)| most.max((nearest as u64) << (2 * shift)))
    }
}
