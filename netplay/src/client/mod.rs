//! A client. It runs the host's turns or shows its views, and can take over from a host that is lost.
//!
//! A [`ClientSession`] holds the client half of each feature, and only decides when each one runs
//! and passes information between them.

mod ending;
mod inputs;
mod mode;
mod takeover;
#[cfg(test)]
mod tampered_patches;

use std::time::Duration;

use mode::Mode;
use phalanx_engine::files::Build;
use phalanx_engine::{Game, GameCommand, Pace, Refusal, Workers};
use phalanx_transport::{Address, LinkId};

use crate::assets::AssetClient;
use crate::lobby::{LobbyReplica, check_chat};
use crate::lockstep::{CommandSender, TurnPlayer};
use crate::migration::{LocalProgress, MigrationClient, MigrationReason};
use crate::names::check_name;
use crate::repair::RepairClient;
use crate::shared::{ClientCtx, JoinRequest, LocalPeer, POLL_PERIOD, ResumeInfo};
use crate::{ClientOptions, Control, Event, Failure, LastStep, Outcome, Stats};

pub(crate) struct ClientSession<G: Game> {
    pub(crate) cx: ClientCtx<G>,
    lobby: LobbyReplica,
    mode: Mode<G>,
    commands: CommandSender<G>,
    repairs: RepairClient<G>,
    migration: MigrationClient,
    assets: AssetClient,
    phase: Phase,
    /// The link to the host as the features last saw it, so that a change can be detected.
    known_link: Option<LinkId>,
}

enum Phase {
    /// The client has a host, or is looking for one.
    Following,
    /// The client has said that it is leaving, and waits for the host's `Finished`.
    Leaving { since: Duration },
    /// The client becomes the host as soon as it has run all its turns.
    TakingOver(MigrationReason),
    /// The client has told its driver that it has ended.
    Ended,
}

impl<G: Game> ClientSession<G> {
    pub(crate) fn new(
        game: G,
        workers: Workers,
        pace: Pace,
        host: Vec<Address>,
        options: ClientOptions<G>,
    ) -> Result<Self, Refusal> {
        let ClientOptions { profile, host_key } = options;
        check_name(profile.name.as_deref().unwrap_or_default())?;
        let cx = ClientCtx::new(LocalPeer::new(&game, profile), game, workers, pace);
        let migration = MigrationClient::new(&cx, host, host_key);
        Ok(Self::of(cx, migration, TurnPlayer::new(None)))
    }

    fn of(cx: ClientCtx<G>, migration: MigrationClient, player: TurnPlayer<G>) -> Self {
        Self {
            lobby: LobbyReplica::default(),
            mode: Mode::Lockstep(Box::new(player)),
            commands: CommandSender::new(cx.pace),
            repairs: RepairClient::new(),
            migration,
            assets: AssetClient::default(),
            phase: Phase::Following,
            known_link: None,
            cx,
        }
    }

    pub(crate) fn command(&mut self, command: GameCommand) -> Result<(), Refusal> {
        let frame = self.mode.shown().filter(|_| self.takes_commands());
        let frame = frame.ok_or_else(|| Refusal::new("the match is not taking commands"))?;
        self.commands.issue(&mut self.cx, frame, command, self.mode.has_caught_up())
    }

    pub(crate) fn control(&mut self, control: Control) -> Result<(), Refusal> {
        if let Control::Chat(text) | Control::TeamChat(text) = &control {
            check_chat(text)?;
        }
        match control {
            Control::Look(focus) => self.cx.focus = Some(focus),
            Control::Save => self.cx.local.emit(Event::Saved(Box::new(self.mode.save()?))),
            Control::GoOnAlone => {
                let can_host = self.can_host();
                self.migration.go_on_alone(&mut self.cx, can_host)?;
                self.start_takeover(MigrationReason::Alone);
            }
            _ if self.cx.link.is_none() || self.has_ended() => {
                return Err(Refusal::new("the host cannot be reached"));
            }
            _ => self.cx.send(&control),
        }
        Ok(())
    }

    pub(crate) fn tick(&mut self) {
        if let Err(failure) = self.look_for_host().and_then(|()| self.play()) {
            self.end(Some(failure));
        }
        if matches!(self.phase, Phase::Following) {
            let shown = self.mode.shown().filter(|_| !self.repairs.is_loading());
            self.assets.poll(&mut self.cx, shown);
        }
    }

