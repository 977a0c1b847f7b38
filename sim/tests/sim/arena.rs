//! A small galaxy for tests to run in.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{
    Authority, Checksum, Frame, Game, GameCommand, HashTree, Issuer, Pace, Refusal, State, Workers,
};
use phalanx_sim::{
    Action, Block, Command, FactionKey, NewFaction, Order, PLAYER, Place, PlanetKey, PlanetSetup,
    PlanetView, Selection, Setup, ShipKey, ShipType, ShipView, SpaceWar, Treasury, Weapon, World,
};

/// Red and pink are allies, and blue is hostile to both.
pub(crate) const RED: usize = 0;
pub(crate) const BLUE: usize = 1;
pub(crate) const PINK: usize = 2;
/// Planets 0 to 3 are a chain, and this one has no wormhole.
pub(crate) const ISLAND: usize = 4;

/// Most types are unarmed, so that a test decides who fires.
pub(crate) fn setup() -> Setup {
    let plain = |name: &str, hull, speed, radius| {
        ShipType::new(name, Fx::int(hull), Fx::int(speed), Fx::int(radius))
    };
    let [mut fighter, mut turret] = [plain("fighter", 100, 200, 8), plain("turret", 100, 0, 8)];
    fighter.weapon = Some(Weapon::new(Fx::int(200), 5, Fx::int(10), Fx::int(1000)));
    turret.weapon = Some(Weapon::new(Fx::int(1000), 100, Fx::int(30), Fx::int(500)));
    let [mut buoy, mut dome] = [plain("buoy", 100, 0, 8), plain("dome", 100, 0, 8)];
    (buoy.shield, buoy.recharge) = (Fx::int(20), Fx::int(4));
    (dome.shield, dome.forcefield) = (Fx::int(40), Fx::int(300));
    let unarmed =
        [plain("drone", 100, 100, 8), plain("barge", 100, 50, 100), plain("post", 100, 0, 8)];

    let mut setup = Setup::default();
    setup.rules.ship_types = [fighter, turret, buoy, dome].into_iter().chain(unarmed).collect();
    for (name, team) in [("red", Some("warm")), ("blue", None), ("pink", Some("warm"))] {
        let mut faction = NewFaction::new(name, PLAYER);
        faction.team = team.map(String::from);
        setup.factions.push(faction);
    }
    setup.planets = (0..=ISLAND).map(|place| PlanetSetup::new(format!("p{place}"))).collect();
    setup.links = vec![(0, 1), (1, 2), (2, 3)];
    setup
}

pub(crate) fn ship_type<'a>(setup: &'a mut Setup, name: &str) -> &'a mut ShipType {
    setup.rules.ship_types.iter_mut().find(|ship_type| ship_type.name == name).unwrap()
}

pub(crate) struct Arena {
    pub(crate) host: Authority<SpaceWar>,
}

impl Arena {
    pub(crate) fn new() -> Self {
        Self::of(SpaceWar::new(), &setup())
    }

    pub(crate) fn of(game: SpaceWar, setup: &Setup) -> Self {
        let frame = Frame::create(&game, setup, 1).unwrap();
        Self::resume(game, frame)
    }

    pub(crate) fn resume(game: SpaceWar, frame: Frame<SpaceWar>) -> Self {
        Self::resume_on(&Workers::new(1), game, frame)
    }

    pub(crate) fn resume_on(workers: &Workers, game: SpaceWar, frame: Frame<SpaceWar>) -> Self {
        Self { host: Authority::new(game, frame.into(), workers.clone(), Pace::Inline) }
    }

    /// A copy that has been saved and loaded.
    pub(crate) fn reloaded(&self, workers: &Workers) -> Self {
        let game = self.host.simulation().game().clone();
        let frame = Frame::from_bytes(&self.frame().to_bytes()).unwrap();
        frame.validate(&game).unwrap();
        let mut copy = Self::resume_on(workers, game, frame);
        // A frame does not include the host's queue, so the `Resume` that an earlier command queued
        // is lost and must be issued again.
        copy.host.issue_at_once(GameCommand::Resume).unwrap();
        copy
    }

