//! Waves: announced attacks on the players' borders.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{
    Block, Execution, FactionKey, Notification, Notifier, Order, PLAYER, PlanetKey, PlanetView,
    Selection, Stage, TICKS_PER_SECOND, World,
};

use super::{Dominion, DominionData, Settings, foes};
use crate::roster::{Force, percent_of};
use crate::squad;

/// How far the blocks of a wave are scattered as they appear.
const SPREAD: Fx = Fx::int(250);

/// An attack that has been announced.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wave {
    /// The planet that it is aimed at.
    pub target: PlanetKey,
    /// The tick on which the wave launches, from the dominion's planet nearest to the target.
    pub due: u64,
    /// The wave's total strength.
    pub strength: u64,
}

/// The command that creates a wave, and sends it off.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct LaunchWave {
    source: PlanetKey,
    target: PlanetKey,
    blocks: Vec<Block>,
}

/// Announces the next round of waves when its warning is due, and launches the waves that are due.
pub(super) fn schedule(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction, waves) = (cx.world(), cx.faction(), &settings.waves);
    let ticks = |seconds: u16| u64::from(seconds) * u64::from(TICKS_PER_SECOND);
    let due = ticks(waves.first) + u64::from(data.rounds) * ticks(waves.seconds);
    if cx.tick() + ticks(waves.warning) >= due {
        // Each player who has a border gets a wave, and they share the strength.
        let targets: Vec<_> = foes(world, faction)
            .filter_map(|foe| border(world, faction, foe.key(), cx.rng()))
            .collect();
        let scale = settings.wave_scale(world, faction, data.alert);
        let strength = percent_of(waves.strength.into(), scale) / targets.len().max(1) as u64;
        data.waves.extend(targets.into_iter().map(|target| Wave { target, due, strength }));
        data.rounds = data.rounds.saturating_add(1);
    }
    let now = cx.tick();
    for Wave { target, strength, .. } in data.waves.extract_if(.., |wave| wave.due <= now) {
        let Some(source) = squad::nearest(world, target, |it| it.owner() == Some(faction)) else {
            continue;
        };
        let at = squad::staging_point(world, source.key(), target);
        let force = Force::new(strength, data.alert, at, SPREAD);
        let blocks = settings.attackers.mixed(world.rules(), cx.rng(), force);
        cx.request_own(&LaunchWave { source: source.key(), target, blocks });
    }
}

/// Picks one of `foe`'s planets at random, from those that the dominion can reach by passing
/// through the fewest player-owned planets.
fn border(
    world: &World,
    faction: FactionKey,
    foe: FactionKey,
    rng: &mut SimRng,
) -> Option<PlanetKey> {
    let home = world.faction(faction)?.home()?;
    let routes =
        world.routes_avoiding(home, |planet| is_owned_by_foe(world, faction, planet).into());
    let owned = world.planets().filter(|planet| planet.owner() == Some(foe));
    let mut owned: Vec<_> =
        owned.filter_map(|it| Some((routes.danger(it.key())?, it.key()))).collect();
    let least = owned.iter().min()?.0;
    owned.retain(|it| it.0 == least);
    rng.pick(&owned).map(|it| it.1)
}

fn is_owned_by_foe(world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool {
    let owner = planet.owner().and_then(|owner| world.faction(owner));
    owner.is_some_and(|owner| owner.kind() == PLAYER && world.are_hostile(faction, owner.key()))
}

/// Orders for the survivors of a wave: go on to the nearest planet that a player defends, or else
/// return to the dominion's nearest planet.
pub(super) fn next_orders(world: &World, faction: FactionKey, from: PlanetKey) -> Vec<Order> {
    let is_target =
        |it: PlanetView<'_>| is_owned_by_foe(world, faction, it) && it.armed_threat_to(faction) > 0;
    let next = squad::nearest(world, from, is_target);
    match next.or_else(|| squad::nearest(world, from, |it| it.owner() == Some(faction))) {
        Some(planet) => vec![Order::Travel(planet.key()), Order::Sweep],
        None => vec![Order::Sleep],
    }
}

impl LaunchWave {
    pub(super) fn keys_needed(&self, world: &World) -> u32 {
        Block::keys_needed(world.rules(), &self.blocks)
    }

    pub(super) fn execute(self, cx: &mut Execution<'_, Dominion>) -> Result<(), Refusal> {
        let ships = cx.spawn(self.source, &self.blocks)?.into_iter().collect();
        cx.order(Selection::Ships(self.source, ships), [Order::Travel(self.target), Order::Sweep])
    }
}

/// Tells a player of the waves that are aimed at their team.
pub(super) fn warn(cx: &mut Notifier<'_, Dominion>) {
    let world = cx.world();
    let sender = world.faction(cx.faction()).map_or("", |faction| faction.name());
    for Wave { target, due, strength } in cx.data().waves {
        let target = world.planet(target).filter(|&it| squad::is_friendly(world, it, cx.reader()));
        let Some(target) = target else { continue };
        let text = format!("{sender} sends a wave of strength {strength} to {}", target.name());
        let subject = format!("{sender} {} {due}", target.key());
        cx.tell(Notification::new("wave due", subject, text).at(target.key()).due(due));
    }
}
