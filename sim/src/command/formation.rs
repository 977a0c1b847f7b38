//! Places in ranks, for ships that are created or moved together.

use phalanx_engine::math::{Fx, Vec2};

use crate::Rules;
use crate::limits::clamp_point;
use crate::world::ShipColumns;

/// A rectangle about the origin. Ranks run along y, and follow each other along x.
#[derive(Clone, Copy)]
pub(super) struct Ranks {
    pub(super) count: u32,
    pub(super) abreast: u32,
    pub(super) spacing: Fx,
}

impl Ranks {
    pub(super) fn square(count: u32, radius: Fx) -> Self {
        Self { count, abreast: count.saturating_sub(1).isqrt() + 1, spacing: radius * 5 / 2 }
    }

    /// Where one place is. The last rank may be short, and is centred.
    pub(super) fn offset(self, place: u32) -> Vec2 {
        let (rank, file) = (place / self.abreast, place % self.abreast);
        let files = self.abreast.min(self.count - rank * self.abreast);
        Vec2::new(self.centred(rank, self.count.div_ceil(self.abreast)), self.centred(file, files))
    }

    pub(super) fn half_size(self) -> Vec2 {
        if self.count == 0 { Vec2::ZERO } else { -self.offset(0) }
    }

    fn centred(self, index: u32, of: u32) -> Fx {
        Fx::from_wide((2 * i64::from(index) + 1 - i64::from(of)) * self.spacing.wide() / 2)
    }
}

/// Gives each of these ships its own goal in a square about `centre`. They keep their places
/// relative to each other, so that their paths seldom cross.
pub(super) fn assign_goals(rules: &Rules, ships: &mut ShipColumns, rows: &[u32], centre: Vec2) {
    let radius = |&row: &u32| rules.ship_types[usize::from(ships.kind[row as usize])].radius;
    let mut radii: Vec<Fx> = rows.iter().map(radius).collect();
    if radii.is_empty() {
        return;
    }
    // Spaced for nine ships in ten, so that one giant does not scatter its whole escort.
    let typical = *radii.select_nth_unstable(rows.len() * 9 / 10).1;
    let ranks = Ranks::square(rows.len() as u32, typical);
    let mut order: Vec<_> =
        rows.iter().map(|&row| (ships.x[row as usize], ships.y[row as usize], row)).collect();
    order.sort_unstable();
    for rank in order.chunks_mut(ranks.abreast as usize) {
        rank.sort_unstable_by_key(|&(x, y, row)| (y, x, row));
    }
    for (place, (_, _, row)) in (0..).zip(order) {
        ships.set_goal(row as usize, clamp_point(centre + ranks.offset(place)));
    }
}
