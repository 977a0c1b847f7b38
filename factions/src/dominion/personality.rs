//! Personalities: what sets one dominion apart from another.

use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::check_text;
use phalanx_sim::within;

/// How a dominion grows, and how it answers the players. A zero turns an answer off.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Personality {
    /// What the players are told of it.
    pub(super) description: String,
    pub(super) boost: Boost,
    /// When it loses a planet, it attacks there with this percentage of the lost garrison.
    pub(super) counterattack: u16,
    /// What each relic that the players claim adds to the alert level.
    pub(super) relic_alert: u16,
    pub(super) retake: Retake,
    pub(super) assaults: Assaults,
    /// The percentage of its new ships that are chosen to counter what has been beating it.
    pub(super) adaptation: u8,
    pub(super) last_stand: LastStand,
}

/// Percentages that are added to the dominion's other settings. -100 leaves nothing.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Boost {
    pub(super) alert_per_planet: i16,
    pub(super) alert_per_minute: i16,
    pub(super) garrisons: i16,
    pub(super) garrison_growth: i16,
    pub(super) throne: i16,
    pub(super) waves: i16,
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Retake {
    /// How often it sends a force to a planet that it has lost. Unless this is zero, it also builds a
    /// new station wherever its ships have cleared such a planet.
    pub(super) seconds: u16,
    /// The force, as a percentage of a round of waves.
    pub(super) strength: u16,
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Assaults {
    /// When the first one sets out, the time between them, and how long each takes to gather.
    pub(super) first: u16,
    pub(super) seconds: u16,
    pub(super) gathering: u16,
    /// The whole force, as a percentage of a round of waves.
    pub(super) strength: u16,
    /// The most planets that it gathers at.
    pub(super) planets: u8,
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LastStand {
    /// When the throne is damaged, the garrisons within this many wormholes come to it.
    pub(super) hops: u8,
    /// A guard then appears too, with this percentage of the throne's garrison.
    pub(super) guard: u16,
}

impl Personality {
    pub(super) fn check(&self) -> Result<(), Refusal> {
        let Boost { alert_per_planet, alert_per_minute, garrisons, garrison_growth, throne, waves } =
            self.boost;
        for (key, percent) in [
            ("alert_per_planet", alert_per_planet),
            ("alert_per_minute", alert_per_minute),
            ("garrisons", garrisons),
            ("garrison_growth", garrison_growth),
            ("throne", throne),
            ("waves", waves),
        ] {
            within(key, percent, -100..=10_000)?;
        }
        within("adaptation", self.adaptation, 0..=100)?;
        let Assaults { first, seconds, gathering, planets, .. } = self.assaults;
        if seconds > 0 {
            within("assaults.gathering", gathering, 1..=first.min(seconds).max(1))?;
            within("assaults.planets", planets, 1..=16)?;
        }
        check_text(&self.description)
    }
}

/// `amount` with a percentage added to it.
pub(super) fn boosted(amount: u64, percent: i16) -> u64 {
    amount.saturating_mul((100 + i64::from(percent)).max(0).unsigned_abs()) / 100
}
