//! Finding the nearest enemy for all the points of a leaf in one walk, with a point in each lane.

use phalanx_engine::Kernels;
use phalanx_engine::math::Fx;

use super::{Bounds, BoxTree, LEAF_POINTS, Leaf, MAX_LEAVES, Node, TreePoint, Walk, squared};
use crate::lanes::{self, Kernel, Lanes};

/// A point with no enemy in range settles for the nearest one in sight in this many leaves.
const GLANCED_LEAVES: u32 = 1;
/// A point that has an enemy in range settles for the nearest in this many leaves.
const ENOUGH_LEAVES: u32 = 3;
/// A point measures distances in units that give its sight this many bits.
const RANGE_BITS: u32 = 12;
/// The number of bits in a point's index within its leaf.
const PLACE_BITS: u32 = LEAF_POINTS.ilog2();

/// How far a point looks for an enemy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    range: Fx,
    sight: Fx,
}

impl Reach {
    /// The point does not look for an enemy.
    pub const NONE: Self = Self::new(Fx::ZERO);

    /// The point looks for the nearest enemy within `range`.
    #[inline]
    pub const fn new(range: Fx) -> Self {
        Self { range, sight: range }
    }

    /// If no enemy is in range, the point takes one within `sight`. The search for it is brief, so
    /// it may miss the nearest.
    #[inline]
    #[must_use]
    pub fn or_within(self, sight: Fx) -> Self {
        Self { sight: sight.max(self.range), ..self }
    }

    /// The greatest distance at which the point can find an enemy.
    #[inline]
    pub fn sight(self) -> Fx {
        self.sight
    }
}

impl BoxTree {
    /// Finds the nearest point of another team for each point of these [leaves](Self::leaves), and
    /// appends a pair of rows to `found` for each point that has one within its reach.
    ///
    /// Unlike [`nearest_enemy`](Self::nearest_enemy), it walks the tree once for a whole leaf. It
    /// compares distances to about one part in 2,000 of the reach, but never returns an enemy that
    /// is beyond it. To use several threads, give each some of the leaves.
    pub fn nearest_enemies(
        &self,
        kernels: Kernels,
        leaves: &[Leaf],
        reach_of: impl Fn(u32) -> Reach,
        found: &mut Vec<(u32, u32)>,
    ) {
        lanes::run(kernels, Seek { tree: self, leaves, reach_of, found });
    }
}

struct Seek<'a, F> {
    tree: &'a BoxTree,
    leaves: &'a [Leaf],
    reach_of: F,
    found: &'a mut Vec<(u32, u32)>,
}

/// The points of one leaf that are looking for an enemy.
#[derive(Default)]
struct Seekers {
    count: usize,
    /// Their indices in the leaf.
    places: [u8; LEAF_POINTS],
    rows: [u32; LEAF_POINTS],
    /// In the bits of an `Fx`.
    ranges: [i32; LEAF_POINTS],
    sights: [i32; LEAF_POINTS],
    x: [i32; LEAF_POINTS],
    y: [i32; LEAF_POINTS],
    team: [i32; LEAF_POINTS],
    /// The right shift that converts the bits of an `Fx` to the point's own units.
    shift: [i32; LEAF_POINTS],
    /// The squared distance to beat, in those units.
    nearest: [i32; LEAF_POINTS],
    /// The least squared distance that is certainly out of range, in those units.
    out_of_range: [i32; LEAF_POINTS],
    /// The index among all points of the nearest enemy so far, or -1.
    enemy: [i32; LEAF_POINTS],
}

