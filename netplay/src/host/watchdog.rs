//! Naming who is slow or gone, and doing something about it.

use std::time::Duration;

use phalanx_engine::Game;

use super::entry::Entry;
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::message::LOAD_TIMEOUT;
use crate::news::News;
use crate::{Condition, LinkStats};

pub(super) const SILENT_AFTER: Duration = Duration::from_millis(1500);
/// A member with no link is not called away at once: they may be a moment from back.
const AWAY_AFTER: Duration = Duration::from_secs(3);
/// How long a seat is kept, during a match and outside one.
const KEPT_IN_PLAY: Duration = Duration::from_secs(300);
const KEPT_IN_LOBBY: Duration = Duration::from_secs(20);
/// A member is slow when they are this far behind, beyond their round trip.
const SLOW_BEYOND: Duration = Duration::from_millis(1500);
/// They are fine again once they have kept up for this long.
const PROBATION: Duration = Duration::from_secs(5);
/// One who is this far behind skips ahead, unless they would catch up in ten samples.
const SKIP_BEYOND: Duration = Duration::from_secs(15);
const SAMPLE_PERIOD: Duration = Duration::from_secs(3);
/// One whom this many skips in a row have not brought nearer than that is put out.
const MAX_FUTILE_SKIPS: u32 = 3;
/// One who needs a second skip within this long of the first is streamed instead.
const SKIP_REMEMBERED: Duration = Duration::from_secs(600);
const TOO_SLOW: &str = "its link or its machine is too slow";

#[derive(Default)]
pub(super) struct Watch {
    /// When their lag was last noted, and what it was.
    sample: Option<(Duration, Duration)>,
    slow_at: Duration,
    futile_skips: u32,
    skipped_at: Option<Duration>,
    /// As of the last round.
    lag: Option<Lag>,
    /// Whether everyone has been told of their trouble, and so should hear of its end.
    is_named: bool,
}

/// How far behind a member is, in steps at the present speed.
#[derive(Clone, Copy)]
struct Lag {
    time: Duration,
    round_trip: Duration,
    is_too_much: bool,
}

impl<G: Game> Hosting<G> {
    pub(super) fn watch(&mut self, now: Duration) {
        if matches!(self.phase, Phase::Closing) {
            return;
        }
        for id in self.ids() {
            match self.watch_member(now, id) {
                // One whose seat has only lapsed is welcome to call again.
                Err(fault) if self.entries[&id].link().is_none() => self.remove(id, Some(fault)),
                Err(fault) => self.stream_or_expel(now, id, &fault),
                Ok(()) => {}
            }
        }
    }

    /// Whether the next step is held back, so that a slow player can keep up.
    pub(super) fn waits_for_a_player(&self, now: Duration) -> bool {
        let holds_back = |entry: &Entry<G>| {
            entry.card.seat.is_some()
                && matches!(entry.card.condition, Condition::Fine | Condition::Slow)
                && self.lag(now, entry).is_some_and(|lag| lag.is_too_much)
        };
        self.charter.waits_for_slow && self.entries.values().any(holds_back)
    }

    pub(super) fn link_stats(&self) -> Vec<LinkStats> {
        let of = |entry: &Entry<G>| {
            let lag = entry.remote.as_ref()?.watch.lag?;
            let [round_trip_ms, behind_ms] =
                [lag.round_trip, lag.time].map(|it| it.as_millis() as u64);
            Some(LinkStats { name: entry.card.name.clone(), round_trip_ms, behind_ms })
        };
        self.entries.values().filter_map(of).collect()
    }

    fn lag(&self, now: Duration, entry: &Entry<G>) -> Option<Lag> {
        let link = entry.link().filter(|_| entry.is_following() && self.is_on())?;
        let channel = &self.station.links.get(link)?.channel;
        // Reports that a dead link holds back say nothing of the machine behind it.
        let round_trip = channel.clock().round_trip();
        let excused = round_trip + channel.silence(now).min(SILENT_AFTER);
        let last_turn = self.play.last_turn_for(now, self.delay_of(entry.card.id));
        // A view is always of the latest step.
        let steps = entry.course().map_or(0, |it| last_turn.saturating_sub(it.judge.last()));
        let steps = u32::try_from(steps).unwrap_or(u32::MAX);
        // The step that they are in the middle of is not yet late.
        let time = self.play.latest().step_period() * steps.saturating_sub(1);
        Some(Lag { time, round_trip, is_too_much: time > SLOW_BEYOND + excused })
    }

