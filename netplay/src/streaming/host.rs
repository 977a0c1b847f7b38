//! The host's half: a stream of views for each member who runs no steps.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::view::{Focus, ViewEncoder, Viewer};
use phalanx_engine::{Game, GameCommand, Issuer, KeyRange, Stepped, Turn, TurnCommand, codec};

use super::message::{EncodedView, ToClient, ViewAck};
use super::shards;
use super::throttle::Throttle;
use crate::api::MemberId;
use crate::connection::MAX_TO_CLIENT_BYTES;
use crate::lockstep;
use crate::shared::HostCtx;

/// At high speeds, steps that are closer together than this do not each get a view.
const MIN_GAP: Duration = Duration::from_millis(45);
/// What a shard costs beside its part of the view: its packet, and its share of a parity shard.
const SHARD_OVERHEAD_PERCENT: usize = 30;
const PACKET_BYTES: usize = 30;

#[derive(Default)]
pub(crate) struct ViewStreams {
    streams: BTreeMap<MemberId, ViewStream>,
}

/// One member's views, on one link.
#[derive(Default)]
struct ViewStream {
    round: u32,
    encoder: ViewEncoder,
    throttle: Throttle,
    /// The serial number of their last acknowledgement. It is 0 before the first.
    ack_serial: u32,
    focus: Option<Focus>,
    /// The step and the time of the latest view.
    sent: Option<(u64, Duration)>,
    has_sent_last: bool,
    /// A view that was sent reliably. No other is made until it has arrived.
    awaited: Option<u32>,
}

impl ViewStreams {
    /// Starts a member's stream, if they are waiting for one.
    pub(crate) fn start<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        let player = cx.roster.get(id).and_then(|entry| entry.connected_player());
        let Some(player) = player.filter(|_| !self.has(id)) else { return };
        let round = cx.next_round();
        let stream = ViewStream { round, throttle: Throttle::new(cx.now), ..ViewStream::default() };
        self.streams.insert(id, stream);
        lockstep::enrol(cx, id, player);
        cx.send(id, &ToClient::Stream { round });
    }

    pub(crate) fn stop(&mut self, id: MemberId) {
        self.streams.remove(&id);
    }

    /// Ends the streams whose last view showed a state that has since been repaired. They start
    /// again. Any other view is corrected by the next one.
    pub(crate) fn retract_last_views(&mut self) {
        self.streams.retain(|_, stream| !stream.has_sent_last);
    }

    pub(crate) fn has(&self, id: MemberId) -> bool {
        self.streams.contains_key(&id)
    }

    pub(crate) fn has_acknowledged(&self, id: MemberId) -> bool {
        self.streams.get(&id).is_some_and(|stream| stream.ack_serial > 0)
    }

    /// The step and the time of a member's last view, once that has reached them.
    pub(crate) fn last_view(&self, id: MemberId) -> Option<(u64, Duration)> {
        self.streams.get(&id).filter(|it| it.has_sent_last && it.awaited.is_none())?.sent
    }

    pub(crate) fn on_ack(&mut self, now: Duration, id: MemberId, bytes: &[u8]) {
        if let (Some(stream), Ok(ViewAck { round, serial, seen, focus })) =
            (self.streams.get_mut(&id), codec::decode(bytes))
            && round == stream.round
            && serial > stream.ack_serial
        {
            (stream.ack_serial, stream.focus) = (serial, focus);
            stream.awaited.take_if(|awaited| seen >= Some(*awaited));
            stream.encoder.acknowledge(seen);
            seen.into_iter().for_each(|seen| stream.throttle.acknowledge(now, seen));
        }
    }

    /// Tells each member what has become of their own commands. Other players' commands are secret.
    pub(crate) fn on_step<G: Game>(&mut self, cx: &mut HostCtx<G>, stepped: &Stepped<G>) {
        use GameCommand::{Pause, Resume, Speed};
        let Stepped { turn, rejected, .. } = stepped;
        for (&id, stream) in &mut self.streams {
            let own = cx.roster.get(id).and_then(|entry| entry.player).map(Issuer::Player);
            let is_shown = |it: &&TurnCommand| {
                Some(it.issuer) == own || matches!(it.command, Pause | Resume | Speed(_))
            };
            let shown = turn.commands.iter().filter(is_shown).map(|it| {
                let seq = if Some(it.issuer) == own { it.seq } else { 0 };
                TurnCommand { seq, keys: KeyRange::default(), ..it.clone() }
            });
            let commands = Vec::from_iter(shown);
            if !commands.is_empty() {
                stream.encoder.renew_backdrop();
                let turn = Turn { step: turn.step, epoch: turn.epoch, commands };
                cx.send(id, &ToClient::PartialTurn(turn));
            }
            for it in rejected.iter().filter(|it| Some(it.issuer) == own) {
                let (seq, reason) = (it.seq, it.reason.clone());
                cx.send(id, &lockstep::ToClient::Rejected { seq, reason });
            }
        }
    }

    /// Makes the views that are due, in parallel, and sends them. It returns the members whose view
    /// was too large to send.
    pub(crate) fn send_views<G: Game>(&mut self, cx: &mut HostCtx<G>) -> Vec<MemberId> {
        let streams = self.streams.iter_mut().filter(|_| cx.is_on() || cx.is_ending());
        let due = streams.filter_map(|(&id, it)| Some((id, it.next_view(cx, id)?, it)));
        let due = Vec::from_iter(due);
        if due.is_empty() {
            return Vec::new();
        }
        let (simulation, staff) =
            (cx.game.authority.simulation(), cx.local.profile.staff.as_deref());
        let (game, frame) = (simulation.game(), &**simulation.snapshot());
        let views = simulation.workers().each(due, |(id, (viewer, budget), stream)| {
            let remarks =
                || staff.zip(viewer.seat).map_or(vec![], |(it, at)| it.remarks(frame, at));
            let view = stream.encoder.encode(game, frame, &viewer, budget, remarks);
            (id, stream, viewer, view)
        });
        let mut too_large = Vec::new();
        for (id, stream, viewer, view) in views {
            if view.len() > MAX_TO_CLIENT_BYTES / 8 * 7 {
                too_large.push(id);
            } else {
                stream.send(cx, id, viewer, view);
            }
        }
        too_large
    }
}

