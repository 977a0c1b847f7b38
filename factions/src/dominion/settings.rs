//! A dominion's settings. Forces are measured in strength, and are scaled by `might` and the alert
//! level.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Economy, FactionKey, Rules, World, within};

use crate::roster::{Roster, percent_of};

/// The alert level never passes this.
const MAX_ALERT: u64 = 10_000;

/// A dominion's settings. The base pack has them, with five difficulties.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The station types for its home planet (`throne`) and for its other planets (`station`).
    pub(super) throne: String,
    pub(super) station: String,
    /// The percentage that scales all its forces.
    might: u16,
    alert: Alert,
    pub(super) guards: Roster,
    pub(super) attackers: Roster,
    pub(super) garrisons: Garrisons,
    pub(super) waves: Waves,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
struct Alert {
    per_planet: u16,
    per_minute: u16,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Garrisons {
    /// A garrison next to a player's home has the strength `frontier`. Each further wormhole adds
    /// `per_hop`, and the dominion's home planet adds `throne`.
    pub(super) frontier: u32,
    pub(super) per_hop: u32,
    pub(super) throne: u32,
    /// The percentage of its strength that a garrison starts with.
    pub(super) start: u16,
    /// The percentage that its strength has grown by at an alert level of 100.
    growth: u16,
    /// The percentage that it grows by for each player after the first.
    per_player: u16,
    /// How often it is reinforced, and by at most what percentage of its strength.
    pub(super) seconds: u16,
    pub(super) reinforcement: u16,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Waves {
    /// The time of the first wave, the interval between waves, and how long in advance each wave is
    /// announced, all in seconds.
    pub(super) first: u16,
    pub(super) seconds: u16,
    pub(super) warning: u16,
    pub(super) strength: u32,
    /// The percentage that waves have grown by at an alert level of 100. They grow with the cube of
    /// the alert level, so that a stalemate cannot last for ever.
    growth: u16,
    /// The percentage that they grow by for each player after the first.
    per_player: u16,
}

impl Settings {
    pub(super) fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        for ship in [&self.throne, &self.station] {
            if !rules.require(ship)?.station {
                return Err(Refusal::invalid(format!("a {ship} is not a station")));
            }
        }
        self.guards.check("guards", rules)?;
        self.attackers.check_mobile("attackers", rules)?;
        for (key, strength) in [
            ("garrisons.frontier", self.garrisons.frontier),
            ("garrisons.per_hop", self.garrisons.per_hop),
            ("garrisons.throne", self.garrisons.throne),
            ("waves.strength", self.waves.strength),
        ] {
            within(key, strength, Economy::AMOUNT)?;
        }
        within("might", self.might, 1..=10_000)?;
        within("garrisons.seconds", self.garrisons.seconds, 1..=36_000)?;
        within("waves.seconds", self.waves.seconds, 1..=36_000)?;
        let warning = self.waves.warning;
        for (key, wait) in
            [("waves.first", self.waves.first), ("waves.seconds", self.waves.seconds)]
        {
            if wait < warning {
                return Err(Refusal::invalid(format!(
                    "{key} is {wait}, which leaves no time for a `warning` of {warning}"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn alert(&self, planets_lost: u32, seconds: u64) -> u32 {
        let losses = u64::from(planets_lost) * u64::from(self.alert.per_planet);
        (losses + seconds.saturating_mul(self.alert.per_minute.into()) / 60).min(MAX_ALERT) as u32
    }

    /// The percentage of their quotas that `faction`'s garrisons should have.
    pub(super) fn garrison_scale(&self, world: &World, faction: FactionKey, alert: u32) -> u64 {
        let growth = percent_of(self.garrisons.growth.into(), alert);
        self.scale(world, faction, self.garrisons.per_player, growth)
    }

    /// The percentage of their base strength that the dominion's waves should have.
    pub(super) fn wave_scale(&self, world: &World, faction: FactionKey, alert: u32) -> u64 {
        let growth = [alert; 3].into_iter().fold(self.waves.growth.into(), percent_of);
        self.scale(world, faction, self.waves.per_player, growth)
    }

    fn scale(&self, world: &World, faction: FactionKey, per_player: u16, growth: u64) -> u64 {
        let others = super::foes(world, faction).count().saturating_sub(1) as u64;
        percent_of(
            percent_of(self.might.into(), 100 + others * u64::from(per_player)),
            100 + growth,
        )
    }
}
