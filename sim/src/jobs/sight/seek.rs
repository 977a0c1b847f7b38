//! Finding targets for all the ships of a leaf in one walk, with a ship in each lane.

use phalanx_engine::Kernels;
use phalanx_engine::math::Fx;

use super::{Bounds, LEAF_SHIPS, Leaf, MAX_LEAVES, Node, ShipPoint, Sight, Walk, squared};
use crate::lanes::{self, Kernel, Lanes};

/// Once every ship has an enemy in range, they settle for the nearest in this many leaves.
const ENOUGH_LEAVES: u32 = 8;
/// A ship measures distances in units that give its range this many bits.
const RANGE_BITS: u32 = 12;
/// The number of bits in a ship's index within its leaf.
const PLACE_BITS: u32 = LEAF_SHIPS.ilog2();

impl Sight {
    /// Finds the nearest enemy in range for each ship of these leaves, checking a bounded number of
    /// ships. Each result is a pair of rows. Ships whose range is zero are skipped.
    pub(crate) fn seek(
        &self,
        kernels: Kernels,
        leaves: &[Leaf],
        range_of: impl Fn(u32) -> Fx,
        found: &mut Vec<(u32, u32)>,
    ) {
        lanes::run(kernels, Seek { sight: self, leaves, range_of, found });
    }
}

struct Seek<'a, F> {
    sight: &'a Sight,
    leaves: &'a [Leaf],
    range_of: F,
    found: &'a mut Vec<(u32, u32)>,
}

/// The ships of one leaf that are looking for a target.
#[derive(Default)]
struct Seekers {
    count: usize,
    /// Their indices in the leaf.
    places: [u8; LEAF_SHIPS],
    ranges: [Fx; LEAF_SHIPS],
    x: [i32; LEAF_SHIPS],
    y: [i32; LEAF_SHIPS],
    alliance: [i32; LEAF_SHIPS],
    /// The right shift that converts the bits of an `Fx` to the ship's own units.
    shift: [i32; LEAF_SHIPS],
    /// The squared distance to beat, in those units.
    nearest: [i32; LEAF_SHIPS],
    /// The index among all points of the nearest enemy so far, or -1.
    enemy: [i32; LEAF_SHIPS],
}

impl<F: Fn(u32) -> Fx> Kernel for Seek<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (Self { sight, leaves, range_of, found }, mut seekers) = (self, Seekers::default());
        for &leaf in leaves {
            let (node, ships) = (&sight.nodes[leaf.0 as usize], sight.ships_in(leaf));
            let mut reach = seekers.gather(ships, &range_of).squared();
            if seekers.count == 0 {
                continue;
            }
            let (mut walk, mut visited) = (Walk::new(sight, node.bounds, node.only_alliance), 0);
            let mut is_cut_short = false;
            while let Some(others) = walk.next_leaf(reach) {
                if visited == 0 {
                    seekers.lay_out(ships);
                }
                let all_have_one = seekers.meet(zero, sight, others);
                visited += 1;
                is_cut_short = visited == MAX_LEAVES;
                if is_cut_short || (all_have_one && visited >= ENOUGH_LEAVES) {
                    break;
                } else if all_have_one {
                    reach = reach.min(seekers.reach());
                }
            }
            for seeker in 0..if visited > 0 { seekers.count } else { 0 } {
                let (ship, range) =
                    (&ships[usize::from(seekers.places[seeker])], seekers.ranges[seeker]);
                let in_range = |it: &ShipPoint| {
                    squared(it.at[0] - ship.at[0], it.at[1] - ship.at[1]) <= range.squared()
                };
                // Rounding can select an enemy that is just out of range. The ship then does an
                // exact search of its own.
                let enemy = match sight.points.get(seekers.enemy[seeker] as usize) {
                    Some(enemy) if in_range(enemy) => Some(enemy.row),
                    None if !is_cut_short => None,
                    _ => sight.nearest_enemy(ship, range),
                };
                found.extend(enemy.map(|enemy| (ship.row, enemy)));
            }
        }
    }
}

impl Seekers {
    /// Collects the ships that need a target, and returns their longest range.
    #[inline(always)]
    fn gather(&mut self, ships: &[ShipPoint], range_of: &impl Fn(u32) -> Fx) -> Fx {
        let (mut count, mut longest) = (0, Fx::ZERO);
        for (place, ship) in (0..).zip(ships) {
            let range = range_of(ship.row);
            (self.places[count], self.ranges[count]) = (place, range);
            (count, longest) = (count + usize::from(range > Fx::ZERO), longest.max(range));
        }
        self.count = count;
        longest
    }

    #[inline(always)]
    fn lay_out(&mut self, ships: &[ShipPoint]) {
        for seeker in 0..self.count {
            let (ship, range) =
                (&ships[usize::from(self.places[seeker])], self.ranges[seeker].bits());
            let shift = (range.ilog2() + 1).saturating_sub(RANGE_BITS);
            [self.x[seeker], self.y[seeker]] = ship.at;
            (self.alliance[seeker], self.shift[seeker]) = (ship.alliance, shift as i32);
            (self.nearest[seeker], self.enemy[seeker]) = (((range >> shift) + 1).pow(2), -1);
        }
    }

    /// Tests the ships of `leaf`, and returns whether every seeker now has an enemy.
    #[inline(always)]
    fn meet<L: Lanes>(&mut self, zero: L, sight: &Sight, leaf: &Node) -> bool {
        let (others, Bounds { min, max }) = (sight.points_of(leaf), leaf.bounds);
        let mut all_have_one = true;
        for at in (0..self.count).step_by(L::COUNT) {
            let (x, y) = (zero.load(&self.x[at..]), zero.load(&self.y[at..]));
            let (alliance, shift) = (zero.load(&self.alliance[at..]), zero.load(&self.shift[at..]));
            let (far, none) = (zero.all(1 << RANGE_BITS), zero.all(i32::MAX));
            let (nearest, mut enemy) =
                (zero.load(&self.nearest[at..]), zero.load(&self.enemy[at..]));
            let seeks = zero.places().is_below(zero.all((self.count - at) as i32));
            let across = (zero.all(min[0]) - x).max(x - zero.all(max[0])).max(zero);
            let up = (zero.all(min[1]) - y).max(y - zero.all(max[1])).max(zero);
            let (across, up) = (across.shr_each(shift).min(far), up.shr_each(shift).min(far));
            // No ship is nearer than its leaf's box.
            if L::any(seeks & (across * across + up * up).is_below(nearest)) {
                // The distance is packed above the index, so that one `min` keeps both.
                let (mut best, mut place) = (none, zero);
                for other in others {
                    let across = (x - zero.all(other.at[0])).abs().shr_each(shift).min(far);
                    let up = (y - zero.all(other.at[1])).abs().shr_each(shift).min(far);
                    let rank = ((across * across + up * up) << PLACE_BITS) + place;
                    best = best.min(none.when(alliance.is(other.alliance), rank));
                    place = place + zero.all(1);
                }
                let is_nearer = (best >> PLACE_BITS).is_below(nearest);
                let place =
                    (best & zero.all(LEAF_SHIPS as i32 - 1)) + zero.all(leaf.points[0] as i32);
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
