//! The one trait between the engine and a game.

use std::any::Any;

use crate::view_data::{Body, FIELDS, Focus, KeyDecoder, SyncPolicy, Viewer};
use crate::{Checksum, CommandCtx, Refusal, Rewind, State, TickCtx};

/// The rules of a game. The value holds code and no state: all that changes is in the world.
pub trait Game: Clone + Send + Sync + 'static {
    /// The game's name, which distinguishes its files and peers from those of other games.
    const NAME: &'static str;
    /// The version of the rules. Increase it whenever the same turns would produce a different
    /// state.
    const RULES_VERSION: u32;
    /// Steps in a second, at normal speed.
    const STEPS_PER_SECOND: u32;
    /// The sync policy of each of a body's fields, which says how accurately a [view](crate::view)
    /// reproduces that field.
    const SYNC_POLICIES: [SyncPolicy; FIELDS] = [SyncPolicy::Exact; FIELDS];

    /// The game's synced state.
    type World: State;
    /// The commands that players, planners and simulation code can issue.
    type Command: State;
    /// The settings that a new world is created from.
    type Setup;
    /// Buffers kept between ticks to save allocating. A tick must not read what an earlier one
    /// left there.
    type Scratch: Default + Send;

    /// Makes the world of step 0.
    fn create(&self, cx: &mut CommandCtx, setup: &Self::Setup) -> Result<Self::World, Refusal>;

    /// Checks a world that came from a file or a peer, so that ticking it cannot panic.
    fn validate(&self, world: &Self::World) -> Result<(), Refusal>;

    /// The highest [grantable](crate::Key::grantable) key of any entity in the world, or zero. A
    /// state from a file or a peer is rejected if it would grant that key again. Keys that are only
    /// references to entities do not count. A game whose entities have keys must implement this.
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

    /// On the host only: returns the data about this step that [`compensate`](Self::compensate) may
    /// need later.
    fn remember(&self, _world: &Self::World) -> Option<Box<dyn Any + Send + Sync>> {
        None
    }

    /// On the host only, before [`admit`](Self::admit): applies lag compensation, deciding what a
    /// command was aimed at from the state that its issuer saw. It must overwrite any result that
    /// the issuer put in the command.
    fn compensate(&self, _world: &Self::World, _past: &Rewind, _command: &mut Self::Command) {}

    /// On every peer: applies a command whole, or refuses it and changes nothing.
    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut Self::World,
        command: Self::Command,
    ) -> Result<(), Refusal>;

    /// On every peer: called when a player takes this seat. The world may not have a seat with this
    /// number.
    fn seated(&self, _world: &mut Self::World, _seat: u16) {}

    /// Moves the world on by one tick. It is not called while the game is paused.
    fn tick(
        &self,
        cx: &mut TickCtx<'_, Self>,
        world: &mut Self::World,
        scratch: &mut Self::Scratch,
    );

    /// The winner's name, if there is one. The match ends on the first step that has a winner.
    fn winner(&self, _world: &Self::World) -> Option<String> {
        None
    }

    /// The packs or mods that are loaded, for reports.
    fn mods(&self, _world: &Self::World) -> Vec<String> {
        Vec::new()
    }

    /// The name and a hash of the shape of each piece of code in this build that a match can use.
    /// Peers whose lists differ cannot play together, and are told which piece differs.
    fn content(&self) -> Vec<(String, Checksum)> {
        Vec::new()
    }

    /// Returns a copy of the world without its [bodies](Self::bodies) and without anything that is
    /// hidden from `viewer`. A small game with no hidden information does not need to implement any
    /// of the four view methods.
    fn backdrop(&self, world: &Self::World, _viewer: &Viewer) -> Self::World {
        world.clone()
    }

    /// Checks a backdrop that came from a host, so that reading it cannot panic.
    fn validate_backdrop(&self, backdrop: &Self::World) -> Result<(), Refusal> {
        self.validate(backdrop)
    }

    /// Lists the moving entities to show `viewer`, sorted by zone and key. Returns the point that
    /// the viewer is assumed to be looking at.
    fn bodies(
        &self,
        _world: &Self::World,
        _tick: u64,
        _viewer: &Viewer,
        _: &mut Vec<Body>,
    ) -> Focus {
        Focus::default()
    }

    /// Builds a world by inserting bodies into a backdrop, which may be slightly older than the
    /// bodies. The bodies come from a remote host, so invalid ones must be skipped.
    fn embody(
        &self,
        backdrop: &Self::World,
        _tick: u64,
        _: &[Body],
        _: &KeyDecoder,
    ) -> Self::World {
        backdrop.clone()
    }

    /// Calls `keep` once for each unit, in a fixed order, and removes the units for which it returns
    /// false. A hunt uses this to shrink a world to the few units that a bug needs.
    fn retain_units(&self, _world: &mut Self::World, _keep: &mut dyn FnMut() -> bool) {}

    /// Corrupts the world in the named way, to test that desyncs are detected.
    fn corrupt(&self, _world: &mut Self::World, what: &str) -> Result<(), Refusal> {
        Err(Refusal::not_found(format!("this game has no {what:?} to corrupt")))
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
    /// Admits `command`, which creates at most `keys` entities.
    pub fn new(command: C, keys: u32) -> Self {
        Self { command, keys }
    }
}