impl<F: Fn(u32) -> Reach> Kernel for Seek<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (Self { tree, leaves, reach_of, found }, mut seekers) = (self, Seekers::default());
        for &leaf in leaves {
            let (node, points) = (&tree.nodes[leaf.0 as usize], tree.points_in(leaf));
            let (longest, only_team) = seekers.gather(points, &reach_of);
            if seekers.count == 0 {
                continue;
            }
            let is_own = |team| Some(team) == only_team;
            let (mut walk, mut visited) = (Walk::new(tree, node.bounds, is_own), 0);
            let mut reach = Some(longest.squared());
            while visited < MAX_LEAVES
                && let Some(others) = reach.and_then(|reach| walk.next_leaf(reach))
            {
                if visited == 0 {
                    seekers.load(points);
                }
                seekers.test_leaf(zero, tree, others, visited >= GLANCED_LEAVES);
                visited += 1;
                reach = seekers.reach(visited, longest);
            }
            if visited > 0 {
                seekers.report(tree, visited == MAX_LEAVES, found);
            }
        }
    }
}

impl Seekers {
    /// Collects the points that need an enemy. Returns their longest sight, and their team if they
    /// have only one.
    #[inline(always)]
    fn gather(
        &mut self,
        points: &[TreePoint],
        reach_of: &impl Fn(u32) -> Reach,
    ) -> (Fx, Option<u8>) {
        let (mut count, mut longest, mut is_mixed) = (0, Fx::ZERO, false);
        for (place, point) in (0..).zip(points) {
            let (Reach { range, sight }, next) = (reach_of(point.row), count % LEAF_POINTS);
            (self.places[next], self.ranges[next], self.sights[next]) =
                (place, range.bits(), sight.bits());
            (count, longest) = (count + usize::from(sight > Fx::ZERO), longest.max(sight));
            is_mixed |= point.team != points[0].team;
        }
        self.count = count;
        (longest, points.first().filter(|_| !is_mixed).map(TreePoint::team))
    }

    #[inline(always)]
    fn load(&mut self, points: &[TreePoint]) {
        for seeker in 0..self.count.min(LEAF_POINTS) {
            let point = &points[usize::from(self.places[seeker])];
            ([self.x[seeker], self.y[seeker]], self.team[seeker]) = (point.at, point.team);
            self.rows[seeker] = point.row;
        }
        // This loop has a fixed length so that it vectorises. The unused lanes have no reach.
        for seeker in 0..LEAF_POINTS {
            let shift = shift_for(self.sights[seeker]);
            let past = |length: i32| {
                let units = (length >> shift).wrapping_add(1);
                if seeker < self.count { units.wrapping_mul(units) } else { 0 }
            };
            (self.shift[seeker], self.enemy[seeker]) = (shift as i32, -1);
            self.nearest[seeker] = past(self.sights[seeker]);
            self.out_of_range[seeker] = past(self.ranges[seeker]);
        }
    }

    /// Adds each seeker that has an enemy to `found`.
    ///
    /// Rounding can select an enemy that is just out of reach, and a walk that is cut short can
    /// miss one. A seeker for which that is possible checks its result exactly.
    #[inline(always)]
    fn report(&self, tree: &BoxTree, is_cut_short: bool, found: &mut Vec<(u32, u32)>) {
        let mut doubts = [false; LEAF_POINTS];
        for (seeker, doubt) in doubts.iter_mut().enumerate() {
            let (nearest, shift) = (self.nearest[seeker], self.shift[seeker]);
            let inside = |length: i32| {
                let units = (length >> (shift & 31)).wrapping_sub(2).max(0);
                nearest < units.wrapping_mul(units)
            };
            let is_outside = (nearest >= self.out_of_range[seeker]) & !is_cut_short;
            let is_in_sight = inside(self.sights[seeker]) | (self.enemy[seeker] < 0);
            *doubt = !(inside(self.ranges[seeker]) | (is_outside & is_in_sight));
        }
        for (seeker, &doubt) in doubts.iter().enumerate().take(self.count) {
            let enemy = tree.points.get(self.enemy[seeker] as usize);
            let enemy =
                if doubt { self.check(seeker, tree, enemy) } else { enemy.map(|it| it.row) };
            if let Some(enemy) = enemy {
                found.push((self.rows[seeker], enemy));
            }
        }
    }

