//! Noticing the members who are slow, silent or gone.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::Game;

use crate::api::MemberId;
use crate::shared::{HostCtx, LOAD_TIMEOUT, Notice, Phase, SILENT_AFTER};
use crate::{Condition, LinkStats};

/// A member with no link counts as away after this long. They may reconnect sooner.
const AWAY_AFTER: Duration = Duration::from_secs(3);
/// How long a seat is kept, during a match and outside one.
const KEPT_IN_PLAY: Duration = Duration::from_secs(300);
const KEPT_IN_LOBBY: Duration = Duration::from_secs(20);
/// A member is slow when they are this far behind, beyond their round trip.
const SLOW_BEYOND: Duration = Duration::from_millis(1500);
/// A slow member counts as fine again after keeping up for this long.
const RECOVERY_TIME: Duration = Duration::from_secs(5);
/// A member who is this far behind skips ahead, unless their lag is shrinking fast enough for them
/// to catch up within ten samples.
const SKIP_BEYOND: Duration = Duration::from_secs(15);
const SAMPLE_PERIOD: Duration = Duration::from_secs(3);
/// A member is dropped if this many skips in a row have left them that far behind.
const MAX_USELESS_SKIPS: u32 = 3;
/// A member who needs a second skip within this long of the first is streamed instead.
const SKIP_REMEMBERED: Duration = Duration::from_secs(600);
const TOO_SLOW: &str = "its link or its machine is too slow";

#[derive(Default)]
pub(crate) struct Watchdog {
    watches: BTreeMap<MemberId, Watch>,
}

/// How far a member has come through the match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    /// They have neither a state nor views on their present link, if they have one.
    None,
    /// They have been loading the state since this time.
    Loading(Duration),
    /// They have reported this step.
    Reported(u64),
    /// They are acknowledging views.
    Viewing,
}

/// What the host should do about a member.
pub(crate) enum Action {
    /// Let the bot play their seat, because they have just dropped out.
    StandIn(u16),
    /// Send them a later state.
    Skip,
    /// Move them to streaming, or else drop them, for this reason.
    GiveUp(String),
}

#[derive(Default)]
struct Watch {
    /// When their lag was last sampled, and what it was.
    sample: Option<(Duration, Duration)>,
    slow_at: Duration,
    useless_skips: u32,
    skipped_at: Option<Duration>,
    /// Their lag at the last check.
    lag: Option<Lag>,
    /// Whether everyone has been told that the member is in trouble, and should be told when that
    /// ends.
    is_announced: bool,
}

/// How far behind a member is, with steps counted at the present speed.
#[derive(Clone, Copy)]
struct Lag {
    time: Duration,
    round_trip: Duration,
    is_too_much: bool,
}

impl Progress {
    pub(crate) fn is_following(self) -> bool {
        matches!(self, Self::Reported(_) | Self::Viewing)
    }
}

impl Watchdog {
    /// Updates a member's condition, announces any change, and says what to do about it.
    pub(crate) fn check<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        id: MemberId,
        progress: Progress,
    ) -> Option<Action> {
        let (now, remote) = (cx.now, cx.roster.remote(id)?);
        let watch = self.watches.entry(id).or_default();
        let kept = if matches!(cx.phase, Phase::Lobby) { KEPT_IN_LOBBY } else { KEPT_IN_PLAY };
        if matches!(progress, Progress::Loading(since) if now >= since + LOAD_TIMEOUT) {
            let reason = format!("it did not load the match in {LOAD_TIMEOUT:?}: {TOO_SLOW}");
            return Some(Action::GiveUp(reason));
        }
        let (lag, silence) = (Lag::of(cx, id, progress), cx.silence_of(id));
        let (was, is_silent) = (cx.roster.member(id).condition, silence >= Some(SILENT_AFTER));
        let is_loading = cx.is_on() && !progress.is_following();
        watch.lag = lag;
        let is_stuck = watch.sample(now, lag.filter(|_| !is_silent));
        let is_recovering = is_loading || now < watch.slow_at + RECOVERY_TIME;
        let condition = match (silence, lag) {
            (None, _) if now >= remote.lost.0 + kept => {
                return Some(Action::GiveUp(remote.lost.1.clone()));
            }
            (None, _) if now >= remote.lost.0 + AWAY_AFTER || was == Condition::Silent => {
                Condition::Away
            }
            (None, _) => was,
            _ if is_silent => Condition::Silent,
            _ if is_stuck => Condition::Slow,
            _ if was == Condition::Slow && is_recovering => was,
            (_, Some(lag)) if lag.is_too_much && was == Condition::Fine => Condition::Slow,
            (_, Some(lag)) if lag.is_too_much => Condition::Loading,
            _ if is_loading => Condition::Loading,
            _ => Condition::Fine,
        };
        let skips = is_stuck
            && lag.is_some_and(|it| it.time >= SKIP_BEYOND)
            && cx.game.step() < remote.request.last_step
            && has_state_to_skip_to(cx, id, progress);
        let member = &mut cx.roster.get_mut(id)?.member;
        member.condition = condition;
        let (name, seat) = (member.name.clone(), member.seat);
        if skips && let Err(reason) = watch.count_skip(now, cx.can_stream(id)) {
            return Some(Action::GiveUp(format!("{reason}: {TOO_SLOW}")));
        }
        let is_trouble = matches!(condition, Condition::Slow | Condition::Silent | Condition::Away);
        if condition != was && is_trouble || condition == Condition::Fine && watch.is_announced {
            watch.is_announced = is_trouble;
            cx.announce(Notice::Watchdog { name, condition });
        }
        let left_seat = seat.filter(|_| condition == Condition::Away && was != condition);
        let skips = skips && cx.end_of(id).is_none();
        left_seat.map(Action::StandIn).or(skips.then_some(Action::Skip))
    }

    pub(crate) fn remove(&mut self, id: MemberId) {
        self.watches.remove(&id);
    }

    /// Whether the next step should wait, so that this member can keep up.
    pub(crate) fn should_wait_for<G: Game>(
        cx: &HostCtx<G>,
        id: MemberId,
        progress: Progress,
    ) -> bool {
        let member = cx.roster.member(id);
        member.seat.is_some()
            && matches!(member.condition, Condition::Fine | Condition::Slow)
            && Lag::of(cx, id, progress).is_some_and(|lag| lag.is_too_much)
    }

    pub(crate) fn link_stats<G: Game>(&self, cx: &HostCtx<G>) -> Vec<LinkStats> {
        let of = |(&id, watch): (&MemberId, &Watch)| {
            let lag = watch.lag?;
            let [round_trip_ms, behind_ms] =
                [lag.round_trip, lag.time].map(|it| it.as_millis() as u64);
            let name = cx.roster.get(id)?.member.name.clone();
            Some(LinkStats { name, round_trip_ms, behind_ms })
        };
        self.watches.iter().filter_map(of).collect()
    }
}

