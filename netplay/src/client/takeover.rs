//! Becoming the host, and becoming a client again.

use phalanx_engine::Game;

use super::{ClientSession, Mode, Phase};
use crate::host::HostSession;
use crate::lockstep::{Replica, TurnPlayer};
use crate::migration::MigrationReason;

impl<G: Game> ClientSession<G> {
    /// Follows the successor of a host that is stepping down. Its own state serves only as
    /// something for the new host to patch.
    pub(crate) fn from_host(host: HostSession<G>) -> Self {
        let (cx, migration, simulation) = host.step_down();
        Self::of(cx, migration, TurnPlayer::new(Some(Replica::new(simulation))))
    }

    pub(super) fn can_host(&self) -> bool {
        self.mode.feed().is_some_and(|feed| feed.is_playable)
            && self.cx.member().is_some()
            && self.commands.player().is_some()
            && self.cx.local.profile.staff.is_some()
            && !self.has_ended()
    }

    pub(super) fn start_takeover(&mut self, mut reason: MigrationReason) {
        if let (MigrationReason::Election { missing, .. }, Mode::Lockstep(player)) =
            (&mut reason, &mut self.mode)
        {
            player.push_missing(self.cx.now, std::mem::take(missing));
        }
        self.phase = Phase::TakingOver(reason);
        self.note_link();
    }

    pub(crate) fn is_ready_to_host(&self) -> bool {
        matches!(self.phase, Phase::TakingOver(_))
            && matches!(&self.mode, Mode::Lockstep(player) if player.playout.held() == 0)
            && !self.repairs.is_resimulating()
    }

    /// # Panics
    /// Unless it [is ready to host](Self::is_ready_to_host).
    pub(crate) fn into_host(mut self) -> HostSession<G> {
        self.repairs.reset(&mut self.cx);
        self.cx.local.profile.bans.extend(self.lobby.into_bans());
        let (Phase::TakingOver(reason), Mode::Lockstep(player)) = (self.phase, self.mode) else {
            unreachable!("only a client that can host takes over");
        };
        HostSession::take_over(self.cx, reason, *player, self.commands, self.migration)
    }
}
