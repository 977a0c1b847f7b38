//! The API that factions are written against.

mod data;
mod direct;
pub(crate) mod edit;
mod erased;
mod execution;
mod notices;
mod planning;
mod stage;

pub(crate) use erased::AnyFaction;
pub use execution::Execution;
pub(crate) use notices::Audience;
pub use notices::{Notification, Notifier};
use phalanx_engine::{Refusal, State};
pub use planning::Planning;
pub(crate) use planning::{planner, script_planner};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use stage::Stage;
pub(crate) use stage::{Change, run_stages};

use crate::{Choice, FactionKey, GameEvent, Rules, World};

/// A kind of faction: the code behind any number of factions in a match.
///
/// It has two halves, and the types keep them apart:
///
/// - **Stages** and [`execute`](Self::execute) run on every peer, and are the only code that
///   changes synced data. They must be quick.
/// - [`plan`](Self::plan) runs on the host alone. It may take seconds, and acts by issuing
///   commands.
///
/// The value itself must hold no mutable state. Anything that persists goes in the associated types
/// below.
///
/// ```
/// use phalanx_engine::{State, math::Vec2};
/// use phalanx_sim::{Block, Command, Faction, SpaceWar, Stage};
///
/// /// Gains a ship a second at each of its planets.
/// struct Hive;
///
/// #[derive(State, Clone, Default)]
/// struct HiveData {
///     spawned: u32,
/// }
///
/// impl Faction for Hive {
///     const KIND: &'static str = "hive";
///     type Settings = ();
///     type Data = HiveData;
///     type Shared = ();
///     type Command = ();
///     type Memory = ();
///
///     fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut HiveData) {
///         let faction = cx.faction();
///         for planet in cx.world().planets().filter(|planet| planet.owner() == Some(faction)) {
///             let blocks = vec![Block::new("dart", 1, Vec2::ZERO)];
///             cx.request(Command::Spawn { faction, planet: planet.key(), blocks });
///             data.spawned += 1;
///         }
///     }
/// }
///
/// let game = SpaceWar::new().with_faction(Hive);
/// assert!(game.kinds().any(|kind| kind == "hive"));
/// ```
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Faction: Sized + Send + Sync + 'static {
    /// The name by which a scenario's `kind` refers to this kind of faction.
    const KIND: &'static str;

    /// The settings that packs and scenarios give each faction of this kind. Play never changes
    /// them.
    type Settings: State + Default;
    /// Synced data that each faction of this kind has.
    type Data: State + Default;
    /// Synced data on the world, which all factions of this kind share.
    type Shared: State + Default;
    /// The commands that it defines for itself.
    type Command: State;
    /// What each faction's planner remembers. It is saved, and never leaves the host.
    type Memory: Serialize + DeserializeOwned + Default;

    /// Validates the settings before a match starts.
    fn check(&self, rules: &Rules, settings: &Self::Settings) -> Result<(), Refusal> {
        Ok(())
    }

    /// Initialises one of the scenario's factions at step 0, with no limit on keys. The planets and
    /// their ships exist, but their strengths may not be up to date.
    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut Self::Data) -> Result<(), Refusal> {
        Ok(())
    }

    /// Runs once a game-second, in parallel with every other faction's stage 1.
    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut Self::Data) {}

    /// Runs next, and sees all that the first stages did.
    fn stage2(&self, cx: &mut Stage<'_, Self>, data: &mut Self::Data) {}

    /// Runs last, and sees all that the second stages did.
    fn stage3(&self, cx: &mut Stage<'_, Self>, data: &mut Self::Data) {}

    /// Whether [`on_event`](Self::on_event) is to be called for events of this kind. The answer
    /// must not depend on the event's fields.
    fn listens_to(&self, event: &GameEvent) -> bool {
        false
    }

    /// Runs at the end of a tick for each event that it listens to, oldest first. As in a stage,
    /// its changes to the world take effect when all factions have had this tick's events.
    fn on_event(&self, cx: &mut Stage<'_, Self>, data: &mut Self::Data, event: &GameEvent) {}

    /// Handles the first of the events that wait, and returns how many. The rest wait for the next
    /// tick. By default this handles all. An interpreter stops when it has spent `fuel`, which is
    /// this faction's share of [the operations](crate::limits::HOOK_OPERATIONS) for scripts.
    fn on_events(
        &self,
        cx: &mut Stage<'_, Self>,
        data: &mut Self::Data,
        events: &[GameEvent],
        fuel: u64,
    ) -> usize {
        events.iter().for_each(|event| self.on_event(cx, data, event));
        events.len()
    }

    /// How many ships, fleets, planets, wormholes and factions a command of its own creates, at
    /// most. The host grants it that many keys.
    fn keys_needed(&self, world: &World, faction: FactionKey, command: &Self::Command) -> u32 {
        0
    }

    /// Carries out a command of its own. If it returns an error, all that it did is undone.
    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut Self::Data,
        command: Self::Command,
    ) -> Result<(), Refusal> {
        Err(Refusal::invalid(format!("{} has no commands of its own", Self::KIND)))
    }

    /// Like [`keys_needed`](Self::keys_needed), for a choice.
    fn keys_for_choice(&self, world: &World, choice: &Choice) -> u32 {
        0
    }

    /// The player of the faction `player` has pressed a button on one of this faction's
    /// [panels](crate::Panel), and has paid its cost. If this returns an error, all that it did is
    /// undone and the cost is refunded.
    fn choose(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut Self::Data,
        player: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal> {
        Err(Refusal::invalid(format!("{} has no choices", Self::KIND)))
    }

    /// One cycle of a faction's planner. Factions of one kind take turns on one thread.
    fn plan(&self, cx: &mut Planning<'_, Self>, memory: &mut Self::Memory) {}

    /// Tells a player what they should know of this faction. It runs on each peer, off the sim
    /// thread, and changes nothing.
    fn notify(&self, cx: &mut Notifier<'_, Self>) {}
}
