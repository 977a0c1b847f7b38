//! The host's side of one search for a patch. It asks the client for the hashes of parts of its
//! state, until it knows what differs from its own, and then sends that.

use std::time::Duration;

use phalanx_engine::repair::{Answers, Differ, Questions};
use phalanx_engine::{Game, Snapshot, codec};

use super::blob::add_round_header;
use super::message::ToClient;
use crate::api::MemberId;
use crate::shared::{BackgroundTask, HostCtx};

/// The lowest transfer rate that the host allows for when it waits for a patch at the end of a
/// match.
const MIN_BYTES_PER_SECOND: u64 = 32 << 10;

pub(super) struct PatchAttempt {
    pub(super) round: u32,
    pub(super) step: u64,
    /// The traffic that it has cost.
    pub(super) bytes: u64,
    state: State,
}

enum State {
    /// The task gives nothing if the client's answers are invalid.
    Working(BackgroundTask<Option<Next>>),
    Asked(Differ),
    /// The patch has been sent, and has this many bytes.
    Sent(u64),
}

/// What to send next.
enum Next {
    Questions(Differ, Questions),
    Patch(Vec<u8>),
}

impl PatchAttempt {
    /// Starts an attempt. With `is_whole`, it asks no questions and sends the whole state.
    pub(super) fn start<G: Game>(cx: &mut HostCtx<G>, state: Snapshot<G>, is_whole: bool) -> Self {
        let (round, step) = (cx.next_round(), state.step());
        let task = BackgroundTask::start(cx.game.authority.pace(), move || match is_whole {
            true => Some(Next::of(Differ::whole_state(&*state))),
            false => Some(Next::of(Differ::new(&*state, round.into()))),
        });
        Self { round, step, bytes: 0, state: State::Working(task) }
    }

    /// Sends the client a message of this attempt.
    pub(super) fn send<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, message: &ToClient) {
        self.bytes += codec::encode(message).len() as u64;
        cx.send(id, message);
    }

    /// An error is the reason to drop the client.
    pub(super) fn on_answers<G: Game>(
        &mut self,
        cx: &HostCtx<G>,
        answers: Answers,
    ) -> Result<(), String> {
        let State::Asked(mut differ) = std::mem::replace(&mut self.state, State::Sent(0)) else {
            return Err("it sent answers that the host did not ask for".into());
        };
        self.bytes += codec::encode(&answers).len() as u64;
        let work = move || differ.receive_answers(&answers).is_ok().then(|| Next::of(differ));
        self.state = State::Working(BackgroundTask::start(cx.game.authority.pace(), work));
        Ok(())
    }

    /// Sends the next questions or the patch, once they are ready. False if no patch can be made.
    pub(super) fn advance<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) -> bool {
        self.state = match std::mem::replace(&mut self.state, State::Sent(0)) {
            State::Working(task) if task.is_done() => {
                match (task.finish().flatten(), cx.roster.link(id)) {
                    (Some(Next::Questions(differ, questions)), _) => {
                        self.send(cx, id, &ToClient::Ask { round: self.round, questions });
                        State::Asked(differ)
                    }
                    (Some(Next::Patch(patch)), Some(link)) => {
                        let blob = add_round_header(self.round, &patch);
                        self.bytes += blob.len() as u64;
                        cx.local.net.send_blob(link, || blob);
                        State::Sent(patch.len() as u64)
                    }
                    _ => return false,
                }
            }
            waiting => waiting,
        };
        true
    }

    /// How long its patch may take to arrive, once that has been sent.
    pub(super) fn transfer_time(&self) -> Option<Duration> {
        let State::Sent(bytes) = self.state else { return None };
        Some(Duration::from_secs(bytes / MIN_BYTES_PER_SECOND))
    }
}

impl Next {
    fn of(differ: Differ) -> Self {
        match differ.questions() {
            Some(questions) => Self::Questions(differ, questions),
            None => Self::Patch(differ.patch()),
        }
    }
}
