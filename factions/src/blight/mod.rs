//! The blight: a minor faction that spreads from planet to planet, and evolves.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::check_name;
use phalanx_sim::{
    Block, Command, Edit, Execution, Faction, FactionKey, Notification, Notifier, PlanetView,
    Planning, Rules, Stage, Stance, TICKS_PER_SECOND, World, within,
};

use crate::fireteams::{Doctrine, Fireteams, Mission};
use crate::minor::{self, Side, Stances};
use crate::roster::{Force, Roster};
use crate::{brood, squad};

const SCATTER: Fx = Fx::int(600);
/// The players are told of a new generation for this many ticks.
const NEWS_TICKS: u64 = 20 * TICKS_PER_SECOND as u64;

/// The `blight` kind of faction. Each of its nests breeds ships, which clear other planets for more
/// nests. The more nests it has, the sooner it evolves.
#[derive(Clone, Copy, Debug)]
pub struct Blight;

/// A blight's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    intensity: u8,
    side: Side,
    /// The name of its first planet, and the type of its stations.
    planet: String,
    nest: String,
    /// The most nests that it grows.
    nests: u16,
    /// Each nest breeds `strength` this often, until the faction has `most` for each nest.
    seconds: u16,
    strength: u32,
    most: u32,
    /// What it breeds. An entry's `alert` is the first generation that has it.
    ships: Roster,
    /// The seconds that a generation lasts with one nest. With four nests it lasts half as long.
    generation: u16,
    /// The modifier of which all its ships get one stack for each generation.
    mutation: String,
    doctrine: Doctrine,
}

/// A blight's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlightData {
    /// How many times it has evolved.
    pub generation: u8,
    /// Its progress toward the next generation.
    growth: u32,
    /// The tick on which it last evolved.
    evolved_at: u64,
}

impl Faction for Blight {
    const KIND: &'static str = "blight";
    type Settings = Settings;
    type Data = BlightData;
    type Shared = ();
    type Command = ();
    type Memory = Fireteams;

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        minor::check_intensity(settings.intensity).and(check_name(&settings.planet))?;
        if !rules.require(&settings.nest)?.station {
            return Err(Refusal::invalid(format!("a {} is not a station", settings.nest)));
        }
        within("seconds", settings.seconds, 1..=36_000)?;
        within("generation", settings.generation, 1..=36_000)?;
        rules.modifier(&settings.mutation)?;
        settings.ships.check_mobile("ships", rules).and(settings.doctrine.check())
    }

    fn found(&self, cx: &mut Execution<'_, Self>, _: &mut BlightData) -> Result<(), Refusal> {
        let settings = cx.settings();
        if settings.intensity > 0 {
            settings.side.stances(Stances::both(Stance::Hostile)).apply(cx)?;
            minor::create_home(cx, &settings.planet, &settings.nest, 20..=60)?;
        }
        Ok(())
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut BlightData) {
        let (world, faction) = (cx.world(), cx.faction());
        let nests = Vec::from_iter(world.planets().filter(|it| it.owner() == Some(faction)));
        let total = squad::total_strength(world, faction);
        if total == 0 {
            return;
        }
        let (settings, second) = (cx.settings(), cx.tick() / u64::from(TICKS_PER_SECOND));
        data.evolve(cx, &settings, nests.len());

        let scaled = |amount| u64::from(minor::at_intensity(amount, settings.intensity));
        let has_room = total < scaled(settings.most) * nests.len() as u64;
        let is_due = |it: &&PlanetView<'_>| {
            (second + u64::from(it.key().number())).is_multiple_of(settings.seconds.into())
        };
        for nest in nests.iter().filter(is_due).filter(|_| has_room) {
            let force =
                Force::new(scaled(settings.strength), data.generation.into(), Vec2::ZERO, SCATTER);
            let blocks = Vec::from_iter(settings.ships.single(world.rules(), cx.rng(), force));
            cx.request(Command::Spawn { faction, planet: nest.key(), blocks });
        }

        let mut cleared = world.planets().filter(|it| {
            it.strength_of(faction) > 0 && it.owner().is_none() && it.armed_threat_to(faction) == 0
        });
        let may_spread = (nests.len() as u64) < scaled(settings.nests.into());
        if let Some(planet) = cleared.find(|it| may_spread && it.station().is_none()) {
            let blocks = vec![Block::new(&settings.nest, 1, Vec2::ZERO)];
            cx.request(Command::Spawn { faction, planet: planet.key(), blocks });
        }
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, fireteams: &mut Fireteams) {
        if fireteams.is_due(cx.tick()) && squad::total_strength(cx.world(), cx.faction()) > 0 {
            let settings = cx.settings();
            let owned = cx.world().planets().filter(|it| it.owner() == Some(cx.faction())).count();
            let most = minor::at_intensity(settings.nests.into(), settings.intensity);
            fireteams.lead(cx, settings.doctrine, &Spread { is_full: owned as u32 >= most });
        }
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        let BlightData { generation, evolved_at, .. } = cx.data();
        if generation > 0 && cx.tick() < evolved_at.saturating_add(NEWS_TICKS) {
            let name = cx.world().faction(cx.faction()).map_or("", |faction| faction.name());
            let text = format!("{name} has evolved to generation {generation}");
            cx.tell(Notification::new("blight evolved", format!("{name} {generation}"), text));
        }
    }
}

impl BlightData {
    fn evolve(&mut self, cx: &mut Stage<'_, Blight>, settings: &Settings, nests: usize) {
        let most = cx.world().rules().modifier(&settings.mutation).map_or(0, |it| it.1.max_stacks);
        // The growth is in tenths of a second, which gives the square root its first decimal.
        self.growth = self.growth.saturating_add((nests * 100).isqrt() as u32);
        if self.growth >= u32::from(settings.generation) * 10 && self.generation < most {
            (self.generation, self.growth, self.evolved_at) = (self.generation + 1, 0, cx.tick());
            let (faction, modifier) = (cx.faction(), settings.mutation.clone());
            cx.edit(Edit::SetFactionStacks { faction, modifier, count: self.generation });
        }
    }
}

/// The blight attacks any planet but a home, so that it never decides the match by itself. With all
/// its nests grown, it only defends them.
struct Spread {
    is_full: bool,
}

impl Mission for Spread {
    fn rally_planet<'a>(&self, world: &'a World, faction: FactionKey) -> Option<PlanetView<'a>> {
        let is_border =
            |it: &PlanetView<'_>| it.neighbours().any(|it| it.armed_threat_to(faction) > 0);
        let nests = world.planets().filter(|it| it.owner() == Some(faction));
        let strongest = nests.filter(is_border).max_by_key(|it| it.strength_of(faction));
        strongest.or_else(|| brood::spawn_planet(world, faction))
    }

    fn is_objective(&self, world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool {
        let is_home = world.factions().any(|it| it.home() == Some(planet.key()));
        planet.owner() == Some(faction) || !(is_home || self.is_full)
    }
}
