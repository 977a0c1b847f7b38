//! What the host knows of one client's desyncs, and what it decides to do about them.
//!
//! An episode opens with a report that differs. It closes once the client has been patched and
//! has gone on to agree, so a fault that comes straight back is still one episode.

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_engine::files::Build;

use super::attempt::PatchAttempt;
use super::backoff::Backoff;
use super::message::Comparison;
use super::report::DesyncReport;

/// The most reports that one peer causes in a match.
pub(super) const MAX_REPORTS: u32 = 8;
/// How often an attempt is made without waiting: after a failure, or at the client's end.
const MAX_IMMEDIATE_ATTEMPTS: u32 = 3;

pub(super) struct RepairTracker<G: Game> {
    pub(super) build: Build,
    /// Whether both ends allow repairs. If not, an attempt only gathers a report's evidence.
    pub(super) repairs: bool,
    pub(super) report: Option<DesyncReport<G>>,
    pub(super) attempt: Option<PatchAttempt>,
    /// The first field that differed, when last they were compared.
    pub(super) symptom: Option<String>,
    /// The last step on which the client agreed with the host.
    pub(super) agreed: Option<u64>,
    episode: Option<Episode>,
    /// The first step that an episode which was dropped left wrong in the client's recording.
    first_unrepaired: Option<u64>,
    backoff: Backoff,
    rounds: u32,
    reports: u32,
    /// Attempts that have failed since the last that did not.
    failures: u32,
    /// What those have cost, until the back-off is charged for it.
    unpaid_bytes: u64,
    last_attempts: u32,
    diagnosed: bool,
}

struct Episode {
    /// The first step that has differed since the last patch.
    bad_since: Option<u64>,
    /// The step whose report must agree for the episode to close.
    proof: u64,
    attempts: u32,
}

/// What a report has changed.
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
    /// Whether to pin that step, if it is held. Later attempts gain nothing by going back.
    pub(super) go_back: bool,
    /// Whether to send everything, because patches have not been behaviour spec.
    pub(super) is_full_state: bool,
}

impl<G: Game> RepairTracker<G> {
    pub(super) fn new(build: Build) -> Self {
        Self {
            build,
            repairs: true,
            report: None,
            attempt: None,
            symptom: None,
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
                self.episode = Some(Episode { bad_since: Some(step), proof: 0, attempts: 0 });
                self.reports += 1;
                let with_report = self.reports <= MAX_REPORTS && !self.diagnosed;
                return Some(Change::Opened { with_report });
            }
            Some(episode) if comparison.is_desync() => drop(episode.bad_since.get_or_insert(step)),
            // A fault that heals by itself is patched all the same, which corrects the recording.
            Some(episode)
                if self.repairs && (episode.bad_since.is_some() || step < episode.proof) => {}
            Some(_) if self.attempt.is_none() && self.report.is_none() => {
                self.episode = None;
                return Some(Change::Closed);
            }
            Some(_) | None => {}
        }
        None
    }

    /// Whether there is an attempt to wait for, before a client that is at its end can go.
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

    /// The attempt has failed. Returns the bytes that it spent on repair.
    pub(super) fn fail(&mut self, now: Duration) -> u64 {
        let bytes = self.attempt.take().map_or(0, |attempt| attempt.bytes);
        self.failures += 1;
        self.unpaid_bytes += bytes;
        if self.failures >= MAX_IMMEDIATE_ATTEMPTS {
            self.backoff.charge(now, std::mem::take(&mut self.unpaid_bytes));
        }
        if self.repairs { bytes } else { 0 }
    }

    /// The attempt has worked, for a client that had got as far as `reached`. True if that
    /// calls for the client's one diagnosis.
    pub(super) fn succeed(&mut self, now: Duration, attempt: &PatchAttempt, reached: u64) -> bool {
        (self.failures, self.first_unrepaired) = (0, None);
        self.backoff.charge(now, attempt.bytes + std::mem::take(&mut self.unpaid_bytes));
        if let Some(episode) = self.episode.as_mut().filter(|_| self.repairs) {
            (episode.bad_since, episode.proof) = (None, reached.max(attempt.step + 1));
        }
        self.backoff.is_chronic() && !std::mem::replace(&mut self.diagnosed, true)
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
