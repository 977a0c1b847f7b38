//! The host. It seals one turn for each step on its own clock, and waits for no client.
//!
//! A [`HostSession`] holds the host half of each feature, and only decides when each one runs and
//! passes information between them.

mod admission;
mod controls;
mod ending;
mod inputs;
#[cfg(test)]
mod rogue;
#[cfg(test)]
mod rogue_repairs;
mod takeover;
#[cfg(test)]
mod tests;

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Authority, Game, GameCommand, Refusal, StepClock};

use crate::api::MemberId;
use crate::assets::AssetHost;
use crate::lobby::{Gate, LobbyPublisher, Playlist, Seating};
use crate::lockstep::{self, Action, Progress, Watchdog};
use crate::migration::{MigrationHost, Referral};
use crate::repair::RepairHost;
use crate::shared::{
    Entry, HostCtx, HostedMatch, LocalPeer, POLL_PERIOD, Phase, ResumeInfo, StreamMode,
};
use crate::streaming::ViewStreams;
use crate::{Event, Failure, HostOptions, LastStep, Outcome, Stats};

/// The longest that spectators can be kept behind the players.
pub const MAX_SPECTATOR_DELAY_SECONDS: u16 = 600;

/// How often the members are checked, and a lobby that has changed is sent out.
const CHECK_PERIOD: Duration = Duration::from_millis(100);
/// How long a start waits for players who are still loading. They join later.
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// The most step periods for which a step waits for a slow player.
const MAX_HELD_PERIODS: u32 = 9;

pub(crate) struct HostSession<G: Game> {
    pub(crate) cx: HostCtx<G>,
    gate: Gate,
    seating: Seating,
    playlist: Playlist<G>,
    publisher: LobbyPublisher,
    watchdog: Watchdog,
    repairs: RepairHost<G>,
    streams: ViewStreams,
    migration: MigrationHost,
    assets: AssetHost,
    /// The host that it is about to step down for.
    successor: Option<Referral>,
    next_check: Duration,
}

impl<G: Game> HostSession<G> {
    pub(crate) fn new(authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        let HostOptions { profile, mut policy, playlist, bot_seats } = options;
        playlist.check()?;
        if policy.spectator_delay_s > MAX_SPECTATOR_DELAY_SECONDS {
            let most = MAX_SPECTATOR_DELAY_SECONDS;
            return Err(Refusal::new(format!("spectators can be delayed by at most {most} s")));
        }
        if policy.streams_all && policy.spectator_delay_s > 0 {
            return Err(Refusal::new("a host that streams to everyone has no spectators to delay"));
        }
        policy.has_password = profile.password.is_some();
        let local = LocalPeer::new(authority.simulation().game(), profile);
        let cx = HostCtx::new(local, policy, HostedMatch::new(authority, Duration::ZERO));
        let mut host = Self::of(cx, Playlist::new(playlist, 0));
        host.seating.seat_saved_bots(&mut host.cx);
        host.seat_local_player()?;
        bot_seats.into_iter().try_for_each(|seat| host.seating.give_to_bot(&mut host.cx, seat))?;
        Ok(host)
    }

    fn of(cx: HostCtx<G>, playlist: Playlist<G>) -> Self {
        Self {
            gate: Gate::new(),
            seating: Seating::new(cx.game.latest()),
            playlist,
            publisher: LobbyPublisher::default(),
            watchdog: Watchdog::default(),
            repairs: RepairHost::new(),
            streams: ViewStreams::default(),
            migration: MigrationHost::default(),
            assets: AssetHost::new(),
            successor: None,
            next_check: Duration::ZERO,
            cx,
        }
    }

    pub(crate) fn command(&mut self, command: GameCommand) -> Result<(), Refusal> {
        lockstep::issue_local(&mut self.cx, command)
    }

