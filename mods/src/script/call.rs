//! The state of one hook call: what the hook can see, and what it has done so far.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic as Held;
use phalanx_engine::{Refusal, State};
use phalanx_factions::fireteams::{Doctrine, Fireteams};
use phalanx_sim::{
    Command, Edit, Effect, FactionKey, FactionView, Hit, Notification, Order, PlanetKey,
    PlanetView, Routes, Rules, Script, Selection, ShipView, World,
};
use rhai::{Dynamic, Position};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use super::access::Access;
use super::args::Outcome;
use super::fields::Fields;
use super::hooks::{COMMAND, Phases, describe};
use super::meter::{ErrorMessage, charge};
use super::store::Store;
use super::testing::TestMatch;
use super::thing::Ship;

// Rhai's functions must be `'static`, but the world is borrowed, so they reach the current call
// through this thread-local.
scoped_thread_local!(pub(super) static mut CALL: for<'a> Call<'a>);

/// A common interface to the contexts that the game passes to the different hooks.
pub(super) trait HookContext {
    /// Returns the world, or `None` in the `check` hook.
    fn world(&self) -> Option<&World>;

    fn rules(&self) -> &Rules {
        self.world().expect("a context without a world has rules of its own").rules()
    }

    /// The step and the tick.
    fn time(&self) -> (u64, u64);

    /// Returns a random number below `bound`, from this context's own random stream.
    fn random_below(&mut self, _bound: u32) -> u32 {
        0
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal>;

    /// Returns the ship's planet, in a ship hook.
    fn planet(&self) -> Option<PlanetKey> {
        None
    }

    /// Returns the ships near a point on the hook's planet. If `enemies_of` is given, returns only
    /// the ships that are hostile to that faction.
    fn near(
        &mut self,
        _at: Vec2,
        _radius: Fx,
        _count: usize,
        _enemies_of: Option<FactionKey>,
    ) -> Vec<Ship> {
        Vec::new()
    }

    /// The enemy that a trigger has locked on to.
    fn locked_target(&self) -> Option<Ship> {
        None
    }

    /// The hit or the killing blow that the hook is about, and its planet.
    fn blow(&self) -> Option<(Hit, PlanetKey)> {
        None
    }

    fn fireteams(&self) -> Option<&Fireteams> {
        None
    }

    /// Returns the faction that a test acts as, which replaces the invocation's.
    fn acting_faction(&self) -> Option<FactionKey> {
        None
    }

    /// Returns the match, in a test.
    fn test_match(&mut self) -> Option<&mut TestMatch> {
        None
    }
}

/// A change that a script asks for. Each [`HookContext`] applies it in its own way.
pub(super) enum ScriptEffect {
    Command(Command),
    Order(Selection, Vec<Order>),
    Affect(Ship, Effect),
    Edit(Edit),
    Metal(FactionKey, u32),
    Field(Ship, String, i32),
    Owner(PlanetKey, Option<FactionKey>),
    Lead { doctrine: Doctrine, post: Option<PlanetKey>, objectives: Vec<PlanetKey> },
    Tell(Notification),
}

impl ScriptEffect {
    /// The error for an effect that this context does not support. The API's phase checks should
    /// prevent it.
    pub(super) fn wrong_hook_error() -> Refusal {
        Refusal::new("that cannot be done in this hook")
    }
}

/// One of a script's own commands.
#[derive(State, Clone)]
pub struct Instruction {
    pub(super) name: String,
    pub(super) argument: Held,
}

/// The inputs of a hook call: the hook's name, its faction and its stores.
pub(super) struct Invocation<'a> {
    pub(super) hook: &'a str,
    pub(super) me: FactionKey,
    /// In the order of [`Store::ALL`].
    pub(super) stores: [Option<&'a Held>; 4],
}

/// The writes, effects and log lines that a call has accumulated. Writes and effects are discarded
/// if the hook fails.
#[derive(Default)]
pub(super) struct CallState {
    pub(super) stores: [Option<Fields>; 4],
    pub(super) pending_effects: Vec<ScriptEffect>,
    /// Log messages with their line numbers. They are shown even if the hook fails.
    pub(super) logged: Vec<(usize, String)>,
    /// The first failure of a native function. It is kept because Rhai ignores a failure inside a
    /// string's `${..}`.
    pub(super) failure: Option<(Position, ErrorMessage)>,
    /// Why the script has turned down the command that it is running.
    pub(super) refusal: Option<String>,
    pub(super) access: Access,
    /// The most recently computed routes, with their destination.
    pub(super) routes: Option<(PlanetKey, Routes)>,
}

pub(super) struct Call<'a> {
    pub(super) context: &'a mut dyn HookContext,
    pub(super) progress: &'a mut CallState,
    pub(super) invocation: &'a Invocation<'a>,
    pub(super) script: &'a Script,
    pub(super) phase: Phases,
}

