//! A match that is laid out in a few lines, and keeps what its planners say.

use phalanx_engine::files::Save;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Authority, Frame, GameCommand, Pace, Planner, State, Workers};
use phalanx_factions::{Bot, base_game};
use phalanx_sim::{
    Block, Command, FactionKey, NewFaction, PlanetSetup, PlanetView, Setup, ShipType, SpaceWar,
    Weapon, World,
};

/// A match to start. Factions and planets are named by their places.
pub(crate) struct Layout(pub(crate) Setup);

impl Layout {
    /// Factions of these kinds, all hostile, and planets with these owners. The ship types are
    /// the tests' own, so that balancing the base pack does not move them.
    pub(crate) fn new(kinds: &[&str], owners: &[Option<usize>], links: &[(usize, usize)]) -> Self {
        let mut setup = Setup::default();
        for (name, hull, speed, radius, range) in [
            ("dart", 100, 300, 8, 250),
            ("cutter", 300, 200, 12, 350),
            ("sentry", 1000, 0, 20, 500),
            ("aegis", 1000, 0, 36, 0),
            ("post", 100, 0, 8, 0),
            ("barge", 100, 200, 32, 0),
        ] {
            let mut ship = ShipType::new(name, Fx::int(hull), Fx::int(speed), Fx::int(radius));
            ship.weapon =
                (range > 0).then(|| Weapon::new(Fx::int(range), 10, Fx::int(10), Fx::int(2000)));
            setup.rules.ship_types.push(ship);
        }
        for (place, kind) in kinds.iter().enumerate() {
            setup.factions.push(NewFaction::new(format!("f{place}"), *kind));
        }
        for (place, &owner) in owners.iter().enumerate() {
            setup.planets.push(PlanetSetup::new(format!("p{place}")));
            setup.planets[place].owner = owner;
        }
        setup.links = links.to_vec();
        Self(setup)
    }

    pub(crate) fn block(mut self, planet: usize, faction: usize, block: Block) -> Self {
        self.0.planets[planet].fleets.push((faction, block));
        self
    }

    /// Adds ships at a planet's centre.
    pub(crate) fn ships(self, planet: usize, faction: usize, count: u32, ship: &str) -> Self {
        self.block(planet, faction, Block::new(ship, count, Vec2::ZERO))
    }

    pub(crate) fn start(&self, planners: Vec<Box<dyn Planner<SpaceWar>>>) -> Galaxy {
        Galaxy::resume(Frame::create(&base_game(), &self.0, 1).unwrap().into(), planners)
    }
}

pub(crate) struct Galaxy {
    pub(crate) host: Authority<SpaceWar>,
    /// Every command so far, and the bytes that they took.
    pub(crate) commands: Vec<Command>,
    pub(crate) bytes: usize,
    pub(crate) refusals: Vec<String>,
}

impl Galaxy {
    pub(crate) fn resume(save: Save<SpaceWar>, planners: Vec<Box<dyn Planner<SpaceWar>>>) -> Self {
        let mut host = Authority::new(base_game(), save, Workers::new(1), Pace::Inline);
        planners.into_iter().for_each(|planner| host.add_planner(planner));
        Self { host, commands: Vec::new(), bytes: 0, refusals: Vec::new() }
    }

    pub(crate) fn with_bot(mut self, seat: u16) -> Self {
        let player = self.host.join(&format!("bot {seat}"), Some(seat));
        self.host.add_bot(player, Box::new(Bot::new(seat)));
        self
    }

    pub(crate) fn world(&self) -> &World {
        self.host.simulation().snapshot().world()
    }

    pub(crate) fn planet(&self, place: usize) -> PlanetView<'_> {
        self.world().planets().nth(place).unwrap()
    }

    pub(crate) fn faction(&self, place: usize) -> FactionKey {
        self.world().factions().nth(place).unwrap().key()
    }

    /// How many ships a faction has at a planet.
    pub(crate) fn count(&self, planet: usize, faction: usize) -> usize {
        self.planet(planet).ships_of(self.faction(faction)).count()
    }

    pub(crate) fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            let stepped = self.host.advance().unwrap();
            self.refusals.extend(stepped.rejected.iter().map(|refused| refused.reason.to_string()));
            for stamped in &stepped.turn.commands {
                if let GameCommand::Play(bytes) = &stamped.command {
                    self.commands.push(Command::from_bytes(bytes).unwrap());
                    self.bytes += stamped.command.size();
                }
            }
        }
    }

    /// Runs until `done`, and returns how many steps that took.
    #[track_caller]
    pub(crate) fn run_until(&mut self, limit: u32, done: impl Fn(&Self) -> bool) -> u32 {
        for steps in 0..=limit {
            if done(self) {
                return steps;
            }
            self.run(1);
        }
        panic!("it has not happened after {limit} steps");
    }

    /// Creates ships at a planet's centre, on the next step.
    pub(crate) fn spawn(&mut self, planet: usize, faction: usize, count: u32, ship: &str) {
        let (faction, planet) = (self.faction(faction), self.planet(planet).key());
        let block = Block::new(ship, count, Vec2::ZERO);
        let spawn = GameCommand::play(&Command::Spawn { faction, planet, blocks: vec![block] });
        self.host.issue_at_once(spawn).unwrap();
    }
}
