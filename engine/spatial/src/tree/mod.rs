//! A tree of bounding boxes that finds the nearest points at any range.

mod build;
mod enemies;
mod hiding;
mod teams;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use phalanx_engine::Kernels;
use phalanx_engine::math::{Fx, Vec2};

pub use self::enemies::Reach;
use crate::executor::{Executor, SingleThread};
use crate::points::{Points, clamp_point};

/// The most points in a leaf.
const LEAF_POINTS: usize = 32;
/// A search settles for the nearest enemy in this many leaves.
const ENOUGH_LEAVES: u32 = 4;
/// A search that has found nothing in range gives up after this many.
const MAX_LEAVES: u32 = 32;
/// A search also gives up after this many leaves that hold only a mix of teams that it leaves out.
const MAX_SKIPPED_LEAVES: u32 = 1024;
/// Each split halves a side of a box or a count of points, which bounds the depth.
const MAX_DEPTH: usize = 96;

/// A tree of bounding boxes over some points, each of which belongs to a team.
///
/// Each node records whether all its points belong to one team, so a search for enemies skips a
/// whole friendly army with one test. Every search visits a bounded number of leaves, nearest
/// first. In a dense pile it may therefore settle for a point that is not quite the nearest, or
/// miss one, and it does so identically on every peer.
///
/// ```
/// use phalanx_engine::{Kernels, math::Fx};
/// use phalanx_spatial::{BoxTree, Points, Reach};
///
/// // A fox on team 0, and two hares on team 1.
/// let (x, y) = ([0, 80, 30].map(Fx::int), [Fx::ZERO; 3]);
/// let mut tree = BoxTree::default();
/// tree.rebuild(Kernels::default(), Points::new(&x, &y), [0, 1, 1]);
///
/// let reach_of = |row| if row == 0 { Reach::new(Fx::int(100)) } else { Reach::NONE };
/// let mut pairs = Vec::new();
/// tree.nearest_enemies(Kernels::default(), tree.leaves(), reach_of, &mut pairs);
/// assert_eq!(pairs, [(0, 2)]);
/// ```
#[derive(Default)]
pub struct BoxTree {
    points: Vec<TreePoint>,
    /// Each node is followed by its first child.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    /// Scratch buffers for building the tree.
    sorter: build::Sorter,
    /// Scratch trees, in which several threads build the teams' subtrees.
    subtrees: Vec<BoxTree>,
}

/// One point of a [`BoxTree`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TreePoint {
    at: [i32; 2],
    row: u32,
    team: i32,
}

impl TreePoint {
    /// The point's row in the [`Points`] that the tree was built from.
    #[inline]
    pub fn row(&self) -> u32 {
        self.row
    }

    /// The point's team.
    #[inline]
    pub fn team(&self) -> u8 {
        self.team as u8
    }
}

/// What [`BoxTree::nearest`] searches for.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    at: Vec2,
    range: Fx,
    count: usize,
    /// The teams to leave out, as bits.
    except: [u64; 4],
}

impl Query {
    /// A query for at most `count` points within `range` of `at`.
    #[inline]
    pub fn new(at: Vec2, range: Fx, count: usize) -> Self {
        Self { at, range, count, except: [0; 4] }
    }

    /// Leaves out the points of one team. The search then skips whole nodes of that team.
    #[inline]
    #[must_use]
    pub fn except_team(self, team: impl Into<Option<u8>>) -> Self {
        self.except_teams(team.into())
    }

    /// Like [`except_team`](Self::except_team), for several. Their points do not use up the number
    /// of leaves that the search visits, so a crowd of them does not hide the others.
    #[inline]
    #[must_use]
    pub fn except_teams(mut self, teams: impl IntoIterator<Item = u8>) -> Self {
        teams.into_iter().for_each(|team| self.except[usize::from(team / 64)] |= 1 << (team % 64));
        self
    }
}

/// Reusable memory for the results of [`BoxTree::nearest`].
#[derive(Debug, Default)]
pub struct QueryBuffer {
    /// Squared distances, and rows.
    found: Vec<(u64, u32)>,
}

/// The rows that [`BoxTree::nearest`] found.
#[derive(Clone, Debug)]
pub struct Nearest<'a>(std::slice::Iter<'a, (u64, u32)>);

impl Iterator for Nearest<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.0.next().map(|&(_, row)| row)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// A group of up to 32 points that are close together. It is valid only for the tree that gave it,
/// until that tree is rebuilt.
#[derive(Clone, Copy, Debug)]
pub struct Leaf(u32);

