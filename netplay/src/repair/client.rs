//! The client's half. It reports its checksums, and takes states and patches from the host.

use std::time::Duration;

use phalanx_engine::{Frame, Game, Stepped, codec};
use phalanx_transport::LinkId;

use super::blob::BlobInbox;
use super::loading::Loading;
use super::message::{AttemptReply, Load, ToClient, ToHost};
use super::pinned::Pinned;
use super::report::{DesyncReport, evidence};
use super::resimulation::Resimulation;
use crate::lockstep::{Replica, TurnPlayer};
use crate::shared::ClientCtx;
use crate::text::printable;
use crate::{Event, Failure};

pub(crate) struct RepairClient<G: Game> {
    round: Round<G>,
    /// The re-simulation after a patch. The host may start another round while it is still running.
    resimulation: Option<Resimulation<G>>,
    blobs: BlobInbox,
    report: Option<DesyncReport<G>>,
    /// The host's latest verdict. Only the host compares checksums.
    is_desynced: bool,
    patched_at: Duration,
}

/// What the host is sending.
enum Round<G: Game> {
    None,
    State(Box<Loading<G>>),
    Patch(Box<Pinned<G>>),
}

impl<G: Game> RepairClient<G> {
    pub(crate) fn new() -> Self {
        Self {
            round: Round::None,
            resimulation: None,
            blobs: BlobInbox::default(),
            report: None,
            is_desynced: false,
            patched_at: Duration::ZERO,
        }
    }

    pub(crate) fn is_desynced(&self) -> bool {
        self.is_desynced
    }

    pub(crate) fn is_loading(&self) -> bool {
        matches!(self.round, Round::State(_))
    }

    pub(crate) fn is_resimulating(&self) -> bool {
        self.resimulation.is_some()
    }

    /// When the last patch came.
    pub(crate) fn patched_at(&self) -> Duration {
        self.patched_at
    }

    /// Drops the round that was under way on a link that has closed.
    pub(crate) fn disconnect(&mut self) {
        self.round = Round::None;
    }

    /// Emits any report that is still open, and notes whether a desync remains unrepaired.
    pub(crate) fn close_episode(&mut self, cx: &mut ClientCtx<G>, is_desynced: bool) {
        (self.is_desynced, self.round) = (is_desynced, Round::None);
        cx.local.events.extend(self.report.take().map(DesyncReport::close));
    }

    /// Drops all its work, because the client no longer has a state.
    pub(crate) fn reset(&mut self, cx: &mut ClientCtx<G>) {
        self.close_episode(cx, false);
        self.resimulation = None;
    }

    pub(crate) fn on_blob(&mut self, link: LinkId, blob: Vec<u8>) {
        self.blobs.put(link, blob);
    }

    /// Reports a step that the client has run.
    pub(crate) fn on_step(&mut self, cx: &mut ClientCtx<G>, stepped: &Stepped<G>) {
        if let Round::Patch(pinned) = &mut self.round {
            pinned.on_step(stepped);
        }
        cx.send(&ToHost::Report { step: stepped.turn.step, checksum: stepped.checksum });
    }

