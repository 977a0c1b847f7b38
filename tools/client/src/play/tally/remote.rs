//! Estimates the losses at the planets that a streaming player is not looking at.
//!
//! A stream has no enemy ship there. It has each faction's count of ships, and the host's briefing
//! divides that by type where the player's side is fighting. A fall in a count is taken as a loss,
//! and is blamed on the enemy's types in proportion to their firepower.

use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, PlanetView, SpaceWar, Strength};
use phalanx_space_war::{Briefing, Contingent, Status};

use super::{Camp, Combatant, Tally, open_tally, strengths};
use crate::play::Play;
use crate::units::length;

/// Stands for the type of ships that the briefing does not list.
const UNKNOWN: &str = tr_noop!("unknown ships");

/// What a stream has said of every planet at one time.
pub(super) struct Census {
    snapshot: Snapshot<SpaceWar>,
    contingents: Vec<Contingent>,
}

impl Play {
    pub(in crate::play) fn count_remote_losses(&mut self, status: &Status) {
        let (snapshot, viewer) = (self.snapshot.clone(), self.viewer);
        let is_new = |it: &Census| it.snapshot.tick() != snapshot.tick();
        if !self.battles.census.as_ref().is_none_or(is_new) {
            return;
        }
        let now = Briefing::of(status).map(|it| Census { snapshot, contingents: it.contingents });
        let old = std::mem::take(&mut self.battles.census);
        for (old, now) in old.iter().zip(&now) {
            for after in now.snapshot.world().planets().filter(|it| it.key() != self.planet) {
                let before = old.snapshot.world().planet(after.key());
                if let Some(before) = before.filter(|&it| it.is_contested() && self.sees(it)) {
                    let (is_in_sight, tick) = (self.sees(after), now.snapshot.tick());
                    let losses = strengths(before, viewer)
                        .flat_map(|had| now.losses_since(old, after, had, viewer, is_in_sight));
                    let losses = Vec::from_iter(losses.filter(|it| it.1 > 0));
                    let tallies = &mut self.battles.tallies;
                    if !losses.is_empty()
                        && let Some(tally) = open_tally(tallies, before, viewer, tick)
                    {
                        losses.into_iter().for_each(|loss| tally.estimate(old, before, loss));
                        tally.follow(after, viewer, is_in_sight, tick);
                    }
                }
            }
        }
        self.battles.census = now;
    }
}

impl Census {
    /// The types of the ships at a planet, each with its faction and its count.
    fn at<'a>(&'a self, planet: PlanetView<'a>) -> impl Iterator<Item = (Combatant, u32)> + 'a {
        let here = self.contingents.iter().filter(move |it| it.planet == planet.key());
        here.filter_map(move |it| {
            let kind = planet.world().rules().ship_types.get(usize::from(it.ship_type))?;
            Some(((it.faction, kind.name.clone()), it.ships))
        })
    }

    /// What a faction has lost of the ships that it `had` at a planet in the `old` census.
    fn losses_since(
        &self,
        old: &Self,
        planet: PlanetView<'_>,
        had: Strength,
        viewer: Option<FactionKey>,
        is_in_sight: bool,
    ) -> Vec<(Combatant, u32)> {
        let faction = had.faction;
        let lost = |it: &Self| it.snapshot.world().faction(faction).map_or(0, |it| it.ships_lost());
        // A side's own losses are known, which tells a retreat from a defeat.
        let mut most = match viewer.is_none_or(|own| planet.world().are_allied(own, faction)) {
            true => u32::try_from(lost(self).saturating_sub(lost(old))).unwrap_or(u32::MAX),
            false if is_in_sight => u32::MAX,
            false => 0,
        };
        let [mut before, after] =
            [old, self].map(|it| Vec::from_iter(it.at(planet).filter(|it| it.0.0 == faction)));
        let [was_listed, is_listed] = [old, self].map(|it| it.at(planet).next().is_some());
        if !was_listed || !is_listed {
            let has = strengths(planet, viewer).find(|it| it.faction == faction);
            most = most.min(had.ships.saturating_sub(has.map_or(0, |it| it.ships)));
        }
        if !was_listed {
            before.push(((faction, UNKNOWN.into()), had.ships));
        }
        for (who, ships) in &mut before {
            let left = after.iter().find(|it| it.0 == *who).map_or(0, |it| it.1);
            *ships = ships.saturating_sub(left).min(most);
            most -= *ships;
        }
        before
    }
}

impl Tally {
    fn estimate(
        &mut self,
        old: &Census,
        planet: PlanetView<'_>,
        (victim, ships): (Combatant, u32),
    ) {
        let Some(camp) = self.camp_of(planet, victim.0) else { return };
        // The host may have sent any counts, and their sums must not overflow.
        let ships = ships.min((u32::MAX / 4).saturating_sub(self.lost(camp)));
        let (world, rules) = (planet.world(), planet.world().rules());
        let mean = || {
            let whole = planet.strengths().find(|it| it.faction == victim.0);
            whole.map_or(0, |it| it.strength / u64::from(it.ships.max(1)))
        };
        let each = rules.ship_type(&victim.1).map_or_else(mean, |it| it.strength().into());
        let guns = old.at(planet).filter(|it| world.are_hostile(it.0.0, victim.0));
        let guns = guns.filter_map(|(who, count)| {
            let gun = rules.ship_type(&who.1)?.weapon.as_ref()?;
            Some((who, count as f32 * length(gun.damage) / f32::from(gun.reload_ticks.max(1))))
        });
        let killer = self.least_credited(camp, guns);
        let (forces, strength) =
            (&mut self.camps[camp as usize], each.saturating_mul(ships.into()));
        forces.strength_lost = forces.strength_lost.saturating_add(strength);
        forces.recent_strength_lost += strength as f32;
        let count = forces.losses.entry((killer, victim)).or_default();
        *count = count.saturating_add(ships);
        self.is_estimate = true;
    }

    /// The type that has so far been given the fewest kills for its firepower.
    fn least_credited(
        &self,
        camp: Camp,
        guns: impl Iterator<Item = (Combatant, f32)>,
    ) -> Option<Combatant> {
        let killers = self.killers(camp);
        let claims = guns.map(|(who, firepower)| {
            let known = killers.iter().find(|it| it.faction == who.0 && it.ship == who.1);
            (firepower / (1.0 + known.map_or(0.0, |it| it.ships as f32)), who)
        });
        claims.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, who)| who)
    }
}
