//! The client's half. It reports its checksums, and takes states and patches from the host.

use std::time::Duration;

use phalanx_engine::{Frame, Game, Stepped, codec};
use phalanx_transport::LinkId;

use super::blob::BlobInbox;
use super::download::Download;
use super::loading::Loading;
use super::message::{AttemptReply, Pin, ToClient, ToHost};
use super::report::{DesyncReport, evidence};
use super::resimulation::Resimulation;
use crate::lockstep::{Replica, TurnPlayer};
use crate::shared::ClientCtx;
use crate::text::printable;
use crate::{Event, Failure};

/// The most steps that are reported again on a new link. It is many times the longest wait for a
/// repair.
const MAX_REPEATED_REPORTS: u64 = 8192;

pub(crate) struct RepairClient<G: Game> {
    /// What the host is sending.
    round: Option<(Purpose, Download<G>)>,
    /// The re-simulation after a patch. The host may start another round while it is still running.
    resimulation: Option<Resimulation<G>>,
    blobs: BlobInbox,
    report: Option<DesyncReport<G>>,
    /// The host's latest verdict. Only the host compares checksums.
    is_desynced: bool,
    /// The first step that may still be wrong in this client's recording. Only the client can
    /// remember that through a change of host.
    unrepaired_since: Option<u64>,
    patched_at: Duration,
}

enum Purpose {
    Load(Loading),
    /// The client plays on while the host works out a patch for the pinned step.
    Repair(Pin),
}

impl<G: Game> RepairClient<G> {
    pub(crate) fn new() -> Self {
        Self {
            round: None,
            resimulation: None,
            blobs: BlobInbox::default(),
            report: None,
            is_desynced: false,
            unrepaired_since: None,
            patched_at: Duration::ZERO,
        }
    }

    pub(crate) fn is_desynced(&self) -> bool {
        self.is_desynced
    }

    pub(crate) fn is_loading(&self) -> bool {
        matches!(self.round, Some((Purpose::Load(_), _)))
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
        self.round = None;
    }

    /// Emits any desync report that is still open, and notes whether a desync remains unrepaired.
    pub(crate) fn close_episode(&mut self, cx: &mut ClientCtx<G>, is_desynced: bool) {
        (self.is_desynced, self.round) = (is_desynced, None);
        cx.local.events.extend(self.report.take().map(DesyncReport::close));
    }

    /// Drops all its work, because the client no longer has a state.
    pub(crate) fn reset(&mut self, cx: &mut ClientCtx<G>) {
        self.close_episode(cx, false);
        (self.resimulation, self.unrepaired_since) = (None, None);
    }

    pub(crate) fn on_blob(&mut self, link: LinkId, blob: Vec<u8>) {
        self.blobs.put(link, blob);
    }

    /// Reports a step that the client has run.
    pub(crate) fn on_step(&self, cx: &mut ClientCtx<G>, stepped: &Stepped<G>) {
        cx.send(&ToHost::Checksum { step: stepped.turn.step, checksum: stepped.checksum });
    }

