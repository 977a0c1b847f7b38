//! A dominion's settings. Forces are measured in strength, and are scaled by `might` and the alert
//! level.

use std::borrow::Cow;
use std::collections::BTreeMap;

use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{Economy, FactionKey, Rules, World, within};

use super::DominionData;
use super::hacks::HackSettings;
use super::installations::Installation;
use super::personality::{Personality, boosted};
use crate::roster::{Roster, percent_of};

/// The alert level never passes this.
pub(super) const MAX_ALERT: u32 = 10_000;
/// The `personality` that lets the match's seed choose one.
const RANDOM: &str = "random";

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
    /// The name of one of the `personalities`, or `random`. With no name, it only sends waves.
    personality: String,
    personalities: BTreeMap<String, Personality>,
    /// For each type of ship, the type that the dominion builds against it.
    pub(super) counters: BTreeMap<String, String>,
    /// The structures that it has besides its stations, by their type.
    pub(super) installations: BTreeMap<String, Installation>,
    /// The modifier that its shield installations give the throne.
    pub(super) throne_shield: String,
    /// The upgrades that its archives hold.
    pub(super) ship_lines: Vec<String>,
    /// Whether the players can hack it.
    pub(super) hacking: bool,
    pub(super) hacks: HackSettings,
    /// Whether it shows the players what to do next.
    pub(super) objectives: bool,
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
        self.check_personality(rules)?;
        super::installations::check(self, rules)?;
        if self.hacking {
            self.hacks.check(rules)?;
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

    fn check_personality(&self, rules: &Rules) -> Result<(), Refusal> {
        let name = &self.personality;
        if name.is_empty() {
            return Ok(());
        }
        let mut chosen =
            self.personalities.iter().filter(|it| name == RANDOM || name == it.0).peekable();
        if chosen.peek().is_none() {
            let known = String::from_iter(self.personalities.keys().map(|it| format!("{it}, ")));
            return Err(Refusal::invalid(format!(
                "personality is {name}, not one of {known}{RANDOM}"
            )));
        }
        chosen.try_for_each(|(name, it)| it.check().map_err(|cause| cause.context(name)))?;
        self.counters.iter().try_for_each(|(ship, counter)| {
            rules.require(ship).and(Roster::of([counter]).check_mobile("counters", rules))
        })
    }

    pub(super) fn pick_personality(&self, rng: &mut SimRng) -> String {
        // The draw is made in any case, so that the choice does not move what the seed places.
        let drawn = rng.below(self.personalities.len().max(1) as u32) as usize;
        let drawn = self.personalities.keys().nth(drawn).filter(|_| self.personality == RANDOM);
        drawn.unwrap_or(&self.personality).clone()
    }

    pub(super) fn personality(&self, data: &DominionData) -> Cow<'_, Personality> {
        self.personalities.get(&data.personality).map(Cow::Borrowed).unwrap_or_default()
    }

    pub(super) fn alert(&self, data: &DominionData, seconds: u64) -> u32 {
        let boost = self.personality(data).boost;
        // These are in hundredths.
        let losses = u64::from(data.planets_lost) * u64::from(self.alert.per_planet) * 100;
        let time = seconds.saturating_mul(u64::from(self.alert.per_minute) * 100) / 60;
        let sum = boosted(losses, boost.alert_per_planet)
            .saturating_add(boosted(time, boost.alert_per_minute));
        (sum / 100).saturating_add_signed(data.alert_shift).min(MAX_ALERT.into()) as u32
    }

    /// The percentage of their quotas that `faction`'s garrisons should have.
    pub(super) fn garrison_scale(
        &self,
        world: &World,
        faction: FactionKey,
        data: &DominionData,
    ) -> u64 {
        let boost = self.personality(data).boost;
        let growth =
            boosted(percent_of(self.garrisons.growth.into(), data.alert), boost.garrison_growth);
        boosted(self.scale(world, faction, self.garrisons.per_player, growth), boost.garrisons)
    }

    /// The strength of a round of waves.
    pub(super) fn wave_strength(
        &self,
        world: &World,
        faction: FactionKey,
        data: &DominionData,
    ) -> u64 {
        let growth = [data.alert; 3].into_iter().fold(self.waves.growth.into(), percent_of);
        let scale = self.scale(world, faction, self.waves.per_player, growth);
        boosted(percent_of(self.waves.strength.into(), scale), self.personality(data).boost.waves)
    }

    fn scale(&self, world: &World, faction: FactionKey, per_player: u16, growth: u64) -> u64 {
        let others = super::foes(world, faction).count().saturating_sub(1) as u64;
        percent_of(
            percent_of(self.might.into(), 100 + others * u64::from(per_player)),
            100 + growth,
        )
    }
}
