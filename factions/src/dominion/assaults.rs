//! Assaults: large attacks that gather in plain sight at several planets, and set out together. A
//! player who strikes first fights them one at a time, or takes the planet from under them.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{FactionKey, Order, PlanetKey, PlanetView, ShipSet, Stage, World};

use super::{Cause, Dominion, DominionData, LaunchWave, Settings, Wave, foes, ticks, waves};
use crate::garrison::is_owned_by_foe;
use crate::roster::percent_of;
use crate::squad;

/// An assault's ships appear in this many equal parts.
const PARTS: u64 = 5;

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Assaults {
    /// How many have been announced.
    rounds: u32,
    /// The tick on which the present one sets out, and how many of its parts have appeared.
    due: u64,
    parts: u64,
    prongs: Vec<Prong>,
}

/// The share of an assault that gathers at one planet.
#[derive(State, Clone, Debug, PartialEq, Eq)]
struct Prong {
    source: PlanetKey,
    target: PlanetKey,
    strength: u64,
    ships: Vec<ShipSet>,
}

impl Assaults {
    pub(super) fn waves(&self) -> impl Iterator<Item = Wave> {
        self.prongs.iter().map(|&Prong { source, target, strength, .. }| Wave {
            target,
            due: self.due,
            strength,
            cause: Cause::Assault(source),
        })
    }

    /// Adds new ships to the prong that gathers at `source`.
    pub(super) fn enlist(&mut self, source: PlanetKey, ships: ShipSet) -> Result<(), Refusal> {
        let prong = self.prongs.iter_mut().find(|prong| prong.source == source);
        prong
            .ok_or_else(|| Refusal::not_found("the assault is over"))
            .map(|it| it.ships.push(ships))
    }
}

pub(super) fn advance(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction, plan) = (cx.world(), cx.faction(), settings.personality(data).assaults);
    let holds = |key| world.planet(key).is_some_and(|it| it.owner() == Some(faction));
    data.assaults.prongs.retain(|prong| holds(prong.source));
    if cx.tick() >= data.assaults.due {
        std::mem::take(&mut data.assaults.prongs).into_iter().for_each(|prong| prong.set_out(cx));
    }

    let due = ticks(plan.first) + u64::from(data.assaults.rounds) * ticks(plan.seconds);
    if plan.seconds > 0 && cx.tick() + ticks(plan.gathering) >= due {
        let fronts = fronts(cx, plan.planets.into());
        let whole = percent_of(settings.wave_strength(world, faction, data), plan.strength);
        let strength = whole / fronts.len().max(1) as u64;
        let prong = |[source, target]: [PlanetKey; 2]| Prong {
            source,
            target,
            strength,
            ships: Vec::new(),
        };
        let (rounds, prongs) =
            (data.assaults.rounds.saturating_add(1), fronts.into_iter().map(prong).collect());
        data.assaults = Assaults { rounds, due, parts: 0, prongs };
    }

    let Assaults { due, parts, .. } = data.assaults;
    let left = ticks(plan.gathering) * PARTS.saturating_sub(parts) / PARTS;
    if parts < PARTS && cx.tick() + left >= due {
        data.assaults.parts += 1;
        for prong in &data.assaults.prongs {
            let route = [prong.source, prong.target];
            let part = LaunchWave::new(cx, settings, data, route, prong.strength / PARTS);
            cx.request_own(&part.gathering());
        }
    }
}

/// Up to `most` of the dominion's planets, each with the players' planet that it is to attack.
fn fronts(cx: &mut Stage<'_, Dominion>, most: usize) -> Vec<[PlanetKey; 2]> {
    let (world, faction) = (cx.world(), cx.faction());
    let mut fronts = Vec::new();
    for source in world.planets().filter(|it| it.owner() == Some(faction)) {
        let targets =
            Vec::from_iter(source.neighbours().filter(|&it| is_owned_by_foe(world, faction, it)));
        fronts.extend(cx.rng().pick(&targets).map(|target| [source.key(), target.key()]));
    }
    cx.rng().shuffle(&mut fronts);
    fronts.truncate(most);
    if fronts.is_empty() {
        let target =
            foes(world, faction).find_map(|it| waves::border(world, faction, it.key(), cx.rng()));
        fronts
            .extend(target.and_then(|target| Some([nearest_own(world, faction, target)?, target])));
    }
    fronts
}

fn nearest_own(world: &World, faction: FactionKey, to: PlanetKey) -> Option<PlanetKey> {
    squad::nearest(world, to, |it| it.owner() == Some(faction)).map(PlanetView::key)
}

impl Prong {
    fn set_out(self, cx: &mut Stage<'_, Dominion>) {
        let (Some(source), faction) = (cx.world().planet(self.source), cx.faction()) else {
            return;
        };
        let ships = Vec::from_iter(self.ships.iter().flat_map(|set| source.ships_in(set)));
        if let Some(ships) = squad::select(&ships, |ship| ship.faction() == faction) {
            cx.order(ships, [Order::Travel(self.target), Order::Sweep]);
        }
    }
}