    pub(crate) fn frame(&self) -> &Frame<SpaceWar> {
        self.host.simulation().snapshot()
    }

    pub(crate) fn world(&self) -> &World {
        self.frame().world()
    }

    pub(crate) fn hash(&self) -> Checksum {
        HashTree::of(self.world()).root()
    }

    pub(crate) fn world_bytes(&self) -> usize {
        self.world().to_bytes().len()
    }

    pub(crate) fn faction(&self, place: usize) -> FactionKey {
        self.world().factions().nth(place).unwrap().key()
    }

    pub(crate) fn planet(&self, place: usize) -> PlanetKey {
        self.world().planets().nth(place).unwrap().key()
    }

    pub(crate) fn ship(&self, key: ShipKey) -> ShipView<'_> {
        self.world().ship(key).expect("the ship is alive")
    }

    /// Runs some ticks, and checks that the world is still valid.
    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.host.advance().unwrap();
        }
        self.host.simulation().game().validate(self.world()).unwrap();
    }

    /// Runs until `done`, and returns how many ticks that took.
    #[track_caller]
    pub(crate) fn run_until(&mut self, limit: u32, done: impl Fn(&Self) -> bool) -> u32 {
        for ticks in 0..=limit {
            if done(self) {
                return ticks;
            }
            self.run(1);
        }
        panic!("it has not happened after {limit} ticks");
    }

    /// Runs a command from the host while the game is paused, and asserts that a refused command
    /// changes nothing.
    pub(crate) fn command(&mut self, command: &Command) -> Result<(), Refusal> {
        self.paused(|host| host.issue_at_once(GameCommand::play(command)).unwrap())
    }

    /// Like [`command`](Self::command), from a player in a seat.
    pub(crate) fn command_as(&mut self, seat: u16, command: &Command) -> Result<(), Refusal> {
        let player = self.host.join("guest", Some(seat));
        self.paused(|host| {
            host.issue(Issuer::Player(player), GameCommand::play(command)).unwrap();
            for _ in 1..host.simulation().snapshot().horizon() {
                host.advance().unwrap();
            }
        })
    }

    fn paused(&mut self, issue: impl FnOnce(&mut Authority<SpaceWar>)) -> Result<(), Refusal> {
        self.host.issue_at_once(GameCommand::Pause).unwrap();
        // Requests and joins that are waiting change the world too, so they go first.
        self.host.advance().unwrap();
        let before = self.hash();
        issue(&mut self.host);
        let refused = self.host.advance().unwrap().rejected.pop();
        self.host.issue_at_once(GameCommand::Resume).unwrap();
        let Some(refused) = refused else { return Ok(()) };
        assert_eq!(self.hash(), before, "the world changed, despite: {}", refused.reason);
        Err(refused.reason)
    }

    /// Runs an action for red.
    pub(crate) fn act(&mut self, action: Action) -> Result<(), Refusal> {
        self.act_for(RED, action)
    }

    pub(crate) fn act_for(&mut self, faction: usize, action: Action) -> Result<(), Refusal> {
        self.command(&Command::Act { faction: self.faction(faction), action })
    }

    /// Creates ships at the first planet.
    pub(crate) fn spawn(&mut self, faction: usize, block: Block) -> Vec<ShipKey> {
        self.spawn_at(0, faction, block)
    }

    pub(crate) fn spawn_at(&mut self, planet: usize, faction: usize, block: Block) -> Vec<ShipKey> {
        let (faction, planet, count) = (self.faction(faction), self.planet(planet), block.count);
        self.command(&Command::Spawn { faction, planet, blocks: vec![block] }).unwrap();
        let ships = self.world().planet(planet).unwrap().ships();
        ships.clone().skip(ships.len() - count as usize).map(ShipView::key).collect()
    }

    pub(crate) fn one(&mut self, faction: usize, ship: &str, x: i32, y: i32) -> ShipKey {
        self.spawn(faction, Block::new(ship, 1, Vec2::int(x, y)))[0]
    }

    /// An order to red's ships at the first planet.
    pub(crate) fn order_for(&self, ships: &[ShipKey], order: Order) -> Command {
        let ships = ships.iter().copied().collect();
        Command::Order { faction: self.faction(RED), planet: self.planet(0), ships, order }
    }

    pub(crate) fn order(&mut self, ships: &[ShipKey], order: Order) -> Result<(), Refusal> {
        self.command(&self.order_for(ships, order))
    }

    /// A selection of these ships, which must all be at one planet.
    pub(crate) fn select(&self, ships: &[ShipKey]) -> Selection {
        Selection::Ships(self.ship(ships[0]).planet().key(), ships.iter().copied().collect())
    }

    /// Gives red's ships orders in place of those that they have.
    pub(crate) fn orders(&mut self, ships: &[ShipKey], orders: &[Order]) -> Result<(), Refusal> {
        self.act(Action::orders(self.select(ships), orders))
    }

    /// Gives red's ships orders after those that they have.
    pub(crate) fn queue(&mut self, ships: &[ShipKey], orders: &[Order]) -> Result<(), Refusal> {
        self.act(Action::Orders { ships: self.select(ships), orders: orders.into(), queue: true })
    }

    pub(crate) fn view(&self, planet: usize) -> PlanetView<'_> {
        self.world().planets().nth(planet).unwrap()
    }

    pub(crate) fn place(&self, planet: usize, x: i32, y: i32) -> Place {
        Place { planet: self.planet(planet), at: Vec2::int(x, y) }
    }

    pub(crate) fn treasury(&self, faction: usize) -> Treasury {
        self.world().factions().nth(faction).unwrap().treasury()
    }

    /// All ships of one type, planet by planet.
    pub(crate) fn all(&self, ship: &str) -> Vec<ShipKey> {
        let ships = self.world().planets().flat_map(PlanetView::ships);
        ships.filter(|it| it.ship_type().name == ship).map(ShipView::key).collect()
    }

    pub(crate) fn is_gone(&self, ship: ShipKey) -> bool {
        self.world().ship(ship).is_none()
    }

    /// The index of the planet that a ship is at.
    pub(crate) fn planet_of(&self, ship: ShipKey) -> usize {
        self.world().planets().position(|planet| planet.ship(ship).is_some()).unwrap()
    }

    /// Runs until a ship is idle, and returns the indices of the planets that it visited.
    pub(crate) fn follow(&mut self, ship: ShipKey) -> Vec<usize> {
        let mut visited = vec![self.planet_of(ship)];
        loop {
            let here = self.planet_of(ship);
            self.run_until(1000, |it| it.planet_of(ship) != here || it.are_idle(&[ship]));
            if self.planet_of(ship) == here {
                return visited;
            }
            visited.push(self.planet_of(ship));
        }
    }

    pub(crate) fn are_idle(&self, ships: &[ShipKey]) -> bool {
        ships.iter().all(|&ship| self.ship(ship).order().is_none())
    }

    pub(crate) fn is_near(&self, ship: ShipKey, distance: i32, point: Vec2) -> bool {
        self.ship(ship).position().is_within(Fx::int(distance), point)
    }

    /// A ship's shield and hull.
    pub(crate) fn health(&self, ship: ShipKey) -> (i32, i32) {
        (self.ship(ship).shield().trunc(), self.ship(ship).hull().trunc())
    }

    /// The distance between the two of these ships that are nearest each other.
    pub(crate) fn least_gap(&self, ships: &[ShipKey]) -> i32 {
        let points: Vec<_> = ships.iter().map(|&ship| self.ship(ship).position()).collect();
        let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| (points[a] - points[b]).length().trunc()).min().unwrap()
    }
}

/// A block of ships that are all on one point.
pub(crate) fn heap(ship: &str, count: u32, at: Vec2) -> Block {
    let mut block = Block::new(ship, count, at);
    block.spacing = Some(Fx::ZERO);
    block
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, Refusal>, words: &str) {
    let reason = result.err().expect("it is refused").to_string();
    assert!(reason.contains(words), "{reason:?} does not say {words:?}");
}
