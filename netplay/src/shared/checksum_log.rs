//! A peer's checksums of its latest steps.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use super::turn_log::MAX_STEPS;

#[derive(Clone)]
pub(crate) struct ChecksumLog {
    first: u64,
    checksums: VecDeque<Checksum>,
}

impl ChecksumLog {
    pub(crate) fn new(step: u64, checksum: Checksum) -> Self {
        Self { first: step, checksums: [checksum].into() }
    }

    /// The oldest step that is still held.
    pub(crate) fn first(&self) -> u64 {
        self.first
    }

    /// Adds the checksum of the next step.
    pub(crate) fn push(&mut self, checksum: Checksum) {
        if self.checksums.len() > MAX_STEPS {
            self.checksums.pop_front();
            self.first += 1;
        }
        self.checksums.push_back(checksum);
    }

    /// The checksums of the steps from `first` to `last` that are still held.
    pub(crate) fn between(&self, first: u64, last: u64) -> Vec<Checksum> {
        (first.max(self.first)..=last).map_while(|step| self.get(step)).collect()
    }

    /// Makes the log end on step `last`, with these checksums. They must cover any steps that this
    /// adds.
    pub(crate) fn rewrite(&mut self, last: u64, checksums: &[Checksum]) {
        self.first = self.first.min(last + 1);
        self.checksums.resize((last + 1 - self.first) as usize, Checksum(0));
        let pairs = self.checksums.iter_mut().rev().zip(checksums.iter().rev());
        pairs.for_each(|(old, new)| *old = *new);
    }

    pub(crate) fn get(&self, step: u64) -> Option<Checksum> {
        self.checksums.get(usize::try_from(step.checked_sub(self.first)?).ok()?).copied()
    }
}
