//! A rectangle of new ships.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};

use super::formation::Ranks;
use crate::limits::{MAX_SHIPS, check_count, check_point};
use crate::{Rules, ShipType};

/// Ships of one type, to be created in ranks.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The name of their type.
    pub ship: String,
    /// How many.
    pub count: u32,
    /// The block's centre.
    pub at: Vec2,
    /// Ships in a rank, which runs along y. By default the block is square.
    pub abreast: Option<u32>,
    /// The distance between neighbouring ships. The default is two and a half radii.
    pub spacing: Option<Fx>,
    /// If set, each ship starts with an order to attack-move by this offset.
    pub advance: Option<Vec2>,
    /// Ships that do not advance start [asleep](crate::Order::Sleep).
    pub asleep: bool,
}

impl Block {
    /// An idle square of ships.
    pub fn new(ship: impl Into<String>, count: u32, at: Vec2) -> Self {
        Self {
            ship: ship.into(),
            count,
            at,
            abreast: None,
            spacing: None,
            advance: None,
            asleep: false,
        }
    }

    /// The same block, asleep.
    #[must_use]
    pub fn asleep(self) -> Self {
        Self { asleep: true, ..self }
    }

    /// The number of keys needed to create these blocks.
    pub fn keys_needed<'a>(rules: &Rules, blocks: impl IntoIterator<Item = &'a Self>) -> u32 {
        let keys = blocks.into_iter().map(|block| rules.keys_for(&block.ship, block.count));
        keys.fold(0, u32::saturating_add)
    }

    /// Refuses a block of this type that is too large, or that starts or ends out of bounds.
    pub fn check(&self, ship_type: &ShipType) -> Result<(), Refusal> {
        check_count("ships", self.count.into(), MAX_SHIPS)?;
        if self.abreast == Some(0) || self.spacing.is_some_and(|spacing| spacing < Fx::ZERO) {
            return Err(Refusal::invalid("abreast must be at least 1, and spacing at least 0"));
        }
        let half = self.ranks(ship_type).half_size();
        for corner in [self.at - half, self.at + half] {
            check_point(corner)?;
            check_point(corner + self.advance.unwrap_or_default())?;
        }
        Ok(())
    }

    /// Cuts the block into squads of `size` ships, which take the `types` in turn. Each squad is
    /// part of a rank, and one that passes the end of its rank becomes two blocks. The default
    /// spacing is that of the widest type.
    ///
    /// # Panics
    /// If there are no types, or `size` is zero.
    pub fn in_squads(&self, types: &[&ShipType], size: u32) -> Vec<Self> {
        let widest = types.iter().max_by_key(|it| it.radius).expect("there is a type");
        let (ranks, mut places) = (self.ranks(widest), self.positions(widest));
        let (mut squads, mut first) = (Vec::new(), 0);
        while let Some(start) = places.next() {
            let count = (size - first % size).min(ranks.abreast - first % ranks.abreast);
            let count = count.min(self.count - first);
            let end = places.by_ref().take(count as usize - 1).last().unwrap_or(start);
            squads.push(Self {
                ship: types[(first / size) as usize % types.len()].name.clone(),
                count,
                at: Vec2::new(start.x, start.y + (end.y - start.y) / 2),
                abreast: Some(count),
                spacing: Some(ranks.spacing),
                ..*self
            });
            first += count;
        }
        squads
    }

    /// Where each ship starts, front rank first. The block faces the way that it advances, or
    /// else the planet's centre, so that two opposed blocks are mirror images.
    pub(crate) fn positions(&self, ship_type: &ShipType) -> impl Iterator<Item = Vec2> + use<> {
        let heading = self.advance.map(|by| by.x).filter(|&x| x != Fx::ZERO).unwrap_or(-self.at.x);
        let (ranks, at) = (self.ranks(ship_type), self.at);
        (0..self.count).map(move |place| {
            let offset = ranks.offset(place);
            at + Vec2::new(if heading < Fx::ZERO { offset.x } else { -offset.x }, offset.y)
        })
    }

    fn ranks(&self, ship_type: &ShipType) -> Ranks {
        let square = Ranks::square(self.count, ship_type.radius);
        Ranks {
            abreast: self.abreast.unwrap_or(square.abreast),
            spacing: self.spacing.unwrap_or(square.spacing),
            ..square
        }
    }
}
