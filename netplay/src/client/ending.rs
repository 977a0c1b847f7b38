//! How a client leaves a match, and its host.

use std::time::Duration;

use phalanx_engine::Game;

use super::Following;
use super::outbox::Outbox;
use crate::case::Case;
use crate::message::{Parting, ToHost};
use crate::role::Part;
use crate::{Event, Failure};

const HOST_IS_ISOLATED: &str =
    "the host has lost enough players for them to have gone on without it";
const HOST_IS_LOST: &str = "the host was lost before it confirmed the last step";

impl<G: Game> Following<G> {
    pub(super) fn leave(&mut self, now: Duration) {
        self.playout.stop_waiting(now);
        self.send(&ToHost::Leave);
        self.leaving = Some(now);
    }

    /// The step on which this client has seen the match end, if it has.
    pub(super) fn end_step(&self) -> Option<u64> {
        let shown = self.shown()?;
        let is_won = self.game.winner(shown.world()).is_some();
        match (&self.stream, &self.watching) {
            (Some(stream), _) if stream.is_playable => {
                let last = stream.log.last();
                (is_won || stream.is_over || last >= self.lobby.charter.last_step).then_some(last)
            }
            (_, Some(watching)) => watching.is_over.then_some(shown.step()),
            _ => None,
        }
    }

    /// The failure of a client whose last step is not confirmed. One that was only asked to quit in
    /// mid-match claims no result, and so has none.
    fn unconfirmed(&self, why: &'static str) -> Option<Failure> {
        let shown = self.shown()?;
        let last = self.settings.last_step.min(self.lobby.charter.last_step);
        let claims_result = shown.step() >= last
            || self.game.winner(shown.world()).is_some()
            || self.has_seen_it_out() && self.leaving.is_none() && self.watching.is_none();
        claims_result.then_some(Failure::Unconfirmed(why))
    }

    pub(super) fn hear_farewell(&mut self, now: Duration, parting: Parting) {
        self.desynced = parting.desynced;
        self.end(now, self.unconfirmed(HOST_IS_ISOLATED).filter(|_| !parting.is_confirmed));
    }

    pub(super) fn end_without_farewell(&mut self, now: Duration) {
        self.end(now, self.unconfirmed(HOST_IS_LOST));
    }

    /// Puts the match away, to wait for the next. With no `parting`, this client missed its end.
    pub(super) fn retire(&mut self, now: Duration, parting: Option<Parting>) {
        if self.shown().is_some() {
            self.desynced = parting.map_or(self.desynced, |it| it.desynced);
            let outcome = self.outcome();
            let failure = match parting {
                Some(Parting { is_confirmed: true, .. }) => None,
                Some(_) => Some(Failure::Unconfirmed(HOST_IS_ISOLATED)),
                None => self.unconfirmed(HOST_IS_LOST),
            };
            self.station.events.extend(self.case.take().map(Case::close));
            let results = outcome.with_failure(failure);
            self.station.events.push_back(Event::Results(Box::new(results.clone())));
            self.finished = Some(results);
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
