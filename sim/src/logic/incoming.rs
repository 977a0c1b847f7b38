//! The damage that is in flight toward each ship, which keeps guns from wasting shots.

use phalanx_engine::math::Fx;

use crate::jobs::Results;
use crate::stats::Stats;
use crate::world::ShipColumns;

/// It is counted afresh on each tick, so a shot that is lost or a ship that heals is noticed.
#[derive(Default)]
pub(super) struct Incoming {
    /// By row, the hull and shield that the shots in flight will leave, in the bits of an `Fx`. A
    /// last cell takes the shots that have no target.
    left: Vec<i32>,
}

impl Incoming {
    /// Counts `shots`, each of which is the row of its target and its damage after armour.
    pub(super) fn count(
        &mut self,
        stats: &Stats,
        jobs: &Results,
        ships: &ShipColumns,
        shots: impl Iterator<Item = (u32, Fx)>,
    ) {
        self.left.clear();
        self.left.extend(ships.hull.iter().zip(&*ships.shield).map(|(&hull, &shield)| {
            let both = hull.bits().cast_unsigned().wrapping_add(shield.bits().cast_unsigned());
            if hull == Fx::ZERO { 0 } else { both.min(i32::MAX.cast_unsigned()).cast_signed() }
        }));
        let last = self.left.len();
        self.left.push(0);
        shots.for_each(|(row, damage)| self.add(last.min(row as usize), damage));
        if jobs.cover.has_any() {
            // The forcefield that shelters a ship must be used up before the ship is hurt.
            for (row, left) in self.left[..last].iter_mut().enumerate() {
                if *left <= 0 && ships.hull[row] > Fx::ZERO {
                    let shelter = jobs.cover.shelter_of(stats, ships, row).filter(|&it| it != row);
                    *left += shelter.map_or(0, |generator| ships.shield[generator].bits());
                }
            }
        }
    }

    /// Counts one more shot.
    #[inline]
    pub(super) fn add(&mut self, row: usize, damage: Fx) {
        self.left[row] = self.left[row].saturating_sub(damage.bits());
    }

    /// Whether a ship is destroyed, or will be by the shots in flight.
    #[inline]
    pub(super) fn dooms(&self, row: usize) -> bool {
        self.left[row] <= 0
    }
}
