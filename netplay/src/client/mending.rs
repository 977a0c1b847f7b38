//! A client's side of a repair. It plays on while the host works out a patch, and then rolls
//! back to the pinned step, patches it, and re-simulates the turns since.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::repair::{Patcher, Questions};
use phalanx_engine::{Checksum, Frame, Game, HashTree, Snapshot, Stepped, Turn, codec};

use super::Following;
use crate::case::{Case, evidence};
use crate::message::{Mending, PARCEL_HEAD_BYTES, Pin, ToHost, Verdict};

/// The most turns that are kept to re-simulate.
const MAX_TURNS: usize = 16_384;

/// An attempt of the host's, as the client follows it.
pub(super) struct Pinned<G: Game> {
    pin: Pin,
    /// `None` until this client gets to the pinned step.
    state: Option<(Snapshot<G>, Patcher<Frame<G>>)>,
    turns_since: Vec<Turn>,
    questions: Option<Questions>,
    bytes: u64,
}

impl<G: Game> Pinned<G> {
    pub(super) fn follow(&mut self, stepped: &Stepped<G>) {
        if stepped.turn.step == self.pin.step {
            self.hold(&stepped.snapshot);
        } else if self.state.is_some() {
            self.turns_since.push(stepped.turn.clone());
        }
    }

    fn hold(&mut self, state: &Snapshot<G>) {
        self.state = Some((state.clone(), Patcher::new(&**state)));
    }
}

impl<G: Game> Following<G> {
    /// `report` is the host's build, if this desync is to have a report.
    pub(super) fn hear_desync(&mut self, verdict: Verdict, report: Option<Build>) {
        self.desynced = true;
        self.station.stats.desyncs += 1;
        let name = self.name();
        self.station.events.push_back(verdict.event(name.clone()));
        if let Some((replica, host)) = self.replica.as_ref().zip(report) {
            let client = (name.as_str(), replica.simulation.build());
            let unfinished = self.case.replace(Case::open(&replica.history, verdict, host, client));
            self.station.events.extend(unfinished.map(Case::close));
        }
    }

    pub(super) fn hear_pin(&mut self, pin: Pin, bytes: u64) {
        let Some(replica) = &self.replica else { return };
        let (step, now) = (pin.step, replica.simulation.snapshot().step());
        let mut pinned =
            Pinned { pin, state: None, turns_since: Vec::new(), questions: None, bytes };
        if let Some(state) = replica.history.state(step) {
            pinned.hold(state);
            pinned
                .turns_since
                .extend(replica.history.steps_after(step).map(|(turn, _)| turn.clone()));
        }
        let is_lost = step <= now
            && (pinned.state.is_none() || pinned.turns_since.len() as u64 != now - step);
        self.pinned = Some(pinned);
        if is_lost {
            self.give_up("the pinned step is no longer held".into());
        }
    }

    pub(super) fn hear_questions(&mut self, round: u32, questions: Questions, bytes: u64) {
        if let Some(pinned) = self.pinned.as_mut().filter(|pinned| pinned.pin.round == round) {
            pinned.questions = Some(questions);
            pinned.bytes += bytes;
        }
    }

    /// Answers, or patches, once this client has the pinned step and the host has spoken.
    pub(super) fn mend(&mut self, now: Duration) {
        let Some(pinned) = &mut self.pinned else { return };
        let round = pinned.pin.round;
        let Some((_, patcher)) = &pinned.state else {
            if self.leaving.is_some() {
                self.give_up("it leaves before the pinned step".into());
            }
            return;
        };
        if pinned.turns_since.len() > MAX_TURNS {
            self.give_up("the patch took too long".into());
        } else if let Some(questions) = pinned.questions.take() {
            match patcher.answer(&questions) {
                Ok(answers) => {
                    pinned.bytes += codec::encode(&answers).len() as u64;
                    self.send(&ToHost::Mending { round, news: Mending::Answers(answers) });
                }
                Err(error) => self.give_up(error.to_string()),
            }
        } else if let Some(patch) = self.take_parcel(round) {
            self.try_patch(now, patch);
        }
    }

    fn try_patch(&mut self, now: Duration, patch: Result<Vec<u8>, String>) {
        let Some(Pinned { pin, state: Some((_, patcher)), bytes, .. }) = &mut self.pinned else {
            return;
        };
        let frame = patch.and_then(|patch| {
            *bytes += (PARCEL_HEAD_BYTES + patch.len()) as u64;
            let checksum = *pin.checksums.last().ok_or("the pin has no checksum")?;
            patched(&self.game, (pin.step, checksum), patcher, &patch)
        });
        match frame {
            Ok(frame) => self.take_patch(now, frame),
            Err(reason) => self.give_up(reason),
        }
    }

    fn give_up(&mut self, reason: String) {
        if let Some(Pinned { pin, bytes, .. }) = self.pinned.take() {
            self.station.stats.repair_bytes += if pin.apply { bytes } else { 0 };
            self.send(&ToHost::Mending { round: pin.round, news: Mending::Failed(reason) });
        }
    }

    fn take_patch(&mut self, now: Duration, frame: Frame<G>) {
        let Some(Pinned { pin, state: Some((own, _)), turns_since, bytes, .. }) =
            self.pinned.take()
        else {
            return;
        };
        self.leaving = self.leaving.map(|_| now);
        if let Some((mut case, replica)) = self.case.take().zip(self.replica.as_ref()) {
            let evidence = evidence(&frame, &own);
            case.add_evidence(&replica.history, pin.step, evidence.clone());
            self.station.events.push_back(case.close());
            self.send(&ToHost::Mending { round: pin.round, news: Mending::Evidence(evidence) });
        }
        self.send(&ToHost::Mending { round: pin.round, news: Mending::Patched });
        if pin.apply && self.settings.repair {
            self.roll_back(pin, frame, turns_since, bytes);
        }
    }
}

/// The host's state of a step. Nothing is taken from a patch that does not give it.
pub(super) fn patched<G: Game>(
    game: &G,
    (step, checksum): (u64, Checksum),
    patcher: &Patcher<Frame<G>>,
    patch: &[u8],
) -> Result<Frame<G>, String> {
    let frame = patcher.apply(patch).map_err(|error| format!("the patch is damaged: {error}"))?;
    if frame.step() != step || HashTree::of(&frame).root() != checksum {
        return Err("the patched state does not have the host's checksum".into());
    }
    frame.validate(game).map_err(|refusal| format!("the patched state is unusable: {refusal}"))?;
    Ok(frame)
}
