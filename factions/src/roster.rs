//! Turning a budget of strength into ships.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{Block, Rules, ShipType, within};

/// The most ships in one block, which keeps it well inside a planet.
const MAX_BLOCK: u64 = 20_000;

/// The types that a force is made of.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster(Vec<Recruit>);

#[derive(State, Clone, Debug, PartialEq, Eq)]
struct Recruit {
    ship: String,
    /// Its part of the force's strength, against the others'.
    share: u16,
    /// It is left out below this alert level.
    alert: u32,
}

impl Roster {
    pub(crate) fn check(&self, key: &str, rules: &Rules) -> Result<(), Refusal> {
        for recruit in &self.0 {
            rules.require(&recruit.ship)?;
            within("share", recruit.share, 1..=1_000)?;
        }
        if self.0.len() > 64 || self.at(0).next().is_none() {
            return Err(Refusal::new(format!(
                "{key} needs 1 to 64 ships, and one with no `alert`"
            )));
        }
        Ok(())
    }

    /// A block of each type, within `spread` of `at`, worth `strength` between them on average.
    pub(crate) fn mixed(&self, rules: &Rules, rng: &mut SimRng, force: Force) -> Vec<Block> {
        let shares = self.shares(force.alert);
        let part = |recruit: &Recruit| {
            force.strength.saturating_mul(recruit.share.into()) / u64::from(shares)
        };
        self.at(force.alert).filter_map(|it| it.block(rules, rng, part(it), force)).collect()
    }

    /// The same strength in one type, which is drawn by the shares. It makes a shorter command.
    pub(crate) fn single(&self, rules: &Rules, rng: &mut SimRng, force: Force) -> Option<Block> {
        let mut draw = rng.below(self.shares(force.alert));
        let drawn = self.at(force.alert).find(|recruit| {
            draw.checked_sub(recruit.share.into()).map(|rest| draw = rest).is_none()
        });
        drawn?.block(rules, rng, force.strength, force)
    }

    pub(crate) fn types<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a ShipType> {
        self.0.iter().filter_map(|recruit| rules.ship_type(&recruit.ship))
    }

    fn at(&self, alert: u32) -> impl Iterator<Item = &Recruit> {
        self.0.iter().filter(move |recruit| recruit.alert <= alert)
    }

    fn shares(&self, alert: u32) -> u32 {
        self.at(alert).map(|recruit| u32::from(recruit.share)).sum()
    }
}

/// How much to raise, and where.
#[derive(Clone, Copy)]
pub(crate) struct Force {
    pub(crate) strength: u64,
    pub(crate) alert: u32,
    pub(crate) at: Vec2,
    pub(crate) spread: Fx,
}

impl Recruit {
    /// What is left over buys one more ship by chance, so that small budgets are not lost.
    fn block(&self, rules: &Rules, rng: &mut SimRng, strength: u64, force: Force) -> Option<Block> {
        let each = rules.ship_type(&self.ship)?.strength();
        let extra = rng.chance((strength % u64::from(each)) as u32, each);
        let count = (strength / u64::from(each) + u64::from(extra)).min(MAX_BLOCK) as u32;
        (count > 0).then(|| Block::new(&self.ship, count, force.at + rng.in_disc(force.spread)))
    }
}

/// `percent` of `amount`.
pub(crate) fn percent_of(amount: u64, percent: impl Into<u64>) -> u64 {
    amount.saturating_mul(percent.into()) / 100
}