    /// Does what is due, apart from running a sealed turn.
    pub(crate) fn tick(&mut self) {
        let (now, desyncs) = (self.cx.now, self.cx.local.stats.desyncs);
        if now >= self.next_check {
            self.next_check = now + CHECK_PERIOD;
            self.check_members();
            self.migration.make_calls(&mut self.cx);
            self.repairs.keep_agreed_state(&self.cx);
            self.publish();
        }
        self.poll_self_check();
        self.cx.roster.remote_ids().into_iter().for_each(|id| self.serve(id));
        self.send_turns_and_views();
        self.assets.poll(&mut self.cx);
        match self.cx.phase {
            Phase::Lobby => self.poll_lobby(),
            Phase::Loading { since } => self.poll_loading(since),
            Phase::Running(_) if self.cx.local.quitting_since.is_some() => self.quit(),
            Phase::Running(clock) if self.is_at_own_end() => self.leave_at_own_end(clock.due()),
            Phase::Running(_) if self.repairs.is_repairing_self() => lockstep::plan(&mut self.cx),
            Phase::Running(clock) if now >= self.step_due_at(clock) => self.seal(clock),
            Phase::Running(_) => lockstep::plan(&mut self.cx),
            Phase::Ending { until, .. } => self.poll_ending(until),
            Phase::Results { until } if now >= until => self.poll_next_match(),
            // New callers keep coming, so only the last messages are waited for.
            Phase::Closing if self.successor.is_none() && !self.cx.local.net.is_lingering() => {
                self.cx.local.net.close_all("it quit");
                self.cx.phase = Phase::Ended;
                self.cx.local.emit(Event::Ended);
            }
            Phase::Sealed(..) | Phase::Results { .. } | Phase::Closing | Phase::Ended => {}
        }
        // A self-check starts only here, so that a series of them cannot starve the work above.
        self.repairs.verify_all(&mut self.cx, true);
        // Publish the succession at once, so that a desynced client does not take over if the host
        // is lost now.
        if self.cx.local.stats.desyncs != desyncs {
            self.publish();
        }
    }

    /// Runs the sealed turn, if there is one, and says whether there was.
    pub(crate) fn run_sealed(&mut self) -> bool {
        match lockstep::run_sealed(&mut self.cx) {
            Ok(None) => return false,
            Ok(Some(stepped)) => {
                self.streams.on_step(&mut self.cx, &stepped);
                lockstep::emit_step(&mut self.cx, stepped);
                // If every player has left and another match is waiting, end this one so that
                // others can play.
                let is_abandoned = self.playlist.has_next() && self.seating.is_deserted(&self.cx);
                if self.cx.has_reached_end() || is_abandoned {
                    self.end();
                } else {
                    lockstep::plan(&mut self.cx);
                }
                self.send_turns_and_views();
            }
            Err(error) => self.fail(error.into()),
        }
        true
    }

    pub(crate) fn next_wake(&self, now: Duration) -> Duration {
        let is_leaving = self.cx.local.quitting_since.is_some() || self.is_at_own_end();
        match self.cx.phase {
            Phase::Sealed(..) => now,
            Phase::Running(_) | Phase::Ending { .. } if self.repairs.is_repairing_self() => now,
            Phase::Running(clock) if !is_leaving => self.step_due_at(clock).min(now + POLL_PERIOD),
            _ => now + POLL_PERIOD,
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self.cx.phase, Phase::Ended)
    }

    pub(crate) fn stats(&self) -> Stats {
        let period = self.cx.game.latest().step_period();
        let horizon_ms = self.cx.game.authority.horizon() * period.as_micros() as u64 / 1000;
        Stats { horizon_ms, links: self.watchdog.link_stats(&self.cx), ..self.cx.local.measured() }
    }

    /// How the present match stands.
    pub(crate) fn outcome(&self) -> Outcome<G> {
        let authority = &self.cx.game.authority;
        Outcome {
            last: Some(LastStep::new(authority.simulation(), authority.save())),
            view: None,
            is_fogged: false,
            desynced: self.repairs.has_desync(),
            failure: None,
            went_on_alone: self.cx.policy.went_on_alone,
            stats: self.stats(),
        }
    }

