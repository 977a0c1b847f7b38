//! Where parallel tasks leave what they do to other rows.

use phalanx_engine::TickCtx;

use crate::SpaceWar;

/// One for each task of a phase. They last from tick to tick, so that their memory does.
#[derive(Default)]
pub(super) struct Outboxes<T>(Vec<Apart<T>>);

/// On cache lines of its own, so that threads which fill neighbours do not slow each other.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Apart<T>(pub(super) T);

pub(super) trait Outbox: Default + Send {
    fn clear(&mut self);
}

impl<T: Send> Outbox for Vec<T> {
    fn clear(&mut self) {
        Vec::clear(self);
    }
}

impl<T: Outbox> Outboxes<T> {
    /// Runs the phase `name` on each task in parallel, with an empty outbox, and returns those in
    /// the order of the tasks.
    pub(super) fn fill<Task: Send>(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        name: &'static str,
        tasks: impl ExactSizeIterator<Item = Task>,
        work: impl Fn(Task, &mut T) + Sync,
    ) -> &[Apart<T>] {
        self.fill_counted(cx, name, (tasks.len(), tasks), work)
    }

    /// The same, for tasks that do not know how many they are.
    pub(super) fn fill_counted<Task: Send>(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        name: &'static str,
        (count, tasks): (usize, impl Iterator<Item = Task>),
        work: impl Fn(Task, &mut T) + Sync,
    ) -> &[Apart<T>] {
        self.0.resize_with(count.max(self.0.len()), Apart::default);
        cx.each(name, tasks.zip(&mut self.0), |(task, Apart(outbox))| {
            outbox.clear();
            work(task, outbox);
        });
        &self.0[..count]
    }
}
