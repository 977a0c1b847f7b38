//! Relics: derelict flagships, vaults and factories, which go to whoever takes their planet.

use std::collections::BTreeMap;

use phalanx_engine::math::Vec2;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{
    Action, Block, Content, Edit, Effect, Execution, Faction, FactionKey, FleetChange, PLAYER,
    Place, PlanetKey, PlanetView, Routes, Rules, Selection, ShipKey, ShipView, Stage, Stance,
    World, within,
};

use crate::landmarks::{self, Kind};
use crate::minor::{Stances, is_dominion};
use crate::{squad, widgets};

/// The [event](phalanx_sim::Edit::Emit) that follows each claim. Its argument is the name of the
/// relic's type.
pub const CLAIM_EVENT: &str = "relics.claimed";

/// The most relics of one kind. Each takes one of the faction's widgets for each player.
const MAX_OF_KIND: u8 = 10;
const OBJECTIVE: &str = "prize";

/// The `relics` kind of faction. It places prizes by the match's seed, and keeps them until a
/// player owns their planet.
#[derive(Clone, Copy, Debug)]
pub struct Relics;

/// A relics faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Whether it places any.
    enabled: bool,
    /// How many of each kind it places.
    derelicts: u8,
    vaults: u8,
    factories: u8,
    /// They lie among this percentage of the planets, the nearest to the players.
    depth: u8,
    /// What each type of relic gives. A type that gives nothing else is itself the prize.
    prizes: BTreeMap<String, Prize>,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
struct Prize {
    flagship: Option<String>,
    /// The ships that come with the flagship, by type.
    crew: BTreeMap<String, u16>,
    /// The upgrade for the taker's whole team.
    upgrade: Option<String>,
}

/// A relics faction's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelicsData {
    /// The relics that nobody has claimed, each with its planet.
    pub unclaimed: BTreeMap<ShipKey, PlanetKey>,
}

/// The command that hands a relic to the owner of its planet.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    relic: ShipKey,
}

impl Faction for Relics {
    const KIND: &'static str = "relics";
    type Settings = Settings;
    type Data = RelicsData;
    type Shared = ();
    type Command = Claim;
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        within("depth", settings.depth, 0..=100)?;
        for (key, count, kind) in settings.counts() {
            within(key, count, 0..=MAX_OF_KIND)?;
            if count > 0 && settings.types_of(kind).is_empty() {
                return Err(Refusal::invalid(format!("{key} is {count}, but `prizes` has none")));
            }
        }
        settings
            .prizes
            .iter()
            .try_for_each(|(ship, prize)| rules.require(ship).and(prize.check(rules)))
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut RelicsData) -> Result<(), Refusal> {
        let (faction, settings) = (cx.faction(), cx.settings());
        Stances::both(Stance::Neutral).apply(cx)?;
        for (_, count, kind) in settings.counts().into_iter().filter(|_| settings.enabled) {
            let mut types = settings.types_of(kind);
            cx.rng().shuffle(&mut types);
            // A vault's upgrade can be won only once.
            let count =
                usize::from(count).min(if kind == Kind::Vault { types.len() } else { usize::MAX });
            for ship in types.into_iter().cycle().take(count) {
                let world = cx.world().clone();
                let place = pick_place(&world, cx.rng(), settings.depth);
                let Some(place) = place else { break };
                cx.spawn(place.planet, &[Block::new(ship, 1, place.at).asleep()])?;
            }
        }
        // This includes the relics that the scenario has placed itself.
        let ships = cx.world().planets().flat_map(|planet| planet.ships_of(faction));
        let relics = ships.filter(|ship| settings.prizes.contains_key(&ship.ship_type().name));
        data.unclaimed = relics.map(|ship| (ship.key(), ship.planet().key())).collect();
        Ok(())
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut RelicsData) {
        let (world, settings) = (cx.world(), cx.settings());
        data.unclaimed.retain(|&key, &mut planet| {
            let Some((relic, prize)) = settings.find(world, planet, key) else {
                cx.edit(landmarks::unmark(key));
                return false;
            };
            let detail = || prize.upgrade.clone().unwrap_or_default();
            landmarks::mark_if_explored(cx, relic, prize.kind(), detail);
            if taker(relic).is_some() {
                cx.request_own(&Claim { relic: key });
            }
            true
        });
        widgets::players(world).for_each(|player| suggest_prize(cx, data, player.key()));
    }

    fn keys_needed(&self, world: &World, faction: FactionKey, claim: &Claim) -> u32 {
        let settings = world.faction(faction).and_then(|it| it.settings::<Self>());
        let relic = world.ship(claim.relic).map(|it| &it.ship_type().name);
        let prize = settings.as_ref().zip(relic).and_then(|(it, name)| it.prizes.get(name));
        prize.map_or(0, |it| Block::keys_needed(world.rules(), &it.blocks(Vec2::ZERO)))
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut RelicsData,
        Claim { relic: key }: Claim,
    ) -> Result<(), Refusal> {
        let (world, settings) = (cx.world().clone(), cx.settings());
        let found = data.unclaimed.remove(&key).and_then(|at| settings.find(&world, at, key));
        let found = found.and_then(|(relic, prize)| Some((relic, prize, taker(relic)?)));
        let (relic, prize, taker) = found.ok_or_else(|| Refusal::not_found("the relic is gone"))?;
        let planet = relic.planet().key();
        let argument = Dynamic::of(&relic.ship_type().name);
        cx.edit(landmarks::unmark(key))?;
        cx.edit(Edit::Emit { name: CLAIM_EVENT.into(), argument })?;
        if prize.kind() == Kind::Factory {
            return cx.affect(planet, key, Effect::Convert(taker));
        }
        cx.act(&Action::Scrap(Selection::Ships(planet, squad::keys([&relic]))))?;
        if let Some(upgrade) = &prize.upgrade {
            let mut team = world.seats().filter(|seat| world.are_allied(taker, seat.key()));
            team.try_for_each(|seat| cx.edit(Edit::GrantUpgrade(seat.key(), upgrade.clone())))?;
        }
        let ships = cx.spawn_for(taker, planet, &prize.blocks(relic.position()))?;
        let Some(fleet) = ships.first().and_then(|&it| cx.world().ship(it)?.led_fleet()) else {
            return Ok(());
        };
        let ships = Selection::Ships(planet, ships.into_iter().collect());
        cx.act_for(taker, &Action::Fleet(fleet, FleetChange::Enlist(ships)))
    }
}

