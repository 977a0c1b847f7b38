//! A client that is sent views, and runs no steps.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::view::{Focus, Screen, View};
use phalanx_engine::{Game, Snapshot, Turn, codec};

use super::Following;
use super::pilot::Pilot;
use super::playout::Playout;
use crate::message::{Glance, Picture};
use crate::shards::Assembler;
use crate::text::printable;
use crate::{Event, Failure};

/// How many views in a row are reckoned. After that the picture stands still.
const MAX_RECKONED: u32 = 3;
/// More steps than come between two views at any speed.
const MAX_STRIDE: u64 = 1000;
/// How often a glance is repeated, and how soon one with a new focus may follow another.
const GLANCE_EVERY: Duration = Duration::from_millis(200);
const GLANCE_AT_MOST_EVERY: Duration = Duration::from_millis(40);
/// The most views that wait to be shown.
const MAX_HELD: usize = 32;

pub(super) struct Watching<G: Game> {
    round: u32,
    shards: Assembler,
    screen: Screen<G>,
    /// It times the views that are `held`, each by an empty turn of its step.
    playout: Playout,
    held: VecDeque<View<G>>,
    basis: Option<Basis<G>>,
    /// The last frame that was shown, which outlasts a link.
    pub(super) shown: Option<Snapshot<G>>,
    /// When that stopped, if these views take up from a link that was lost.
    stalled_at: Option<Duration>,
    /// The serial and the time of the last glance, and whether the focus has moved since.
    glanced: (u32, Duration, bool),
    pub(super) pilot: Pilot<G>,
    pub(super) is_over: bool,
    /// Whether the last view had no fog.
    pub(super) sees_all: bool,
}

/// The last view that was due, from which others are reckoned.
struct Basis<G: Game> {
    view: View<G>,
    due_at: Duration,
    /// From the view before it: the steps, and the time.
    stride: u64,
    gap: Duration,
    reckoned: u32,
}

impl<G: Game> Basis<G> {
    /// When the next view is late enough to be reckoned, or else to count as a stall.
    fn late_at(&self) -> Duration {
        self.due_at + self.gap * (1 + self.reckoned) + self.gap / 4
    }
}

impl<G: Game> Watching<G> {
    pub(super) fn next_wake(&self) -> Option<Duration> {
        let next = self.playout.next_wake(Duration::ZERO).filter(|_| !self.held.is_empty());
        let basis = self.basis.as_ref().filter(|it| it.reckoned < MAX_RECKONED);
        next.into_iter().chain(basis.map(Basis::late_at)).min().filter(|_| !self.is_over)
    }

    pub(super) fn buffer(&self) -> Duration {
        self.playout.buffer()
    }
}

impl<G: Game> Following<G> {
    pub(super) fn hear_stream(&mut self, now: Duration, round: u32) {
        self.drop_desync();
        self.playout.clear(now);
        (self.stream, self.loading, self.resimulation, self.parcel) = (None, None, None, None);
        let unfinished = self.watching.as_ref().filter(|it| !it.is_over);
        let stalled_at =
            unfinished.and_then(|it| it.basis.as_ref().map(Basis::late_at).or(it.stalled_at));
        let (shown, pilot) = match (self.watching.take(), self.replica.take()) {
            (Some(it), _) => (it.shown, it.pilot),
            (_, Some(it)) => (Some(it.simulation.snapshot().clone()), it.pilot),
            _ => (None, Pilot::new(self.pace)),
        };
        self.watching = Some(Watching {
            round,
            shards: Assembler::default(),
            screen: Screen::new(self.game.clone()),
            playout: Playout::default(),
            held: VecDeque::new(),
            basis: None,
            shown,
            stalled_at,
            glanced: (0, now, false),
            pilot,
            is_over: false,
            sees_all: false,
        });
    }

    pub(super) fn hear_shard(&mut self, now: Duration, bytes: &[u8]) -> Result<(), Failure> {
        let shard = self.watching.as_mut().zip(codec::decode(bytes).ok());
        let whole = shard.and_then(|(watching, shard)| watching.shards.add(shard));
        let picture = whole.and_then(|whole| codec::decode(&whole).ok());
        picture.map_or(Ok(()), |picture| self.hear_picture(now, picture))
    }

    pub(super) fn hear_picture(&mut self, now: Duration, picture: Picture) -> Result<(), Failure> {
        let link = self.link.and_then(|link| self.station.links.get(link));
        let watching = self.watching.as_mut().filter(|it| it.round == picture.round && !it.is_over);
        let (Some(watching), Some(link)) = (watching, link) else { return Ok(()) };
        let view = watching.screen.receive(&picture.view);
        let view = view.map_err(|why| Failure::BadState(printable(&why.to_string())))?;
        let (clock, due_ms) = (link.channel.clock(), picture.due_ms);
        self.horizon.round_trip = clock.round_trip();
        (watching.is_over, watching.sees_all) = (picture.is_last, picture.sees_all);
        match view {
            Some(view) if picture.is_last || watching.basis.is_none() => self.take_view(now, view),
            Some(view) if watching.held.len() < MAX_HELD => {
                let (turn, sent) =
                    (Turn { step: view.step(), ..Turn::default() }, clock.local_time(now, due_ms));
                let pushed =
                    watching.playout.push(now, turn, due_ms, sent, self.horizon.round_trip);
                pushed.map_err(Failure::HostLost)?;
                watching.held.push_back(view);
            }
            _ => {}
        }
        self.glance(now);
        Ok(())
    }

