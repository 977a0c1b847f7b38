//! The sight job: a tree of boxes that finds the nearest enemy at any range.

mod build;
mod seek;

use bytemuck::{Pod, Zeroable};
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{JobCtx, Kernels};

use super::JobInput;
use crate::limits::clamp_point;
use crate::world::ShipColumns;

/// The most ships in a leaf.
const LEAF_SHIPS: usize = 32;
/// A search settles for the nearest enemy in this many leaves.
const ENOUGH_LEAVES: u32 = 4;
/// A search that has found nothing in range gives up after this many.
const MAX_LEAVES: u32 = 32;
/// Each split halves a side of a box or a count of ships, which bounds the depth.
const MAX_DEPTH: usize = 96;

/// A planet's ships, split in halves by position. It is empty on a tick with no search.
///
/// Each node records whether all its ships belong to one alliance, so a search skips a whole
/// friendly army with one test.
#[derive(Default)]
pub(crate) struct Sight {
    points: Vec<ShipPoint>,
    /// Each node is followed by its first child.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    /// Scratch buffers for building the tree.
    sorter: build::Sorter,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShipPoint {
    at: [i32; 2],
    pub(crate) row: u32,
    pub(crate) alliance: i32,
}

/// A reusable buffer for the results of [`Sight::nearest`]: squared distances, and rows.
#[derive(Default)]
pub(crate) struct Near(Vec<(u64, u32)>);

#[derive(Clone, Copy)]
pub(crate) struct Leaf(u32);

#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Bounds,
    /// The alliance of all its ships, if they have only one.
    only_alliance: Option<u8>,
    points: [u32; 2],
    /// Zero for a leaf.
    second_child: u32,
}

#[derive(Clone, Copy, Default)]
struct Bounds {
    min: [i32; 2],
    max: [i32; 2],
}

pub(super) fn job(cx: &JobCtx, input: &JobInput<'_>, sight: &mut Sight) {
    if input.searching {
        sight.rebuild(cx.kernels(), &input.planet.ships, &input.stats.alliances);
    } else {
        sight.clear();
    }
}

