//! One attempt to find out how a client's state of one step differs, and to make a patch for it.

use std::time::Duration;

use phalanx_engine::repair::{Answers, Differ, Questions};
use phalanx_engine::{Game, Pace, Snapshot};

use crate::shared::BackgroundTask;

/// The slowest link that the end of a match waits for a patch to cross.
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
    Working(BackgroundTask<Finding>),
    Asked(Differ),
    Sent,
}

enum Finding {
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
    /// With `is_full_state`, it asks nothing and sends the whole state.
    pub(super) fn start<G: Game>(
        now: Duration,
        round: u32,
        state: Snapshot<G>,
        is_full_state: bool,
        pace: Pace,
    ) -> Self {
        let step = state.step();
        let task = BackgroundTask::start(pace, move || {
            next_finding(if is_full_state {
                Differ::from_nothing(&*state)
            } else {
                Differ::new(&*state, round.into())
            })
        });
        Self { round, step, since: now, bytes: 0, sent: 0, progress: State::Working(task) }
    }

    pub(super) fn on_answers(&mut self, answers: Answers, pace: Pace) -> Result<(), String> {
        let State::Asked(mut differ) = std::mem::replace(&mut self.progress, State::Sent) else {
            return Err("it answered what was not asked".into());
        };
        let work = move || differ.hear(&answers).map_or(Finding::Failed, |()| next_finding(differ));
        self.progress = State::Working(BackgroundTask::start(pace, work));
        Ok(())
    }

    pub(super) fn poll(&mut self) -> Option<Action> {
        match std::mem::replace(&mut self.progress, State::Sent) {
            State::Working(task) if task.is_done() => Some(match task.finish() {
                Some(Finding::Ask(differ, questions)) => {
                    self.progress = State::Asked(differ);
                    Action::Ask(questions)
                }
                Some(Finding::Patch(patch)) => {
                    self.sent = patch.len() as u64;
                    Action::Send(patch)
                }
                Some(Finding::Failed) | None => Action::GiveUp,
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

fn next_finding(differ: Differ) -> Finding {
    match differ.questions() {
        Some(questions) => Finding::Ask(differ, questions),
        None => Finding::Patch(differ.patch()),
    }
}
