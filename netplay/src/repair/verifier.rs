//! Comparing one client's checksums with the host's.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use super::message::Comparison;
use crate::shared::ChecksumLog;

pub(super) struct ChecksumVerifier {
    next: u64,
    has_reported: bool,
    /// Whether the first report is of a state that the host has just sent.
    is_loading: bool,
    /// Reports wait here while the host checks its own state.
    pending: VecDeque<(u64, Checksum)>,
    last_compared: Option<(u64, Checksum)>,
}

impl ChecksumVerifier {
    /// For a client whose reports start with this step.
    pub(super) fn new(step: u64, is_loading: bool) -> Self {
        let (pending, last_compared) = Default::default();
        Self { next: step, has_reported: false, is_loading, pending, last_compared }
    }

    /// Takes a report. They come one for each step, in order.
    pub(super) fn report(
        &mut self,
        checksums: &ChecksumLog,
        step: u64,
        actual: Checksum,
    ) -> Result<(), String> {
        let expected = checksums.get(step);
        if step != self.next || expected.is_none() && step >= checksums.first() {
            return Err(format!("it reported step {step} out of order"));
        }
        if self.is_loading && !self.has_reported() && expected.is_some_and(|it| it != actual) {
            return Err("it did not load the state that it was sent".to_owned());
        }
        (self.next, self.has_reported) = (step + 1, true);
        self.pending.extend(expected.map(|_| (step, actual)));
        Ok(())
    }

    /// Compares the oldest pending report. One whose step the host no longer holds is dropped.
    pub(super) fn next_comparison(&mut self, checksums: &ChecksumLog) -> Option<Comparison> {
        loop {
            let &(step, actual) = self.pending.front()?;
            match checksums.get(step) {
                Some(expected) => return Some(Comparison { step, expected, actual }),
                None => self.pending.pop_front(),
            };
        }
    }

    /// Notes that the host has acted on that comparison.
    pub(super) fn accept(&mut self) {
        self.last_compared = self.pending.pop_front();
    }

    /// The host's checksums have changed from this step on, so the last report is compared again.
    pub(super) fn reconsider(&mut self, first_changed: u64) {
        self.is_loading = false;
        if let Some(report) = self.last_compared.take_if(|(step, _)| *step >= first_changed) {
            self.pending.push_front(report);
        }
    }

    /// The client has gone back to a patched step, and reports again from that one on.
    pub(super) fn rewind(&mut self, step: u64) {
        (self.next, self.last_compared) = (self.next.min(step), None);
        self.pending.clear();
    }

    /// Whether there has been a report.
    pub(super) fn has_reported(&self) -> bool {
        self.has_reported
    }

    pub(super) fn has_verified(&self, step: u64) -> bool {
        self.has_reported && self.next > step && self.pending.is_empty()
    }

    /// The last step reported.
    pub(super) fn last(&self) -> u64 {
        self.next.saturating_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_must_come_in_order_and_the_last_is_compared_again_after_a_host_repair() {
        let mut log = ChecksumLog::new(1, Checksum(1));
        [2, 3].map(Checksum).into_iter().for_each(|checksum| log.push(checksum));
        let mut verifier = ChecksumVerifier::new(1, false);
        assert!(verifier.report(&log, 2, Checksum(2)).is_err());
        verifier.report(&log, 1, Checksum(1)).unwrap();
        assert!(!verifier.has_verified(1));
        assert!(!verifier.next_comparison(&log).unwrap().is_desync());
        verifier.accept();
        assert!(verifier.has_verified(1));

        log.rewrite(3, &[7, 8, 9].map(Checksum));
        verifier.reconsider(1);
        assert!(verifier.next_comparison(&log).unwrap().is_desync());
    }
}
