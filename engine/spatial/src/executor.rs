//! The threads and the vector instructions that spatial work runs on.

use phalanx_engine::{Game, JobCtx, Kernels, TickCtx};

/// Runs the parallel parts of a [`Grid`](crate::Grid) or a [`Separation`](crate::Separation).
///
/// In a game, pass the [`TickCtx`] or the [`JobCtx`]. Elsewhere, pass [`SingleThread`].
pub trait Executor: Sync {
    /// The vector instructions that kernels may use.
    fn kernels(&self) -> Kernels;

    /// Calls `work` once for each item, in any order and on any thread.
    fn for_each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync);

    /// Runs `work`, which a profiler may report under this name.
    fn phase(&self, _name: &'static str, work: impl FnOnce()) {
        work();
    }
}

/// Runs everything on the calling thread, with these vector instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct SingleThread(pub Kernels);

impl Executor for SingleThread {
    fn kernels(&self) -> Kernels {
        self.0
    }

    fn for_each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        items.for_each(work);
    }
}

impl<G: Game> Executor for TickCtx<'_, G> {
    fn kernels(&self) -> Kernels {
        TickCtx::kernels(self)
    }

    fn for_each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        self.fork(items, work);
    }

    fn phase(&self, name: &'static str, work: impl FnOnce()) {
        TickCtx::phase(self, name, work);
    }
}

impl Executor for JobCtx<'_> {
    #[inline]
    fn kernels(&self) -> Kernels {
        JobCtx::kernels(self)
    }

    fn for_each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        self.each(items, work);
    }
}
