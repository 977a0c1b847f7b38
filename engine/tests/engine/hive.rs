//! The game that the tests share: bees gather honey, and the hive asks for more bees.

use phalanx_engine::table::Table;
use phalanx_engine::{
    Admitted, Authority, CommandCtx, Frame, Game, GameCommand, Key, KeyKind, Origin, Pace, Refusal,
    Row, State, TickCtx, Workers,
};

/// The rules version is also how fast honey is gathered.
#[derive(Clone)]
pub(crate) struct Rules<const VERSION: u32>;
pub(crate) type Hive = Rules<2>;
pub(crate) const HIVE: Hive = Rules;

#[derive(Debug)]
pub(crate) enum BeeKind {}

impl KeyKind for BeeKind {
    const NAME: &'static str = "bee";
}

#[derive(Row, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bee {
    pub(crate) key: Key<BeeKind>,
    pub(crate) honey: i32,
}

#[derive(State, Clone)]
pub(crate) struct World {
    pub(crate) bees: Table<Bee>,
    /// The number of every `Note` that has run.
    pub(crate) notes: Vec<u32>,
    /// What the hive requests on every third tick.
    requests: Vec<Command>,
}

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Hatch(u32),
    Note(u32),
    Bulk(Vec<u8>),
    /// The host does not admit it.
    Forbidden,
    /// It is granted keys, and then refused on every peer.
    Stale,
}

impl<const VERSION: u32> Game for Rules<VERSION> {
    const NAME: &'static str = "hive";
    const RULES_VERSION: u32 = VERSION;
    const STEPS_PER_SECOND: u32 = 10;

    type World = World;
    type Command = Command;
    type Setup = Vec<Command>;
    type Scratch = ();

    fn create(&self, cx: &mut CommandCtx, requests: &Vec<Command>) -> Result<World, Refusal> {
        let mut world =
            World { bees: Table::default(), notes: Vec::new(), requests: requests.clone() };
        self.execute(cx, &mut world, Command::Hatch(3))?;
        Ok(world)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        world.bees.is_in_key_order().then_some(()).ok_or_else(|| Refusal::new("bees are unsorted"))
    }

    fn seats(&self, _: &World) -> Vec<String> {
        vec!["queen".into(), "drone".into()]
    }

    fn admit(&self, _: &World, _: Origin, command: Command) -> Result<Admitted<Command>, Refusal> {
        match command {
            Command::Forbidden => Err(Refusal::new("it is forbidden")),
            Command::Hatch(count) => Ok(Admitted::new(command, count)),
            Command::Stale => Ok(Admitted::new(command, 2)),
            Command::Note(_) | Command::Bulk(_) => Ok(Admitted::new(command, 0)),
        }
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        match command {
            Command::Hatch(count) => {
                cx.grant().require(count.into())?;
                let bees = (0..count).map(|_| Bee { key: cx.grant().take(), honey: 0 });
                world.bees.insert(bees.collect());
            }
            Command::Note(number) => world.notes.push(number),
            Command::Bulk(bytes) => world.notes.push(bytes.len() as u32),
            Command::Forbidden | Command::Stale => return Err(Refusal::new("it is stale")),
        }
        Ok(())
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, (): &mut ()) {
        let mut finds = Vec::new();
        cx.jobs(&world.bees)
            .job("forage", &mut finds, |cx, bees, finds| {
                finds
                    .extend(bees.key.iter().map(|key| cx.rng(key.number().into()).between(0..=99)));
            })
            .run();
        cx.each("gather", world.bees.honey.edit().iter_mut().zip(finds), |(honey, find)| {
            *honey += find * VERSION as i32;
        });
        if cx.tick().is_multiple_of(3) {
            cx.stage("request", (0..).zip(&world.requests), |cx, request| {
                cx.request(request.clone())
            });
        }
    }

    fn corrupt(&self, world: &mut World, _: &str) -> Result<(), Refusal> {
        world.bees.honey.edit()[0] += 1;
        Ok(())
    }
}

/// A new match whose hive requests `requests` on every third tick.
pub(crate) fn host(requests: &[Command]) -> Authority<Hive> {
    host_of(HIVE, requests, Pace::Inline)
}

pub(crate) fn host_of<G: Game<Setup = Vec<Command>>>(
    game: G,
    requests: &[Command],
    pace: Pace,
) -> Authority<G> {
    let frame = Frame::create(&game, &requests.to_vec(), 7).unwrap();
    Authority::new(game, frame.into(), Workers::new(1), pace)
}

pub(crate) fn run<G: Game>(host: &mut Authority<G>, steps: u64) {
    for _ in 0..steps {
        host.advance().unwrap();
    }
}

pub(crate) fn now<G: Game>(host: &Authority<G>) -> &Frame<G> {
    host.simulation().snapshot()
}

pub(crate) fn notes(host: &Authority<Hive>) -> &[u32] {
    &now(host).world().notes
}

pub(crate) fn note(number: u32) -> GameCommand {
    GameCommand::play(&Command::Note(number))
}

/// Any key, by way of its encoding.
pub(crate) fn key(number: u32) -> Key<BeeKind> {
    Key::from_bytes(&number.to_le_bytes()).unwrap()
}