/// Picks a place for a relic. If it can, it avoids the shortest ways from the first seat's home to a
/// throne, so that a prize costs a detour.
fn pick_place(world: &World, rng: &mut SimRng, depth: u8) -> Option<Place> {
    let start = world.seats().find_map(|seat| seat.home()).map(|home| world.routes_to(home));
    let thrones = world.factions().filter(|&it| is_dominion(it)).filter_map(|it| it.home());
    let thrones = Vec::from_iter(thrones.map(|throne| (throne, world.routes_to(throne))));
    let is_on_the_way = |key| {
        let is_between = |(throne, routes): &(PlanetKey, Routes)| {
            let start = start.as_ref()?;
            Some(start.hops(key)? + routes.hops(key)? == start.hops(*throne)?)
        };
        thrones.iter().any(|it| is_between(it) == Some(true))
    };
    // The planet of a minor faction is not there to be taken.
    let is_open = |planet: PlanetView<'_>| {
        let owner = planet.owner().and_then(|owner| world.faction(owner));
        owner.is_none_or(|owner| owner.home().is_some())
    };
    landmarks::pick_place(world, rng, 0..=depth, |it| is_open(it) && !is_on_the_way(it.key()))
        .or_else(|| landmarks::pick_place(world, rng, 0..=depth, is_open))
}

/// The player who owns a relic's planet.
fn taker(relic: ShipView<'_>) -> Option<FactionKey> {
    let owner = relic.planet().world().faction(relic.planet().owner()?)?;
    (owner.kind() == PLAYER).then_some(owner.key())
}

/// Gives a player the nearest prize that they know of as an objective.
fn suggest_prize(cx: &mut Stage<'_, Relics>, data: &RelicsData, player: FactionKey) {
    let world = cx.world();
    let known = data.unclaimed.iter().filter(|(relic, _)| landmarks::is_known(cx, **relic, player));
    let known: BTreeMap<_, _> = known.map(|(&relic, &planet)| (planet, relic)).collect();
    let home = world.faction(player).and_then(|it| it.home()).filter(|_| !known.is_empty());
    let planet =
        home.and_then(|home| squad::nearest(world, home, |it| known.contains_key(&it.key())));
    let Some(relic) = planet.and_then(|planet| planet.ship(known[&planet.key()])) else {
        return widgets::hide(cx, OBJECTIVE, player);
    };
    let text = "Take {planet} for its {name}, if that is worth the alert";
    let content = Content::Objective(widgets::objective(text, Some(relic.planet().key())));
    let values =
        [("planet", relic.planet().name().into()), ("name", relic.ship_type().name.clone())];
    widgets::show(cx, widgets::widget(OBJECTIVE, player, content, values));
}

impl Settings {
    fn counts(&self) -> [(&'static str, u8, Kind); 3] {
        [
            ("derelicts", self.derelicts, Kind::Derelict),
            ("vaults", self.vaults, Kind::Vault),
            ("factories", self.factories, Kind::Factory),
        ]
    }

    fn types_of(&self, kind: Kind) -> Vec<&String> {
        self.prizes.iter().filter(|(_, prize)| prize.kind() == kind).map(|it| it.0).collect()
    }

    fn find<'a>(
        &self,
        world: &'a World,
        planet: PlanetKey,
        key: ShipKey,
    ) -> Option<(ShipView<'a>, &Prize)> {
        let relic = world.planet(planet)?.ship(key)?;
        Some((relic, self.prizes.get(&relic.ship_type().name)?))
    }
}

impl Prize {
    fn kind(&self) -> Kind {
        match (&self.flagship, &self.upgrade) {
            (Some(_), _) => Kind::Derelict,
            (None, Some(_)) => Kind::Vault,
            (None, None) => Kind::Factory,
        }
    }

    fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        self.upgrade.iter().try_for_each(|name| rules.upgrade(name).map(drop))?;
        if let Some(name) = &self.flagship
            && rules.require(name)?.flagship.is_none()
        {
            return Err(Refusal::invalid(format!("a {name} is not a flagship")));
        }
        for name in self.crew.keys() {
            if self.flagship.is_none() || !rules.require(name)?.can_be_carried() {
                return Err(Refusal::invalid(format!("a {name} cannot be in this prize's crew")));
            }
        }
        Ok(())
    }

    /// The flagship comes first. Its crew appears between it and the planet's centre.
    fn blocks(&self, at: Vec2) -> Vec<Block> {
        let flagship = self.flagship.iter().map(|ship| Block::new(ship, 1, at));
        let beside = at.with_length(at.length() * 7 / 8);
        let crew = self.crew.iter().map(|(ship, &count)| Block::new(ship, count.into(), beside));
        flagship.chain(crew).collect()
    }
}
