//! Works out advice. It knows no ship type by name, and uses only the player's own ships and what
//! the galaxy map shows them.

use egui::Context;
use phalanx_factions::squad;
use phalanx_sim::{
    Content, FactionView, FleetView, PlanetKey, PlanetView, ShipType, ShipView, Shortage, Standing,
    World,
};

use crate::assets;
use crate::look::words;
use crate::play::Play;
use crate::play::choice::Choice;
use crate::play::orders::Aim;
use crate::settings::Hotkey;

/// An attack is advised only with this percentage of the defenders' strength.
const SAFE_ODDS: u64 = 150;
/// Energy is short once this percentage of it is in use.
const TIGHT_ENERGY: u64 = 90;
/// Metal is piling up once the store holds this many seconds of income.
const HOARD_SECONDS: u32 = 90;

#[derive(Clone)]
pub(super) struct Tip {
    pub(super) topic: Topic,
    pub(super) what: String,
    pub(super) why: String,
    pub(super) shortcut: Shortcut,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Defence,
    Claim,
    Energy,
    Production,
    Research,
    Income,
    Fleet,
    Scouting,
    Waiting,
}

/// What a click on a tip prepares.
#[derive(Clone)]
pub(super) enum Shortcut {
    Look(PlanetKey),
    Build(PlanetKey, String),
    Research,
    Select(Choice),
    /// Selects the ships, and opens the galaxy map.
    Send(Choice, Option<Aim>),
}

pub(super) struct Adviser<'a> {
    play: &'a Play,
    ctx: &'a Context,
    world: &'a World,
    own: FactionView<'a>,
    /// The player's own planets, with their home first.
    planets: Vec<PlanetView<'a>>,
}

impl<'a> Adviser<'a> {
    /// Returns `None` for a viewer who has no economy, or is out of the match.
    pub(super) fn new(play: &'a Play, ctx: &'a Context, world: &'a World) -> Option<Self> {
        let own = play.own_economy(world).filter(|it| it.standing() != Standing::Defeated)?;
        let is_own = |it: &PlanetView<'_>| it.owner() == Some(own.key());
        let mut planets = Vec::from_iter(world.planets().filter(is_own));
        planets.sort_by_key(|it| Some(it.key()) != own.home());
        Some(Self { play, ctx, world, own, planets })
    }

    /// The tips that apply now, the most urgent first.
    pub(super) fn tips(self) -> Vec<Tip> {
        let fleet = self.idle_fleets();
        let is_waiting = |tip: &Tip| tip.topic == Topic::Waiting;
        let all = [
            self.defence(),
            self.claim(),
            self.energy(),
            fleet.clone().filter(|it| !is_waiting(it)),
            self.research(),
            self.income(),
            self.production(),
            self.scouting(),
            fleet.filter(is_waiting),
        ];
        all.into_iter().flatten().collect()
    }

    fn defence(&self) -> Option<Tip> {
        let known = self.planets.iter().map(|&it| (it, self.play.knowledge(it)));
        let (planet, known) =
            known.filter(|(_, it)| it.hostile > it.friendly).max_by_key(|(_, it)| it.hostile)?;
        Some(Tip {
            topic: Topic::Defence,
            what: tr!("Defend {planet}", planet = planet.name()),
            why: tr!(
                "Enemies of strength {hostile} face your {friendly} there.",
                hostile = words::short(known.hostile),
                friendly = words::short(known.friendly),
            ),
            shortcut: Shortcut::Look(planet.key()),
        })
    }

    fn claim(&self) -> Option<Tip> {
        let station = self.buildable(|it| it.station).next()?;
        let planet = self.world.planets().find(|&planet| {
            let known = self.play.knowledge(planet);
            let is_clear = self.play.sees(planet) && known.owner.is_none() && known.hostile == 0;
            is_clear
                && self.count(planet, |it| it.station) == 0
                && self
                    .ships(planet, |it| it.builder)
                    .any(|it| it.is_finished() && squad::is_idle(it))
        })?;
        Some(Tip {
            topic: Topic::Claim,
            what: self.build_text(station, planet),
            why: tr!("Nobody owns the planet. A station takes it, and lets you build there.")
                .into(),
            shortcut: Shortcut::Build(planet.key(), station.name.clone()),
        })
    }

