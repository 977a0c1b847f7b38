//! The one trait between the engine and a game.

use std::any::Any;

use crate::view::{Body, FIELDS, Focus, Names, SyncPolicy, Viewer};
use crate::{Checksum, CommandCtx, Refusal, Rewind, State, TickCtx};

/// The rules of a game. The value holds code and no state: all that changes is in the world.
pub trait Game: Clone + Send + Sync + 'static {
    /// Tells this game's files and peers from another's.
    const NAME: &'static str;
    /// Raise it whenever the same turns would give another state.
    const RULES_VERSION: u32;
    /// Steps in a second, at normal speed.
    const STEPS_PER_SECOND: u32;
    /// How closely a [view](crate::view) follows each of a body's fields.
    const CARES: [SyncPolicy; FIELDS] = [SyncPolicy::Exact; FIELDS];

    /// All that is synced.
    type World: State;
    /// What players, planners and requests ask for.
    type Command: State;
    /// What a new world is made from.
    type Setup;
    /// Buffers kept between ticks to save allocating. A tick must not read what an earlier one
    /// left there.
    type Scratch: Default + Send;

    /// Makes the world of step 0.
    fn create(&self, cx: &mut CommandCtx, setup: &Self::Setup) -> Result<Self::World, Refusal>;

    /// Checks a world that came from a file or a peer, so that ticking it cannot panic.
    fn validate(&self, world: &Self::World) -> Result<(), Refusal>;

    /// The highest [grantable](crate::Key::grantable) key that a thing in the world has, or zero. A
    /// state from outside is refused if it would grant that key again. Keys that only refer to
    /// things do not count. A game whose things have keys must give this.
    fn last_key(&self, _world: &Self::World) -> u32 {
        0
    }

    /// The names of the seats that players can take, in order.
    fn seats(&self, world: &Self::World) -> Vec<String>;

    /// The team of a seat, if it is on one. Seats on one team are allies.
    fn team(&self, _world: &Self::World, _seat: u16) -> Option<String> {
        None
    }

    /// Whether a seat has lost, while the match goes on. Its players can then no longer pause or
    /// set the speed for those who are still playing, and can move only to an ally's seat.
    fn is_defeated(&self, _world: &Self::World, _seat: u16) -> bool {
        false
    }

    /// On the host only: checks a command before it enters a turn, may rewrite it, and counts
    /// the keys that it needs.
    fn admit(
        &self,
        world: &Self::World,
        origin: Origin,
        command: Self::Command,
    ) -> Result<Admitted<Self::Command>, Refusal>;

    /// On the host only: what [`compensate`](Self::compensate) may later need to know of this step.
    fn remember(&self, _world: &Self::World) -> Option<Box<dyn Any + Send + Sync>> {
        None
    }

    /// On the host only, before [`admit`](Self::admit): settles what a command was aimed at, by what
    /// its issuer was seeing. It must overwrite whatever they claim of the result.
    fn compensate(&self, _world: &Self::World, _past: &Rewind, _command: &mut Self::Command) {}

    /// On every peer: applies a command whole, or refuses it and changes nothing.
    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut Self::World,
        command: Self::Command,
    ) -> Result<(), Refusal>;

    /// On every peer: a player has taken this seat, which may have no name in the world.
    fn seated(&self, _world: &mut Self::World, _seat: u16) {}

    /// Moves the world on by one tick. It is not called while the game is paused.
    fn tick(
        &self,
        cx: &mut TickCtx<'_, Self>,
        world: &mut Self::World,
        scratch: &mut Self::Scratch,
    );

    /// Who has won. The match ends on the step that gives a name.
    fn winner(&self, _world: &Self::World) -> Option<String> {
        None
    }

    /// The packs or mods that are loaded, for reports.
    fn mods(&self, _world: &Self::World) -> Vec<String> {
        Vec::new()
    }

    /// The code in this build that a match can call on, each piece with its name and a hash of
    /// its shape. Peers whose lists differ cannot play together, and are told which piece it is.
    fn content(&self) -> Vec<(String, Checksum)> {
        Vec::new()
    }

    /// The world without its [bodies](Self::bodies), and without all that is secret from `viewer`.
    /// A game that is small and has no secrets need give none of the four methods for views.
    fn backdrop(&self, world: &Self::World, _viewer: &Viewer) -> Self::World {
        world.clone()
    }

    /// Checks a backdrop that came from a host, so that reading it cannot panic.
    fn validate_backdrop(&self, backdrop: &Self::World) -> Result<(), Refusal> {
        self.validate(backdrop)
    }

    /// Lists the moving things to show `viewer`, in order of zone and key. Returns where they are
    /// taken to be looking.
    fn bodies(
        &self,
        _world: &Self::World,
        _tick: u64,
        _viewer: &Viewer,
        _: &mut Vec<Body>,
    ) -> Focus {
        Focus::default()
    }

    /// Puts bodies into a backdrop, which may be a little older than they are. They come from a
    /// host, so any that make no sense must be left out.
    fn embody(&self, backdrop: &Self::World, _tick: u64, _: &[Body], _: &Names) -> Self::World {
        backdrop.clone()
    }

    /// Alters the world in the named way, to prove that a desync is noticed.
    fn corrupt(&self, _world: &mut Self::World, what: &str) -> Result<(), Refusal> {
        Err(Refusal::new(format!("this game has no {what:?} to corrupt")))
    }
}

/// On whose behalf a command runs. It is the same on every peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A player in this seat, who is not trusted.
    Seat(u16),
    /// One of the host's planners.
    Planner,
    /// The simulation itself, through a request or while the world is made.
    Simulation,
}

/// A command that may enter a turn.
#[derive(Debug)]
pub struct Admitted<C> {
    pub(crate) command: C,
    pub(crate) keys: u32,
}

impl<C> Admitted<C> {
    /// Admits `command`, which creates at most `keys` things.
    pub fn new(command: C, keys: u32) -> Self {
        Self { command, keys }
    }
}
