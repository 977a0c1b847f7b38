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

    fn get(&self, step: u64) -> Option<Checksum> {
        self.roots.get(usize::try_from(step.checked_sub(self.first)?).ok()?).copied()
    }
}

/// Follows one client's reports.
pub(super) struct Judge {
    first: u64,
    next: u64,
    desynced: bool,
}

impl Judge {
    /// For a client that is sent the state of this step.
    pub(super) fn new(step: u64) -> Self {
        Self { first: step, next: step, desynced: false }
    }

    /// Takes a report, and gives a verdict if it opens or closes an episode.
    pub(super) fn report(
        &mut self,
        roots: &Roots,
        step: u64,
        actual: Checksum,
    ) -> Result<Option<Verdict>, String> {
        let expected = roots.get(step).filter(|_| step == self.next);
        let expected = expected.ok_or_else(|| format!("it reported step {step} out of turn"))?;
        self.next += 1;
        let verdict = Verdict { step, expected, actual };
        let was_desynced = std::mem::replace(&mut self.desynced, verdict.is_desync());
        Ok((self.desynced != was_desynced).then_some(verdict))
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

    pub(super) fn is_desynced(&self) -> bool {
        self.desynced
    }
}