    /// Whether it has run the last step that its user asked for, when they came as a client.
    fn is_at_own_end(&self) -> bool {
        self.cx.game.step() >= self.cx.local.profile.request.last_step
    }

    fn progress(&self, id: MemberId) -> Progress {
        match self.streams.has_acknowledged(id) {
            true => Progress::Viewing,
            false => self.repairs.progress(id),
        }
    }

    fn step_due_at(&self, clock: StepClock) -> Duration {
        let is_slow = |entry: &Entry| {
            Watchdog::should_wait_for(&self.cx, entry.member.id, self.progress(entry.member.id))
        };
        let waits = self.cx.policy.waits_for_slow && self.cx.roster.iter().any(is_slow);
        clock.due() + self.cx.game.latest().step_period() * if waits { MAX_HELD_PERIODS } else { 0 }
    }

    fn seal(&mut self, clock: StepClock) {
        lockstep::seal(&mut self.cx, clock);
        self.repairs.send_turns(&mut self.cx);
    }

    fn send_turns_and_views(&mut self) {
        self.repairs.send_turns(&mut self.cx);
        for id in self.streams.send_views(&mut self.cx) {
            self.expel(id, "the match's state is too large to stream");
        }
    }

    /// Does the work that is due for a member on another machine.
    fn serve(&mut self, id: MemberId) {
        if self.cx.roster.member(id).is_streaming {
            self.streams.start(&mut self.cx, id);
        } else if let Err(reason) = self.repairs.poll(&mut self.cx, id) {
            return self.stream_or_expel(id, reason);
        }
        self.poll_departure(id);
    }

    fn check_members(&mut self) {
        if matches!(self.cx.phase, Phase::Closing) {
            return;
        }
        for id in self.cx.roster.remote_ids() {
            let progress = self.progress(id);
            match self.watchdog.check(&mut self.cx, id, progress) {
                Some(Action::StandIn(seat)) => self.seating.add_stand_in(&mut self.cx, seat),
                Some(Action::Skip) => self.repairs.skip_ahead(&mut self.cx, id),
                // A member whose seat has only lapsed is welcome to call again.
                Some(Action::GiveUp(reason)) if self.cx.roster.link(id).is_none() => {
                    self.remove(id, Some(reason))
                }
                Some(Action::GiveUp(reason)) => self.stream_or_expel(id, reason),
                None => {}
            }
        }
        self.migration.count_voters(&mut self.cx);
    }

    fn poll_self_check(&mut self) {
        if !self.repairs.is_checking() || !self.cx.is_playing() {
            return;
        }
        let had_winner = self.cx.game.has_winner();
        match self.repairs.poll_self_check(&mut self.cx) {
            Ok(true) => self.streams.retract_last_views(),
            Ok(false) => return,
            Err(error) => return self.fail(error.into()),
        }
        // The right state may have a winner where the wrong one had none, or the other way round.
        match (self.cx.is_ending(), self.cx.has_reached_end()) {
            (false, true) => self.end(),
            (true, false) if had_winner && self.cx.local.quitting_since.is_none() => {
                self.cx.phase = Phase::Running(StepClock::starting_at(self.cx.now));
            }
            _ => {}
        }
    }

    /// Sends every member what has changed in the lobby and in the electorate.
    fn publish(&mut self) {
        self.publish_to(self.cx.roster.remote_ids());
    }

    fn publish_to(&mut self, members: Vec<MemberId>) {
        let Some(lobby) = self.playlist.lobby(&self.cx) else { return };
        self.publisher.set(&mut self.cx, lobby);
        self.migration.set_electorate(&self.cx, self.succession());
        for id in members {
            self.publisher.send(&mut self.cx, id);
            self.migration.send_electorate(&mut self.cx, id);
        }
    }

