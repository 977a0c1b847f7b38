//! The client's half: it shows views at an even pace, and acknowledges them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::view::{Focus, View, ViewDecoder};
use phalanx_engine::{Game, Snapshot, Turn, codec};

use super::message::{EncodedView, ViewAck};
use super::shards::Assembler;
use crate::lockstep::Playout;
use crate::shared::ClientCtx;
use crate::text::printable;
use crate::{Event, Failure};

/// How many missing views in a row are extrapolated. After that the picture stands still.
const MAX_EXTRAPOLATED: u32 = 3;
/// More steps than come between two views at any speed.
const MAX_STRIDE: u64 = 1000;
/// How often an acknowledgement is repeated, and how soon one with a new focus may follow another.
const ACK_EVERY: Duration = Duration::from_millis(200);
const ACK_AT_MOST_EVERY: Duration = Duration::from_millis(40);
/// The most views that wait to be shown.
const MAX_HELD: usize = 32;

pub(crate) struct ViewPlayer<G: Game> {
    round: u32,
    shards: Assembler,
    decoder: ViewDecoder<G>,
    /// Schedules the views that are `held`. Each is queued as an empty turn with its step number.
    playout: Playout,
    held: VecDeque<View<G>>,
    basis: Option<Basis<G>>,
    /// The last frame that was shown. It carries over from an earlier stream.
    shown: Option<Snapshot<G>>,
    /// When the picture stopped, if this stream continues one whose link was lost.
    stalled_at: Option<Duration>,
    /// The serial number and the time of the last acknowledgement, and the focus that it had.
    acked: (u32, Duration, Option<Focus>),
    is_over: bool,
    /// Whether the last view had no fog.
    sees_all: bool,
}

/// The last view that was due, from which missing ones are extrapolated.
struct Basis<G: Game> {
    view: View<G>,
    due_at: Duration,
    /// The steps and the time between two views.
    stride: u64,
    gap: Duration,
    extrapolated: u32,
}

impl<G: Game> Basis<G> {
    /// When the next view is late enough to be extrapolated, or else to count as a stall.
    fn late_at(&self) -> Duration {
        self.due_at + self.gap * (1 + self.extrapolated) + self.gap / 4
    }
}

impl<G: Game> ViewPlayer<G> {
    /// Starts a stream. `shown` is what the user last saw, and `earlier` any stream before this one.
    pub(crate) fn new(
        cx: &ClientCtx<G>,
        round: u32,
        shown: Option<Snapshot<G>>,
        earlier: Option<&Self>,
    ) -> Self {
        let stalled_at = |it: &Self| it.basis.as_ref().map(Basis::late_at).or(it.stalled_at);
        Self {
            round,
            shards: Assembler::default(),
            decoder: ViewDecoder::new(cx.game.clone()),
            playout: Playout::default(),
            held: VecDeque::new(),
            basis: None,
            shown,
            stalled_at: earlier.filter(|it| !it.is_over).and_then(stalled_at),
            acked: (0, cx.now, None),
            is_over: false,
            sees_all: false,
        }
    }

    pub(crate) fn shown(&self) -> Option<&Snapshot<G>> {
        self.shown.as_ref()
    }

    /// Whether it has shown the last view.
    pub(crate) fn has_finished(&self) -> bool {
        self.is_over
    }

    pub(crate) fn is_fogged(&self) -> bool {
        self.shown.is_some() && !self.sees_all
    }

    pub(crate) fn buffer(&self) -> Duration {
        self.playout.buffer()
    }

    pub(crate) fn next_wake(&self) -> Option<Duration> {
        let next = self.playout.next_wake(Duration::ZERO).filter(|_| !self.held.is_empty());
        let basis = self.basis.as_ref().filter(|it| it.extrapolated < MAX_EXTRAPOLATED);
        next.into_iter().chain(basis.map(Basis::late_at)).min().filter(|_| !self.is_over)
    }

    pub(crate) fn on_shard(&mut self, cx: &mut ClientCtx<G>, bytes: &[u8]) -> Result<(), Failure> {
        let whole = codec::decode(bytes).ok().and_then(|shard| self.shards.add(shard));
        let view = whole.and_then(|whole| codec::decode(&whole).ok());
        view.map_or(Ok(()), |view| self.on_view(cx, view))
    }

