//! Battles that are hard for a simulation, each made of the ships of `clash` or `armada`.

use phalanx_app::{Benchmark, Error};
use phalanx_engine::{Frame, HostRng};
use phalanx_mods::{Loader, Scenario};
use phalanx_sim::{Command, Order, Setup, SpaceWar, World};

/// The built-in scenarios that only measure speed, and have no economy and no end.
pub const BENCHMARK_SCENARIOS: [&str; 5] = ["clash", "armada", "brawl", "million", "slumber"];

struct Case {
    name: &'static str,
    about: &'static str,
    range: u32,
    factions: usize,
    planets: fn() -> String,
    keys: Keys,
}

/// How keys, and therefore table rows, are assigned to the ships.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    /// In the order of the fleets in the scenario.
    InBlocks,
    /// At random within each side.
    Scattered,
    /// At random across both sides.
    Mingled,
}

const fn case(name: &'static str, about: &'static str, planets: fn() -> String) -> Case {
    Case { name, about, range: 300, factions: 2, planets, keys: Keys::InBlocks }
}

const CASES: [Case; 10] = [
    case("heap", "100,000 ships on one point", heap),
    Case { factions: 50, ..case("melee", "50 factions on one planet", melee) },
    Case { factions: 256, ..case("factions", "256 factions on one planet", factions) },
    Case { range: 100_000, ..case("artillery", "all ships in range of all", || tiles(10)) },
    case("islands", "10,000 planets of 10 ships", islands),
    case("exodus", "one fleet through one wormhole", exodus),
    Case { keys: Keys::Scattered, ..case("scattered", "keys shuffled in each side", || tiles(10)) },
    Case { keys: Keys::Mingled, ..case("mingled", "keys shuffled across sides", || tiles(10)) },
    case("tiles", "clash 50 times on one planet", || tiles(50)),
    case("armadas", "armada 20 times on one planet", armadas),
];

pub(crate) fn all(game: &SpaceWar) -> Vec<Benchmark<SpaceWar>> {
    let benchmark = |case: Case| {
        let game = game.clone();
        Benchmark { name: case.name, about: case.about, start: Box::new(move || case.start(&game)) }
    };
    CASES.map(benchmark).into()
}

impl Case {
    /// Creates the first state. If a planet has a wormhole, it also returns an order that sends the
    /// planet's ships through it.
    fn start(&self, game: &SpaceWar) -> Result<(Frame<SpaceWar>, Vec<Command>), Error> {
        let factions = (0..self.factions).map(|it| format!("{{ name = '{it}', kind = 'player' }}"));
        let text = format!(
            "faction = [{}]\n\
             [[ship_type]]\nname = 'trooper'\nhull = 500\nspeed = 60\nradius = 12\n\
             weapon = {{ range = {}, reload = 1, damage = 10, shot_speed = 450 }}\n{}",
            Vec::from_iter(factions).join(", "),
            self.range,
            (self.planets)(),
        );
        let Scenario { mut setup, seed, .. } =
            Loader::new(game).parse(text.as_bytes(), self.name)?;
        let create = |setup: &Setup| {
            let frame = Frame::create(game, setup, seed);
            frame.map_err(|cause| Error::BadInput(format!("{}: {cause}", self.name)))
        };
        let mut frame = create(&setup)?;
        if self.keys != Keys::InBlocks {
            scatter(&mut setup, frame.world(), self.keys);
            frame = create(&setup)?;
        }
        let journey = frame.world().planets().find_map(|planet| {
            Some(Command::Order {
                order: Order::Travel(planet.gates().first()?.to),
                faction: planet.ships().next()?.faction(),
                planet: planet.key(),
                ships: planet.ships().map(|ship| ship.key()).collect(),
            })
        });
        Ok((frame, journey.into_iter().collect()))
    }
}