    /// Handles a message from the host. An error is the reason to close the link and reconnect.
    pub(crate) fn on_message(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        message: ToClient,
    ) -> Result<(), &'static str> {
        let bytes = codec::encode(&message).len() as u64;
        match message {
            ToClient::Load(load) => {
                // A delayed spectator can pass the state that it is to skip to while this is on
                // its way.
                let step = player.replica().map(|replica| replica.snapshot().step());
                if load.skipped.is_some() && step > Some(load.step) {
                    return Err("this client has passed the step that it was to skip to");
                }
                self.close_episode(cx, false);
                if load.skipped.is_none() || player.feed().is_none() {
                    player.restart(load.term, load.step);
                }
                let download = Download::new(load.round, 0);
                self.round = Some((Purpose::Load(Loading { load, since: cx.now }), download));
            }
            ToClient::Continue { round, term, next_turn } => {
                let replica = player.resume(term, next_turn);
                let replica = replica.ok_or("its turns do not continue from this client's last")?;
                self.close_episode(cx, false);
                self.report_again(cx, replica, round);
            }
            ToClient::Desync { comparison, host_build: host } => {
                self.is_desynced = true;
                self.unrepaired_since.get_or_insert(comparison.step);
                cx.local.stats.desyncs += 1;
                cx.local.emit(comparison.event(cx.name()));
                if let Some((Replica { simulation, history }, host)) = player.replica().zip(host) {
                    let own = (cx.name(), simulation.build());
                    let report = DesyncReport::open(history, comparison, host, own);
                    cx.local.events.extend(self.report.replace(report).map(DesyncReport::close));
                }
            }
            ToClient::Agreed(comparison) => {
                (self.is_desynced, self.unrepaired_since) = (false, None);
                cx.local.emit(comparison.event(cx.name()));
            }
            ToClient::Pin(_) if player.replica().is_none() => {}
            ToClient::Pin(pin) => {
                let download = Download::new(pin.round, bytes);
                self.round = Some((Purpose::Repair(pin), download));
            }
            ToClient::Ask { round, questions } => {
                if let Some((_, download)) = self.round.as_mut().filter(|it| it.1.round == round) {
                    download.on_questions(questions, bytes);
                }
            }
            ToClient::KeepsDiverging(field) => {
                let field = field.as_deref().map(printable);
                cx.local.emit(Event::KeepsDiverging { name: cx.name(), field });
            }
        }
        Ok(())
    }

    /// Reports the recent steps, because it is not known which reports the host has had, and any
    /// earlier ones that may be wrong, so that the next repair corrects those too.
    fn report_again(&self, cx: &mut ClientCtx<G>, replica: &Replica<G>, round: u32) {
        let (last, log) = (replica.snapshot().step(), &replica.history.checksums);
        let recent = replica.history.first_turn().unwrap_or(last);
        let oldest = last.saturating_sub(MAX_REPEATED_REPORTS).max(log.first());
        let first = self.unrepaired_since.map_or(recent, |step| step.min(recent)).max(oldest);
        cx.send(&ToHost::Synced { round, step: first });
        for (step, checksum) in (first..).zip(log.between(first, last)) {
            cx.send(&ToHost::Checksum { step, checksum });
        }
    }

    /// Does the work that is due, which is at most one step. True if the client must not run
    /// another step in this poll.
    pub(crate) fn poll(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        is_leaving: bool,
    ) -> Result<bool, Failure> {
        if let Some((Purpose::Load(loading), download)) = &mut self.round
            && self.resimulation.is_none()
        {
            if !is_leaving && loading.poll(cx, player, download, &mut self.blobs)? {
                (self.round, self.unrepaired_since) = (None, None);
            }
            return Ok(true);
        }
        if let Err(reason) = self.poll_repair(cx, player, is_leaving)
            && let Some((Purpose::Repair(pin), download)) = self.round.take()
        {
            cx.local.stats.repair_bytes += if pin.apply { download.bytes } else { 0 };
            cx.send(&ToHost::Attempt { round: pin.round, reply: AttemptReply::Failed(reason) });
        }
        let (Some(resimulation), Some(replica)) = (&mut self.resimulation, player.replica_mut())
        else {
            return Ok(false);
        };
        let is_done = resimulation.step(cx, replica)?;
        self.resimulation.take_if(|_| is_done).into_iter().for_each(|done| done.finish(cx));
        Ok(true)
    }

    /// Advances the attempt at a repair, if there is one. An error is the reason to give it up.
    fn poll_repair(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        is_leaving: bool,
    ) -> Result<(), String> {
        let (Some((Purpose::Repair(pin), download)), Some(replica)) =
            (&mut self.round, player.replica())
        else {
            return Ok(());
        };
        download.find_base(replica, pin.step)?;
        match download.base() {
            _ if self.resimulation.is_some() => return Ok(()),
            None if is_leaving => return Err("it leaves before the pinned step".into()),
            None => return Ok(()),
            Some(_) => download.answer(cx)?,
        }
        let checksum = *pin.checksums.last().ok_or("the pin has no checksum")?;
        let Some(frame) = download.receive(cx, &mut self.blobs, (pin.step, checksum))? else {
            return Ok(());
        };
        let turns = player.turns_run_after(pin.step).ok_or("the patch took too long")?;
        if let Some(((Purpose::Repair(pin), download), replica)) =
            self.round.take().zip(player.replica_mut())
        {
            self.confirm_patch(cx, replica, &download, &frame);
            if pin.apply && cx.local.profile.request.repair {
                self.unrepaired_since = Some(pin.step + 1);
                let checksums = replica.patch(frame, pin.checksums);
                cx.send(&ToHost::Checksum { step: pin.step, checksum });
                let patched = replica.snapshot().clone();
                self.resimulation =
                    Some(Resimulation::new(patched, checksums, turns, download.bytes));
            }
        }
        Ok(())
    }

    /// Tells the host that its patch gives its state, and finishes any report with what differed.
    fn confirm_patch(
        &mut self,
        cx: &mut ClientCtx<G>,
        replica: &Replica<G>,
        download: &Download<G>,
        right: &Frame<G>,
    ) {
        let round = download.round;
        self.patched_at = cx.now;
        if let Some((report, own)) = self.report.take().zip(download.base()) {
            let evidence = evidence(right, own);
            cx.local.emit(report.close_with(&replica.history, own.step(), evidence.clone()));
            cx.send(&ToHost::Attempt { round, reply: AttemptReply::Evidence(evidence) });
        }
        cx.send(&ToHost::Attempt { round, reply: AttemptReply::Patched });
    }
}