    fn check(&self, seeker: usize, tree: &BoxTree, enemy: Option<&TreePoint>) -> Option<u32> {
        let at = [self.x[seeker], self.y[seeker]];
        let point = TreePoint { at, row: self.rows[seeker], team: self.team[seeker] };
        let [range, sight] = [self.ranges[seeker], self.sights[seeker]].map(Fx::from_bits);
        let within = |reach: Fx| {
            let enemy =
                enemy.filter(|it| squared(it.at[0] - at[0], it.at[1] - at[1]) <= reach.squared());
            enemy.map(|it| it.row)
        };
        within(range).or_else(|| tree.nearest_enemy(&point, range)).or(within(sight))
    }

    /// Tests the points of `leaf`, unless it is too far from every seeker to matter.
    #[inline(always)]
    fn test_leaf<L: Lanes>(&mut self, zero: L, tree: &BoxTree, leaf: &Node, only_in_range: bool) {
        let (others, Bounds { min, max }) = (tree.shown_in(leaf), leaf.bounds);
        for at in (0..self.count).step_by(L::COUNT) {
            let (x, y) = (zero.load(&self.x[at..]), zero.load(&self.y[at..]));
            let (team, shift) = (zero.load(&self.team[at..]), zero.load(&self.shift[at..]));
            let (far, none) = (zero.splat(1 << RANGE_BITS), zero.splat(i32::MAX));
            let (nearest, mut enemy) =
                (zero.load(&self.nearest[at..]), zero.load(&self.enemy[at..]));
            let limit = match only_in_range {
                true => nearest.min(zero.load(&self.out_of_range[at..])),
                false => nearest,
            };
            let across = (zero.splat(min[0]) - x).max(x - zero.splat(max[0])).max(zero);
            let up = (zero.splat(min[1]) - y).max(y - zero.splat(max[1])).max(zero);
            let (across, up) = (across.shr_each(shift).min(far), up.shr_each(shift).min(far));
            // No point is nearer than its leaf's box.
            let is_near = (across * across + up * up).is_below(limit);
            if L::any(is_near) {
                // The distance is packed above the index, so that one `min` keeps both.
                let (mut best, mut place) = (none, zero);
                for other in others {
                    let across = (x - zero.splat(other.at[0])).abs().shr_each(shift).min(far);
                    let up = (y - zero.splat(other.at[1])).abs().shr_each(shift).min(far);
                    let rank = ((across * across + up * up) << PLACE_BITS) + place;
                    best = best.min(none.when(team.is(other.team), rank));
                    place = place + zero.splat(1);
                }
                let is_nearer = is_near & (best >> PLACE_BITS).is_below(nearest);
                let place =
                    (best & zero.splat(LEAF_POINTS as i32 - 1)) + zero.splat(leaf.points[0] as i32);
                enemy = place.when(is_nearer, enemy);
                (best >> PLACE_BITS).when(is_nearer, nearest).store(&mut self.nearest[at..]);
                enemy.store(&mut self.enemy[at..]);
            }
        }
    }

    /// The squared distance past which no leaf is of use, now that `visited` have been tested.
    /// It is `None` if none is.
    #[inline(always)]
    fn reach(&self, visited: u32, longest: Fx) -> Option<u64> {
        let (widest, mut most) = (shift_for(longest.bits()), -1);
        for seeker in 0..LEAF_POINTS {
            let (nearest, out_of_range) = (self.nearest[seeker], self.out_of_range[seeker]);
            let wanted = match visited {
                ..GLANCED_LEAVES => nearest,
                ENOUGH_LEAVES.. if nearest < out_of_range => 0,
                _ => nearest.min(out_of_range),
            };
            let shift = widest.wrapping_sub(self.shift[seeker] as u32).wrapping_mul(2).min(31);
            most = most.max(if wanted > 0 { wanted >> shift } else { -1 });
        }
        (most >= 0).then(|| (most as u64 + 1) << (2 * widest))
    }
}

/// The right shift that leaves a distance with at most `RANGE_BITS` bits.
#[inline(always)]
fn shift_for(distance: i32) -> u32 {
    (i32::BITS - RANGE_BITS).saturating_sub(distance.leading_zeros())
}
