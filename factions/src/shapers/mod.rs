//! Shapers: builders that add planets to the galaxy.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::MAX_PLANETS;
use phalanx_sim::{Block, Execution, Faction, FactionKey, NewPlanet, PlanetKey, Stage, World};

/// Seconds until the first planet, and from each to the next.
const FIRST_WAIT: u32 = 10;
const PERIOD: std::ops::RangeInclusive<i32> = 9..=11;
/// A faction that owns this many planets rests.
const MAX_OWNED: usize = 200;
/// The ships that a new planet comes with: their type, their count and where they stand.
const GARRISON: [(&str, u32, Vec2); 3] = [
    ("aegis", 1, Vec2::ZERO),
    ("sentry", 2, Vec2::int(0, 160)),
    ("cutter", 12, Vec2::int(0, -200)),
];

/// The `shapers` kind of faction. About every ten game-seconds its stage requests one command,
/// which creates a planet, links it to the galaxy and garrisons it.
#[derive(Clone, Copy, Debug)]
pub struct Shapers;

/// A shaper faction's synced data.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Works {
    /// Seconds until it next asks for a planet.
    pub countdown: u32,
    /// The planets that it has made, oldest first.
    pub made: Vec<PlanetKey>,
}

impl Default for Works {
    fn default() -> Self {
        Self { countdown: FIRST_WAIT, made: Vec::new() }
    }
}

/// What all shaper factions share.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chart {
    /// How many planets they have made between them, which numbers the next.
    pub planets_made: u32,
}

/// The command that makes a planet.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The planet that the new one is linked to.
    pub anchor: PlanetKey,
}

impl Faction for Shapers {
    const KIND: &'static str = "shapers";
    type Settings = ();
    type Data = Works;
    type Shared = Chart;
    type Command = Shape;
    type Memory = ();

    fn stage3(&self, cx: &mut Stage<'_, Self>, works: &mut Works) {
        works.countdown = works.countdown.saturating_sub(1);
        if works.countdown > 0 {
            return;
        }
        works.countdown = cx.rng().between(PERIOD).unsigned_abs();
        let planets = cx.world().planets();
        let owned = planets.clone().filter(|planet| planet.owner() == Some(cx.faction()));
        let mut anchors: Vec<_> = owned.map(|planet| planet.key()).collect();
        if anchors.len() >= MAX_OWNED || planets.len() >= MAX_PLANETS as usize {
            return;
        }
        if anchors.is_empty() {
            anchors.extend(planets.map(|planet| planet.key()));
        }
        if let Some(&anchor) = cx.rng().pick(&anchors) {
            cx.request_own(&Shape { anchor });
        }
    }

    fn keys_needed(&self, world: &World, _: FactionKey, shape: &Shape) -> u32 {
        shape.blueprint(FactionKey::NONE, 0).keys_needed(world.rules())
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        works: &mut Works,
        shape: Shape,
    ) -> Result<(), Refusal> {
        let number = cx.world().shared::<Self>().planets_made.saturating_add(1);
        works.made.push(cx.create_planet(&shape.blueprint(cx.faction(), number))?);
        cx.update_shared(|chart| chart.planets_made = number);
        Ok(())
    }
}

impl Shape {
    fn blueprint(&self, owner: FactionKey, number: u32) -> NewPlanet {
        let mut planet = NewPlanet::new(format!("Wrought {number}"));
        planet.owner = Some(owner);
        planet.links.push(self.anchor);
        GARRISON.into_iter().fold(planet, |planet, (ship, count, at)| {
            planet.with_ships(owner, Block::new(ship, count, at))
        })
    }
}
