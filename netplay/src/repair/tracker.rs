//! What the host knows of one client's desyncs, and what it decides to do about them.
//!
//! An *episode* of desync opens with a checksum report that differs. It closes once the client has
//! been patched and its later checksums agree, so a fault that comes straight back is still one
//! episode.

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_engine::files::Build;

use super::attempt::PatchAttempt;
use super::backoff::Backoff;
use super::message::Comparison;
use super::report::DesyncReport;

/// The most desync reports that one peer can cause in a match.
pub(super) const MAX_REPORTS: u32 = 8;
/// How many attempts may skip the back-off, either after a failure or once the client is at its
/// last step.
const MAX_IMMEDIATE_ATTEMPTS: u32 = 3;

pub(super) struct RepairTracker<G: Game> {
    pub(super) build: Build,
    /// Whether both ends allow repairs. If not, an attempt only gathers a report's evidence.
    pub(super) repairs: bool,
    pub(super) report: Option<DesyncReport<G>>,
    pub(super) attempt: Option<PatchAttempt>,
    /// The first field that differed in the latest comparison.
    pub(super) first_differing_field: Option<String>,
    /// The last step on which the client agreed with the host.
    pub(super) agreed: Option<u64>,
    episode: Option<Episode>,
    /// The first step that is still wrong in the client's recording, because an episode was dropped
    /// before its repair.
    first_unrepaired: Option<u64>,
    backoff: Backoff,
    rounds: u32,
    reports: u32,
    /// How many attempts have failed since the last successful one.
    failures: u32,
    /// The bytes that failed attempts have cost, and that the back-off has not been charged for
    /// yet.
    unpaid_bytes: u64,
    last_attempts: u32,
    diagnosed: bool,
}

struct Episode {
    /// The first step that has differed since the last patch.
    bad_since: Option<u64>,
    /// The step whose report must agree for the episode to close.
    must_agree_at: u64,
    attempts: u32,
}

/// How a checksum report has changed the episode.
pub(super) enum Change {
    Opened { with_report: bool },
    Closed,
}

/// An attempt that is due.
pub(super) struct Plan {
    pub(super) round: u32,
    pub(super) bad_since: u64,
    /// The first step whose checksum the client's recording needs.
    pub(super) rewrite_from: u64,
    /// Whether to pin the step `bad_since`, if the host still holds it. Only the first attempt
    /// does, since later ones gain nothing by going back.
    pub(super) go_back: bool,
    /// Whether to send the whole state, because patches have kept failing.
    pub(super) is_full_state: bool,
}

impl<G: Game> RepairTracker<G> {
    pub(super) fn new(build: Build) -> Self {
        Self {
            build,
            repairs: true,
            report: None,
            attempt: None,
            first_differing_field: None,
            agreed: None,
            episode: None,
            first_unrepaired: None,
            backoff: Backoff::default(),
            rounds: 0,
            reports: 0,
            failures: 0,
            unpaid_bytes: 0,
            last_attempts: 0,
            diagnosed: false,
        }
    }

    /// Drops the episode, because the client's reports are to start again. Returns its report.
    pub(super) fn drop_episode(&mut self) -> Option<DesyncReport<G>> {
        self.first_unrepaired = self.first_unrepaired.or(self.bad_since());
        (self.episode, self.attempt, self.last_attempts) = (None, None, 0);
        self.report.take()
    }

    /// Forgets the desyncs of an earlier match.
    pub(super) fn reset(&mut self) {
        *self =
            Self { repairs: self.repairs, rounds: self.rounds, ..Self::new(self.build.clone()) };
    }

    /// A number that no earlier attempt or transfer to this client has had.
    pub(super) fn next_round(&mut self) -> u32 {
        self.rounds += 1;
        self.rounds
    }

    pub(super) fn note(&mut self, comparison: Comparison) -> Option<Change> {
        let step = comparison.step;
        match &mut self.episode {
            None if comparison.is_desync() => {
                self.episode =
                    Some(Episode { bad_since: Some(step), must_agree_at: 0, attempts: 0 });
                self.reports += 1;
                let with_report = self.reports <= MAX_REPORTS && !self.diagnosed;
                return Some(Change::Opened { with_report });
            }
            Some(episode) if comparison.is_desync() => drop(episode.bad_since.get_or_insert(step)),
            // A fault that disappears by itself is still patched, which corrects the recording.
            Some(episode)
                if self.repairs
                    && (episode.bad_since.is_some() || step < episode.must_agree_at) => {}
            Some(_) if self.attempt.is_none() && self.report.is_none() => {
                self.episode = None;
                return Some(Change::Closed);
            }
            Some(_) | None => {}
        }
        None
    }

    /// Whether a client that is at its last step must wait for an attempt before it can leave.
    pub(super) fn holds_client(&self) -> bool {
        self.attempt.is_some()
            || self.bad_since().is_some() && self.last_attempts < MAX_IMMEDIATE_ATTEMPTS
    }

    /// The next attempt, if it is due. For a client that is `at_its_end` there is no waiting.
    pub(super) fn plan(&mut self, now: Duration, at_its_end: bool) -> Option<Plan> {
        let bad_since = self.bad_since().filter(|_| self.attempt.is_none())?;
        if at_its_end && self.last_attempts < MAX_IMMEDIATE_ATTEMPTS {
            self.last_attempts += 1;
        } else if at_its_end || !self.backoff.allows(now) {
            return None;
        }
        let episode = self.episode.as_mut()?;
        episode.attempts += 1;
        let go_back = episode.attempts == 1;
        let rewrite_from = self.first_unrepaired.map_or(bad_since, |step| step.min(bad_since));
        Some(Plan {
            round: self.next_round(),
            bad_since,
            rewrite_from,
            go_back,
            is_full_state: self.failures >= 2,
        })
    }

    /// Records that the attempt has failed. Returns the bytes to count as repair traffic.
    pub(super) fn fail(&mut self, now: Duration) -> u64 {
        let bytes = self.attempt.take().map_or(0, |attempt| attempt.bytes);
        self.failures += 1;
        self.unpaid_bytes += bytes;
        if self.failures >= MAX_IMMEDIATE_ATTEMPTS {
            self.backoff.charge(now, std::mem::take(&mut self.unpaid_bytes));
        }
        if self.repairs { bytes } else { 0 }
    }

    /// Records that the attempt has succeeded, for a client that had reached the step `reached`.
    /// True if the client's diagnosis is now due, which happens only once.
    pub(super) fn succeed(&mut self, now: Duration, attempt: &PatchAttempt, reached: u64) -> bool {
        (self.failures, self.first_unrepaired) = (0, None);
        self.backoff.charge(now, attempt.bytes + std::mem::take(&mut self.unpaid_bytes));
        if let Some(episode) = self.episode.as_mut().filter(|_| self.repairs) {
            (episode.bad_since, episode.must_agree_at) = (None, reached.max(attempt.step + 1));
        }
        self.backoff.is_diagnosis_due() && !std::mem::replace(&mut self.diagnosed, true)
    }

    /// Whether it has diverged once more, after many repairs in a row.
    pub(super) fn keeps_diverging(&self, now: Duration) -> bool {
        self.repairs
            && self.attempt.is_none()
            && self.bad_since().is_some()
            && self.backoff.keeps_diverging(now)
    }

    pub(super) fn bad_since(&self) -> Option<u64> {
        self.episode.as_ref()?.bad_since.filter(|_| self.repairs || self.report.is_some())
    }
}