#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Bounds,
    teams: Teams,
    /// For a leaf, how many of its points are not hidden. They come first.
    shown: u8,
    points: [u32; 2],
    /// Zero for a leaf.
    second_child: u32,
}

/// The teams of a node's points, apart from those that are hidden.
#[derive(Clone, Copy, Default, PartialEq)]
enum Teams {
    #[default]
    None,
    One(u8),
    Several,
}

impl Teams {
    #[inline]
    fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, teams) | (teams, Self::None) => teams,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Bounds {
    min: [i32; 2],
    max: [i32; 2],
}

impl BoxTree {
    /// Removes all points.
    #[inline]
    pub fn clear(&mut self) {
        self.points.clear();
        self.nodes.clear();
        self.leaves.clear();
    }

    /// Whether the tree has no points.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Replaces the tree's contents with all of `points`. `teams` gives each row's team.
    ///
    /// # Panics
    /// If there are fewer teams than points.
    pub fn rebuild(
        &mut self,
        kernels: Kernels,
        points: Points<'_>,
        teams: impl IntoIterator<Item = u8>,
    ) {
        self.rebuild_on(&SingleThread(kernels), points, teams);
    }

    /// Like [`rebuild`](Self::rebuild), but a large tree with few teams is built on several
    /// threads. The result is the same.
    pub fn rebuild_on(
        &mut self,
        executor: &impl Executor,
        points: Points<'_>,
        teams: impl IntoIterator<Item = u8>,
    ) {
        self.clear();
        let all = (0..).zip(points.x.iter().zip(points.y).zip(teams));
        self.points.extend(all.map(|(row, ((x, y), team))| TreePoint {
            at: [x.bits(), y.bits()],
            row,
            team: team.into(),
        }));
        assert!(self.points.len() == points.len(), "there are fewer teams than points");
        self.build_root(executor);
    }

    /// Like [`rebuild`](Self::rebuild), for only some of `points`. `members` gives the row and the
    /// team of each.
    pub fn rebuild_from(
        &mut self,
        kernels: Kernels,
        points: Points<'_>,
        members: impl IntoIterator<Item = (usize, u8)>,
    ) {
        self.clear();
        self.points.extend(members.into_iter().map(|(row, team)| TreePoint {
            at: [points.x[row].bits(), points.y[row].bits()],
            row: row as u32,
            team: team.into(),
        }));
        self.build_root(&SingleThread(kernels));
    }

