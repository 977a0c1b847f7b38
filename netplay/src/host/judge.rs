//! Comparing the clients' checksums with the host's.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use crate::message::Verdict;

/// How many steps a client may be behind.
const MAX_ROOTS: usize = 32_768;

/// The host's checksums of its latest steps.
pub(super) struct Roots {
    first: u64,
    roots: VecDeque<Checksum>,
}

impl Roots {
    pub(super) fn new(step: u64, root: Checksum) -> Self {
        Self { first: step, roots: [root].into() }
    }

    /// Adds the next step's.
    pub(super) fn push(&mut self, root: Checksum) {
        if self.roots.len() == MAX_ROOTS {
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
    first: u64,
    next: u64,
    agrees: bool,
}

impl Judge {
    /// For a client that is sent the state of this step.
    pub(super) fn new(step: u64) -> Self {
        Self { first: step, next: step, agrees: true }
    }

    /// Takes a report. They come one for each step, in order.
    pub(super) fn report(
        &mut self,
        roots: &Roots,
        step: u64,
        actual: Checksum,
    ) -> Result<Verdict, String> {
        let expected = roots.get(step).filter(|_| step == self.next);
        let expected = expected.ok_or_else(|| format!("it reported step {step} out of turn"))?;
        if !self.is_ready() && actual != expected {
            return Err("it did not load the state that it was sent".to_owned());
        }
        self.next += 1;
        self.agrees = actual == expected;
        Ok(Verdict { step, expected, actual })
    }

    /// The client has gone back to a patched step, and reports again from that one on.
    pub(super) fn rewind(&mut self, step: u64) {
        self.next = self.next.min(step);
    }

    /// Whether the client's next report can still be judged.
    pub(super) fn check(&self, roots: &Roots) -> Result<(), String> {
        if self.next < roots.first {
            return Err(format!("it fell more than {MAX_ROOTS} steps behind"));
        }
        Ok(())
    }

    pub(super) fn is_ready(&self) -> bool {
        self.has_judged(self.first)
    }

    pub(super) fn has_judged(&self, step: u64) -> bool {
        self.next > step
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
