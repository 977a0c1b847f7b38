//! All the state of a match.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::state::{Schema, migrate};
use crate::{
    CommandCtx, Game, KeyRange, Occupant, Origin, Person, Player, PlayerId, Refusal, Speed, State,
    codec,
};

/// The immutable state after a step. Any thread can read it and keep it for as long as it needs.
pub type Snapshot<G> = Arc<Frame<G>>;

/// The default input delay: the time from when a command is issued until it runs. A peer may ask
/// for a different delay.
pub const HORIZON: Duration = Duration::from_millis(400);

/// An upper bound for player ids. No match can reach it, and it is far from overflow.
pub(crate) const MAX_PLAYER_ID: u32 = 1 << 30;

/// The state of a match after one step: the game's world and the engine's own bookkeeping.
#[derive(State, Clone)]
pub struct Frame<G: Game> {
    pub(crate) step: u64,
    pub(crate) tick: u64,
    pub(crate) seed: u64,
    pub(crate) paused: bool,
    pub(crate) speed: Speed,
    pub(crate) next_key: u32,
    pub(crate) commands_run: u64,
    /// The sequence number of the last host command that has run.
    pub(crate) host_seq: u64,
    pub(crate) next_player: u32,
    pub(crate) players: BTreeMap<PlayerId, Player>,
    /// The seat that each person last had. The entry remains after they leave, and is in every
    /// save.
    pub(crate) claims: BTreeMap<Person, u16>,
    pub(crate) next_request: u64,
    /// The commands that simulation code has requested and no turn has included yet, by request id.
    pub(crate) requests: BTreeMap<u64, G::Command>,
    pub(crate) world: G::World,
}

impl<G: Game> Frame<G> {
    /// Step 0 of a new match.
    pub fn create(game: &G, setup: &G::Setup, seed: u64) -> Result<Self, Refusal> {
        let mut cx = CommandCtx::genesis(seed);
        let world = game.create(&mut cx, setup)?;
        Ok(Self { seed, next_key: cx.grant().next(), ..Self::of(world) })
    }

    /// Creates a frame around `world`, with all bookkeeping at its initial values.
    pub(crate) fn of(world: G::World) -> Self {
        Self {
            step: 0,
            tick: 0,
            seed: 0,
            paused: false,
            speed: Speed::NORMAL,
            next_key: 0,
            commands_run: 0,
            host_seq: 0,
            next_player: 0,
            players: BTreeMap::new(),
            claims: BTreeMap::new(),
            next_request: 0,
            requests: BTreeMap::new(),
            world,
        }
    }

    /// The frame as compressed bytes, for a file or a joining peer.
    pub fn pack(&self) -> Vec<u8> {
        codec::compress(&self.to_bytes())
    }

    /// Decodes and validates the output of [`pack`](Self::pack). `schema` is the frame schema that
    /// it was written with.
    pub fn unpack(game: &G, packed: &[u8], schema: &Schema) -> Result<Self, Refusal> {
        let bytes = codec::decompress(packed)?;
        let frame = Self::from_bytes(&migrate(&bytes, schema, &Self::schema())?)?;
        frame.validate(game).map(|()| frame)
    }

    /// Checks a frame that came from a file or a peer, so that stepping it cannot panic.
    pub fn validate(&self, game: &G) -> Result<(), Refusal> {
        let last_player = self.players.keys().map(|id| id.0).fold(self.next_player, u32::max);
        let counters = [self.step, self.tick, self.commands_run, self.host_seq, self.next_request];
        if counters.iter().any(|&count| count > 1 << 48) || last_player > MAX_PLAYER_ID {
            return Err(Refusal::invalid("a counter is larger than any match can reach"));
        }
        game.validate(&self.world)?;
        if self.next_key <= game.last_key(&self.world) {
            return Err(Refusal::invalid("its next entity key is already in use"));
        }
        Ok(())
    }

    /// Returns a copy that has only the [units](Game::retain_units) whose numbers, counted from 0,
    /// pass `keep`. Fails if that leaves a world which is not valid.
    pub fn with_units(
        &self,
        game: &G,
        mut keep: impl FnMut(usize) -> bool,
    ) -> Result<Self, Refusal> {
        let (mut copy, mut numbers) = (self.clone(), 0..);
        game.retain_units(&mut copy.world, &mut || numbers.next().is_some_and(&mut keep));
        copy.validate(game).map(|()| copy)
    }

    /// Calls `edit` as if it were a command from `origin` that was granted `keys` keys. This is for
    /// setting up tests: no turn records the change, so no other peer and no replay can follow it.
    pub fn edit<R>(
        &mut self,
        origin: Origin,
        keys: u32,
        edit: impl FnOnce(&mut CommandCtx, &mut G::World) -> R,
    ) -> R {
        let keys = KeyRange { first: self.next_key, count: keys };
        let mut cx = CommandCtx::new(self, origin, keys, self.commands_run as usize);
        let result = edit(&mut cx, &mut self.world);
        self.next_key = cx.grant().next();
        self.commands_run += 1;
        result
    }

    /// Admits a command and runs it at once. Like [`edit`](Self::edit), it is for tests.
    pub fn apply(&mut self, game: &G, origin: Origin, command: G::Command) -> Result<(), Refusal> {
        let admitted = game.admit(&self.world, origin, command)?;
        self.edit(origin, admitted.keys, |cx, world| game.execute(cx, world, admitted.command))
    }

    /// The game's world.
    pub fn world(&self) -> &G::World {
        &self.world
    }

    /// How many turns have run. It counts on while the game is paused.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Game time, which stops while the game is paused.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The seed that every random stream derives from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether game time is stopped.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// The game speed.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// How many commands have been carried out.
    pub fn commands_run(&self) -> u64 {
        self.commands_run
    }

    /// Who is in the match.
    pub fn players(&self) -> &BTreeMap<PlayerId, Player> {
        &self.players
    }

    /// The seat that each person last had, unless it has gone to a newcomer since they left.
    pub fn claims(&self) -> &BTreeMap<Person, u16> {
        &self.claims
    }

    /// Records a person's seat. If the seat is new to them, the claims that absent people have on
    /// it are removed, which keeps the map small.
    pub(crate) fn claim(&mut self, person: Person, seat: u16) {
        if self.claims.insert(person, seat) != Some(seat) {
            let Self { players, claims, .. } = self;
            let is_here = |who| players.values().any(|it| it.occupant == Occupant::Person(who));
            claims.retain(|&who, claimed| *claimed != seat || is_here(who));
        }
    }

    /// How many requests simulation code has made, and how many of them still wait for a turn.
    pub fn requests(&self) -> (u64, usize) {
        (self.next_request, self.requests.len())
    }

    /// The wall time from one step to the next, at the present speed.
    pub fn step_period(&self) -> Duration {
        Duration::from_secs(100) / (G::STEPS_PER_SECOND * self.speed.percent())
    }

    /// The input delay in steps: 400 ms of wall time, rounded up.
    pub fn horizon(&self) -> u64 {
        let steps_in_100_s = u64::from(G::STEPS_PER_SECOND * self.speed.percent());
        (steps_in_100_s * HORIZON.as_millis() as u64).div_ceil(100_000)
    }
}
