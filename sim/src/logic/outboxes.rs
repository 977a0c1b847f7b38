//! Buffers in which parallel tasks record their effects on other rows.

use phalanx_engine::TickCtx;

use crate::SpaceWar;

/// One outbox for each task of a phase. They are kept between ticks to reuse their allocations.
#[derive(Default)]
pub(super) struct Outboxes<T>(Vec<CacheAligned<T>>);

/// Aligns a value to its own cache lines, to avoid false sharing between threads.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct CacheAligned<T>(pub(super) T);

pub(super) trait Outbox: Default + Send {
    fn clear(&mut self);
}

impl<T: Send> Outbox for Vec<T> {
    fn clear(&mut self) {
        Vec::clear(self);
    }
}

impl<T: Outbox> Outboxes<T> {
    /// Runs the phase `name` on each task in parallel, each with an empty outbox, and returns the
    /// outboxes in task order.
    pub(super) fn fill<Task: Send>(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        name: &'static str,
        tasks: impl ExactSizeIterator<Item = Task>,
        work: impl Fn(Task, &mut T) + Sync,
    ) -> &[CacheAligned<T>] {
        self.fill_counted(cx, name, (tasks.len(), tasks), work)
    }

    /// Like [`fill`](Self::fill), for an iterator of tasks that does not know its length.
    pub(super) fn fill_counted<Task: Send>(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        name: &'static str,
        (count, tasks): (usize, impl Iterator<Item = Task>),
        work: impl Fn(Task, &mut T) + Sync,
    ) -> &[CacheAligned<T>] {
        self.0.resize_with(count.max(self.0.len()), CacheAligned::default);
        cx.each(name, tasks.zip(&mut self.0), |(task, CacheAligned(outbox))| {
            outbox.clear();
            work(task, outbox);
        });
        &self.0[..count]
    }
}
