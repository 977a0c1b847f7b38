//! Hacking: a player spends a scarce resource on an operation against one of the dominion's planets.
//! Their hacker must then stay where it is and survive, while the dominion sends ever larger forces
//! after it.

mod effects;
mod panel;

use std::collections::BTreeMap;

pub use effects::HackEffect;
pub use panel::{Offer, base_of, offers};
use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::{check_name, check_text};
use phalanx_sim::{
    Choice, Edit, Execution, FactionKey, ObjectiveStatus, PlanetKey, PlanetView, Rules, ShipKey,
    ShipView, Stage, Target, World, within,
};

use super::{Dominion, DominionData, Settings, foes, ticks, waves};
use crate::roster::percent_of;

/// The settings of hacking.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct HackSettings {
    /// The resource that hacks cost. Each player gets `start` of it, and `per_planet` for each planet
    /// that the players take.
    resource: String,
    start: u32,
    per_planet: u32,
    /// The tag of the ship types that can hack.
    hacker: String,
    /// The type of ship that a watch leaves at its planet.
    watcher: String,
    response: Response,
    /// The hacks, by their names.
    offered: BTreeMap<String, Hack>,
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Response {
    /// A force is sent this often during a hack. The first has the strength `strength`.
    seconds: u16,
    strength: u32,
    /// The percentage of that which is added for each earlier force of this hack, and for each
    /// earlier hack.
    growth: u16,
    per_hack: u16,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
struct Hack {
    description: String,
    effect: HackEffect,
    /// The size of the effect: science, a percentage of a garrison, or points of alert.
    amount: u32,
    cost: u32,
    seconds: u16,
    /// The most wormholes between the hacker and the planet.
    reach: u8,
    /// The percentage of the usual response that it draws.
    response: u16,
}

/// The state of hacking.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Hacks {
    running: Vec<Operation>,
    /// Each hack that has succeeded.
    done: Vec<Operation>,
}

#[derive(State, Clone, Debug, PartialEq, Eq)]
struct Operation {
    /// The name of the hack.
    name: String,
    player: FactionKey,
    target: PlanetKey,
    /// The hacker, and the planet where it must stay.
    hacker: ShipKey,
    base: PlanetKey,
    /// The ticks on which it began and will end.
    began: u64,
    due: u64,
    /// How many forces have been sent against it.
    responses: u16,
}

impl HackSettings {
    pub(super) fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        rules.resource(&self.resource)?;
        within("response.seconds", self.response.seconds, 1..=36_000)?;
        within("the count of hacks", self.offered.len(), 1..=12)?;
        self.offered.iter().try_for_each(|(name, hack)| {
            check_name(name).and(check_text(&hack.description))?;
            within("seconds", hack.seconds, 1..=36_000)?;
            match hack.effect {
                HackEffect::Watch => rules.require(&self.watcher).map(drop),
                HackEffect::WeakenGarrison => within("amount", hack.amount, 0..=100),
                _ => Ok(()),
            }
        })
    }

    fn payments(&self, world: &World, dominion: FactionKey, amount: u32) -> Vec<Edit> {
        let seats = world.seats().filter(|seat| world.are_hostile(dominion, seat.key()));
        let (resource, amount) = (&self.resource, amount.into());
        seats
            .map(|it| Edit::AddResource { faction: it.key(), resource: resource.clone(), amount })
            .collect()
    }
}

/// Gives each player what they start with.
pub(super) fn found(cx: &mut Execution<'_, Dominion>, settings: &Settings) -> Result<(), Refusal> {
    let payments = settings.hacks.payments(cx.world(), cx.faction(), settings.hacks.start);
    payments.into_iter().filter(|_| settings.hacking).try_for_each(|edit| cx.edit(edit))
}

/// Pays each player for a planet that the dominion has lost.
pub(super) fn reward_conquest(cx: &mut Stage<'_, Dominion>, settings: &Settings) {
    let payments = settings.hacks.payments(cx.world(), cx.faction(), settings.hacks.per_planet);
    payments.into_iter().filter(|_| settings.hacking).for_each(|edit| cx.edit(edit));
}

