//! The space war as the engine sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{
    Admitted, Checksum, CommandCtx, Frame, Game, HashTree, Origin, Planner, Pool, Refusal, TickCtx,
};

use crate::behaviour::{self, AnyBehaviour};
use crate::faction::{self, AnyFaction, Audience};
use crate::stats::Stats;
use crate::{
    Behaviour, Command, Faction, FactionKey, Fitting, Notification, PLAYER, Rules, Setup, World,
    command, effect, jobs, logic, orders, realm,
};

/// Ticks in a second of game time.
pub const TICKS_PER_SECOND: u32 = 10;

/// The rules of the space war, with the kinds of faction and the behaviours that it knows.
#[derive(Clone, Default)]
pub struct SpaceWar {
    kinds: BTreeMap<&'static str, Arc<dyn AnyFaction>>,
    behaviours: BTreeMap<&'static str, Arc<dyn AnyBehaviour>>,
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

    /// Adds a behaviour, which ship types can then name.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with_behaviour<B: Behaviour>(mut self, behaviour: B) -> Self {
        let known = self.behaviours.insert(B::NAME, Arc::new(behaviour));
        assert!(known.is_none(), "two behaviours are {:?}", B::NAME);
        self
    }

    /// The names of its behaviours.
    pub fn behaviours(&self) -> impl Iterator<Item = &'static str> {
        self.behaviours.keys().copied()
    }

    /// The default settings of a kind of faction, which tell a loader their shape.
    pub fn faction_settings(&self, kind: &str) -> Option<Dynamic> {
        self.kinds.get(kind).map(|code| code.default_settings())
    }

    /// The same for a behaviour.
    pub fn behaviour_settings(&self, name: &str) -> Option<Dynamic> {
        self.behaviours.get(name).map(|code| code.default_settings())
    }

    /// Refuses settings that a kind of faction cannot work with.
    pub fn check_faction_settings(
        &self,
        rules: &Rules,
        kind: &str,
        settings: &Dynamic,
    ) -> Result<(), Refusal> {
        self.kind(kind)?.map_or(Ok(()), |code| code.check_settings(rules, settings))
    }

    /// Refuses a fitting whose behaviour is unknown, or cannot work with its settings.
    pub fn check_fitting(&self, rules: &Rules, fitting: &Fitting) -> Result<(), Refusal> {
        self.behaviour(&fitting.behaviour)?.1.check(rules, fitting)
    }

    /// All that factions have to [tell](Faction::notify) the player of `reader` at this step.
    pub fn notifications(&self, frame: &Frame<Self>, reader: FactionKey) -> Vec<Notification> {
        let (world, mut told) = (frame.world(), Vec::new());
        for faction in world.factions() {
            if let Some(code) = self.kinds.get(faction.kind()) {
                code.notify(
                    Audience { world, tick: frame.tick(), reader, told: &mut told },
                    faction.key(),
                );
            }
        }
        told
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

    pub(crate) fn behaviour(
        &self,
        name: &str,
    ) -> Result<(&'static str, &dyn AnyBehaviour), Refusal> {
        let found = self.behaviours.get_key_value(name).map(|(&name, code)| (name, &**code));
        found.ok_or_else(|| Refusal::new(format!("this build has no behaviour {name:?}")))
    }

    pub(crate) fn check_rules(&self, rules: &Rules) -> Result<(), Refusal> {
        rules.check()?;
        for ship_type in &rules.ship_types {
            let checked =
                ship_type.fittings.iter().try_for_each(|it| self.check_fitting(rules, it));
            checked.map_err(|cause| {
                Refusal::new(format!("ship type {:?}: {cause}", ship_type.name))
            })?;
        }
        Ok(())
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

    fn last_key(&self, world: &World) -> u32 {
        world.last_key()
    }

    fn seats(&self, world: &World) -> Vec<String> {
        world.seats().map(|faction| faction.name().to_owned()).collect()
    }

    fn team(&self, world: &World, seat: u16) -> Option<String> {
        world.seats().nth(seat.into())?.team().map(String::from)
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

    fn seated(&self, world: &mut World, seat: u16) {
        let faction = world.seats().nth(seat.into()).map(|faction| faction.key());
        faction.into_iter().for_each(|faction| world.faction_at(faction).seated = true);
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, scratch: &mut Scratch) {
        let stats = cx.phase("figures", || Stats::of(world));
        // A planet's jobs read only that planet, so its logic follows at once, on a warm cache.
        let reports = cx.fork(world.planets.iter_mut(), |(key, planet)| {
            if logic::doze(cx, &stats, key, planet) {
                return logic::Report::default();
            }
            scratch.0.with(|(results, buffers)| {
                jobs::run(cx, &stats, key, planet, results);
                logic::run(cx, &stats, key, planet, results, buffers)
            })
        });
        world.shots_fired += reports.iter().map(|report| report.shots_fired).sum::<u64>();
        cx.write("travel", world, |world| cx.phase("travel", || logic::travel(cx, world, reports)));
        cx.write("queued orders", world, |world| {
            cx.phase("orders", || orders::follow_plans(world))
        });
        cx.write("the end of a boost", world, effect::wear_off_boosts);
        behaviour::run_hooks(self, cx, world);
        if cx.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
            faction::run_stages(self, cx, world);
            realm::run(cx, world);
        }
        logic::remove_the_dead(self, cx, world);
    }

    fn winner(&self, world: &World) -> Option<String> {
        world.winner().map(String::from)
    }

    fn mods(&self, _: &World) -> Vec<String> {
        self.content().into_iter().map(|(name, _)| name).collect()
    }

    fn content(&self) -> Vec<(String, Checksum)> {
        // Run-time data holds its schema, so its hash covers the names and types of its fields.
        let shape = |data: Vec<Dynamic>| HashTree::of(&data).root();
        let kinds = self.kinds.iter().map(|(name, code)| {
            (format!("faction kind {name}"), shape(vec![code.default_settings(), code.new_data()]))
        });
        let behaviours = self.behaviours.iter().map(|(name, code)| {
            (format!("behaviour {name}"), shape(vec![code.default_settings()]))
        });
        kinds.chain(behaviours).collect()
    }

    fn corrupt(&self, world: &mut World, what: &str) -> Result<(), Refusal> {
        world.corrupt(what)
    }
}
