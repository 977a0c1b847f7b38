//! Shapers: builders that add planets to the galaxy. Their planets are rich, and guarded.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::{MAX_PLANETS, MAX_RICHNESS, check_name};
use phalanx_sim::{
    Block, Execution, Faction, FactionKey, NewPlanet, PlanetKey, PlanetView, Rules, Stage, World,
    within,
};

/// A planet with this many wormholes gets no more, while there is another to choose.
const CROWDED_GATES: usize = 5;

/// The `shapers` kind of faction. Now and then its stage requests one command, which creates a
/// planet, links it to the galaxy and garrisons it.
#[derive(Clone, Copy, Debug)]
pub struct Shapers;

/// A shaper faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// `first` is the seconds until the first planet. `seconds` is the interval between later
    /// planets, which varies by up to a tenth.
    first: u16,
    seconds: u16,
    /// The faction stops once it has made this many planets.
    most: u32,
    richness: u16,
    /// Its planets are called this, with a number.
    name: String,
    garrison: Vec<Guard>,
}

#[derive(State, Clone, Debug, PartialEq, Eq)]
struct Guard {
    ship: String,
    count: u32,
    at: Vec2,
}

/// A shaper faction's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaperData {
    /// Seconds until the faction next requests a planet. Zero means that the countdown has not
    /// started.
    pub countdown: u32,
    /// The planets that it has made, oldest first.
    pub made: Vec<PlanetKey>,
}

/// What all shaper factions share.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedData {
    /// The total number of planets that they have made, which is used to number the next one.
    pub planets_made: u32,
}

/// The command that makes a planet.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MakePlanet {
    /// The planet that the new one is linked to.
    pub anchor: PlanetKey,
}

impl Faction for Shapers {
    const KIND: &'static str = "shapers";
    type Settings = Settings;
    type Data = ShaperData;
    type Shared = SharedData;
    type Command = MakePlanet;
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        within("first", settings.first, 1..=36_000)?;
        within("seconds", settings.seconds, 1..=36_000)?;
        within("richness", settings.richness, 0..=MAX_RICHNESS)?;
        check_name(&format!("{} {MAX_PLANETS}", settings.name))?;
        settings.blocks().try_for_each(|block| block.check(rules.require(&block.ship)?))
    }

    fn stage3(&self, cx: &mut Stage<'_, Self>, data: &mut ShaperData) {
        let settings = cx.settings();
        let left = if data.countdown == 0 { settings.first.into() } else { data.countdown };
        data.countdown = left - 1;
        if data.countdown > 0 {
            return;
        }
        let (period, slack) = (i32::from(settings.seconds), i32::from(settings.seconds / 10));
        data.countdown = cx.rng().between(period - slack..=period + slack).unsigned_abs();
        let (world, faction) = (cx.world(), cx.faction());
        if data.made.len() >= settings.most as usize
            || world.planets().len() >= MAX_PLANETS as usize
        {
            return;
        }
        // Prefer to link to the faction's own planets, and avoid the players' homes.
        let is_a_home = |key| world.seats().any(|seat| seat.home() == Some(key));
        let penalties = |it: PlanetView<'_>| {
            (it.gates().len() >= CROWDED_GATES, it.owner() != Some(faction), is_a_home(it.key()))
        };
        let least = world.planets().map(penalties).min();
        let anchors = world.planets().filter(|&planet| Some(penalties(planet)) == least);
        if let Some(anchor) = cx.rng().pick(&anchors.collect::<Vec<_>>()) {
            cx.request_own(&MakePlanet { anchor: anchor.key() });
        }
    }

    fn keys_needed(&self, world: &World, faction: FactionKey, command: &MakePlanet) -> u32 {
        let settings = world.faction(faction).and_then(|faction| faction.settings::<Self>());
        settings
            .map_or(0, |it| it.new_planet(world, command, faction, 0).keys_needed(world.rules()))
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut ShaperData,
        command: MakePlanet,
    ) -> Result<(), Refusal> {
        let number = cx.world().shared::<Self>().planets_made.saturating_add(1);
        let planet = cx.settings().new_planet(cx.world(), &command, cx.faction(), number);
        data.made.push(cx.create_planet(&planet)?);
        cx.update_shared(|shared| shared.planets_made = number);
        Ok(())
    }
}

impl Settings {
    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.garrison.iter().map(|guard| Block::new(&guard.ship, guard.count, guard.at).asleep())
    }

    fn new_planet(
        &self,
        world: &World,
        command: &MakePlanet,
        owner: FactionKey,
        number: u32,
    ) -> NewPlanet {
        let mut planet = NewPlanet::new(format!("{} {number}", self.name));
        (planet.owner, planet.richness) = (Some(owner), self.richness);
        planet.radius = world.planet(command.anchor).and_then(PlanetView::radius);
        planet.links.push(command.anchor);
        self.blocks().fold(planet, |planet, block| planet.with_ships(owner, block))
    }
}
