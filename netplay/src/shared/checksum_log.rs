//! The host's checksums of its latest steps.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use super::turn_log::MAX_STEPS;

pub(crate) struct ChecksumLog {
    first: u64,
    checksums: VecDeque<Checksum>,
}

impl ChecksumLog {
    pub(crate) fn new(step: u64, checksum: Checksum) -> Self {
        Self { first: step, checksums: [checksum].into() }
    }

    /// A log of consecutive steps, unless there are none.
    pub(crate) fn of(mut steps: impl Iterator<Item = (u64, Checksum)>) -> Option<Self> {
        let mut checksums = steps.next().map(|(step, checksum)| Self::new(step, checksum))?;
        steps.for_each(|(_, checksum)| checksums.push(checksum));
        Some(checksums)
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

    /// Replaces the checksums from `first` on.
    pub(crate) fn rewrite(&mut self, first: u64, checksums: &[Checksum]) {
        let held = (self.first..).zip(&mut self.checksums).filter(|(step, _)| *step >= first);
        held.for_each(|(step, checksum)| *checksum = checksums[(step - first) as usize]);
    }

    pub(crate) fn get(&self, step: u64) -> Option<Checksum> {
        self.checksums.get(usize::try_from(step.checked_sub(self.first)?).ok()?).copied()
    }
}