    pub(super) fn hear_ran(&mut self, now: Duration, turn: Turn) {
        self.outbox.confirm(&turn);
        self.outbox
            .player
            .into_iter()
            .for_each(|me| self.station.delays.player_ran(now, me, &turn));
        self.station.events.push_back(Event::Ran(turn));
    }

    pub(super) fn look(&mut self, focus: Focus) {
        let has_moved = self.focus.replace(focus) != Some(focus);
        self.watching.iter_mut().for_each(|watching| watching.glanced.2 |= has_moved);
    }

    /// Shows the view that is due, or reckons it if it is missing.
    pub(super) fn watch(&mut self, now: Duration) {
        let Some(watching) = self.watching.as_mut().filter(|it| !it.is_over) else { return };
        let Some(basis) = &mut watching.basis else { return };
        let (_, glanced_at, has_moved) = watching.glanced;
        // A machine that has been held up shows only the newest.
        let mut poll =
            || watching.playout.poll(now, basis.gap).and_then(|_| watching.held.pop_front());
        if let Some(view) = std::iter::from_fn(&mut poll).last() {
            self.take_view(now, view);
        } else if basis.reckoned < MAX_RECKONED && now >= basis.late_at() {
            basis.reckoned += 1;
            let (view, steps_on) = (basis.view.clone(), basis.stride * u64::from(basis.reckoned));
            self.show_view(&view, steps_on);
        }
        if now >= glanced_at + if has_moved { GLANCE_AT_MOST_EVERY } else { GLANCE_EVERY } {
            self.glance(now);
        }
        self.run_bot(now);
    }

    fn take_view(&mut self, now: Duration, view: View<G>) {
        let Some(watching) = &mut self.watching else { return };
        let before = watching.basis.take();
        let shown = watching.shown.as_ref().map(|it| (it.step(), it.step_period()));
        let period = shown.map_or(Duration::from_secs(1) / G::STEPS_PER_SECOND, |it| it.1);
        let mut basis =
            Basis { view: view.clone(), due_at: now, stride: 1, gap: period, reckoned: 0 };
        if let Some(before) = &before {
            // Views that were lost leave a gap in the numbers, and so make no new pace.
            let steps = view.step().saturating_sub(before.view.step()).max(1);
            let views = view.number().saturating_sub(before.view.number()).max(1);
            basis.stride = (steps / u64::from(views)).clamp(1, 2 * before.stride).min(MAX_STRIDE);
            let taken = now.saturating_sub(before.due_at).div_f64(steps as f64).max(period);
            basis.gap = taken.min(4 * period) * basis.stride as u32;
            watching.stalled_at = (before.reckoned == MAX_RECKONED).then(|| before.late_at());
        }
        let stalled = now.saturating_sub(watching.stalled_at.take().unwrap_or(now));
        self.station.stats.stalled_ms += stalled.as_millis() as u64;
        watching.basis = Some(basis);
        self.horizon.adapt(now, watching.playout.buffer(), period);
        // A view that comes late must not take the picture back.
        let is_passed = before.is_some() && shown.is_some_and(|it| it.0 > view.step());
        if !is_passed || watching.is_over {
            self.show_view(&view, 0);
        }
        self.station.time_gap(now);
    }

    fn show_view(&mut self, view: &View<G>, steps_on: u64) {
        let seat = self.card().and_then(|card| card.seat);
        let Some(watching) = &mut self.watching else { return };
        let shown = watching.shown.as_ref().map(|it| it.step());
        if steps_on > 0 && shown >= Some(view.step() + steps_on) {
            return;
        }
        let snapshot = Arc::new(view.frame(&self.game, steps_on));
        if watching.shown.replace(snapshot.clone()).is_none() {
            self.finished = None;
            self.station.start_match();
            self.station.events.push_back(Event::Loaded {
                snapshot: snapshot.clone(),
                seat,
                is_view: true,
            });
        }
        let (remarks, is_reckoned) = (view.remarks().clone(), steps_on > 0);
        let stats = &mut self.station.stats;
        *if is_reckoned { &mut stats.views_reckoned } else { &mut stats.views } += 1;
        let is_filling = view.is_filling();
        self.station.events.push_back(Event::Viewed { snapshot, remarks, is_reckoned, is_filling });
    }

    fn glance(&mut self, now: Duration) {
        let (Some(watching), Some(link)) = (&mut self.watching, self.link) else { return };
        let (round, serial) = (watching.round, watching.glanced.0.saturating_add(1));
        watching.glanced = (serial, now, false);
        let (seen, focus) = (watching.screen.acknowledgement(), self.focus);
        self.station.send_loose(link, &Glance { round, serial, seen, focus });
    }
}