    /// Handles a message from the host. An error is the reason to close the link and call again.
    pub(crate) fn on_message(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        message: ToClient,
    ) -> Result<(), &'static str> {
        let is_attempt = matches!(message, ToClient::Pin(_) | ToClient::Ask { .. });
        let bytes = if is_attempt { codec::encode(&message).len() as u64 } else { 0 };
        match message {
            ToClient::Load(load) => self.start_loading(cx, player, load)?,
            ToClient::Continue { round, term, next_turn } => {
                let is_resumed = player.resume(term, next_turn);
                let replica = player
                    .replica()
                    .filter(|_| is_resumed)
                    .ok_or("its turns do not continue from this client's last turn")?;
                self.close_episode(cx, false);
                report_again(cx, replica, round);
            }
            ToClient::Desync { comparison, report } => {
                let name = cx.name();
                self.is_desynced = true;
                cx.local.stats.desyncs += 1;
                cx.local.emit(comparison.event(name.clone()));
                if let Some((replica, host)) = player.replica().zip(report) {
                    let report = DesyncReport::open(
                        &replica.history,
                        comparison,
                        host,
                        (&name, replica.simulation.build()),
                    );
                    cx.local.events.extend(self.report.replace(report).map(DesyncReport::close));
                }
            }
            ToClient::Agreed(comparison) => {
                self.is_desynced = false;
                cx.local.emit(comparison.event(cx.name()));
            }
            ToClient::Pin(pin) => {
                let Some(replica) = player.replica() else { return Ok(()) };
                let pinned = Pinned::new(pin, replica, bytes);
                let is_lost = pinned.is_out_of_reach(replica.snapshot().step());
                self.round = Round::Patch(Box::new(pinned));
                if is_lost {
                    self.give_up(cx, "the pinned step is no longer held".into());
                }
            }
            ToClient::Ask { round, questions } => match &mut self.round {
                Round::State(loading) => loading.on_questions(round, questions),
                Round::Patch(pinned) if pinned.pin.round == round => {
                    pinned.on_questions(questions, bytes)
                }
                _ => {}
            },
            ToClient::KeepsDiverging(field) => cx.local.emit(Event::KeepsDiverging {
                name: cx.name(),
                field: field.as_deref().map(printable),
            }),
        }
        Ok(())
    }

    fn start_loading(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        load: Load,
    ) -> Result<(), &'static str> {
        // A delayed spectator can pass the state that it is to skip to while this is on its way.
        if load.skipped.is_some()
            && player.replica().is_some_and(|it| it.snapshot().step() > load.step)
        {
            return Err("it told a client with no state to skip ahead");
        }
        self.close_episode(cx, false);
        player.playout_mut().stop_waiting(cx.now);
        if load.skipped.is_none() || player.feed().is_none() {
            player.restart(cx.now, load.term, load.step);
        }
        self.round = Round::State(Box::new(Loading::new(cx.now, load)));
        Ok(())
    }

    /// Does the work that is due, which is at most one step. True if the client must not run
    /// another step in this tick.
    pub(crate) fn poll(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        is_leaving: bool,
    ) -> Result<bool, Failure> {
        match &mut self.round {
            _ if self.resimulation.is_some() => {}
            Round::State(loading) => {
                if !is_leaving && loading.poll(cx, player, &mut self.blobs)? {
                    self.round = Round::None;
                }
                return Ok(true);
            }
            Round::Patch(pinned) => {
                match (pinned.poll(cx, &mut self.blobs, is_leaving), player.replica_mut()) {
                    (Ok(Some(frame)), Some(replica)) => self.take_patch(cx, replica, frame),
                    (Ok(_), _) => {}
                    (Err(reason), _) => self.give_up(cx, reason),
                }
            }
            Round::None => {}
        }
        let Some((resimulation, replica)) = self.resimulation.as_mut().zip(player.replica_mut())
        else {
            return Ok(false);
        };
        if let Some(stepped) = resimulation.step(replica)? {
            self.on_step(cx, &stepped);
        }
        self.resimulation.take_if(|it| it.is_done()).into_iter().for_each(|it| it.finish(cx));
        Ok(true)
    }

    fn give_up(&mut self, cx: &mut ClientCtx<G>, reason: String) {
        if let Round::Patch(pinned) = std::mem::replace(&mut self.round, Round::None) {
            cx.local.stats.repair_bytes += if pinned.pin.apply { pinned.bytes } else { 0 };
            cx.send(&ToHost::Attempt {
                round: pinned.pin.round,
                reply: AttemptReply::Failed(reason),
            });
        }
    }

    /// Applies a completed patch. `frame` is the host's state of the pinned step.
    fn take_patch(&mut self, cx: &mut ClientCtx<G>, replica: &mut Replica<G>, frame: Frame<G>) {
        let Round::Patch(pinned) = std::mem::replace(&mut self.round, Round::None) else { return };
        let Pinned { pin, state, turns_since, bytes, .. } = *pinned;
        let (round, step) = (pin.round, pin.step);
        self.patched_at = cx.now;
        if let Some((mut report, (own, _))) = self.report.take().zip(state) {
            let evidence = evidence(&frame, &own);
            report.add_evidence(&replica.history, step, evidence.clone());
            cx.local.emit(report.close());
            cx.send(&ToHost::Attempt { round, reply: AttemptReply::Evidence(evidence) });
        }
        cx.send(&ToHost::Attempt { round, reply: AttemptReply::Patched });
        if pin.apply && cx.settings.repair {
            self.resimulation = Some(Resimulation::start(replica, pin, frame, turns_since, bytes));
            cx.send(&ToHost::Report { step, checksum: replica.simulation.checksum() });
        }
    }
}

/// Reports every step that is still held, because it is not known which reports the host has had.
fn report_again<G: Game>(cx: &mut ClientCtx<G>, replica: &Replica<G>, round: u32) {
    let mut reports: Vec<_> = replica.history.checksums().collect();
    if reports.is_empty() {
        reports.push((replica.snapshot().step(), replica.simulation.checksum()));
    }
    cx.send(&ToHost::Synced { round, step: reports[0].0 });
    reports.into_iter().for_each(|(step, checksum)| cx.send(&ToHost::Report { step, checksum }));
}
