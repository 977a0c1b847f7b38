//! Comparing the clients' checksums with the host's.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use crate::message::Verdict;
use crate::turn_log::MAX_STEPS;

/// The host's checksums of its latest steps.
pub(super) struct Roots {
    first: u64,
    roots: VecDeque<Checksum>,
}

impl Roots {
    pub(super) fn new(step: u64, root: Checksum) -> Self {
        Self { first: step, roots: [root].into() }
    }

    /// Of steps that follow each other, if there are any.
    pub(super) fn of(mut steps: impl Iterator<Item = (u64, Checksum)>) -> Option<Self> {
        let mut roots = steps.next().map(|(step, root)| Self::new(step, root))?;
        steps.for_each(|(_, root)| roots.push(root));
        Some(roots)
    }

    /// Adds the next step's.
    pub(super) fn push(&mut self, root: Checksum) {
        if self.roots.len() > MAX_STEPS {
            self.roots.pop_front();
            self.first += 1;
        }
        self.roots.push_back(root);
    }

    /// Those of the steps from `first` to `last` that are still held.
    pub(super) fn between(&self, first: u64, last: u64) -> Vec<Checksum> {
        (first.max(self.first)..=last).map_while(|step| self.get(step)).collect()
    }

    fn get(&self, step: u64) -> Option<Checksum> {
        self.roots.get(usize::try_from(step.checked_sub(self.first)?).ok()?).copied()
    }
}

/// Follows one client's reports.
pub(super) struct Judge {
    next: u64,
    has_reported: bool,
    /// Whether the first report is of a state that the host has just sent.
    is_loading: bool,
    agrees: bool,
}

impl Judge {
    /// For a client whose reports start with this step.
    pub(super) fn new(step: u64, is_loading: bool) -> Self {
        Self { next: step, has_reported: false, is_loading, agrees: true }
    }

    /// Takes a report. They come one for each step, in order. One from before the host's own
    /// memory has no verdict.
    pub(super) fn report(
        &mut self,
        roots: &Roots,
        step: u64,
        actual: Checksum,
    ) -> Result<Option<Verdict>, String> {
        let expected = roots.get(step);
        if step != self.next || expected.is_none() && step >= roots.first {
            return Err(format!("it reported step {step} out of turn"));
        }
        self.agrees = expected.map_or(self.agrees, |expected| actual == expected);
        if self.is_loading && !self.is_ready() && !self.agrees {
            return Err("it did not load the state that it was sent".to_owned());
        }
        (self.next, self.has_reported) = (step + 1, true);
        Ok(expected.map(|expected| Verdict { step, expected, actual }))
    }

    /// The client has gone back to a patched step, and reports again from that one on.
    pub(super) fn rewind(&mut self, step: u64) {
        self.next = self.next.min(step);
    }

    /// Whether there has been a report.
    pub(super) fn is_ready(&self) -> bool {
        self.has_reported
    }

    pub(super) fn has_judged(&self, step: u64) -> bool {
        self.has_reported && self.next > step
    }

    /// The last step reported.
    pub(super) fn last(&self) -> u64 {
        self.next.saturating_sub(1)
    }

    /// Whether that report differed.
    pub(super) fn is_desynced(&self) -> bool {
        !self.agrees
    }
}