impl Sight {
    pub(crate) fn clear(&mut self) {
        self.points.clear();
        self.nodes.clear();
        self.leaves.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Sorts all of a planet's ships. `alliances` is by faction slot.
    pub(crate) fn rebuild(&mut self, kernels: Kernels, ships: &ShipColumns, alliances: &[u8; 256]) {
        self.clear();
        self.sorter.kernels = kernels;
        let all = (0..).zip(ships.x.iter().zip(&*ships.y).zip(&*ships.faction));
        self.points.extend(all.map(|(row, ((x, y), &faction))| ShipPoint {
            at: [x.bits(), y.bits()],
            row,
            alliance: alliances[usize::from(faction)].into(),
        }));
        if !self.points.is_empty() {
            self.build(0..self.points.len());
        }
    }

    /// The rows of the `count` nearest ships within `range` that are `wanted` and not of the
    /// alliance `except`, nearest first and then by key, among a bounded number of ships.
    pub(crate) fn nearest<'a>(
        &self,
        (at, range): (Vec2, Fx),
        count: usize,
        except: Option<u8>,
        wanted: &dyn Fn(u32) -> bool,
        Near(found): &'a mut Near,
    ) -> impl Iterator<Item = u32> + use<'a> {
        found.clear();
        if !self.is_empty() && count > 0 && range >= Fx::ZERO {
            self.gather(at, range, count, except, wanted, found);
        }
        found.iter().map(|&(_, row)| row)
    }

    fn gather(
        &self,
        at: Vec2,
        range: Fx,
        count: usize,
        except: Option<u8>,
        wanted: &dyn Fn(u32) -> bool,
        found: &mut Vec<(u64, u32)>,
    ) {
        let at = clamp_point(at);
        let at = [at.x.bits(), at.y.bits()];
        let (mut reach, mut leaves_left) =
            (range.squared(), count.saturating_add(MAX_LEAVES as usize));
        self.search(Bounds { min: at, max: at }, except, reach, |points| {
            for other in points.iter().filter(|other| Some(other.alliance as u8) != except) {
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

    /// Groups of ships that are close together. Every ship is in one.
    pub(crate) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(crate) fn ships_in(&self, leaf: Leaf) -> &[ShipPoint] {
        self.points_of(&self.nodes[leaf.0 as usize])
    }

    /// The row of the nearest enemy within `range`, among a bounded number of ships. Of two
    /// that are as near, it is the one with the lower key.
    pub(crate) fn nearest_enemy(&self, from: &ShipPoint, range: Fx) -> Option<u32> {
        let point = Bounds { min: from.at, max: from.at };
        let mut best = (range.squared(), u32::MAX);
        let mut leaves = 0;
        self.search(point, Some(from.alliance as u8), best.0, |points| {
            for other in points {
                let [x, y] = [0, 1].map(|axis| other.at[axis].wrapping_sub(from.at[axis]));
                let squared =
                    if other.alliance == from.alliance { u64::MAX } else { squared(x, y) };
                best = best.min((squared, other.row));
            }
            leaves += 1;
            (leaves < if best.1 == u32::MAX { MAX_LEAVES } else { ENOUGH_LEAVES }).then_some(best.0)
        });
        Some(best.1).filter(|&row| row != u32::MAX)
    }

    /// Visits the leaves within reach of `from`, nearer ones first, skipping leaves that hold only
    /// the alliance `except`. `visit` returns the new squared reach, or `None` to stop.
    #[inline]
    fn search(
        &self,
        from: Bounds,
        except: Option<u8>,
        reach: u64,
        mut visit: impl FnMut(&[ShipPoint]) -> Option<u64>,
    ) {
        let (mut walk, mut reach) = (Walk::new(self, from, except), Some(reach));
        while let Some(leaf) = reach.and_then(|reach| walk.next_leaf(reach)) {
            reach = visit(self.points_of(leaf));
        }
    }

    fn points_of(&self, node: &Node) -> &[ShipPoint] {
        &self.points[node.points[0] as usize..node.points[1] as usize]
    }
}

/// A traversal of the tree that visits nearer leaves first.
struct Walk<'a> {
    sight: &'a Sight,
    from: Bounds,
    /// Nodes that hold only this alliance are left out.
    except: Option<u8>,
    waiting: [u32; MAX_DEPTH],
    depth: usize,
}

impl<'a> Walk<'a> {
    #[inline]
    fn new(sight: &'a Sight, from: Bounds, except: Option<u8>) -> Self {
        Self { sight, from, except, waiting: [0; MAX_DEPTH], depth: 1 }
    }

    /// The next leaf that is within this squared distance.
    fn next_leaf(&mut self, reach: u64) -> Option<&'a Node> {
        loop {
            self.depth = self.depth.checked_sub(1)?;
            let mut next = self.gap(self.waiting[self.depth]);
            while next.0 <= reach {
                let node = &self.sight.nodes[next.1 as usize];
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
        let node = &self.sight.nodes[index as usize];
        let is_left_out = self.except.is_some() && node.only_alliance == self.except;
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

#[cfg(test)]
mod tests {
    use phalanx_engine::HostRng;

    use super::*;

    fn sight_of(points: Vec<ShipPoint>) -> Sight {
        let mut sight = Sight { points, ..Sight::default() };
        sight.build(0..sight.points.len());
        sight
    }

    #[test]
    fn a_search_finds_an_enemy_exactly_when_one_is_in_range() {
        let mut rng = HostRng::from_seed(1);
        for (spread, range) in [(0, 5), (300, 20), (3_000, 300), (100_000, 9_000), (900, 300_000)] {
            let mut coordinate = || Fx::int(rng.between(-spread..=spread)).bits();
            let points = (0..900).map(|row| {
                let at = [coordinate(), coordinate()];
                ShipPoint {
                    at,
                    row,
                    alliance: if row % 50 == 0 { 2 } else { i32::from(at[0] > 0) },
                }
            });
            let (sight, range) = (sight_of(points.collect()), Fx::int(range));
            for &leaf in sight.leaves() {
                let seek = |kernels| {
                    let mut found = Vec::new();
                    sight.seek(kernels, &[leaf], |_| range, &mut found);
                    found
                };
                let found = seek(Kernels::Plain);
                assert!(Kernels::all().all(|kernels| seek(kernels) == found));
                for point in sight.ships_in(leaf) {
                    let in_range = |other: &&ShipPoint| {
                        let distance =
                            squared(other.at[0] - point.at[0], other.at[1] - point.at[1]);
                        other.alliance != point.alliance && distance <= range.squared()
                    };
                    let enemies: Vec<u32> =
                        sight.points.iter().filter(in_range).map(|b| b.row).collect();
                    let together = found.iter().find(|it| it.0 == point.row).map(|it| it.1);
                    for row in [sight.nearest_enemy(point, range), together] {
                        assert!(row.map_or(enemies.is_empty(), |row| enemies.contains(&row)));
                    }
                }
            }
        }
    }
}