    fn energy(&self) -> Option<Tip> {
        let held = self.own.treasury();
        let is_tight = u64::from(held.energy_used) * 100 >= u64::from(held.energy) * TIGHT_ENERGY;
        let is_source = |it: &ShipType| it.produces.energy > 0 && !it.station;
        if !(is_tight || held.shortage == Some(Shortage::Energy)) || self.is_building(is_source) {
            return None;
        }
        let why = tr!("Your energy is nearly used up, and nothing can be built without it.");
        self.build(Topic::Energy, why, is_source).or_else(|| {
            Some(Tip {
                topic: Topic::Energy,
                what: tr!("Take another planet for energy").into(),
                why: tr!(
                    "Your forces cannot grow, and your planets have no room for another source."
                )
                .into(),
                shortcut: Shortcut::Send(Choice::Nothing, None),
            })
        })
    }

    fn research(&self) -> Option<Tip> {
        let upgrades = self.world.rules().upgrades.iter();
        let open =
            upgrades.filter(|it| self.world.check_research(self.own.key(), &it.name).is_ok());
        let upgrade = open.min_by_key(|it| it.science)?;
        Some(Tip {
            topic: Topic::Research,
            what: tr!("Spend your science").into(),
            why: tr!(
                "It does nothing in store, and you can afford {upgrade}.",
                upgrade = self.name(&upgrade.name)
            ),
            shortcut: Shortcut::Research,
        })
    }

    fn income(&self) -> Option<Tip> {
        let metal = self.own.treasury().metal;
        let is_offered = |it: &ShipType| it.speed.bits() == 0 && !it.station && it.cost <= metal;
        let why = tr!("It yields metal for the rest of the match, so sooner is better.");
        self.build(Topic::Income, why, |it| is_offered(it) && it.produces.metal > 0).or_else(|| {
            let why = tr!("It yields science, which makes all your ships better.");
            self.build(Topic::Income, why, |it| is_offered(it) && it.produces.science > 0)
        })
    }

    fn production(&self) -> Option<Tip> {
        let (held, fleets) = (self.own.treasury(), self.play.own_fleets(self.world));
        let is_factory = |it: &ShipType| it.factory > 0 && it.speed.bits() == 0 && !it.station;
        let is_flagship = |it: &ShipType| it.flagship.is_some();
        if self.is_building(|it| is_factory(it) || is_flagship(it)) {
            return None;
        } else if held.shortage == Some(Shortage::Factories) {
            return self.build(
                Topic::Production,
                tr!("You have no factory to refill your fleets."),
                is_factory,
            );
        } else if fleets.is_empty() {
            return self.build(
                Topic::Production,
                tr!("You have no fleet. Each flagship leads one."),
                is_flagship,
            );
        } else if held.metal < held.metal_income.saturating_mul(HOARD_SECONDS)
            || held.shortage.is_some()
        {
            return None;
        }
        let is_affordable = |it: &ShipType| it.cost <= held.metal;
        if fleets.into_iter().any(is_refilling) {
            let why = tr!("Metal is piling up. Another factory would refill your fleets sooner.");
            self.build(Topic::Production, why, |it| is_factory(it) && is_affordable(it))
        } else {
            let why =
                tr!("Metal is piling up, and your fleets are full. A flagship leads another.");
            self.build(Topic::Production, why, |it| is_flagship(it) && is_affordable(it))
        }
    }

