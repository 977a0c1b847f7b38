//! Turning a budget of strength into ships.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{Block, Rules, ShipType};

/// The most ships in one block, which keeps it well inside a planet.
const MAX_BLOCK: u64 = 20_000;

/// The types that a force is made of.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster(Vec<RosterEntry>);

#[derive(State, Clone, Debug, PartialEq, Eq)]
struct RosterEntry {
    ship: String,
    /// This type's share of the force's strength, relative to the other types' shares.
    share: u16,
    /// It is left out below this alert level.
    alert: u32,
}

impl Roster {
    /// A roster of these types, in equal shares.
    pub fn of<'a>(ships: impl IntoIterator<Item = &'a String>) -> Self {
        Self(
            ships
                .into_iter()
                .map(|ship| RosterEntry { ship: ship.clone(), share: 1, alert: 0 })
                .collect(),
        )
    }

    /// Rejects an empty roster, an unknown type, or a type that cannot be part of a force. `key` is
    /// the roster's name in the settings.
    pub fn check(&self, key: &str, rules: &Rules) -> Result<(), Refusal> {
        for entry in &self.0 {
            let ship = rules.require(&entry.ship)?;
            if ship.station || ship.vital || ship.flagship.is_some() {
                return Err(Refusal::invalid(format!("{key} cannot include a {}", ship.name)));
            }
            if !(1..=1_000).contains(&entry.share) {
                return Err(Refusal::invalid(format!(
                    "{key} must give the {} a `share` of 1 to 1000",
                    ship.name
                )));
            }
        }
        if self.0.len() > 64 || self.at(0).next().is_none() {
            return Err(Refusal::invalid(format!(
                "{key} must list 1 to 64 ship types, and at least one with no `alert`"
            )));
        }
        Ok(())
    }

    /// Like [`check`](Self::check), but also rejects a type that cannot move.
    pub fn check_mobile(&self, key: &str, rules: &Rules) -> Result<(), Refusal> {
        self.check(key, rules)?;
        let mut types = self.0.iter().filter_map(|entry| rules.ship_type(&entry.ship));
        match types.find(|ship: &&ShipType| ship.speed == Fx::ZERO) {
            Some(ship) => Err(Refusal::invalid(format!(
                "{key} cannot include a {}, which does not move",
                ship.name
            ))),
            None => Ok(()),
        }
    }

    /// Generates a block of each type. On average, their total strength equals the force's. No
    /// block has more than 20,000 ships.
    pub fn mixed(&self, rules: &Rules, rng: &mut SimRng, force: Force) -> Vec<Block> {
        let shares = self.shares(force.alert);
        let part = |entry: &RosterEntry| {
            force.strength.saturating_mul(entry.share.into()) / u64::from(shares)
        };
        self.at(force.alert).filter_map(|it| it.block(rules, rng, part(it), force)).collect()
    }

    /// Like [`mixed`](Self::mixed), but uses one type, chosen at random and weighted by share. This
    /// makes the command shorter.
    pub fn single(&self, rules: &Rules, rng: &mut SimRng, force: Force) -> Option<Block> {
        let mut draw = rng.below(self.shares(force.alert));
        let drawn = self
            .at(force.alert)
            .find(|entry| draw.checked_sub(entry.share.into()).map(|rest| draw = rest).is_none());
        drawn?.block(rules, rng, force.strength, force)
    }

    fn at(&self, alert: u32) -> impl Iterator<Item = &RosterEntry> {
        self.0.iter().filter(move |entry| entry.alert <= alert)
    }

    fn shares(&self, alert: u32) -> u32 {
        self.at(alert).map(|entry| u32::from(entry.share)).sum()
    }
}

/// The strength and location of a force to generate.
#[derive(Clone, Copy, Debug)]
pub struct Force {
    strength: u64,
    alert: u32,
    at: Vec2,
    spread: Fx,
}

impl Force {
    /// `strength` of the types that this alert level allows, within `spread` of `at`.
    pub fn new(strength: u64, alert: u32, at: Vec2, spread: Fx) -> Self {
        Self { strength, alert, at, spread }
    }

    /// Splits it into `percent` of its strength, and the rest.
    pub fn split(self, percent: u8) -> [Self; 2] {
        let part = percent_of(self.strength, percent.min(100));
        [part, self.strength.saturating_sub(part)].map(|strength| Self { strength, ..self })
    }
}

impl RosterEntry {
    /// Any remaining strength adds one more ship with proportional probability, so that small
    /// budgets are not lost.
    fn block(&self, rules: &Rules, rng: &mut SimRng, strength: u64, force: Force) -> Option<Block> {
        let each = rules.ship_type(&self.ship)?.strength();
        let extra = rng.chance((strength % u64::from(each)) as u32, each);
        let count = (strength / u64::from(each) + u64::from(extra)).min(MAX_BLOCK) as u32;
        (count > 0).then(|| Block::new(&self.ship, count, force.at + rng.in_disc(force.spread)))
    }
}

/// `percent` of `amount`.
pub fn percent_of(amount: u64, percent: impl Into<u64>) -> u64 {
    amount.saturating_mul(percent.into()) / 100
}
