//! Orchard, a whole game on the Phalanx engine: growers plant trees and race to fill a basket.
//!
//! It knows nothing of ships or planets, and still gets lockstep, saves and replays.
//!
//! ```
//! use phalanx_engine::{Pace, Workers};
//!
//! let frame = phalanx_orchard::start(2, 7);
//! let mut solo = phalanx_orchard::host(frame.into(), Workers::new(1), Pace::Inline);
//! assert_eq!(solo.advance()?.snapshot.step(), 1);
//! # Ok::<(), phalanx_engine::StepError>(())
//! ```

#![deny(clippy::float_arithmetic)]

use phalanx_engine::files::Save;
use phalanx_engine::table::Table;
use phalanx_engine::{
    Admitted, Authority, Cadence, CommandCtx, Frame, Game, JobCtx, Key, KeyKind, Memory, Origin,
    Pace, PlanCtx, Planner, Refusal, Row, State, TickCtx, Workers,
};

/// The first basket to hold this much fruit wins. Bots take a few thousand steps.
pub const GOAL: u32 = 5000;
/// The most trees that a plot holds.
const MAX_TREES: usize = 1000;
/// The most fruit that a tree holds.
const MAX_FRUIT: u32 = 100;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Orchard;

/// All the land: one plot for each seat.
#[derive(State, Clone)]
pub struct World {
    /// The plots, in seat order.
    pub plots: Vec<Plot>,
}

/// One grower's land.
#[derive(State, Clone, Default)]
pub struct Plot {
    /// What grows here.
    pub trees: Table<Tree>,
    /// The fruit picked so far.
    pub basket: u32,
    /// How many more ticks the ground stays wet.
    pub wet: u32,
}

/// One tree.
#[derive(Row, Clone, Copy)]
pub struct Tree {
    /// Its lasting name.
    pub key: Key<Tree>,
    /// What hangs on it.
    pub fruit: u32,
}

impl KeyKind for Tree {
    const NAME: &'static str = "tree";
}

/// What can be asked for. The number is a plot.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Plants a tree. A grower may, and so may the wind, through a request.
    Plant(u16),
    /// Moves a tree's fruit to the basket.
    Pick(u16, Key<Tree>),
    /// Wets the ground. Only the weather may.
    Rain(u16),
}

/// What the planning jobs find, for each plot.
#[derive(Default)]
pub struct Outlook {
    light: Vec<u32>,
    bees: Vec<u32>,
}

/// Step 0 of a match with this many seats.
///
/// # Panics
/// If there are none.
pub fn start(seats: u16, seed: u64) -> Frame<Orchard> {
    Frame::create(&Orchard, &seats, seed).expect("an orchard has a seat")
}

/// Takes up a match as its host, with the [`Weather`].
pub fn host(save: Save<Orchard>, workers: Workers, pace: Pace) -> Authority<Orchard> {
    let mut authority = Authority::new(Orchard, save, workers, pace);
    authority.add_planner(Box::new(Weather));
    authority
}

impl Game for Orchard {
    const NAME: &'static str = "orchard";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 20;

    type World = World;
    type Command = Command;
    /// How many seats there are.
    type Setup = u16;
    type Scratch = Outlook;

    fn create(&self, cx: &mut CommandCtx, seats: &u16) -> Result<World, Refusal> {
        let mut world = World { plots: vec![Plot::default(); usize::from(*seats)] };
        (0..*seats).try_for_each(|plot| self.execute(cx, &mut world, Command::Plant(plot)))?;
        self.validate(&world).map(|()| world)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        let sound = |plot: &Plot| plot.trees.is_in_key_order() && plot.trees.len() <= MAX_TREES;
        let count = world.plots.len();
        require((1..=u16::MAX.into()).contains(&count), "an orchard has 1 to 65,535 plots")?;
        require(world.plots.iter().all(sound), "a plot's trees are too many or out of order")
    }

    fn last_key(&self, world: &World) -> u32 {
        let keys = world.plots.iter().flat_map(|plot| plot.trees.key.iter());
        keys.filter_map(|key| key.grantable()).max().unwrap_or(0)
    }

    fn seats(&self, world: &World) -> Vec<String> {
        (1..=world.plots.len()).map(|number| format!("plot {number}")).collect()
    }

