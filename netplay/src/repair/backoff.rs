//! How soon a client may be repaired again.

use std::time::Duration;

/// The wait after a second repair. It doubles with each one after that.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(30);
/// What one client's repairs may cost, on average.
const BYTES_PER_SECOND: u64 = 128 << 10;
/// The back-off resets if a client has needed no repair for this long after its wait ended.
const RESET_AFTER: Duration = Duration::from_secs(60);
/// After this many repairs in a row, the host reports a diagnosis.
const DIAGNOSE_AFTER: u32 = 3;
/// After this many repairs in a row, the client is moved to streaming.
const STREAM_AFTER: u32 = 5;
/// How many attempts may skip the wait, either after a failure or once the client is at its last
/// step.
const MAX_IMMEDIATE_ATTEMPTS: u32 = 3;

#[derive(Default)]
pub(super) struct Backoff {
    streak: u32,
    not_before: Duration,
    /// How many attempts have failed since the last successful one.
    failures: u32,
    /// The bytes that failed attempts have cost, and that have not been charged for yet.
    unpaid_bytes: u64,
    /// How many attempts have started since the client reached its last step.
    pub(super) attempts_at_end: u32,
}

impl Backoff {
    /// Notes that an attempt starts, if one may. A client that is `at_its_end` does not wait.
    pub(super) fn start(&mut self, now: Duration, at_its_end: bool) -> Option<()> {
        let is_allowed =
            if at_its_end { self.allows_attempt_at_end() } else { now >= self.not_before };
        is_allowed.then(|| self.attempts_at_end += u32::from(at_its_end))
    }

    pub(super) fn allows_attempt_at_end(&self) -> bool {
        self.attempts_at_end < MAX_IMMEDIATE_ATTEMPTS
    }

    /// Whether patches keep failing, so that the whole state should be sent.
    pub(super) fn do_patches_fail(&self) -> bool {
        self.failures >= 2
    }

    pub(super) fn fail(&mut self, now: Duration, bytes: u64) {
        self.failures += 1;
        self.unpaid_bytes += bytes;
        if self.failures >= MAX_IMMEDIATE_ATTEMPTS {
            self.charge(now, 0);
        }
    }

    pub(super) fn succeed(&mut self, now: Duration, bytes: u64) {
        self.failures = 0;
        self.charge(now, bytes);
    }

    fn charge(&mut self, now: Duration, bytes: u64) {
        let bytes = bytes + std::mem::take(&mut self.unpaid_bytes);
        self.streak = if now > self.not_before + RESET_AFTER { 1 } else { self.streak + 1 };
        let doubled =
            self.streak.checked_sub(2).map(|doublings| FIRST_WAIT * (1 << doublings.min(8)));
        let paid_off = Duration::from_millis(bytes * 1000 / BYTES_PER_SECOND);
        self.not_before = now + doubled.unwrap_or_default().min(MAX_WAIT).max(paid_off);
    }

    pub(super) fn keeps_diverging(&self, now: Duration) -> bool {
        self.streak >= STREAM_AFTER && now <= self.not_before + RESET_AFTER
    }

    pub(super) fn is_diagnosis_due(&self) -> bool {
        self.streak >= DIAGNOSE_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit_cover_the_bytes_and_reset_later() {
        let mut backoff = Backoff::default();
        let mut wait = |after_s: u64, bytes: u64| {
            let now = backoff.not_before + Duration::from_secs(after_s);
            backoff.charge(now, bytes);
            (backoff.not_before - now).as_secs()
        };
        assert_eq!([0; 9].map(|_| wait(0, 100)), [0, 1, 2, 4, 8, 16, 30, 30, 30]);
        assert_eq!(wait(0, 100 * BYTES_PER_SECOND), 100);
        assert_eq!(wait(61, 100), 0);
    }
}