impl Lag {
    fn of<G: Game>(cx: &HostCtx<G>, id: MemberId, progress: Progress) -> Option<Self> {
        let channel = &cx.link_of(id).filter(|_| progress.is_following() && cx.is_on())?.channel;
        // Reports that are held up by a dead link say nothing about the speed of the machine.
        let round_trip = channel.clock.round_trip();
        let allowed = SLOW_BEYOND + round_trip + channel.silence(cx.now).min(SILENT_AFTER);
        let steps = match progress {
            Progress::Reported(step) => {
                cx.game.last_turn_for(cx.now, cx.delay_of(id)).saturating_sub(step)
            }
            // A view always shows the latest step, so a streaming member has no lag.
            _ => 0,
        };
        // The step that they are in the middle of is not late yet.
        let late_steps = u32::try_from(steps).unwrap_or(u32::MAX).saturating_sub(1);
        let time = cx.game.latest().step_period() * late_steps;
        Some(Self { time, round_trip, is_too_much: time > allowed })
    }
}

/// Whether there is a later state that the member could skip to. For a delayed spectator, the
/// newest state that they may see can be older than their own.
fn has_state_to_skip_to<G: Game>(cx: &HostCtx<G>, id: MemberId, progress: Progress) -> bool {
    let Progress::Reported(step) = progress else { return false };
    cx.state_for(id).is_some_and(|state| state.step() > step + state.horizon())
}

impl Watch {
    /// Notes a member's lag. True if a sample has just shown that they are not catching up.
    fn sample(&mut self, now: Duration, lag: Option<Lag>) -> bool {
        if lag.is_some_and(|lag| lag.time < SKIP_BEYOND) {
            self.useless_skips = 0;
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

    /// Counts a skip, or says why another will not help.
    fn count_skip(&mut self, now: Duration, can_stream: bool) -> Result<(), &'static str> {
        if self.useless_skips >= MAX_USELESS_SKIPS {
            return Err("it cannot catch up, even by skipping ahead");
        }
        if can_stream && self.skipped_at.is_some_and(|at| now < at + SKIP_REMEMBERED) {
            return Err("it keeps falling behind");
        }
        (self.skipped_at, self.useless_skips) = (Some(now), self.useless_skips + 1);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_stuck_only_if_their_lag_does_not_shrink_by_a_tenth_in_a_sample() {
        let is_stuck = |before_s, after_s| {
            let round_trip = Duration::ZERO;
            let lag = |s| Some(Lag { time: Duration::from_secs(s), round_trip, is_too_much: true });
            let mut watch = Watch::default();
            assert!(!watch.sample(Duration::ZERO, lag(before_s)));
            watch.sample(SAMPLE_PERIOD, lag(after_s))
        };
        assert_eq!([is_stuck(20, 17), is_stuck(20, 19), is_stuck(20, 25)], [false, true, true]);
    }
}
