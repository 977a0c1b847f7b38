//! The sight job: a tree of boxes that finds the nearest enemy at any range.

use phalanx_engine::JobCtx;
use phalanx_engine::math::{Fx, Vec2};

use super::Scene;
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
/// Each node knows whether one alliance has all of its ships, so a search skips whole armies
/// of friends at a glance.
#[derive(Default)]
pub(crate) struct Sight {
    blips: Vec<Blip>,
    /// Each node is followed by its first child.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

#[derive(Clone, Copy)]
pub(crate) struct Blip {
    at: [i32; 2],
    pub(crate) row: u32,
    pub(crate) alliance: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Leaf(u32);

#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Bounds,
    /// The alliance of all its ships, if they have only one.
    sole: Option<u8>,
    blips: [u32; 2],
    /// Zero for a leaf.
    second_child: u32,
}

#[derive(Clone, Copy, Default)]
struct Bounds {
    min: [i32; 2],
    max: [i32; 2],
}

pub(super) fn job(_: &JobCtx, scene: &Scene<'_>, sight: &mut Sight) {
    if scene.searching {
        sight.rebuild(&scene.planet.ships, &scene.stats.alliances);
    } else {
        sight.clear();
    }
}

impl Sight {
    pub(crate) fn clear(&mut self) {
        self.blips.clear();
        self.nodes.clear();
        self.leaves.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Sorts all of a planet's ships. `alliances` is by faction slot.
    pub(crate) fn rebuild(&mut self, ships: &ShipColumns, alliances: &[u8; 256]) {
        self.clear();
        let all = (0..).zip(ships.x.iter().zip(&*ships.y).zip(&*ships.faction));
        self.blips.extend(all.map(|(row, ((x, y), &faction))| Blip {
            at: [x.bits(), y.bits()],
            row,
            alliance: alliances[usize::from(faction)],
        }));
        if !self.blips.is_empty() {
            self.build(0, self.blips.len(), Bounds::of(&self.blips));
        }
    }

    /// The rows of the `count` nearest ships within `range` that are `wanted` and not of the
    /// alliance `except`, nearest first and then by key, among a bounded number of ships.
    pub(crate) fn nearest(
        &self,
        at: Vec2,
        range: Fx,
        count: usize,
        except: Option<u8>,
        wanted: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        if self.is_empty() || count == 0 || range < Fx::ZERO {
            return Vec::new();
        }
        let at = clamp_point(at);
        let at = [at.x.bits(), at.y.bits()];
        let mut found: Vec<(u64, u32)> = Vec::new();
        let (mut reach, mut leaves_left) =
            (range.squared(), count.saturating_add(MAX_LEAVES as usize));
        self.search(Bounds { min: at, max: at }, except, reach, |blips| {
            for other in blips.iter().filter(|other| Some(other.alliance) != except) {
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
        found.into_iter().map(|(_, row)| row).collect()
    }

    /// Groups of ships that are close together. Every ship is in one.
    pub(crate) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(crate) fn ships_in(&self, leaf: Leaf) -> &[Blip] {
        self.blips_of(&self.nodes[leaf.0 as usize])
    }

    /// False if no ship in the leaf can have an enemy within `range`.
    pub(crate) fn may_see_enemies(&self, leaf: Leaf, range: Fx) -> bool {
        let Node { bounds, sole: Some(alliance), .. } = self.nodes[leaf.0 as usize] else {
            return true;
        };
        let mut found = false;
        self.search(bounds, Some(alliance), range.squared(), |_| {
            found = true;
            None
        });
        found
    }

    /// The row of the nearest enemy within `range`, among a bounded number of ships. Of two
    /// that are as near, it is the one with the lower key.
    pub(crate) fn nearest_enemy(&self, from: &Blip, range: Fx) -> Option<u32> {
        let point = Bounds { min: from.at, max: from.at };
        let mut best = (range.squared(), u32::MAX);
        let mut leaves = 0;
        self.search(point, Some(from.alliance), best.0, |blips| {
            for other in blips {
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

    /// Visits the leaves within reach of `from`, nearer ones first, but for those that hold only
    /// the alliance `except`. `visit` returns the squared reach from then on, or `None` to stop.
    #[inline]
    fn search(
        &self,
        from: Bounds,
        except: Option<u8>,
        mut reach: u64,
        mut visit: impl FnMut(&[Blip]) -> Option<u64>,
    ) {
        let gap = |index: u32| {
            let node = &self.nodes[index as usize];
            (
                if except.is_some() && node.sole == except {
                    u64::MAX
                } else {
                    node.bounds.gap_squared(from)
                },
                index,
            )
        };
        let mut waiting = [0; MAX_DEPTH];
        let mut depth = 0;
        let mut next = gap(0);
        loop {
            if next.0 <= reach {
                let node = &self.nodes[next.1 as usize];
                if node.second_child != 0 {
                    let (a, b) = (gap(next.1 + 1), gap(node.second_child));
                    let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                    waiting[depth] = far.1;
                    depth += usize::from(far.0 <= reach);
                    next = near;
                    continue;
                }
                let Some(narrowed) = visit(self.blips_of(node)) else { return };
                reach = narrowed;
            }
            let Some(below) = depth.checked_sub(1) else { return };
            depth = below;
            next = gap(waiting[depth]);
        }
    }

    fn blips_of(&self, node: &Node) -> &[Blip] {
        &self.blips[node.blips[0] as usize..node.blips[1] as usize]
    }

    /// Adds the subtree of the blips from `start` to `end`, which lie within `outer`.
    fn build(&mut self, start: usize, end: usize, outer: Bounds) -> Node {
        let index = self.nodes.len();
        let mut node = Node { blips: [start as u32, end as u32], ..Node::default() };
        self.nodes.push(node);
        let blips = &mut self.blips[start..end];
        if blips.len() <= LEAF_SHIPS {
            let first = blips[0].alliance;
            node.sole = blips.iter().all(|blip| blip.alliance == first).then_some(first);
            node.bounds = Bounds::of(blips);
            self.leaves.push(Leaf(index as u32));
        } else {
            // Ships that are all on one point are split by count.
            let (count, halves) = split(blips, outer)
                .or_else(|| split(blips, Bounds::of(blips)))
                .unwrap_or((blips.len() / 2, [outer; 2]));
            let first = self.build(start, start + count, halves[0]);
            node.second_child = self.nodes.len() as u32;
            let second = self.build(start + count, end, halves[1]);
            node.sole = first.sole.filter(|_| first.sole == second.sole);
            node.bounds = first.bounds.union(second.bounds);
        }
        self.nodes[index] = node;
        node
    }
}

/// Cuts the longer side of `bounds` in the middle, and moves the blips below the cut to the
/// front. Returns their count and the two halves, unless one half is empty.
fn split(blips: &mut [Blip], bounds: Bounds) -> Option<(usize, [Bounds; 2])> {
    let side = |axis: usize| bounds.max[axis] - bounds.min[axis];
    let axis = usize::from(side(1) > side(0));
    let cut = bounds.min[axis] + side(axis) / 2;
    let mut below = 0;
    for index in 0..blips.len() {
        // Swapping every time spares a branch that cannot be predicted.
        let is_below = blips[index].at[axis] <= cut;
        blips.swap(index, below);
        below = below.wrapping_add(usize::from(is_below));
    }
    let mut halves = [bounds; 2];
    (halves[0].max[axis], halves[1].min[axis]) = (cut, cut + 1);
    (0 < below && below < blips.len()).then_some((below, halves))
}

impl Bounds {
    fn of(blips: &[Blip]) -> Self {
        let nothing = Self { min: [i32::MAX; 2], max: [i32::MIN; 2] };
        blips.iter().fold(nothing, |bounds, blip| bounds.union(Self { min: blip.at, max: blip.at }))
    }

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

    fn sight_of(blips: Vec<Blip>) -> Sight {
        let mut sight = Sight { blips, ..Sight::default() };
        sight.build(0, sight.blips.len(), Bounds::of(&sight.blips));
        sight
    }

    #[test]
    fn a_search_finds_an_enemy_exactly_when_one_is_in_range() {
        let mut rng = HostRng::from_seed(1);
        for (spread, range) in [(0, 5), (300, 20), (3_000, 300), (100_000, 9_000), (900, 300_000)] {
            let mut coordinate = || Fx::int(rng.between(-spread..=spread)).bits();
            let blips = (0..900).map(|row| {
                let at = [coordinate(), coordinate()];
                Blip { at, row, alliance: if row % 50 == 0 { 2 } else { u8::from(at[0] > 0) } }
            });
            let (sight, range) = (sight_of(blips.collect()), Fx::int(range));
            for &leaf in sight.leaves() {
                for blip in sight.ships_in(leaf) {
                    let in_range = |other: &&Blip| {
                        let distance = squared(other.at[0] - blip.at[0], other.at[1] - blip.at[1]);
                        other.alliance != blip.alliance && distance <= range.squared()
                    };
                    let enemies: Vec<u32> =
                        sight.blips.iter().filter(in_range).map(|b| b.row).collect();
                    match sight.nearest_enemy(blip, range) {
                        Some(row) => {
                            assert!(enemies.contains(&row) && sight.may_see_enemies(leaf, range))
                        }
                        None => assert_eq!(enemies, [0; 0]),
                    }
                }
            }
        }
    }
}
