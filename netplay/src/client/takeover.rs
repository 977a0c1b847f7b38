//! Becoming the host, and becoming a client again.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::Game;

use super::{ClientSession, Mode, Phase};
use crate::lockstep::{Replica, TurnPlayer};
use crate::migration::{Endpoint, MigrationClient, MigrationReason, MigrationState, SteppedDown};
use crate::shared::{ClientCtx, JoinSettings};

impl<G: Game> ClientSession<G> {
    pub(crate) fn stepped_down(now: Duration, host: SteppedDown<G>) -> Self {
        let SteppedDown { local, pace, simulation, lobby, policy, last_step, info, new_host } =
            host;
        let cx = ClientCtx {
            now,
            local,
            game: simulation.game().clone(),
            workers: simulation.workers().clone(),
            pace,
            settings: JoinSettings { last_step, ..JoinSettings::default() },
            link: None,
            me: lobby.members.iter().find(|member| member.is_host).map(|member| member.id),
            lobby: Arc::new(lobby.printable()),
            policy,
            focus: None,
        };
        let Endpoint { key, addresses } = new_host;
        let migration = MigrationClient::new(&cx, addresses, Some(key), info);
        Self::of(cx, migration, TurnPlayer::new(Some(Replica::new(simulation))))
    }

    pub(super) fn can_host(&self) -> bool {
        self.mode.feed().is_some_and(|feed| feed.is_playable)
            && self.cx.member().is_some()
            && self.commands.player().is_some()
            && self.cx.local.profile.staff.is_some()
            && !self.has_ended()
    }

    pub(super) fn start_takeover(&mut self, reason: MigrationReason) {
        self.phase = Phase::TakingOver(reason);
        self.note_link();
    }

    pub(crate) fn is_ready_to_host(&self) -> bool {
        matches!((&self.phase, &self.mode), (Phase::TakingOver(_), Mode::Lockstep(it)) if it.playout().held() == 0)
            && !self.repairs.is_resimulating()
    }

    /// # Panics
    /// Unless it [is ready to host](Self::is_ready_to_host).
    pub(crate) fn into_migration_state(mut self) -> MigrationState<G> {
        self.mode.stop_waiting(self.cx.now);
        self.cx.local.stats.stalled_ms += self.mode.stalled().as_millis() as u64;
        self.repairs.reset(&mut self.cx);
        let (Phase::TakingOver(reason), Mode::Lockstep(turns), Some(me), Some(player)) =
            (self.phase, self.mode, self.cx.me, self.commands.player())
        else {
            unreachable!("only a client that can host takes over");
        };
        let (feed, replica) = turns.into_parts().expect("a client that can host has the match");
        let ((bots, commands), (previous_host, callers)) =
            (self.commands.into_parts(), self.migration.into_parts());
        let ClientCtx { mut local, pace, settings, lobby, policy, .. } = self.cx;
        local.profile.bans.extend(self.lobby.into_bans());
        MigrationState {
            reason,
            local,
            pace,
            replica,
            feed,
            lobby: Arc::unwrap_or_clone(lobby),
            policy,
            me,
            player,
            bots,
            commands,
            last_step: settings.last_step,
            is_quitting: self.is_quitting,
            previous_host,
            callers,
        }
    }
}