/// Replaces each fleet of `setup` by single ships at their positions in `world`, and shuffles them.
fn scatter(setup: &mut Setup, world: &World, keys: Keys) {
    for (planet, made) in setup.planets.iter_mut().zip(world.planets()) {
        let blocks =
            planet.fleets.iter().flat_map(|it| std::iter::repeat_n(it, it.1.count as usize));
        let singles = blocks.zip(made.ships()).map(|((faction, block), ship)| {
            let mut single = block.clone();
            (single.count, single.at) = (1, ship.position());
            (*faction, single)
        });
        planet.fleets = singles.collect();
        HostRng::from_seed(1).shuffle(&mut planet.fleets);
        if keys == Keys::Scattered {
            planet.fleets.sort_by_key(|(faction, _)| *faction);
        }
    }
}

const FIELD: &str = "[[planet]]\nname = 'field'\n";

fn fleet(faction: i32, count: u32, (x, y): (i32, i32), rest: &str) -> String {
    format!(
        "[[planet.fleet]]\nfaction = '{faction}'\nship = 'trooper'\ncount = {count}\n\
         at = [{x}, {y}]\n{rest}\n"
    )
}

/// Returns the TOML for two fleets that advance on each other. They start at the distance `apart`
/// to the left and the right of a point.
fn battle(count: u32, abreast: u32, (x, y): (i32, i32), apart: i32) -> String {
    String::from_iter([(0, -apart), (1, apart)].map(|(faction, offset)| {
        let rest = format!("abreast = {abreast}\nspacing = 32\nadvance = [{}, 0]", -2 * offset);
        fleet(faction, count, (x + offset, y), &rest)
    }))
}

fn heap() -> String {
    FIELD.to_owned() + &String::from_iter([0, 1].map(|it| fleet(it, 50_000, (0, 0), "spacing = 0")))
}

fn melee() -> String {
    let fleets = (0..50).map(|faction| {
        let (x, y) = (faction % 7 * 1700 - 5100, faction / 7 * 1700 - 5100);
        fleet(faction, 2000, (x, y), &format!("spacing = 32\nadvance = [{}, {}]", -x, -y))
    });
    FIELD.to_owned() + &String::from_iter(fleets)
}

/// Each faction has a small block, and its neighbours on all sides are in range.
fn factions() -> String {
    let fleets = (0..256).map(|faction| {
        let (x, y) = (faction % 16 * 800 - 6000, faction / 16 * 800 - 6000);
        fleet(faction, 400, (x, y), &format!("spacing = 32\nadvance = [{}, {}]", -x, -y))
    });
    FIELD.to_owned() + &String::from_iter(fleets)
}

fn armadas() -> String {
    let fleets = (0..40).map(|place| {
        let (tile, faction) = (place / 2, place % 2);
        let (x, y) = (tile % 4 * 12_000 - 18_000, tile / 4 * 8000 - 16_000);
        let ahead = 2400 - faction * 4800;
        format!(
            "[[planet.fleet]]\nfaction = '{faction}'\nship = 'dart'\nmixed_with = ['ballista', \
             'cutter', 'mortar', 'raider', 'lancer', 'bulwark', 'mender', 'hydra', 'grappler']\n\
             count = 5000\nat = [{}, {y}]\nabreast = 70\nadvance = [{}, 0]\n",
            x - ahead,
            2 * ahead,
        )
    });
    FIELD.to_owned() + &String::from_iter(fleets)
}

fn tiles(count: i32) -> String {
    let centres = (0..count).map(|tile| (tile % 10 * 6000 - 27_000, tile / 10 * 6000 - 12_000));
    FIELD.to_owned() + &String::from_iter(centres.map(|at| battle(5000, 142, at, 760)))
}

fn islands() -> String {
    format!("{FIELD}copies = 10000\n{}", battle(5, 5, (0, 0), 200))
}

fn exodus() -> String {
    let fleet = fleet(0, 100_000, (0, 0), "spacing = 32");
    format!("{FIELD}links = ['beyond']\n{fleet}[[planet]]\nname = 'beyond'\n")
}
