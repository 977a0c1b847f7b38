//! The contexts that are passed to simulation code. Only the engine creates them. None of them lets
//! the code find out whether it runs on the host, read a clock, or issue a command directly.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::tick_info::TickInfo;
use super::{Jobs, Kernels, Scope, Trace, Workers};
use crate::{Frame, Game, Grant, Key, KeyRange, Origin, SimRng, State};

/// The most requests that may wait for a turn. Later ones are dropped, identically on every peer.
const MAX_REQUESTS: usize = 4096;

/// The context of one running command.
#[derive(Debug)]
pub struct CommandCtx {
    step: u64,
    tick: u64,
    origin: Origin,
    grant: Grant,
    rng: SimRng,
}

impl CommandCtx {
    pub(crate) fn new<G: Game>(
        frame: &Frame<G>,
        origin: Origin,
        keys: KeyRange,
        index: usize,
    ) -> Self {
        let rng = SimRng::new(frame.seed, frame.step, "command", index as u64);
        Self { step: frame.step, tick: frame.tick, origin, grant: Grant::new(keys), rng }
    }

    pub(crate) fn genesis(seed: u64) -> Self {
        let grant = Grant::new(KeyRange { first: 1, count: u32::MAX });
        let rng = SimRng::new(seed, 0, "create", 0);
        Self { step: 0, tick: 0, origin: Origin::Simulation, grant, rng }
    }

    /// Game time.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The current step, for logs. Timers should use the tick.
    #[inline]
    pub fn step(&self) -> u64 {
        self.step
    }

    /// On whose behalf the command runs.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The keys that the host granted to this command.
    #[inline]
    pub fn grant(&mut self) -> &mut Grant {
        &mut self.grant
    }

    /// This command's own random stream.
    #[inline]
    pub fn rng(&mut self) -> &mut SimRng {
        &mut self.rng
    }
}

pub(super) fn tick<G: Game>(
    game: &G,
    frame: &mut Frame<G>,
    scratch: &mut G::Scratch,
    workers: &Workers,
    trace: &Trace<'_>,
) {
    frame.tick += 1;
    let Frame { seed, step, tick, requests, next_request, world, .. } = frame;
    let tick_info = TickInfo { seed: *seed, step: *step, tick: *tick };
    game.tick(&mut TickCtx { tick_info, workers, trace, requests, next_request }, world, scratch);
}

/// The context of a tick: game time, random streams, and the ways to work in parallel.
///
/// Each parallel method gives a task only shared references and the task's own item, and returns
/// results in item order, so the outcome does not depend on the number of threads.
pub struct TickCtx<'a, G: Game> {
    tick_info: TickInfo,
    workers: &'a Workers,
    trace: &'a Trace<'a>,
    requests: &'a mut BTreeMap<u64, G::Command>,
    next_request: &'a mut u64,
}

impl<G: Game> TickCtx<'_, G> {
    /// Game time. The first tick is 1.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick_info.tick
    }

    /// The random stream of this step for a purpose and a key.
    pub fn rng(&self, name: &str, key: u64) -> SimRng {
        self.tick_info.rng(name, key)
    }

    /// Runs `work` on this thread, as part of the phase that `phalanx bench` reports under `name`.
    pub fn phase<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        self.workers.timed(name, work)
    }

    /// Runs the phase `name` on each item in parallel.
    pub fn each<T: Send, R: Send>(
        &self,
        name: &'static str,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        self.fork(items, |item| self.phase(name, || work(item)))
    }

    /// Like [`each`](Self::each), for work that is made of phases of its own.
    pub fn fork<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        self.workers.map(items.into_iter(), work)
    }

    /// Runs two pieces of work in parallel.
    pub fn both<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        self.workers.join(first, second)
    }

    /// The vector instructions to use. It differs between peers, so no result may depend on it.
    pub fn kernels(&self) -> Kernels {
        self.workers.kernels()
    }

    /// Runs `work`, and attributes its changes to `writer` when a desync is being traced.
    ///
    /// If the name varies, for example with a player's name, end it with a part in parentheses that
    /// does not. A hunt groups desyncs by that part.
    pub fn write<R>(
        &self,
        writer: impl Display,
        world: &mut G::World,
        work: impl FnOnce(&mut G::World) -> R,
    ) -> R {
        self.trace.writing(writer, Scope::World, world, work)
    }

    /// Like [`write`](Self::write), for one entity in the world.
    pub fn write_part<K, T: State, R>(
        &self,
        writer: impl Display,
        key: Key<K>,
        part: &mut T,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        self.trace.writing(writer, Scope::Keyed(key.number()), part, work)
    }

    /// Starts a set of planning jobs that all read `input`.
    pub fn jobs<'j, I: Sync>(&'j self, input: &'j I) -> Jobs<'j, I> {
        Jobs::new(self.tick_info, self.workers, input)
    }

    /// Runs a stage on each item in parallel. Each item is paired with the key that its random
    /// stream derives from. The items' requests are queued in item order.
    pub fn stage<T: Send, R: Send>(
        &mut self,
        name: &'static str,
        items: impl IntoIterator<Item = (u64, T)>,
        work: impl Fn(&mut StageCtx<G::Command>, T) -> R + Sync,
    ) -> Vec<R> {
        let tick_info = self.tick_info;
        let done = self.each(name, items, |(key, item)| {
            let rng = tick_info.rng(name, key);
            let mut cx =
                StageCtx { step: tick_info.step, tick: tick_info.tick, rng, requests: Vec::new() };
            (work(&mut cx, item), cx.requests)
        });
        let mut results = Vec::with_capacity(done.len());
        for (result, requests) in done {
            results.push(result);
            requests.into_iter().for_each(|command| self.request(command));
        }
        results
    }

    /// Asks for a command from outside a stage, as [`StageCtx::request`] does within one.
    pub fn request(&mut self, command: G::Command) {
        if self.requests.len() < MAX_REQUESTS {
            self.requests.insert(*self.next_request, command);
            *self.next_request += 1;
        }
    }
}

/// The context of one item in a stage, where `C` is the game's command.
#[derive(Debug)]
pub struct StageCtx<C> {
    step: u64,
    tick: u64,
    rng: SimRng,
    requests: Vec<C>,
}

impl<C> StageCtx<C> {
    /// Game time.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The current step, for logs. Timers should use the tick.
    #[inline]
    pub fn step(&self) -> u64 {
        self.step
    }

    /// This item's own random stream.
    #[inline]
    pub fn rng(&mut self) -> &mut SimRng {
        &mut self.rng
    }

    /// Requests a command. The request becomes part of the synced state, and the host turns it into
    /// exactly one command, even though every peer made it.
    pub fn request(&mut self, command: C) {
        if self.requests.len() < MAX_REQUESTS {
            self.requests.push(command);
        }
    }
}
