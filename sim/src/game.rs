//! The space war as the engine sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::{Admitted, CommandCtx, Game, Origin, Planner, Pool, Refusal, TickCtx};

use crate::faction::{self, AnyFaction};
use crate::stats::Stats;
use crate::{Command, Faction, PLAYER, Setup, World, command, jobs, logic};

/// Ticks in a second of game time.
pub const TICKS_PER_SECOND: u32 = 10;

/// The rules of the space war, with the kinds of faction that it knows.
#[derive(Clone, Default)]
pub struct SpaceWar {
    kinds: BTreeMap<&'static str, Arc<dyn AnyFaction>>,
}

/// Buffers that [`SpaceWar`] reuses from tick to tick.
#[derive(Default)]
pub struct Scratch(Pool<(jobs::Results, logic::Buffers)>);

impl SpaceWar {
    /// The game with no kind of faction but players.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a kind of faction, which scenarios can then name.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with_faction<F: Faction>(mut self, faction: F) -> Self {
        assert!(!self.kinds().any(|kind| kind == F::KIND), "two kinds are {:?}", F::KIND);
        self.kinds.insert(F::KIND, Arc::new(faction));
        self
    }

    /// The names that a faction's `kind` can have.
    pub fn kinds(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(PLAYER).chain(self.kinds.keys().copied())
    }

    /// A planner for each kind of faction, for the host to run.
    pub fn faction_planners(&self) -> Vec<Box<dyn Planner<Self>>> {
        self.kinds.iter().map(|(name, kind)| faction::planner(name, kind.clone())).collect()
    }

    /// The code of a kind of faction. Players have none.
    pub(crate) fn kind(&self, name: &str) -> Result<Option<&dyn AnyFaction>, Refusal> {
        match self.kinds.get(name) {
            Some(kind) => Ok(Some(&**kind)),
            None if name == PLAYER => Ok(None),
            None => Err(Refusal::new(format!("this build has no faction kind {name:?}"))),
        }
    }
}

impl Game for SpaceWar {
    const NAME: &'static str = "phalanx";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = TICKS_PER_SECOND;

    type World = World;
    type Command = Command;
    type Setup = Setup;
    type Scratch = Scratch;

    fn create(&self, cx: &mut CommandCtx, setup: &Setup) -> Result<World, Refusal> {
        setup.create(self, cx)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        world.validate(self)
    }

    fn seats(&self, world: &World) -> Vec<String> {
        world.seats().map(|faction| faction.name().to_owned()).collect()
    }

    fn admit(
        &self,
        world: &World,
        origin: Origin,
        command: Command,
    ) -> Result<Admitted<Command>, Refusal> {
        command::check_rights(world, origin, &command)?;
        let keys = command::keys_needed(self, world, &command)?;
        Ok(Admitted::new(command, keys))
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        command::check_rights(world, cx.origin(), &command)?;
        command::execute(self, cx, world, command)
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, scratch: &mut Scratch) {
        let stats = Stats::of(world);
        // A planet's jobs read only that planet, so its logic follows at once, on a warm cache.
        let reports = cx.fork(world.planets.iter_mut(), |(key, planet)| {
            scratch.0.with(|(results, buffers)| {
                jobs::run(cx, &stats, key, planet, results);
                logic::run(cx, &stats, key, planet, results, buffers)
            })
        });
        world.shots_fired += reports.iter().map(|report| report.shots_fired).sum::<u64>();
        cx.write("travel", world, |world| cx.phase("travel", || logic::travel(cx, world, reports)));
        if cx.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
            faction::run_stages(self, cx, world);
        }
        cx.write("the removal of the dead", world, |world| logic::remove_the_dead(cx, world));
    }

    fn mods(&self, _: &World) -> Vec<String> {
        self.kinds.keys().map(|kind| format!("faction kind {kind}")).collect()
    }

    fn corrupt(&self, world: &mut World, what: &str) -> Result<(), Refusal> {
        world.corrupt(what)
    }
}
