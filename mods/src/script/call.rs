//! One call of a hook: what it sees, and what it has done so far.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic as Held;
use phalanx_factions::fireteams::{Doctrine, Fireteams};
use phalanx_sim::{
    Command, Effect, FactionKey, FactionView, Notification, Order, PlanetKey, PlanetView, Routes,
    Rules, Script, Selection, ShipView, World,
};
use rhai::{Dynamic, Position};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use super::args::Outcome;
use super::hooks::{COMMAND, Phases, describe};
use super::meter::{Trouble, charge};
use super::store::{Fields, Store};
use super::thing::Ship;

// Rhai's functions must be `'static`, and the world is borrowed, so they find the call here.
scoped_thread_local!(pub(super) static mut CALL: for<'a> Call<'a>);

/// The context that the game has given a hook.
pub(super) trait Scene {
    /// `check` has none.
    fn world(&self) -> Option<&World>;

    fn rules(&self) -> &Rules {
        self.world().expect("a scene without a world has rules of its own").rules()
    }

    /// The step and the tick.
    fn time(&self) -> (u64, u64);

    /// A number below `bound`, from the scene's own stream.
    fn draw(&mut self, _bound: u32) -> u32 {
        0
    }

    fn perform(&mut self, deed: ScriptEffect) -> Result<Dynamic, Refusal>;

    /// The planet of a ship's hook.
    fn planet(&self) -> Option<PlanetKey> {
        None
    }

    /// The ships near a point of that planet: only those hostile to `enemies_of`, if it is given.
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
    fn struck(&self) -> Option<Ship> {
        None
    }

    fn fireteams(&self) -> Option<&Fireteams> {
        None
    }
}

/// One thing that a script does. Each scene has its own way to bring it about.
pub(super) enum ScriptEffect {
    Command(Command),
    Order(Selection, Vec<Order>),
    Affect(Ship, Effect),
    Metal(FactionKey, u32),
    Field(Ship, String, i32),
    Owner(PlanetKey, Option<FactionKey>),
    Lead { doctrine: Doctrine, post: Option<PlanetKey>, objectives: Vec<PlanetKey> },
    Tell(Notification),
}

impl ScriptEffect {
    /// The refusal of a scene that the API should not have let it into.
    pub(super) fn is_misplaced() -> Refusal {
        Refusal::new("that cannot be done in this hook")
    }
}

/// What a hook is called with.
pub(super) struct Setting<'a> {
    pub(super) hook: &'a str,
    pub(super) me: FactionKey,
    /// In the order of [`Store::ALL`].
    pub(super) stores: [Option<&'a Held>; 4],
}

/// What a call has gathered. It is dropped if the hook fails.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) stores: [Option<Fields>; 4],
    pub(super) deeds: Vec<ScriptEffect>,
    /// With the line of each. These are shown even if the hook fails.
    pub(super) logged: Vec<(usize, String)>,
    /// The first failure of a native function. Rhai passes over one inside a text's `${..}`.
    pub(super) failure: Option<(Position, Trouble)>,
    /// The last that were worked out, by their destination.
    routes: Option<(PlanetKey, Routes)>,
}

pub(super) struct Call<'a> {
    pub(super) scene: &'a mut dyn Scene,
    pub(super) progress: &'a mut Progress,
    pub(super) setting: &'a Setting<'a>,
    pub(super) script: &'a Script,
    pub(super) phase: Phases,
}

impl<'a, 'b: 'a> ReborrowMut<'a> for Call<'b> {
    type Result = Call<'a>;

    fn reborrow_mut(&'a mut self) -> Call<'a> {
        let (setting, script, phase) = (self.setting, self.script, self.phase);
        Call { scene: &mut *self.scene, progress: &mut *self.progress, setting, script, phase }
    }
}

impl Call<'_> {
    pub(super) fn me(&self) -> FactionKey {
        self.setting.me
    }

    /// The loader refuses what it can see. This catches a store that was passed on in a variable.
    pub(super) fn require(
        &self,
        phases: Phases,
        what: impl FnOnce() -> String,
    ) -> Result<(), Trouble> {
        match phases {
            _ if self.phase & phases != 0 => Ok(()),
            0 => Err(format!("{} is never allowed", what())),
            _ => Err(format!("{} is only for {}", what(), describe(phases))),
        }
    }

    pub(super) fn world(&self) -> Result<&World, Trouble> {
        self.scene.world().ok_or_else(|| "there is no world yet".into())
    }

    pub(super) fn planet(&self, key: PlanetKey) -> Result<PlanetView<'_>, Trouble> {
        self.world()?.planet(key).ok_or_else(|| format!("there is no {key}"))
    }

    pub(super) fn faction(&self, key: FactionKey) -> Result<FactionView<'_>, Trouble> {
        self.world()?.faction(key).ok_or_else(|| format!("there is no {key}"))
    }

    /// `None` if it is gone.
    pub(super) fn find(&self, ship: Ship) -> Result<Option<ShipView<'_>>, Trouble> {
        let world = self.world()?;
        match world.planet(ship.seen_at).and_then(|planet| planet.ship(ship.key)) {
            Some(found) => charge(1).map(|()| Some(found)),
            None => charge(1 + world.planets().len() / 2).map(|()| world.ship(ship.key)),
        }
    }

    /// Those of some ships that are not gone.
    pub(super) fn find_all(&self, ships: &[Ship]) -> Result<Vec<ShipView<'_>>, Trouble> {
        let mut found = Vec::<ShipView<'_>>::new();
        for &ship in ships {
            // Ships that were stored together are mostly still together.
            let beside = found.last().map(|last| last.planet().key());
            let seen_at = ship.seen_at.some().or(beside).unwrap_or_default();
            found.extend(self.find(Ship { seen_at, ..ship })?);
        }
        Ok(found)
    }

    /// What it costs to work out routes.
    pub(super) fn route_cost(&self) -> Result<usize, Trouble> {
        Ok(6 * self.world()?.planets().len())
    }

    fn routes_to(&mut self, to: PlanetKey) -> Result<Routes, Trouble> {
        match self.progress.routes.take().filter(|(known, _)| *known == to) {
            Some((_, routes)) => Ok(routes),
            None => charge(self.route_cost()?).and(Ok(self.world()?)).map(|it| it.routes_to(to)),
        }
    }

    /// Lends the routes to a planet. Asking about one planet many times costs as much as once.
    pub(super) fn with_routes<R>(
        &mut self,
        to: PlanetKey,
        work: impl FnOnce(&Self, &Routes) -> Result<R, Trouble>,
    ) -> Result<R, Trouble> {
        let routes = self.routes_to(to)?;
        let result = work(self, &routes);
        self.progress.routes = Some((to, routes));
        result
    }

    pub(super) fn store(&mut self, store: Store) -> Result<&mut Fields, Trouble> {
        self.require(store.read_in(), || format!("`{}`", store.name()))?;
        let held = self.setting.stores[store as usize].unwrap_or(store.declared(self.script));
        match &mut self.progress.stores[store as usize] {
            Some(fields) => Ok(fields),
            unopened => Ok(unopened.insert(Fields::open(held)?)),
        }
    }

    /// Does something at once in a command, whose failure undoes all. Elsewhere it waits until
    /// the hook has ended well.
    pub(super) fn perform(&mut self, deed: ScriptEffect) -> Outcome {
        if self.phase != COMMAND {
            self.progress.deeds.push(deed);
            return Ok(Dynamic::UNIT);
        }
        self.progress.routes = None;
        self.scene.perform(deed).map_err(|refusal| refusal.to_string())
    }
}
