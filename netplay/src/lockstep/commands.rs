//! Issuing the commands of a client's player, and of the bot that may play for them.

use std::time::Duration;

use phalanx_engine::{
    Frame, Game, GameCommand, Issuer, Pace, Planners, PlayerId, Refusal, Snapshot, Stepped, Turn,
};

use super::horizon::Horizon;
use super::message::ToHost;
use super::outbox::Outbox;
use crate::shared::{ClientCtx, HostCtx};
use crate::text::printable_refusal;
use crate::{Event, Stats};

pub(crate) struct CommandSender<G: Game> {
    outbox: Outbox,
    horizon: Horizon,
    bots: Planners<G>,
    /// The player whom the bot plays for, and their seat.
    bot_plays: Option<(PlayerId, u16)>,
}

impl<G: Game> CommandSender<G> {
    pub(crate) fn new(pace: Pace) -> Self {
        let (outbox, horizon) = Default::default();
        Self { outbox, horizon, bots: Planners::new(pace), bot_plays: None }
    }

    /// Forgets a match that is over.
    pub(crate) fn reset(&mut self, pace: Pace) {
        *self = Self { horizon: std::mem::take(&mut self.horizon), ..Self::new(pace) };
    }

    pub(crate) fn player(&self) -> Option<PlayerId> {
        self.outbox.player
    }

    /// Sends a command that is given while `frame` is shown. With no link, it is sent once there is
    /// a host again. Its delay is measured if it `is_timed`.
    pub(crate) fn issue(
        &mut self,
        cx: &mut ClientCtx<G>,
        frame: &Frame<G>,
        command: GameCommand,
        is_timed: bool,
    ) -> Result<(), Refusal> {
        let (seq, step) = (self.outbox.push(&command)?, frame.step() + self.horizon.steps(frame));
        if is_timed {
            cx.local.delays.player_issued(cx.now, seq);
        }
        if self.outbox.is_open {
            cx.send(&ToHost::Command { seq, step, command });
        }
        Ok(())
    }

    /// Keeps the bot in the player's seat and, if it `may_plan`, issues its commands.
    pub(crate) fn run_bot(&mut self, cx: &mut ClientCtx<G>, frame: &Snapshot<G>, may_plan: bool) {
        let Some(make) = &cx.local.profile.bot else { return };
        let wanted = self.outbox.player.zip(cx.seat());
        if wanted != self.bot_plays {
            self.bot_plays.iter().for_each(|&(player, _)| self.bots.remove(Issuer::Player(player)));
            self.bot_plays =
                wanted.filter(|&(_, seat)| usize::from(seat) < cx.game.seats(frame.world()).len());
            if let Some((player, seat)) = self.bot_plays {
                self.bots.add(Issuer::Player(player), make(frame, seat));
            }
        }
        for (_, command) in if may_plan { self.bots.poll(frame) } else { Vec::new() } {
            if let Err(reason) = self.issue(cx, frame, command, true) {
                cx.local.emit(Event::Rejected { reason });
            }
        }
    }

    /// Fits the horizon to the link, the jitter `buffer` and the step `period`.
    pub(crate) fn adapt_horizon(&mut self, cx: &ClientCtx<G>, buffer: Duration, period: Duration) {
        if let Some(clock) = cx.host_clock() {
            self.horizon.round_trip = clock.round_trip();
            self.horizon.adapt(cx.now, buffer, period);
        }
    }

    /// Holds commands back until the next host has said which ones it has.
    pub(crate) fn disconnect(&mut self) {
        self.outbox.is_open = false;
    }

    pub(crate) fn on_enrolled(&mut self, cx: &mut ClientCtx<G>, player: PlayerId, next_seq: u64) {
        if self.outbox.player != Some(player) {
            // Sending them again as another player could run them twice.
            for _ in self.outbox.unconfirmed() {
                reject(cx, &Refusal::new("it was sent to a host that has no record of it"));
            }
            cx.local.delays.forget_pending();
        }
        self.outbox.enrol(player, next_seq).iter().for_each(|again| cx.send(again));
    }

    pub(crate) fn on_rejected(&mut self, cx: &mut ClientCtx<G>, seq: u64, reason: &Refusal) {
        self.outbox.forget(seq);
        reject(cx, reason);
    }

    /// Notes which commands a turn has, when it arrives.
    pub(crate) fn on_turn(&mut self, cx: &mut ClientCtx<G>, turn: &Turn) {
        for _ in 0..self.outbox.confirm(turn) {
            reject(cx, &Refusal::new("the host refused it while the link was down"));
        }
    }

    /// Notes how the player's commands have fared in a step.
    pub(crate) fn on_step(&mut self, cx: &mut ClientCtx<G>, stepped: &Stepped<G>) {
        let Some(player) = self.outbox.player else { return };
        cx.local.delays.player_ran(cx.now, player, &stepped.turn);
        for rejected in stepped.rejected.iter().filter(|it| it.issuer == Issuer::Player(player)) {
            reject(cx, &rejected.reason);
        }
    }

    /// Notes the player's commands that the host has run, for a client that streams.
    pub(crate) fn on_partial_turn(&mut self, cx: &mut ClientCtx<G>, turn: Turn) {
        self.outbox.confirm(&turn);
        self.outbox.player.into_iter().for_each(|me| cx.local.delays.player_ran(cx.now, me, &turn));
        cx.local.emit(Event::PartialTurn(turn));
    }

    /// Fills in the round trip and the horizon.
    pub(crate) fn add_stats(&self, stats: Stats) -> Stats {
        let [round_trip_ms, horizon_ms] =
            [self.horizon.round_trip, self.horizon.time].map(|it| it.as_millis() as u64);
        Stats { round_trip_ms, horizon_ms, ..stats }
    }

    /// Moves the bot, and the commands that may not have reached a turn, to the host that this
    /// client has become. False if that knows its player under another id, so that nothing moves.
    pub(crate) fn resume_on_host(self, cx: &mut HostCtx<G>) -> bool {
        let Some(player) = cx.roster.local_player().filter(|&it| self.player() == Some(it)) else {
            return false;
        };
        cx.game.authority.adopt_bots(self.bots);
        for (seq, command, _) in self.outbox.sent {
            if let Err(reason) = cx.game.authority.submit(player, seq, 0, command) {
                cx.local.emit(Event::Rejected { reason });
            }
        }
        true
    }
}

fn reject<G: Game>(cx: &mut ClientCtx<G>, reason: &Refusal) {
    cx.local.emit(Event::Rejected { reason: printable_refusal(reason) });
}
