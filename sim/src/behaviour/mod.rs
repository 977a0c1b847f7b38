//! The API that ships' behaviours are written against.

mod calls;
mod hook;
mod run;

pub use hook::Hook;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};
pub(crate) use run::{run_death_hooks, run_hooks};

use crate::world::Event;
use crate::{BehaviourSpec, Hit, PlanetKey, Rules, ShipView};

/// Code that a [type of ship](crate::BehaviourSpec) can have. It runs on every peer.
///
/// A hook reads the world as all ships have left it on this tick. What it does takes effect when
/// all hooks have run, planet by planet and ship by ship. Ships of a type with no behaviour cost
/// nothing here, and neither do those that are unfinished.
///
/// ```
/// use phalanx_engine::{State, math::Fx};
/// use phalanx_sim::{Behaviour, Effect, Hook, ShipView, SpaceWar};
///
/// /// Bursts when it dies.
/// struct Volatile;
///
/// #[derive(State, Clone, Default)]
/// struct Burst {
///     radius: Fx,
///     damage: Fx,
/// }
///
/// impl Behaviour for Volatile {
///     const NAME: &'static str = "volatile";
///     type Settings = Burst;
///
///     fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, burst: &Burst) {
///         for victim in cx.enemies_near(ship.faction(), ship.position(), burst.radius, 8) {
///             cx.affect(victim, Effect::Damage(burst.damage));
///         }
///     }
/// }
///
/// let game = SpaceWar::new().with_behaviour(Volatile);
/// assert!(game.behaviours().eq(["volatile"]));
/// ```
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Behaviour: Send + Sync + 'static {
    /// The name by which ship types refer to this behaviour.
    const NAME: &'static str;

    /// The settings that each ship type gives this behaviour.
    type Settings: State + Default;

    /// Validates a behaviour spec and its settings before a match starts.
    fn check(
        &self,
        rules: &Rules,
        behaviour_spec: &BehaviourSpec,
        settings: &Self::Settings,
    ) -> Result<(), Refusal> {
        Ok(())
    }

    /// Whether the behaviour has a hook for this event. By default it is called for all. Saying no
    /// to the events of combat makes the ships that have it cheaper to simulate.
    fn handles(&self, event: ShipEvent) -> bool {
        true
    }

    /// The ship has been created, or finished on a building site.
    fn on_spawn(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Self::Settings) {}

    /// A shot has hit the ship, or burst beside it.
    fn on_hit(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, hit: Hit, settings: &Self::Settings) {}

    /// The ship has been destroyed, and is about to be removed. This is not called for a scrapped
    /// ship.
    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Self::Settings) {}

    /// One of the ship's shots has hit `victim`, or burst beside it.
    fn on_damage_dealt(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        victim: ShipView<'_>,
        damage: Fx,
        settings: &Self::Settings,
    ) {
    }

    /// The ship has destroyed `victim`, with a shot or with one of its hooks.
    fn on_kill(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        victim: ShipView<'_>,
        settings: &Self::Settings,
    ) {
    }

    /// The ship has come through a wormhole.
    fn on_arrival(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        from: PlanetKey,
        settings: &Self::Settings,
    ) {
    }

    /// The behaviour spec's period has passed, and the ship is alive and awake.
    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Self::Settings) {}

    /// The ship's owner has triggered the behaviour spec's ability, aimed at `aim`, and has paid
    /// for it. If the ability has [locked on](Hook::locked_target) to an enemy, `aim` is that
    /// enemy's current position.
    fn on_trigger(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        aim: Vec2,
        settings: &Self::Settings,
    ) {
    }
}

/// The events that a [`Behaviour`] has hooks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShipEvent {
    /// [`Behaviour::on_spawn`].
    Spawn,
    /// [`Behaviour::on_hit`].
    Hit,
    /// [`Behaviour::on_death`].
    Death,
    /// [`Behaviour::on_damage_dealt`].
    DamageDealt,
    /// [`Behaviour::on_kill`].
    Kill,
    /// [`Behaviour::on_arrival`].
    Arrival,
    /// [`Behaviour::on_timer`].
    Timer,
    /// [`Behaviour::on_trigger`].
    Trigger,
}

/// Calls one behaviour's hook for an event, with settings that are decoded once.
type Caller<'a> = Box<dyn Fn(&mut Hook<'_>, ShipView<'_>, Event) + 'a>;

/// A type-erased [`Behaviour`], so that a game can hold any mix of behaviours.
pub(crate) trait AnyBehaviour: Send + Sync {
    fn check(&self, rules: &Rules, behaviour_spec: &BehaviourSpec) -> Result<(), Refusal>;
    fn handles(&self, event: ShipEvent) -> bool;
    fn caller(&self, settings: &Dynamic) -> Caller<'_>;
}

impl<B: Behaviour> AnyBehaviour for B {
    fn check(&self, rules: &Rules, behaviour_spec: &BehaviourSpec) -> Result<(), Refusal> {
        Behaviour::check(self, rules, behaviour_spec, &behaviour_spec.settings.get()?)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        Behaviour::handles(self, event)
    }

    fn caller(&self, settings: &Dynamic) -> Caller<'_> {
        let settings: B::Settings = settings.get().expect("settings are checked when loaded");
        Box::new(move |cx, ship, event| match event {
            Event::Spawn => self.on_spawn(cx, ship, &settings),
            Event::Hit(hit) => self.on_hit(cx, ship, hit, &settings),
            Event::Death(_) => self.on_death(cx, ship, &settings),
            Event::Kill(victim) => {
                if let Some(victim) = cx.world().ship_or_wreck(ship.planet().key(), victim) {
                    self.on_kill(cx, ship, victim, &settings);
                }
            }
            Event::DamageDealt { victim, damage } => {
                if let Some(victim) = cx.world().ship_or_wreck(ship.planet().key(), victim) {
                    self.on_damage_dealt(cx, ship, victim, damage, &settings);
                }
            }
            Event::Arrival(from) => self.on_arrival(cx, ship, from, &settings),
            Event::Timer { .. } => self.on_timer(cx, ship, &settings),
            Event::Trigger { aim, .. } => {
                let aim = cx.locked_target().map_or(aim, ShipView::position);
                self.on_trigger(cx, ship, aim, &settings);
            }
        })
    }
}
