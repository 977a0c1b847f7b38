//! One attempt to find out how a client's state of one step differs, and to make a patch for it.

use std::time::Duration;

use phalanx_engine::repair::{Answers, Differ, Questions};
use phalanx_engine::{Game, Pace, Snapshot};

use crate::shared::BackgroundTask;

/// The lowest transfer rate that the host allows for when it waits for a patch at the end of a
/// match.
const MIN_BYTES_PER_SECOND: u64 = 32 << 10;

pub(super) struct PatchAttempt {
    pub(super) round: u32,
    pub(super) step: u64,
    pub(super) since: Duration,
    pub(super) bytes: u64,
    /// The size of the patch, once it is made.
    sent: u64,
    progress: State,
}

enum State {
    Working(BackgroundTask<DiffResult>),
    Asked(Differ),
    Sent,
}

enum DiffResult {
    Ask(Differ, Questions),
    Patch(Vec<u8>),
    Failed,
}

/// What the host should do next for an attempt.
pub(super) enum Action {
    Ask(Questions),
    Send(Vec<u8>),
    GiveUp,
}

impl PatchAttempt {
    /// Starts an attempt. With `is_full_state`, it asks no questions and sends the whole state.
    pub(super) fn start<G: Game>(
        now: Duration,
        round: u32,
        state: Snapshot<G>,
        is_full_state: bool,
        pace: Pace,
    ) -> Self {
        let step = state.step();
        let task = BackgroundTask::start(pace, move || {
            next_diff_result(if is_full_state {
                Differ::whole_state(&*state)
            } else {
                Differ::new(&*state, round.into())
            })
        });
        Self { round, step, since: now, bytes: 0, sent: 0, progress: State::Working(task) }
    }

    pub(super) fn on_answers(&mut self, answers: Answers, pace: Pace) -> Result<(), String> {
        let State::Asked(mut differ) = std::mem::replace(&mut self.progress, State::Sent) else {
            return Err("it sent answers that the host did not ask for".into());
        };
        let work = move || {
            differ
                .receive_answers(&answers)
                .map_or(DiffResult::Failed, |()| next_diff_result(differ))
        };
        self.progress = State::Working(BackgroundTask::start(pace, work));
        Ok(())
    }

    pub(super) fn poll(&mut self) -> Option<Action> {
        match std::mem::replace(&mut self.progress, State::Sent) {
            State::Working(task) if task.is_done() => Some(match task.finish() {
                Some(DiffResult::Ask(differ, questions)) => {
                    self.progress = State::Asked(differ);
                    Action::Ask(questions)
                }
                Some(DiffResult::Patch(patch)) => {
                    self.sent = patch.len() as u64;
                    Action::Send(patch)
                }
                Some(DiffResult::Failed) | None => Action::GiveUp,
            }),
            waiting => {
                self.progress = waiting;
                None
            }
        }
    }

    /// How long its patch may take to arrive.
    pub(super) fn transfer_time(&self) -> Duration {
        Duration::from_secs(self.sent / MIN_BYTES_PER_SECOND)
    }

    pub(super) fn is_sent(&self) -> bool {
        matches!(self.progress, State::Sent)
    }
}

fn next_diff_result(differ: Differ) -> DiffResult {
    match differ.questions() {
        Some(questions) => DiffResult::Ask(differ, questions),
        None => DiffResult::Patch(differ.patch()),
    }
}