    pub(crate) fn on_view(
        &mut self,
        cx: &mut ClientCtx<G>,
        it: EncodedView,
    ) -> Result<(), Failure> {
        let EncodedView { round, due_ms, is_last, sees_all, view } = it;
        let Some(clock) = cx.host_clock().filter(|_| round == self.round && !self.is_over) else {
            return Ok(());
        };
        let view = self.decoder.receive(&view);
        let view = view.map_err(|why| Failure::BadState(printable(&why.to_string())))?;
        (self.is_over, self.sees_all) = (is_last, sees_all);
        match view {
            Some(view) if is_last || self.basis.is_none() => self.take_view(cx, view),
            Some(view) if self.held.len() < MAX_HELD => {
                let turn = Turn { step: view.step(), ..Turn::default() };
                self.playout.push(cx.now, turn, due_ms, clock)?;
                self.held.push_back(view);
            }
            _ => {}
        }
        self.acknowledge(cx);
        Ok(())
    }

    /// Shows the view that is due, or extrapolates it if it is missing. False while there is none.
    pub(crate) fn poll(&mut self, cx: &mut ClientCtx<G>) -> bool {
        let Some(basis) = self.basis.as_mut().filter(|_| !self.is_over) else { return false };
        // A machine that has been held up shows only the newest view.
        let due = || self.playout.poll(cx.now, basis.gap).and_then(|_| self.held.pop_front());
        if let Some(view) = std::iter::from_fn(due).last() {
            self.take_view(cx, view);
        } else if basis.extrapolated < MAX_EXTRAPOLATED && cx.now >= basis.late_at() {
            basis.extrapolated += 1;
            let (view, steps_on) =
                (basis.view.clone(), basis.stride * u64::from(basis.extrapolated));
            self.show(cx, &view, steps_on);
        }
        let (_, acked_at, focus) = self.acked;
        if cx.now >= acked_at + if focus == cx.focus { ACK_EVERY } else { ACK_AT_MOST_EVERY } {
            self.acknowledge(cx);
        }
        true
    }

    fn take_view(&mut self, cx: &mut ClientCtx<G>, view: View<G>) {
        let (now, before) = (cx.now, self.basis.take());
        let shown = self.shown.as_ref().map(|it| (it.step(), it.step_period()));
        let period = shown.map_or(Duration::from_secs(1) / G::STEPS_PER_SECOND, |it| it.1);
        let mut basis =
            Basis { view: view.clone(), due_at: now, stride: 1, gap: period, extrapolated: 0 };
        if let Some(before) = &before {
            // Lost views leave a gap in the numbers, so they do not change the stride.
            let steps = view.step().saturating_sub(before.view.step()).max(1);
            let views = view.number().saturating_sub(before.view.number()).max(1);
            basis.stride = (steps / u64::from(views)).clamp(1, 2 * before.stride).min(MAX_STRIDE);
            let taken = now.saturating_sub(before.due_at).div_f64(steps as f64).max(period);
            basis.gap = taken.min(4 * period) * basis.stride as u32;
            self.stalled_at = (before.extrapolated == MAX_EXTRAPOLATED).then(|| before.late_at());
        }
        cx.local.stalled += now.saturating_sub(self.stalled_at.take().unwrap_or(now));
        self.basis = Some(basis);
        // A view that comes late must not take the picture back in time.
        let is_passed = before.is_some() && shown.is_some_and(|it| it.0 > view.step());
        if !is_passed || self.is_over {
            self.show(cx, &view, 0);
        }
        cx.local.time_gap(now);
    }

    /// Shows a view as it would be `steps_on` steps later.
    fn show(&mut self, cx: &mut ClientCtx<G>, view: &View<G>, steps_on: u64) {
        let is_extrapolated = steps_on > 0;
        if is_extrapolated
            && self.shown.as_ref().map(|it| it.step()) >= Some(view.step() + steps_on)
        {
            return;
        }
        let snapshot = Arc::new(view.frame(&cx.game, steps_on));
        if self.shown.replace(snapshot.clone()).is_none() {
            cx.local.start_match(snapshot.clone(), cx.seat(), true);
        }
        let stats = &mut cx.local.stats;
        *if is_extrapolated { &mut stats.views_extrapolated } else { &mut stats.views } += 1;
        let (remarks, is_scope_changing) = (view.remarks().clone(), view.is_scope_changing());
        cx.local.emit(Event::Viewed { snapshot, remarks, is_extrapolated, is_scope_changing });
    }

    fn acknowledge(&mut self, cx: &mut ClientCtx<G>) {
        let Some(link) = cx.link else { return };
        let (round, serial, focus) = (self.round, self.acked.0.saturating_add(1), cx.focus);
        self.acked = (serial, cx.now, focus);
        let seen = self.decoder.acknowledgement();
        cx.local.net.send_unreliable(link, &ViewAck { round, serial, seen, focus });
    }
}
