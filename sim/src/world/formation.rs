//! Places in ranks, for ships that are created or moved together.

use std::collections::BTreeMap;

use phalanx_engine::State;
use phalanx_engine::math::{Fx, Vec2};

use super::{Group, ShipColumns};
use crate::limits::{MAX_SHIPS, clamp_point};
use crate::{Order, ShipType, World};

/// A rectangle about the origin. Ranks run along y, and follow each other along x.
#[derive(Clone, Copy)]
pub(crate) struct Ranks {
    pub(crate) count: u32,
    pub(crate) abreast: u32,
    pub(crate) spacing: Fx,
}

impl Ranks {
    pub(crate) fn square(count: u32, radius: Fx) -> Self {
        Self { count, abreast: count.saturating_sub(1).isqrt() + 1, spacing: radius * 5 / 2 }
    }

    /// Where one place is. The last rank may be short, and is centred.
    pub(crate) fn offset(self, place: u32) -> Vec2 {
        let (rank, file) = (place / self.abreast, place % self.abreast);
        let files = self.abreast.min(self.count - rank * self.abreast);
        Vec2::new(self.centred(rank, self.count.div_ceil(self.abreast)), self.centred(file, files))
    }

    pub(crate) fn half_size(self) -> Vec2 {
        if self.count == 0 { Vec2::ZERO } else { -self.offset(0) }
    }

    fn centred(self, index: u32, of: u32) -> Fx {
        Fx::from_wide((2 * i64::from(index) + 1 - i64::from(of)) * self.spacing.wide() / 2)
    }
}

/// Ships that were ordered together. Each has a place, from zero up.
#[derive(State, Clone, Copy)]
pub(crate) struct Formation {
    count: u32,
    /// The 90th percentile of the ships' radii, so that one giant does not scatter its whole
    /// escort.
    radius: Fx,
    /// The speed of the slowest.
    pub(crate) pace: Fx,
}

impl Formation {
    /// Returns `None` if there are no ships.
    pub(crate) fn of(world: &World, groups: &[Group]) -> Option<Self> {
        let mut counts = BTreeMap::<u16, u32>::new();
        for Group { planet, rows } in groups {
            let kinds = &world.planets[*planet].ships.kind;
            rows.iter().for_each(|&row| *counts.entry(kinds[row as usize]).or_default() += 1);
        }
        let speeds = counts.keys().map(|&kind| world.stats(kind).speed);
        let pace = speeds.filter(|&speed| speed > Fx::ZERO).min().unwrap_or(Fx::MAX);
        let mut radii: Vec<_> =
            counts.iter().map(|(&kind, &n)| (world.type_of(kind).radius, n)).collect();
        radii.sort_unstable();
        let (count, mut smaller) = (counts.values().sum::<u32>(), 0);
        let typical = radii.into_iter().find(|&(_, ships)| {
            smaller += ships;
            smaller > count * 9 / 10
        });
        Some(Self { count, radius: typical?.0, pace })
    }

    pub(crate) fn is_sound(self) -> bool {
        (1..=MAX_SHIPS).contains(&self.count)
            && ShipType::RADIUS.contains(&self.radius)
            && self.pace >= Fx::ZERO
    }

    /// `rows` in the order of the places that they take for `order`. They keep their places
    /// relative to each other, so that their paths seldom cross.
    pub(crate) fn rank(self, ships: &ShipColumns, rows: &[u32], order: Option<Order>) -> Vec<u32> {
        let mut rows = rows.to_vec();
        let at = |row: u32| ships.position(row as usize);
        match order {
            None => {}
            Some(Order::Line(a, b)) => rows.sort_by_cached_key(|&row| at(row).dot(b - a)),
            Some(_) => {
                rows.sort_by_key(|&row| (at(row).x, at(row).y));
                for rank in rows.chunks_mut(self.square().abreast as usize) {
                    rank.sort_by_key(|&row| (at(row).y, at(row).x));
                }
            }
        }
        rows
    }

    /// Where `order` takes the ship in this place, if it names a point.
    pub(crate) fn goal(self, order: Order, place: u32) -> Option<Vec2> {
        let place = place.min(self.count - 1);
        let offset = match order {
            Order::Line(a, b) if a != b => self.in_line(b - a, place),
            _ => self.square().offset(place),
        };
        order.point().map(|centre| clamp_point(centre + offset))
    }

    /// How far its square reaches from its centre, along either axis.
    pub(crate) fn half_width(self) -> Fx {
        self.square().half_size().y
    }

    /// A line is as many ranks deep as it must be for its ships to have room.
    fn in_line(self, span: Vec2, place: u32) -> Vec2 {
        let spacing = self.square().spacing;
        let room = (span.length().wide() / spacing.wide() + 1) as u32;
        let depth = self.count.div_ceil(room);
        let files = self.count.div_ceil(depth);
        let gap = Fx::from_wide(span.length().wide() / i64::from(files - 1).max(1));
        let along = Ranks { count: files, abreast: 1, spacing: gap }.offset(place / depth).x;
        let across = Ranks { count: depth, abreast: 1, spacing }.offset(place % depth).x;
        let unit = span.with_length(Fx::ONE);
        unit * along + unit.perpendicular() * across
    }

    fn square(self) -> Ranks {
        Ranks::square(self.count, self.radius)
    }
}