    /// The rows of the nearest points that match `query` and pass `wanted`, nearest first. Of two
    /// that are equally near, the lower row comes first.
    #[inline]
    pub fn nearest<'a>(
        &self,
        query: Query,
        wanted: impl Fn(u32) -> bool,
        QueryBuffer { found }: &'a mut QueryBuffer,
    ) -> Nearest<'a> {
        found.clear();
        if !self.is_empty() && query.count > 0 && query.range >= Fx::ZERO {
            self.gather(query, &wanted, found);
        }
        Nearest(found.iter())
    }

    fn gather(
        &self,
        Query { at, range, count, except }: Query,
        wanted: &dyn Fn(u32) -> bool,
        found: &mut Vec<(u64, u32)>,
    ) {
        let at = clamp_point(at);
        let at = [at.x.bits(), at.y.bits()];
        let (mut reach, mut leaves_left) =
            (range.squared(), count.saturating_add(MAX_LEAVES as usize));
        let is_left_out = |team: u8| except[usize::from(team / 64)] >> (team % 64) & 1 != 0;
        let mut skips_left = MAX_SKIPPED_LEAVES;
        self.search(Bounds { min: at, max: at }, is_left_out, reach, |points| {
            let mut others = points.iter().filter(|other| !is_left_out(other.team())).peekable();
            if others.peek().is_none() {
                skips_left -= 1;
                return (skips_left > 0).then_some(reach);
            }
            for other in others {
                let squared = squared(other.at[0] - at[0], other.at[1] - at[1]);
                if squared <= reach && wanted(other.row) {
                    found.push((squared, other.row));
                }
            }
            if found.len() >= count {
                reach = found.select_nth_unstable(count - 1).1.0;
                found.truncate(count);
            }
            leaves_left -= 1;
            (leaves_left > 0).then_some(reach)
        });
        found.sort_unstable();
    }

    /// The tree's leaves. Every point is in exactly one.
    #[inline]
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// The points of one of this tree's leaves, hidden or not.
    #[inline]
    pub fn points_in(&self, leaf: Leaf) -> &[TreePoint] {
        let [start, end] = self.nodes[leaf.0 as usize].points;
        &self.points[start as usize..end as usize]
    }

    /// The row of the nearest point of another team within `range`. Of two that are equally near,
    /// it is the lower row.
    pub fn nearest_enemy(&self, from: &TreePoint, range: Fx) -> Option<u32> {
        let point = Bounds { min: from.at, max: from.at };
        let mut best = (range.squared(), u32::MAX);
        let mut leaves = 0;
        self.search(
            point,
            |team| team == from.team(),
            best.0,
            |points| {
                for other in points {
                    let [x, y] = [0, 1].map(|axis| other.at[axis].wrapping_sub(from.at[axis]));
                    let squared = if other.team == from.team { u64::MAX } else { squared(x, y) };
                    best = best.min((squared, other.row));
                }
                leaves += 1;
                (leaves < if best.1 == u32::MAX { MAX_LEAVES } else { ENOUGH_LEAVES })
                    .then_some(best.0)
            },
        );
        Some(best.1).filter(|&row| row != u32::MAX)
    }

    /// Visits the leaves within reach of `from`, nearer ones first, skipping leaves that hold only
    /// one team that `is_left_out`. `visit` returns the new squared reach, or `None` to stop.
    #[inline]
    fn search(
        &self,
        from: Bounds,
        is_left_out: impl Fn(u8) -> bool,
        reach: u64,
        mut visit: impl FnMut(&[TreePoint]) -> Option<u64>,
    ) {
        let (mut walk, mut reach) = (Walk::new(self, from, is_left_out), Some(reach));
        while let Some(leaf) = reach.and_then(|reach| walk.next_leaf(reach)) {
            reach = visit(self.shown_in(leaf));
        }
    }

    #[inline]
    fn shown_in(&self, leaf: &Node) -> &[TreePoint] {
        &self.points[leaf.points[0] as usize..][..leaf.shown.into()]
    }
}

/// A traversal of the tree that visits nearer leaves first.
struct Walk<'a, F> {
    tree: &'a BoxTree,
    from: Bounds,
    /// Nodes that hold only one team are left out if this is true of it.
    is_left_out: F,
    waiting: [u32; MAX_DEPTH],
    depth: usize,
}

impl<'a, F: Fn(u8) -> bool> Walk<'a, F> {
    #[inline]
    fn new(tree: &'a BoxTree, from: Bounds, is_left_out: F) -> Self {
        Self {
            tree,
            from,
            is_left_out,
            waiting: [0; MAX_DEPTH],
            depth: usize::from(!tree.is_empty()),
        }
    }

    /// The next leaf that is within this squared distance.
    #[inline]
    fn next_leaf(&mut self, reach: u64) -> Option<&'a Node> {
        loop {
            self.depth = self.depth.checked_sub(1)?;
            let mut next = self.gap(self.waiting[self.depth]);
            while next.0 <= reach {
                let node = &self.tree.nodes[next.1 as usize];
                if node.second_child == 0 {
                    return Some(node);
                }
                let (a, b) = (self.gap(next.1 + 1), self.gap(node.second_child));
                let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                self.waiting[self.depth] = far.1;
                self.depth += usize::from(far.0 <= reach);
                next = near;
            }
        }
    }

    #[inline]
    fn gap(&self, index: u32) -> (u64, u32) {
        let node = &self.tree.nodes[index as usize];
        let is_left_out = match node.teams {
            Teams::None => true,
            Teams::One(team) => (self.is_left_out)(team),
            Teams::Several => false,
        };
        (if is_left_out { u64::MAX } else { node.bounds.gap_squared(self.from) }, index)
    }
}

impl Bounds {
    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    #[inline]
    fn gap_squared(self, other: Self) -> u64 {
        let [x, y] = [0, 1].map(|axis| {
            let ahead = other.min[axis].wrapping_sub(self.max[axis]);
            self.min[axis].wrapping_sub(other.max[axis]).max(ahead).max(0)
        });
        squared(x, y)
    }
}

#[inline]
fn squared(x: i32, y: i32) -> u64 {
    Fx::from_bits(x).squared().wrapping_add(Fx::from_bits(y).squared())
}
