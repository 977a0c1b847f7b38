//! What the bot hacks, and when.

use phalanx_sim::{Choice, PlanetKey, PlanetView, TICKS_PER_SECOND, Target};
use serde::{Deserialize, Serialize};

use super::Cycle;
use super::army::Army;
use super::strategy::ArmyStatus;
use crate::dominion::hacks::{self, HackEffect, Offer};
use crate::landmarks::Kind;

/// The effects in the order in which the bot prefers them. It keeps enough for the first two.
const PREFERENCES: [HackEffect; 5] = {
    use HackEffect::{LowerAlert, StealLine, StealScience, Watch, WeakenGarrison};
    [WeakenGarrison, StealLine, StealScience, LowerAlert, Watch]
};
/// The bot weakens a throne's garrison once its odds there are this percentage.
const WEAKENING_ODDS: u64 = 70;
/// Science is worth a hack while that is more than this many seconds of the bot's own.
const SCIENCE_SECONDS: u32 = 100;
/// The bot watches a throne that it has not seen for this many ticks.
const STALE_TICKS: u64 = 300 * TICKS_PER_SECOND as u64;
/// The ticks that it takes for a new hack to show among the objectives.
const STARTING_TICKS: u64 = 30;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Hacking {
    /// What it has tried. Each can be done to a planet only once.
    tried: Vec<(HackEffect, PlanetKey)>,
    /// Where and on which tick it last started a hack.
    started: Option<(PlanetKey, u64)>,
}

impl Hacking {
    /// Starts a hack if the army is free to defend one, and notes where the army must then stay.
    pub(super) fn run(&mut self, cycle: &mut Cycle<'_>, status: &ArmyStatus<'_>, army: Army) {
        let starting = self.started.filter(|it| cycle.tick < it.1 + STARTING_TICKS).map(|it| it.0);
        cycle.hack_base = hacks::base_of(cycle.world, cycle.faction()).or(starting);
        if cycle.hack_base.is_none()
            && is_free(cycle, status, army)
            && let Some((effect, target, mut choice)) = self.choose(cycle, status)
        {
            let base = status.main_planet.key();
            self.tried.push((effect, target));
            (self.started, cycle.hack_base) = (Some((base, cycle.tick)), Some(base));
            choice.target = Some(Target::Planet(target));
            cycle.choices.push(choice);
        }
    }

    fn choose(
        &self,
        cycle: &Cycle<'_>,
        status: &ArmyStatus<'_>,
    ) -> Option<(HackEffect, PlanetKey, Choice)> {
        let (offers, mut kept) = (hacks::offers(cycle.world, cycle.faction()), 0);
        for effect in PREFERENCES {
            let Some((offer, choice)) = offers.iter().find(|it| it.0.effect == effect) else {
                continue;
            };
            let Some((resource, &cost)) = choice.button.cost.first_key_value() else { continue };
            let held = cycle.world.resource(cycle.faction(), resource).unwrap_or(0);
            let near = [status.main_planet]
                .into_iter()
                .chain(status.main_planet.neighbours().filter(|_| offer.reach > 0));
            let far = cycle
                .thrones()
                .filter_map(|it| cycle.world.planet(it))
                .filter(|_| effect == HackEffect::Watch);
            let mut targets =
                near.chain(far).filter(|it| !self.tried.contains(&(effect, it.key())));
            // A ship line is worth more than what is kept for the throne, which can be earned again.
            let needed = cost + if effect == HackEffect::StealLine { 0 } else { kept };
            if held >= needed
                && !choice.button.is_disabled
                && let Some(target) = targets.find(|&it| is_worthwhile(cycle, status, offer, it))
            {
                return Some((effect, target.key(), choice.clone()));
            }
            let is_pending = match effect {
                HackEffect::WeakenGarrison => self.tried.iter().all(|it| it.0 != effect),
                HackEffect::StealLine => cycle.landmarks.iter().any(|it| it.kind == Kind::Archive),
                _ => false,
            };
            kept = kept.max(if is_pending { cost } else { 0 });
        }
        None
    }
}

/// Whether the army is at a quiet planet of its own, with a flagship, and is needed nowhere else.
fn is_free(cycle: &Cycle<'_>, status: &ArmyStatus<'_>, army: Army) -> bool {
    let here = status.main_planet;
    let is_staying = match army {
        Army::Resting => true,
        Army::Returning(at) | Army::Forming { at, .. } | Army::Attacking(at) => at == here.key(),
    };
    let fleets = cycle.world.fleets().filter(|fleet| fleet.faction() == cycle.faction());
    let mut flagships = fleets.filter_map(|fleet| fleet.flagship()).filter(|it| it.is_finished());
    is_staying
        && cycle.holds(here)
        && cycle.threat(here) == Some(0)
        && flagships.any(|flagship| flagship.planet().key() == here.key())
        && status.rescue(cycle).is_none_or(|planet| planet == here.key())
}

fn is_worthwhile(
    cycle: &Cycle<'_>,
    status: &ArmyStatus<'_>,
    offer: &Offer,
    target: PlanetView<'_>,
) -> bool {
    let is_throne = cycle.thrones().any(|throne| throne == target.key());
    let is_open = cycle.is_dominion_planet(target) && target.is_visible_to(cycle.faction());
    match offer.effect {
        HackEffect::WeakenGarrison => {
            is_open && is_throne && status.odds_at(cycle, target) >= WEAKENING_ODDS
        }
        HackEffect::StealLine => {
            is_open
                && cycle
                    .landmarks
                    .iter()
                    .any(|it| it.kind == Kind::Archive && it.place.planet == target.key())
        }
        HackEffect::StealScience => {
            is_open
                && offer.amount > cycle.me.treasury().science_income.saturating_mul(SCIENCE_SECONDS)
        }
        HackEffect::LowerAlert => is_open && cycle.alert() >= offer.amount.saturating_mul(2),
        HackEffect::Watch => {
            let unseen_since = target.intel(cycle.faction()).map_or(Some(0), |it| it.stale_since);
            let hops = cycle
                .world
                .routes_between([status.main_planet.key()], target.key())
                .hops(status.main_planet.key());
            is_throne
                && hops.is_some_and(|hops| hops <= u32::from(offer.reach))
                && unseen_since.is_some_and(|tick| cycle.tick > tick + STALE_TICKS)
        }
    }
}
