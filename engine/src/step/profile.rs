//! Timing of the phases of a step.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The timing of one task in a phase.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The phase.
    pub name: &'static str,
    /// Which of the workers ran it, from 0.
    pub thread: usize,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub time: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Profile(Mutex<Timings>);

#[derive(Debug, Default)]
pub(super) struct Timings {
    /// In order of first use.
    pub(super) totals: Vec<(&'static str, Duration)>,
    /// `None` unless tracing is on.
    pub(super) spans: Option<Vec<Span>>,
    pub(super) critical_path: Duration,
}

impl Profile {
    pub(super) fn timings(&self) -> MutexGuard<'_, Timings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, name: &'static str, start: Instant) {
        let (time, thread) = (start.elapsed(), rayon::current_thread_index().unwrap_or(0));
        let Timings { totals, spans, .. } = &mut *self.timings();
        match totals.iter_mut().find(|phase| phase.0 == name) {
            Some(phase) => phase.1 += time,
            None => totals.push((name, time)),
        }
        spans.iter_mut().for_each(|spans| spans.push(Span { name, thread, start, time }));
    }
}
