//! Taking up the host's state, whole or as a patch; or going on from one's own.

use std::time::Duration;

use phalanx_engine::repair::{Patcher, Questions};
use phalanx_engine::{Frame, Game, Simulation, State};

use super::mending::patched;
use super::playing::Replica;
use super::{Following, Stream};
use crate::case::Case;
use crate::history::History;
use crate::message::{LOAD_TIMEOUT, Load, Mending, Term, ToHost};
use crate::text::printable;
use crate::turn_log::TurnLog;
use crate::{Event, Failure};

/// A state that is on its way. No step is run meanwhile.
pub(super) struct Loading<G: Game> {
    load: Load,
    since: Duration,
    patcher: Option<Patcher<Frame<G>>>,
    questions: Option<Questions>,
}

impl<G: Game> Loading<G> {
    pub(super) fn hear_questions(&mut self, round: u32, questions: Questions) {
        if round == self.load.round {
            self.questions = Some(questions);
        }
    }
}

impl<G: Game> Following<G> {
    pub(super) fn hear_load(&mut self, now: Duration, load: Load) {
        // A delayed spectator can pass the state that it is to skip to while this is on its way.
        if load.skipped.is_some() && self.replica.as_ref().is_some_and(|it| it.step() > load.step) {
            return self.drop_link(now, "it has nothing to skip");
        }
        self.drop_desync();
        self.watching = None;
        self.playout.stop_waiting(now);
        if load.skipped.is_none() || self.stream.is_none() {
            self.playout.clear(now);
            let log = TurnLog::after(load.step);
            self.stream = Some(Stream { term: load.term, log, is_playable: false, is_over: false });
        }
        self.loading = Some(Loading { load, since: now, patcher: None, questions: None });
    }

    /// Reports again all the steps that are still held, since it is not known which were heard.
    pub(super) fn hear_continue(&mut self, now: Duration, round: u32, term: Term, next_turn: u64) {
        // The host went by a plea, and turns of an earlier term may have come since.
        let fits = |it: &&mut Stream| {
            it.is_playable && (it.term == term || it.log.last().checked_add(1) == Some(next_turn))
        };
        let (Some(stream), Some(replica)) = (self.stream.as_mut().filter(fits), &self.replica)
        else {
            return self.drop_link(now, "its turns do not follow on");
        };
        (stream.term, stream.is_over) = (term, false);
        let mut reports: Vec<_> = replica.history.checksums().collect();
        if reports.is_empty() {
            reports.push((replica.step(), replica.simulation.checksum()));
        }
        self.drop_desync();
        self.send(&ToHost::Synced { round, step: reports[0].0 });
        reports
            .into_iter()
            .for_each(|(step, checksum)| self.send(&ToHost::Report { step, checksum }));
        self.leave_if_done(now);
    }

    /// The host judges afresh from here on.
    pub(super) fn drop_desync(&mut self) {
        (self.desynced, self.pinned) = (false, None);
        self.station.events.extend(self.case.take().map(Case::close));
    }

    pub(super) fn load(&mut self, now: Duration) -> Result<(), Failure> {
        let (Some(loading), Some(stream)) = (&mut self.loading, &self.stream) else {
            return Ok(());
        };
        let Load { round, step, checksum, is_patch, .. } = loading.load;
        if now >= loading.since + LOAD_TIMEOUT {
            return Err(Failure::HostLost(format!("it sent no state in {LOAD_TIMEOUT:?}")));
        }
        if let Some(replica) =
            self.replica.as_ref().filter(|_| is_patch && loading.patcher.is_none())
        {
            loading.patcher = Some(Patcher::new(&**replica.simulation.snapshot()));
        }
        if let Some(questions) = loading.questions.take() {
            let answers = loading.patcher.as_ref().and_then(|it| it.answer(&questions).ok());
            let news = answers.map_or(Mending::Failed("it cannot answer".into()), Mending::Answers);
            self.send(&ToHost::Mending { round, news });
            return Ok(());
        }
        // The turns that are skipped go into the recording, so they must all be here.
        let parcel = (stream.log.last() >= step).then(|| self.take_parcel(round)).flatten();
        let Some(parcel) = parcel else { return Ok(()) };
        if !is_patch {
            let unpack = |packed: Vec<u8>| {
                Frame::unpack(&self.game, &packed, &Frame::<G>::schema())
                    .map_err(|it| it.to_string())
            };
            let frame =
                parcel.and_then(unpack).map_err(|why| Failure::BadState(printable(&why)))?;
            return self.take_up(now, frame);
        }
        let patcher = self.loading.as_ref().and_then(|loading| loading.patcher.as_ref());
        let apply = |patch: Vec<u8>| {
            patched(&self.game, (step, checksum), patcher.ok_or("it has no state")?, &patch)
        };
        match parcel.and_then(apply) {
            Ok(frame) => self.take_up(now, frame),
            // The host then sends the whole.
            Err(reason) => {
                self.send(&ToHost::Mending { round, news: Mending::Failed(reason) });
                Ok(())
            }
        }
    }

    fn take_up(&mut self, now: Duration, frame: Frame<G>) -> Result<(), Failure> {
        let (Some(Loading { load, .. }), Some(stream)) = (self.loading.take(), &mut self.stream)
        else {
            return Ok(());
        };
        let before = self.replica.as_ref().map(Replica::step);
        let replica = match &mut self.replica {
            Some(replica) => {
                replica.simulation.replace(frame);
                replica
            }
            None => {
                let mut simulation =
                    Simulation::new(self.game.clone(), frame, self.workers.clone());
                self.settings.corruptions.drain(..).for_each(|fault| simulation.corrupt(fault));
                self.replica.insert(Replica::new(simulation, self.pace))
            }
        };
        let (snapshot, checksum) =
            (replica.simulation.snapshot().clone(), replica.simulation.checksum());
        if (snapshot.step(), checksum) != (load.step, load.checksum) {
            self.replica.take_if(|_| before.is_none());
            return Err(Failure::BadState(format!(
                "it hashes to {checksum}, not {}",
                load.checksum
            )));
        }
        (replica.history, replica.first_step) = (History::new(snapshot.clone()), load.step);
        (replica.has_caught_up, stream.is_playable) = (false, true);

        let turns = self.playout.skip_to(load.step);
        let checksums = load
            .skipped
            .and_then(|mut all| Some(all.split_off(all.len().checked_sub(turns.len())?)));
        let skipped = before.map_or(0, |before| load.step.saturating_sub(before));
        self.station.stats.steps_skipped += skipped;
        let event = match (before, checksums) {
            (None, _) => {
                self.finished = None;
                self.station.start_match();
                Event::Loaded {
                    snapshot,
                    seat: self.card().and_then(|card| card.seat),
                    is_view: false,
                }
            }
            (Some(before), Some(checksums)) if before + turns.len() as u64 == load.step => {
                Event::Skipped { steps: turns.into_iter().zip(checksums).collect(), snapshot }
            }
            (Some(_), _) => Event::Reloaded { snapshot },
        };
        self.station.events.push_back(event);
        self.send(&ToHost::Synced { round: load.round, step: load.step });
        self.send(&ToHost::Report { step: load.step, checksum });
        self.leave_if_done(now);
        Ok(())
    }
}