    /// For a delayed spectator, the newest state can be older than their own.
    fn has_a_state_to_skip_to(&self, now: Duration, entry: &Entry<G>) -> bool {
        let state = self.play.state_for(now, self.delay_of(entry.card.id));
        state.zip(entry.course()).is_some_and(|((state, _), course)| {
            state.step() > course.judge.last() + state.horizon()
        })
    }

    /// An error is the reason to stream the member, or else to put them out.
    fn watch_member(&mut self, now: Duration, id: MemberId) -> Result<(), String> {
        let Some(entry) = self.entries.get(&id) else { return Ok(()) };
        let (lag, is_on, latest) = (self.lag(now, entry), self.is_on(), self.play.latest().step());
        let kept = if matches!(self.phase, Phase::Lobby) { KEPT_IN_LOBBY } else { KEPT_IN_PLAY };
        let is_loading = is_on && !entry.is_following();
        let (can_skip, can_stream) = (self.has_a_state_to_skip_to(now, entry), self.can_stream(id));
        let Some(Entry { card, remote: Some(remote), .. }) = self.entries.get_mut(&id) else {
            return Ok(());
        };
        let link = remote.link.and_then(|link| self.station.links.get(link));
        if let Some(link) = link.filter(|_| self.charter.migrates) {
            card.addresses = link.addresses(remote.port);
        }
        let transfer = remote.course.as_ref().and_then(|course| course.transfer.as_ref());
        if transfer.is_some_and(|transfer| now >= transfer.since + LOAD_TIMEOUT) {
            return Err(format!("it did not load the match in {LOAD_TIMEOUT:?}: {TOO_SLOW}"));
        }

        let (was, watch) = (card.condition, &mut remote.watch);
        let is_silent = link.is_some_and(|link| link.channel.silence(now) >= SILENT_AFTER);
        watch.lag = lag;
        let is_hopeless = watch.note(now, lag.filter(|_| !is_silent));
        card.condition = match (link, lag) {
            (None, _) if now >= remote.lost.0 + kept => return Err(remote.lost.1.clone()),
            (None, _) if now >= remote.lost.0 + AWAY_AFTER || was == Condition::Silent => {
                Condition::Away
            }
            (None, _) => was,
            _ if is_silent => Condition::Silent,
            _ if is_hopeless => Condition::Slow,
            _ if was == Condition::Slow && (is_loading || now < watch.slow_at + PROBATION) => was,
            (_, Some(lag)) if lag.is_too_much && was == Condition::Fine => Condition::Slow,
            (_, Some(lag)) if lag.is_too_much => Condition::Loading,
            _ if is_loading => Condition::Loading,
            _ => Condition::Fine,
        };
        let skips = is_hopeless
            && can_skip
            && latest < remote.last_step
            && lag.is_some_and(|it| it.time >= SKIP_BEYOND);
        if skips && watch.futile_skips >= MAX_FUTILE_SKIPS {
            return Err(format!("it cannot catch up, even by skipping ahead: {TOO_SLOW}"));
        }
        if skips && can_stream && watch.skipped_at.is_some_and(|at| now < at + SKIP_REMEMBERED) {
            return Err(format!("it keeps falling behind: {TOO_SLOW}"));
        }
        watch.skipped_at = skips.then_some(now).or(watch.skipped_at);
        watch.futile_skips += u32::from(skips);
        let is_trouble =
            matches!(card.condition, Condition::Slow | Condition::Silent | Condition::Away);
        let is_news = card.condition != was && is_trouble
            || card.condition == Condition::Fine && watch.is_named;
        if is_news {
            watch.is_named = is_trouble;
            let (name, seat, condition) = (card.name.clone(), card.seat, card.condition);
            self.announce(News::Watchdog { name, condition }, |_| true);
            seat.filter(|_| condition == Condition::Away)
                .into_iter()
                .for_each(|seat| self.stand_in(seat));
        }
        if skips && self.end_of(id).is_none() {
            self.load(now, id, true, true);
        }
        Ok(())
    }
}

impl Watch {
    /// Notes a member's lag. True if a sample has just shown that they are not catching up.
    fn note(&mut self, now: Duration, lag: Option<Lag>) -> bool {
        if lag.is_some_and(|lag| lag.time < SKIP_BEYOND) {
            self.futile_skips = 0;
        }
        let Some(lag) = lag.filter(|lag| lag.is_too_much) else {
            self.sample = None;
            return false;
        };
        self.slow_at = now;
        let (at, before) = *self.sample.get_or_insert((now, lag.time));
        if now < at + SAMPLE_PERIOD {
            return false;
        }
        self.sample = Some((now, lag.time));
        before.saturating_sub(lag.time) * 10 < lag.time
    }
}
