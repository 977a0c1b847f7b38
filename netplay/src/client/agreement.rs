//! What a client knows of its own agreement with the host.

use crate::message::Verdict;

/// The host judges every report. A client only follows its verdicts.
#[derive(Default)]
pub(super) struct Agreement {
    pub(super) desynced: bool,
    pub(super) episodes: u64,
}

impl Agreement {
    pub(super) fn handle_verdict(&mut self, verdict: Verdict) {
        self.episodes += u64::from(verdict.is_desync() && !self.desynced);
        self.desynced = verdict.is_desync();
    }
}
