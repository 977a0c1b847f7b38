//! A test match that is set up in a few lines, and that records its planners' commands.

use phalanx_engine::files::Save;
use phalanx_engine::math::Vec2;
use phalanx_engine::{Authority, Frame, GameCommand, Pace, Planner, State, Workers};
use phalanx_factions::{Bot, base_game};
use phalanx_mods::Scenario;
use phalanx_sim::{
    Action, Block, Command, FactionKey, NewFaction, Order, PlanetSetup, PlanetView, Rules,
    Selection, Setup, ShipView, SpaceWar, Victory, World,
};

fn rules() -> Rules {
    let text = include_str!("rules.toml");
    let mut rules =
        Scenario::parse(text.as_bytes(), "rules.toml", &base_game()).unwrap().setup.rules;
    let is_own = |name: &str| text.contains(&format!("name = {name:?}"));
    rules
        .ship_types
        .retain(|ship_type| text.contains(&format!("{{ name = {:?}, hull", ship_type.name)));
    rules.upgrades.retain(|upgrade| is_own(&upgrade.name));
    rules
}

/// The setup of a match. Factions and planets are identified by index.
pub(crate) struct Layout(pub(crate) Setup);

impl Layout {
    /// Factions of these kinds, all hostile, and planets with these owners.
    pub(crate) fn new(kinds: &[&str], owners: &[Option<usize>], links: &[(usize, usize)]) -> Self {
        let mut setup = Setup::default();
        setup.rules = rules();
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

    pub(crate) fn at(self, planet: usize, faction: usize, ship: &str, x: i32) -> Self {
        self.block(planet, faction, Block::new(ship, 1, Vec2::int(x, 0)))
    }

    pub(crate) fn team(mut self, factions: &[usize]) -> Self {
        factions
            .iter()
            .for_each(|&it| self.0.factions[it].team = Some(format!("t{}", factions[0])));
        self
    }

    pub(crate) fn for_conquest(mut self) -> Self {
        self.0.rules.victory = Some(Victory::Conquest);
        self
    }

    pub(crate) fn start(&self, planners: Vec<Box<dyn Planner<SpaceWar>>>) -> Galaxy {
        self.start_with_seed(1, planners)
    }

    pub(crate) fn start_with_seed(
        &self,
        seed: u64,
        planners: Vec<Box<dyn Planner<SpaceWar>>>,
    ) -> Galaxy {
        Galaxy::resume(Frame::create(&base_game(), &self.0, seed).unwrap().into(), planners)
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

    /// The ships of one type, anywhere.
    pub(crate) fn all(&self, ship: &str) -> Vec<ShipView<'_>> {
        let ships = self.world().planets().flat_map(PlanetView::ships);
        ships.filter(|it| it.ship_type().name == ship).collect()
    }

    pub(crate) fn hulls(&self, ship: &str) -> Vec<i32> {
        self.all(ship).iter().map(|ship| ship.hull().trunc()).collect()
    }

    /// One faction's ships at a planet.
    pub(crate) fn selection(&self, planet: usize, faction: usize) -> Selection {
        let ships = self.planet(planet).ships_of(self.faction(faction));
        Selection::Ships(self.planet(planet).key(), ships.map(ShipView::key).collect())
    }

    /// Does something for a faction, on the next step.
    pub(crate) fn act(&mut self, faction: usize, action: Action) {
        let command = Command::Act { faction: self.faction(faction), action };
        self.host.issue_at_once(GameCommand::play(&command)).unwrap();
    }

    pub(crate) fn order(&mut self, planet: usize, faction: usize, orders: &[Order]) {
        self.act(faction, Action::orders(self.selection(planet, faction), orders));
    }

    /// Creates ships at a planet's centre, on the next step.
    pub(crate) fn spawn(&mut self, planet: usize, faction: usize, count: u32, ship: &str) {
        let (faction, planet) = (self.faction(faction), self.planet(planet).key());
        let block = Block::new(ship, count, Vec2::ZERO);
        let spawn = GameCommand::play(&Command::Spawn { faction, planet, blocks: vec![block] });
        self.host.issue_at_once(spawn).unwrap();
    }
}