    fn succession(&self) -> Vec<MemberId> {
        MigrationHost::succession(&self.cx, |id| self.repairs.is_desynced(id))
    }

    fn poll_lobby(&mut self) {
        match self.playlist.poll() {
            Some(Ok(save)) => self.open_match(save),
            Some(Err((reason, asked_by))) => self.deny(asked_by, reason),
            None => {}
        }
        while let Some((from, control)) = self.playlist.take_deferred() {
            self.control_or_deny(from, control);
        }
        if self.playlist.should_load(&self.cx) {
            self.start_loading();
        }
    }

    fn poll_next_match(&mut self) {
        match self.playlist.poll() {
            Some(Ok(save)) => {
                self.open_match(save);
                self.cx.phase = Phase::Lobby;
                self.publish();
            }
            Some(Err((reason, _))) => {
                if let Err(reason) = self.playlist.retry_next(&self.cx, reason) {
                    self.fail(Failure::NoMatch(reason.to_string()));
                }
            }
            None => {}
        }
    }

    /// Replaces the match with one that has just been opened.
    fn open_match(&mut self, save: Save<G>) {
        let cx = &mut self.cx;
        let (old, pace) = (cx.game.authority.simulation(), cx.game.authority.pace());
        let authority = Authority::new(old.game().clone(), save, old.workers().clone(), pace);
        cx.game = HostedMatch::new(cx.local.profile.with_planners(authority), Duration::ZERO);
        cx.policy.went_on_alone = false;
        for Entry { member, player, remote } in cx.roster.iter_mut() {
            // Nobody counts as ready for a match that they have not agreed to.
            (*player, member.is_ready) =
                (None, remote.as_ref().is_none_or(|it| it.request.is_ready));
            if let Some(remote) = remote {
                (remote.request.resume, remote.has_state, remote.is_done) =
                    (ResumeInfo::default(), false, false);
                (remote.reported, remote.request.build.first_step) = Default::default();
                member.is_streaming =
                    remote.request.streams == StreamMode::Always || cx.policy.streams_all;
            }
        }
        self.repairs = RepairHost::new();
        self.seating = Seating::new(cx.game.latest());
        self.seating.seat_everyone(cx);
    }

    fn start_loading(&mut self) {
        let (since, snapshot) = (self.cx.now, self.cx.game.latest().clone());
        self.cx.phase = Phase::Loading { since };
        if let Some(speed) = self.playlist.speed().filter(|&speed| speed != snapshot.speed()) {
            // Only a save whose queue is full can refuse this, and it then keeps its own speed.
            let _ = self.cx.game.authority.issue_at_once(GameCommand::Speed(speed));
        }
        let seat = self.cx.roster.local.and_then(|id| self.cx.roster.member(id).seat);
        self.publish();
        self.cx.local.start_match(snapshot, seat, false);
        for id in self.cx.roster.ids() {
            self.seating.enrol(&mut self.cx, id);
            Seating::start_bot(&mut self.cx, id);
        }
        self.cx.roster.remote_ids().into_iter().for_each(|id| self.serve(id));
        self.poll_loading(since);
    }

    fn poll_loading(&mut self, since: Duration) {
        let has_loaded = |entry: &&Entry| self.progress(entry.member.id).is_following();
        let is_loading = |entry: &Entry| {
            entry.link().is_some() && entry.member.seat.is_some() && !has_loaded(&entry)
        };
        let is_awaited =
            self.cx.now < since + START_TIMEOUT && self.cx.roster.iter().any(is_loading);
        let loaded = self.cx.roster.iter().filter(has_loaded).count();
        if self.cx.has_reached_end() {
            self.end();
        } else if !is_awaited && self.playlist.has_enough(loaded) {
            self.seal(StepClock::starting_at(self.cx.now));
            self.publish();
        }
    }
}