impl<'a, 'b: 'a> ReborrowMut<'a> for Call<'b> {
    type Result = Call<'a>;

    fn reborrow_mut(&'a mut self) -> Call<'a> {
        let (invocation, script, phase) = (self.invocation, self.script, self.phase);
        Call {
            context: &mut *self.context,
            progress: &mut *self.progress,
            invocation,
            script,
            phase,
        }
    }
}

impl Call<'_> {
    pub(super) fn me(&self) -> FactionKey {
        self.context.acting_faction().unwrap_or(self.invocation.me)
    }

    /// Fails unless the hook runs in one of `phases`. The loader rejects the violations that it can
    /// see statically; this catches a store that was passed through a variable.
    pub(super) fn require(
        &self,
        phases: Phases,
        what: impl FnOnce() -> String,
    ) -> Result<(), ErrorMessage> {
        match phases {
            _ if self.phase & phases != 0 => Ok(()),
            0 => Err(format!("{} is never allowed", what())),
            _ => Err(format!("{} is only for {}", what(), describe(phases))),
        }
    }

    pub(super) fn world(&self) -> Result<&World, ErrorMessage> {
        self.context.world().ok_or_else(|| "there is no world yet".into())
    }

    pub(super) fn planet(&self, key: PlanetKey) -> Result<PlanetView<'_>, ErrorMessage> {
        self.world()?.planet(key).ok_or_else(|| format!("there is no {key}"))
    }

    pub(super) fn faction(&self, key: FactionKey) -> Result<FactionView<'_>, ErrorMessage> {
        self.world()?.faction(key).ok_or_else(|| format!("there is no {key}"))
    }

    /// Looks up a ship. Returns `None` if it no longer exists, and has left no wreck.
    pub(super) fn find(&self, ship: Ship) -> Result<Option<ShipView<'_>>, ErrorMessage> {
        let world = self.world()?;
        match world.ship_or_wreck_at(ship.seen_at, ship.key) {
            Some(found) => charge(1).map(|()| Some(found)),
            None => charge(1 + world.planets().len() / 2)
                .map(|()| world.ship_or_wreck(ship.seen_at, ship.key)),
        }
    }

    /// Looks up several ships, and skips those that no longer exist.
    pub(super) fn find_all(&self, ships: &[Ship]) -> Result<Vec<ShipView<'_>>, ErrorMessage> {
        let mut found = Vec::<ShipView<'_>>::new();
        for &ship in ships {
            // Ships that were stored together are usually still at one planet, so try the previous
            // ship's planet first.
            let beside = found.last().map(|last| last.planet().key());
            let seen_at = ship.seen_at.some().or(beside).unwrap_or_default();
            found.extend(self.find(Ship { seen_at, ..ship })?.filter(|it| !it.is_wreck()));
        }
        Ok(found)
    }

    /// Returns the number of operations that computing routes costs.
    pub(super) fn route_cost(&self) -> Result<usize, ErrorMessage> {
        Ok(6 * self.world()?.planets().len())
    }

    fn routes_to(&mut self, to: PlanetKey) -> Result<Routes, ErrorMessage> {
        match self.progress.routes.take().filter(|(known, _)| *known == to) {
            Some((_, routes)) => Ok(routes),
            None => charge(self.route_cost()?).and(Ok(self.world()?)).map(|it| it.routes_to(to)),
        }
    }

    /// Calls `work` with the routes to a planet. They are cached, so repeated queries about one
    /// planet are charged once.
    pub(super) fn with_routes<R>(
        &mut self,
        to: PlanetKey,
        work: impl FnOnce(&Self, &Routes) -> Result<R, ErrorMessage>,
    ) -> Result<R, ErrorMessage> {
        let routes = self.routes_to(to)?;
        let result = work(self, &routes);
        self.progress.routes = Some((to, routes));
        result
    }

    pub(super) fn store(&mut self, store: Store) -> Result<&mut Fields, ErrorMessage> {
        self.require(store.read_in(), || format!("`{}`", store.name()))?;
        let held = self.invocation.stores[store as usize].unwrap_or(store.declared(self.script));
        match &mut self.progress.stores[store as usize] {
            Some(fields) => Ok(fields),
            unopened => Ok(unopened.insert(Fields::open(held)?)),
        }
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Outcome {
        self.perform(ScriptEffect::Edit(edit))
    }

    /// In a command, applies the effect immediately, because a failed command is undone as a whole.
    /// In other hooks, queues the effect until the hook has succeeded.
    pub(super) fn perform(&mut self, script_effect: ScriptEffect) -> Outcome {
        if self.phase != COMMAND {
            self.progress.pending_effects.push(script_effect);
            return Ok(Dynamic::UNIT);
        }
        self.progress.routes = None;
        self.context.perform(script_effect).map_err(|refusal| refusal.to_string())
    }
}