impl ViewStream {
    /// What the next view should show, and its budget in bytes, if a view is due.
    fn next_view<G: Game>(&mut self, cx: &HostCtx<G>, id: MemberId) -> Option<(Viewer, usize)> {
        let (step, policy) = (cx.game.step(), &cx.policy);
        self.awaited.take_if(|_| cx.backlog_of(id) == Some(0));
        let is_last = cx.end_of(id).is_some() || step >= cx.roster.remote(id)?.request.last_step;
        let is_due = self.awaited.is_none()
            && self.sent.is_none_or(|(last, at)| last < step && cx.now >= at + MIN_GAP);
        if self.has_sent_last || !is_last && !is_due {
            return None;
        }
        let bytes = self.throttle.budget(cx.now).or(is_last.then_some(0))?;
        let is_public = !policy.streams_all && policy.spectator_delay().is_zero();
        // A match that nobody has won may be resumed from its save, so its fog of war is not
        // lifted.
        let is_revealed = cx.is_ending() && (!policy.streams_all || cx.game.has_winner());
        let mut viewer = Viewer::default();
        (viewer.seat, viewer.focus) = (cx.roster.member(id).seat, self.focus);
        viewer.sees_all = is_revealed || viewer.seat.is_none() && is_public;
        (viewer.may_rejoin, viewer.is_last) = (policy.streams_all, is_last);
        Some((viewer, bytes * 100 / (100 + SHARD_OVERHEAD_PERCENT)))
    }

    fn send<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, viewer: Viewer, view: Vec<u8>) {
        let Some(link) = cx.roster.link(id) else { return };
        let (round, number, mut bytes) = (self.round, self.encoder.count(), view.len());
        let (due_ms, Viewer { is_last, sees_all, .. }) = (cx.now.as_millis() as u64, viewer);
        let view = EncodedView { round, due_ms, is_last, sees_all, view };
        let whole = codec::encode(&view);
        if is_last || !self.encoder.has_base() || whole.len() > shards::MAX_BYTES {
            cx.send(id, &ToClient::View(view));
            self.awaited = Some(number);
        } else {
            let shards = Vec::from_iter(shards::cut((round, number), whole));
            bytes = shards.iter().map(|shard| PACKET_BYTES + shard.bytes.len()).sum();
            shards.iter().for_each(|shard| cx.local.net.send_unreliable(link, shard));
        }
        self.throttle.spend(cx.now, number, bytes);
        (self.sent, self.has_sent_last) = (Some((cx.game.step(), cx.now)), is_last);
    }
}
