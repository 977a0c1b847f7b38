//! How a client leaves a match, and its host.

use std::time::Duration;

use phalanx_engine::Game;

use super::Following;
use super::outbox::Outbox;
use crate::case::Case;
use crate::message::ToHost;
use crate::role::Part;
use crate::{Event, Failure};

impl<G: Game> Following<G> {
    pub(super) fn leave(&mut self, now: Duration) {
        self.playout.stop_waiting(now);
        self.send(&ToHost::Leave);
        self.leaving = Some(now);
    }

    /// Puts the match away, to wait for the next.
    pub(super) fn retire(&mut self, now: Duration) {
        if self.shown().is_some() {
            let outcome = self.outcome();
            self.station.events.extend(self.case.take().map(Case::close));
            self.station.events.push_back(Event::Results(Box::new(outcome.clone())));
            self.finished = Some(outcome);
        }
        self.playout.clear(now);
        (self.replica, self.stream, self.loading, self.desynced) = (None, None, None, false);
        (self.watching, self.focus) = (None, None);
        (self.pinned, self.resimulation, self.outbox) = (None, None, Outbox::default());
    }

    pub(super) fn end(&mut self, now: Duration, failure: Option<Failure>) {
        let reason = failure.as_ref().map_or("it left".to_owned(), Failure::to_string);
        self.station.close_all(now, &reason);
        self.playout.stop_waiting(now);
        (self.has_ended, self.failure) = (true, failure);
        self.station.events.extend(self.case.take().map(Case::close));
        self.station.events.push_back(Event::Ended);
    }

    pub(super) fn end_on(&mut self, now: Duration, result: Result<(), Failure>) {
        if let Err(failure) = result {
            self.end(now, Some(failure));
        }
    }
}