    /// Advice for the idle fleets at the planet that has the most.
    fn idle_fleets(&self) -> Option<Tip> {
        let is_idle = |it: &FleetView<'_>| {
            it.flagship().is_some_and(|it| it.is_finished() && squad::is_idle(it))
        };
        let mut fleets = self.play.own_fleets(self.world);
        fleets.retain(is_idle);
        let place = |it: &FleetView<'_>| it.flagship_place().planet;
        let planets = fleets.iter().filter_map(|it| self.world.planet(place(it)));
        let here = planets.max_by_key(|it| it.strength_of(self.own.key()))?;
        fleets.retain(|it| place(it) == here.key());
        let choice = Choice::of(fleets.iter().map(|it| it.key()), []);
        let key = |hotkey| self.play.interface.keys.name(hotkey);
        let tip = |what, why, shortcut| Tip { topic: Topic::Fleet, what, why, shortcut };
        let known = self.play.knowledge(here);
        if known.hostile > 0 && known.hostile <= known.friendly {
            let what = tr!("Clear {planet} of enemies", planet = here.name());
            let why = tr!(
                "Idle ships do not chase. Select the fleet, and press {key}.",
                key = key(Hotkey::Sweep)
            );
            return Some(tip(what, why, Shortcut::Select(choice)));
        } else if known.hostile > 0 {
            let what = tr!("Retreat from {planet}", planet = here.name());
            let why =
                tr!("Your fleet is outmatched there. Right-click a safe planet on the map.").into();
            return (known.owner != Some(self.own.key()))
                .then(|| tip(what, why, Shortcut::Send(choice, None)));
        } else if known.owner.is_none() || self.is_needed_at(here) {
            return None;
        }
        let wave = self.play.hud.notices.waves().min_by_key(|it| it.due);
        if let Some(target) = wave.and_then(|it| self.world.planet(it.planet?)) {
            let what = tr!("Defend {planet}", planet = target.name());
            let why = tr!("An attack on it has been announced, and your fleet is idle.").into();
            return (target.key() != here.key())
                .then(|| tip(what, why, Shortcut::Send(choice, None)));
        }
        let strength: u64 = fleets.iter().flat_map(|it| it.ships()).map(ShipView::strength).sum();
        let (target, hostile) = self.best_target(strength)?;
        let (planet, own, enemy) = (target.name(), words::short(strength), words::short(hostile));
        Some(if hostile == 0 {
            let why = tr!("Your fleet is idle, and that planet is free to take.").into();
            tip(tr!("Send a fleet to {planet}", planet), why, Shortcut::Send(choice, None))
        } else if is_safe(strength, hostile) {
            let why = match self.is_marked(target) {
                true => tr!(
                    "It holds something of value, and your idle {own} outmatch its {enemy}.",
                    own,
                    enemy
                ),
                false => tr!("Your idle strength of {own} outmatches its {enemy}.", own, enemy),
            };
            tip(tr!("Attack {planet}", planet), why, Shortcut::Send(choice, Some(Aim::AttackMove)))
        } else {
            let why = tr!(
                "Your strength is {own}. The weakest target, {planet}, has {enemy}.",
                own,
                planet,
                enemy
            );
            let what = tr!("Grow your fleets before you attack").into();
            Tip { topic: Topic::Waiting, what, why, shortcut: Shortcut::Select(choice) }
        })
    }

    /// Of the known planets next to the team's, the best that `strength` can take: a free one, then
    /// a marked one, then the nearest to an enemy's home. If it can take none, the weakest.
    fn best_target(&self, strength: u64) -> Option<(PlanetView<'a>, u64)> {
        let (world, own) = (self.world, self.own.key());
        let is_ours =
            |it| self.play.knowledge(it).owner.is_some_and(|it| world.are_allied(own, it));
        let enemies = world
            .factions()
            .filter(|it| world.are_hostile(own, it.key()) && it.standing() == Standing::Contender);
        let goal = enemies
            .filter(|it| !it.is_in_reserve())
            .find_map(|it| it.home())
            .map(|it| world.routes_to(it));
        let targets = world.planets().filter_map(|planet| {
            let known = self.play.knowledge(planet);
            let is_open = known.owner.is_none_or(|it| world.are_hostile(own, it));
            let is_target = self.is_explored(planet) && is_open && planet.neighbours().any(is_ours);
            is_target.then_some((planet, known.hostile))
        });
        targets.min_by_key(|&(planet, hostile)| {
            let hops = goal.as_ref().and_then(|it| it.hops(planet.key()));
            let rank = (hostile > 0, hops != Some(0), !self.is_marked(planet), hops);
            (!is_safe(strength, hostile), is_safe(strength, hostile).then_some(rank), hostile)
        })
    }

    fn scouting(&self) -> Option<Tip> {
        let is_scout = |it: &ShipType| it.sensors && it.is_harmless();
        let is_unexplored = |it: &PlanetView<'_>| !self.is_explored(*it);
        let mut scouts = self.world.planets().flat_map(|planet| self.ships(planet, is_scout));
        let scout = scouts.find(|&it| it.is_finished() && squad::is_idle(it))?;
        let routes = self.world.routes_to(scout.planet().key());
        let unexplored = self.world.planets().filter(is_unexplored);
        let (_, planet) =
            unexplored.filter_map(|it| Some((routes.hops(it.key())?, it))).min_by_key(|it| it.0)?;
        Some(Tip {
            topic: Topic::Scouting,
            what: tr!("Scout {planet}", planet = planet.name()),
            why: tr!(
                "Your {scout} is idle, and you have not seen that planet yet.",
                scout = self.name(&scout.ship_type().name)
            ),
            shortcut: Shortcut::Send(Choice::of([], [scout.key()]), None),
        })
    }

    /// Advises the cheapest of these types that one of the player's safe planets has room for.
    fn build(&self, topic: Topic, why: &str, is_wanted: impl Fn(&ShipType) -> bool) -> Option<Tip> {
        let spare_energy = self.own.treasury().spare_energy();
        let (kind, planet) =
            self.buildable(is_wanted).filter(|it| it.energy <= spare_energy).find_map(|kind| {
                let limit = kind.blueprint.as_ref()?.per_planet.map_or(usize::MAX, usize::from);
                let has_room = |&planet: &PlanetView<'a>| {
                    self.play.knowledge(planet).hostile == 0
                        && self.count(planet, |it| it.name == kind.name) < limit
                };
                Some((kind, self.planets.iter().copied().find(has_room)?))
            })?;
        let shortcut = Shortcut::Build(planet.key(), kind.name.clone());
        Some(Tip { topic, what: self.build_text(kind, planet), why: why.into(), shortcut })
    }

    fn build_text(&self, kind: &ShipType, planet: PlanetView<'_>) -> String {
        tr!("Build at {planet}: {ship}", planet = planet.name(), ship = self.name(&kind.name))
    }

    /// The types that the player has unlocked, the cheapest first.
    fn buildable(
        &self,
        is_wanted: impl Fn(&ShipType) -> bool,
    ) -> impl Iterator<Item = &'a ShipType> {
        let all = self.world.rules().ship_types.iter();
        let mut types = Vec::from_iter(
            all.filter(|it| is_wanted(it) && self.own.require_blueprint(it).is_ok()),
        );
        types.sort_by_key(|it| it.cost);
        types.into_iter()
    }

    /// The player's ships of some types. Whole runs of other ships are skipped, so this is cheap in
    /// a large battle.
    fn ships(
        &self,
        planet: PlanetView<'a>,
        is_wanted: impl Fn(&ShipType) -> bool,
    ) -> impl Iterator<Item = ShipView<'a>> {
        let own = self.own.key();
        let runs = planet.has_ships_of(own).then(|| planet.ship_runs()).into_iter().flatten();
        runs.filter(move |run| run.first().faction() == own && is_wanted(run.first().ship_type()))
            .flat_map(|run| run.ships())
    }

    fn count(&self, planet: PlanetView<'a>, is_wanted: impl Fn(&ShipType) -> bool) -> usize {
        self.ships(planet, is_wanted).count()
    }

    fn is_building(&self, is_wanted: impl Fn(&ShipType) -> bool + Copy) -> bool {
        self.planets.iter().flat_map(|&it| self.ships(it, is_wanted)).any(|it| !it.is_finished())
    }

    fn is_explored(&self, planet: PlanetView<'_>) -> bool {
        self.play.sees(planet) || planet.intel(self.own.key()).is_some()
    }

    fn is_marked(&self, planet: PlanetView<'_>) -> bool {
        let mut widgets = self.world.widgets_for(Some(self.own.key()));
        widgets
            .any(|it| matches!(&it.content, Content::Marker(it) if it.place.planet == planet.key()))
    }

    /// Whether an objective with a deadline, such as a hack, keeps the player at this planet.
    fn is_needed_at(&self, planet: PlanetView<'_>) -> bool {
        self.world.widgets_for(Some(self.own.key())).any(|it| {
            matches!(&it.content, Content::Objective(it)
                if it.planet == Some(planet.key()) && it.due > Some(self.play.snapshot.tick()))
        })
    }

    fn name(&self, name: &str) -> String {
        assets::translate(self.ctx, name)
    }
}

fn is_safe(strength: u64, hostile: u64) -> bool {
    strength.saturating_mul(100) >= hostile.saturating_mul(SAFE_ODDS)
}

fn is_refilling(fleet: FleetView<'_>) -> bool {
    let wanted: u32 = fleet.complement().iter().map(|it| it.count).sum();
    fleet.refills() && fleet.ships().count() <= wanted as usize
}