    pub(crate) fn next_wake(&self, now: Duration) -> Duration {
        let next =
            self.mode.next_wake().filter(|_| self.wants_steps() && !self.repairs.is_loading());
        let next = self.repairs.is_resimulating().then_some(now).or(next);
        next.unwrap_or(Duration::MAX).min(now + POLL_PERIOD)
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended)
    }

    pub(crate) fn stats(&self) -> Stats {
        let stats = self.commands.add_stats(self.cx.local.measured());
        Stats { buffer_ms: self.mode.buffer().as_millis() as u64, ..stats }
    }

    /// How the present match stands.
    pub(crate) fn outcome(&self) -> Outcome<G> {
        Outcome {
            last: self.mode.replica().map(|it| LastStep::new(&it.simulation, it.save())),
            view: self.mode.views().and_then(|views| views.shown().cloned()),
            is_fogged: self.mode.views().is_some_and(|views| views.is_fogged()),
            desynced: self.repairs.is_desynced(),
            failure: None,
            went_on_alone: self.cx.policy.went_on_alone,
            stats: self.stats(),
        }
    }

    fn look_for_host(&mut self) -> Result<(), Failure> {
        if matches!(self.phase, Phase::Following) {
            self.migration.watch_host(&mut self.cx);
        }
        if self.migration.is_searching() && matches!(self.phase, Phase::Following) {
            let (request, end_step) = (self.join_request(), self.end_step());
            let own = LocalProgress { feed: self.mode.feed(), end_step, can_host: self.can_host() };
            let is_done = self.mode.has_finished() || self.is_at_own_end();
            match self.migration.search(&mut self.cx, &request, own, is_done) {
                Ok(Some(reason)) => self.start_takeover(reason),
                Ok(None) => self.note_link(),
                Err(_) if is_done => self.end_alone(),
                Err(failure) => return Err(failure),
            }
        }
        self.migration.refer_callers(&mut self.cx);
        Ok(())
    }

    /// Runs at most one step, or shows at most one view.
    fn play(&mut self) -> Result<(), Failure> {
        self.check_leave_time()?;
        let (wants_steps, is_leaving) =
            (self.wants_steps(), matches!(self.phase, Phase::Leaving { .. }));
        let (cx, was_loading) = (&mut self.cx, self.repairs.is_loading());
        match &mut self.mode {
            _ if matches!(self.phase, Phase::Ended) => return Ok(()),
            Mode::Streaming(views) => {
                if !wants_steps || !views.poll(cx) {
                    return Ok(());
                }
            }
            Mode::Lockstep(player) => {
                if self.repairs.poll(cx, player, is_leaving)? || !wants_steps {
                    if was_loading && !self.repairs.is_loading() {
                        self.leave_if_done();
                    }
                    return Ok(());
                }
                if let Some(stepped) = player.poll(cx)? {
                    self.commands.on_step(cx, &stepped);
                    self.repairs.on_step(cx, &stepped);
                    cx.local.emit_step(cx.now, stepped);
                    self.leave_if_done();
                }
            }
        }
        let may_plan = self.takes_commands() && self.mode.has_caught_up();
        if let Some(frame) = self.mode.shown() {
            self.commands.adapt_horizon(&self.cx, self.mode.buffer(), frame.step_period());
            self.commands.run_bot(&mut self.cx, frame, may_plan);
        }
        Ok(())
    }

    /// Notifies each feature if the link to the host has closed or been replaced.
    fn note_link(&mut self) {
        if std::mem::replace(&mut self.known_link, self.cx.link) == self.cx.link {
            return;
        }
        self.lobby.reset();
        self.commands.disconnect();
        self.repairs.disconnect();
        self.assets.disconnect();
        if let (Mode::Lockstep(player), Some(_)) = (&mut self.mode, self.cx.link) {
            player.playout.change_link();
        }
        match self.phase {
            Phase::Leaving { .. } if self.cx.local.quitting_since.is_some() => self.end_alone(),
            // A client that is at its last step needs a host to confirm that step.
            Phase::Leaving { .. } => self.phase = Phase::Following,
            _ => {}
        }
    }

    fn wants_steps(&self) -> bool {
        match self.phase {
            Phase::Following => !self.is_at_own_end(),
            Phase::TakingOver(_) => true,
            Phase::Leaving { .. } | Phase::Ended => false,
        }
    }

    fn takes_commands(&self) -> bool {
        self.mode.is_on() && matches!(self.phase, Phase::Following | Phase::TakingOver(_))
    }

    fn join_request(&self) -> JoinRequest {
        let (profile, feed) = (&self.cx.local.profile, self.mode.feed());
        let workers = &self.cx.workers;
        let mut build = Build::current(workers.threads(), Vec::new());
        build.first_step = self.mode.replica().and_then(|it| it.simulation.build().first_step);
        JoinRequest {
            name: profile.name.clone().unwrap_or_default(),
            build: build.with_kernels(workers.kernels()),
            can_host: profile.staff.is_some(),
            resume: ResumeInfo {
                term: feed.map(|feed| feed.term),
                last_turn: feed.filter(|feed| feed.is_playable).map(|feed| feed.log.last()),
                has_state: self.mode.replica().is_some(),
                has_views: matches!(self.mode, Mode::Streaming(_)),
                admitted_in: self.cx.me.map(|_| self.migration.term()),
                end_step: self.end_step(),
            },
            ..profile.request.clone()
        }
    }
}