    fn admit(
        &self,
        _: &World,
        origin: Origin,
        command: Command,
    ) -> Result<Admitted<Command>, Refusal> {
        check_rights(origin, &command)?;
        let keys = u32::from(matches!(command, Command::Plant(_)));
        Ok(Admitted::new(command, keys))
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        check_rights(cx.origin(), &command)?;
        let (Command::Plant(plot) | Command::Pick(plot, _) | Command::Rain(plot)) = command;
        let plot = world.plots.get_mut(usize::from(plot));
        let plot = plot.ok_or_else(|| Refusal::new("there is no such plot"))?;
        match command {
            Command::Plant(_) => {
                require(plot.trees.len() < MAX_TREES, "the plot is full")?;
                cx.grant().require(1)?;
                plot.trees.insert(vec![Tree { key: cx.grant().take(), fruit: 0 }]);
            }
            Command::Pick(_, tree) => {
                let row = plot.trees.find(tree);
                let row = row.ok_or_else(|| Refusal::new(format!("{tree} does not grow there")))?;
                let fruit = std::mem::take(&mut plot.trees.fruit.edit()[row]);
                plot.basket = plot.basket.saturating_add(fruit);
            }
            Command::Rain(_) => plot.wet = 2 * Self::STEPS_PER_SECOND,
        }
        Ok(())
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, outlook: &mut Outlook) {
        let Outlook { light, bees } = outlook;
        cx.jobs(world).job("light", light, measure_light).job("bees", bees, count_bees).run();
        cx.write("growth", world, |world| {
            cx.each("grow", world.plots.iter_mut().enumerate(), |(index, plot)| {
                let mut rng = cx.rng("grow", index as u64);
                let vigour = light[index] + bees[index] + if plot.wet > 0 { 20 } else { 0 };
                plot.wet = plot.wet.saturating_sub(1);
                for fruit in plot.trees.fruit.edit() {
                    *fruit = fruit.saturating_add(rng.chance(vigour, 400).into()).min(MAX_FRUIT);
                }
            })
        });
        if cx.tick().is_multiple_of(Self::STEPS_PER_SECOND.into()) {
            let plots = (0..world.plots.len() as u16).map(|plot| (plot.into(), plot));
            cx.stage("wind", plots, |cx, plot| {
                if cx.rng().chance(1, 4) {
                    cx.request(Command::Plant(plot));
                }
            });
        }
    }

    fn winner(&self, world: &World) -> Option<String> {
        let full = world.plots.iter().zip(1..).filter(|(plot, _)| plot.basket >= GOAL);
        full.map(|(plot, number)| (plot.basket, number)).max().map(|(_, n)| format!("plot {n}"))
    }

    fn corrupt(&self, world: &mut World, what: &str) -> Result<(), Refusal> {
        let plot = &mut world.plots[0];
        match what {
            "basket" => plot.basket ^= 1,
            "missing-tree" if !plot.trees.is_empty() => plot.trees.remove(&[0]),
            _ => return Err(Refusal::new("try basket, or missing-tree while one stands")),
        }
        Ok(())
    }
}

fn require(holds: bool, reason: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::new(reason)) }
}

fn check_rights(origin: Origin, command: &Command) -> Result<(), Refusal> {
    let Origin::Seat(seat) = origin else { return Ok(()) };
    match *command {
        Command::Plant(plot) | Command::Pick(plot, _) => require(plot == seat, "not your plot"),
        Command::Rain(_) => Err(Refusal::new("nobody commands the rain")),
    }
}

/// Trees shade each other.
fn measure_light(_: &JobCtx, world: &World, light: &mut Vec<u32>) {
    light.clear();
    light.extend(world.plots.iter().map(|plot| 2000 / (40 + plot.trees.len() as u32)));
}

fn count_bees(cx: &JobCtx, world: &World, bees: &mut Vec<u32>) {
    bees.clear();
    bees.extend((0..world.plots.len()).map(|plot| cx.rng(plot as u64).below(10)));
}

/// The host's planner. It rains on each plot in turn, and remembers whose turn is next.
pub struct Weather;

impl Planner<Orchard> for Weather {
    fn name(&self) -> String {
        "weather".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<Orchard>, memory: &mut Memory) {
        let plots = cx.frame().world().plots.len() as u16;
        memory.with(|next: &mut u16| {
            if cx.host_rng().chance(1, 2) && cx.issue(&Command::Rain(*next % plots)) {
                *next = (*next % plots + 1) % plots;
            }
        });
    }
}

/// A bot for this seat. It picks its fullest tree, and plants when none is worth picking.
pub struct Grower(pub u16);

impl Planner<Orchard> for Grower {
    fn name(&self) -> String {
        format!("grower-{}", self.0)
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<Orchard>, _: &mut Memory) {
        let Some(plot) = cx.frame().world().plots.get(usize::from(self.0)) else { return };
        let command = match plot.trees.fruit.iter().zip(plot.trees.key.iter()).max() {
            Some((&fruit, &tree)) if fruit >= 10 => Command::Pick(self.0, tree),
            _ => Command::Plant(self.0),
        };
        cx.issue(&command);
    }
}