/// Starts the hack whose button a player has pressed, and paid for.
pub(super) fn begin(
    cx: &mut Execution<'_, Dominion>,
    data: &mut DominionData,
    player: FactionKey,
    choice: &Choice,
) -> Result<(), Refusal> {
    let (world, settings, name) = (cx.world(), cx.settings().hacks, &choice.button.command);
    let target = match choice.target {
        Some(Target::Planet(key)) => world.planet(key),
        _ => None,
    };
    let (Some(hack), Some(target)) = (settings.offered.get(name), target) else {
        return Err(Refusal::not_found("there is no such hack"));
    };
    let (Hacks { running, done }, place) = (&data.hacks, target.name());
    if running.iter().any(|it| it.player == player) {
        return Err(Refusal::unavailable("you can run only one hack at a time"));
    }
    let mut earlier = running.iter().chain(done).filter(|it| world.are_allied(player, it.player));
    if earlier.any(|it| it.name == *name && it.target == target.key()) {
        return Err(Refusal::unavailable(format!("{place} has already been hacked in that way")));
    }
    let hacker = find_hacker(&settings, hack, player, target)?;
    hack.effect.check(cx.faction(), data, player, target)?;
    data.hacks.running.push(Operation {
        name: name.clone(),
        player,
        target: target.key(),
        hacker: hacker.key(),
        base: hacker.planet().key(),
        began: cx.tick(),
        due: cx.tick() + ticks(hack.seconds),
        responses: 0,
    });
    Ok(())
}

/// The player's hacker within reach that is best guarded, and of those the toughest.
fn find_hacker<'a>(
    settings: &HackSettings,
    hack: &Hack,
    player: FactionKey,
    target: PlanetView<'a>,
) -> Result<ShipView<'a>, Refusal> {
    let (world, tag) = (target.world(), &settings.hacker);
    let routes = world.routes_to(target.key());
    let near = world
        .planets()
        .filter(|it| routes.hops(it.key()).is_some_and(|it| it <= u32::from(hack.reach)));
    let runs = near.flat_map(|planet| planet.ship_runs()).filter(|run| {
        run.first().faction() == player && run.first().ship_type().tags.contains(tag)
    });
    let hackers = runs.flat_map(|run| run.ships()).filter(|it| it.is_finished());
    hackers.max_by_key(|it| (it.planet().team_strength(player), it.hull())).ok_or_else(|| {
        let reach = match hack.reach {
            0 => "at".into(),
            1 => "at or next to".into(),
            hops => format!("within {hops} wormholes of"),
        };
        Refusal::unavailable(format!("you need a {tag} {reach} {}", target.name()))
    })
}

/// Answers each running hack, and ends those that have succeeded or failed.
pub(super) fn advance(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction) = (cx.world(), cx.faction());
    for mut operation in std::mem::take(&mut data.hacks.running) {
        let hacker = world.planet(operation.base).and_then(|planet| planet.ship(operation.hacker));
        let (target, hack) =
            (world.planet(operation.target), settings.hacks.offered.get(&operation.name));
        let is_sound = |(target, hack): &(PlanetView<'_>, &Hack)| {
            hacker.is_some_and(|it| it.faction() == operation.player)
                && hack.effect.is_possible(faction, data, *target)
        };
        let Some((target, hack)) = target.zip(hack).filter(is_sound) else {
            panel::show_progress(cx, &operation, ObjectiveStatus::Failed);
            continue;
        };
        if cx.tick() >= operation.due {
            effects::apply(cx, settings, data, hack, operation.player, target);
            panel::show_progress(cx, &operation, ObjectiveStatus::Done);
            data.hacks.done.push(operation);
        } else {
            operation.respond(cx, settings, data, hack);
            panel::show_progress(cx, &operation, ObjectiveStatus::Active);
            data.hacks.running.push(operation);
        }
    }
    for player in foes(world, faction).filter(|_| settings.hacking).map(|it| it.key()) {
        let is_busy = data.hacks.running.iter().any(|it| it.player == player);
        panel::show_offers(cx, &settings.hacks, player, is_busy);
    }
}

/// Ends all hacking, because the dominion has fallen.
pub(super) fn close(cx: &mut Stage<'_, Dominion>, data: &mut DominionData) {
    data.hacks.running.clear();
    foes(cx.world(), cx.faction()).for_each(|player| panel::hide(cx, player.key()));
}

impl Operation {
    fn respond(
        &mut self,
        cx: &mut Stage<'_, Dominion>,
        settings: &Settings,
        data: &DominionData,
        hack: &Hack,
    ) {
        let response = settings.hacks.response;
        if cx.tick()
            < self.began.saturating_add(u64::from(self.responses) * ticks(response.seconds))
        {
            return;
        }
        let percents = [
            hack.response.into(),
            settings.garrison_scale(cx.world(), cx.faction(), data),
            100 + u64::from(response.growth) * u64::from(self.responses),
            100 + u64::from(response.per_hack) * data.hacks.done.len() as u64,
        ];
        let strength = percents.into_iter().fold(response.strength.into(), percent_of);
        self.responses = self.responses.saturating_add(1);
        if strength > 0 {
            waves::launch(cx, settings, data, self.base, strength);
        }
    }
}
