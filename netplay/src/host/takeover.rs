//! Making a host out of a client, and giving up that role again.

use std::sync::Arc;

use phalanx_engine::{Authority, Game, HostState, Simulation, StepClock};

use super::HostSession;
use crate::lobby::{Playlist, PlaylistOptions, Seating};
use crate::lockstep::{CommandSender, TurnPlayer};
use crate::migration::{MigrationClient, MigrationHost, MigrationReason};
use crate::shared::{ClientCtx, HostCtx, HostedMatch, JoinRequest, Phase, Remote};
use crate::{Condition, Event, Member};

impl<G: Game> HostSession<G> {
    pub(crate) fn take_over(
        ClientCtx { now, mut local, pace, me, lobby, policy, .. }: ClientCtx<G>,
        reason: MigrationReason,
        player: TurnPlayer<G>,
        commands: CommandSender<G>,
        migration: MigrationClient,
    ) -> Self {
        let (feed, replica) = player.into_parts().expect("a client that can host has the match");
        let (handed, quitter) = match &reason {
            MigrationReason::Handover(state) => (state.clone(), lobby.host()),
            _ => (HostState::default(), None),
        };
        let authority = Authority::take_over(replica.simulation, handed, feed.term.epoch, pace);
        let authority = local.profile.with_planners(authority);
        let mut game = HostedMatch::new(authority, now + policy.spectator_delay());
        (game.term.match_id, game.inherited) = (feed.term.match_id, Some((feed.term, game.step())));
        (game.history, game.log) = (replica.history, feed.log);
        local.net.credentials.password.take_if(|_| !policy.has_password);
        local.stats.migrations += 1;

        let mut cx = HostCtx::new(local, policy, game);
        (cx.now, cx.roster.local, cx.phase) =
            (now, me, Phase::Running(StepClock::starting_at(now)));
        let playlist = Playlist::new(PlaylistOptions::single(lobby.settings.clone()), lobby.number);
        let mut host = Self::of(cx, playlist);
        host.seating = Seating::inherited(host.cx.game.latest());
        lobby.members.iter().for_each(|member| host.adopt(member.clone()));
        host.migration = MigrationHost::inherit(&mut host.cx, &migration, reason);
        let name = host.cx.own_name();
        host.cx.local.emit(Event::NewHost { name, is_local: true, address: None });
        quitter.into_iter().for_each(|member| host.remove(member.id, None));

        // The local player's bot and unsealed commands carry over, if it is the same player.
        let carried = me.filter(|_| commands.resume_on_host(&mut host.cx));
        for id in host.cx.roster.ids().into_iter().filter(|&id| Some(id) != carried) {
            Seating::start_bot(&mut host.cx, id);
        }
        for (link, waiting) in migration.into_callers() {
            host.on_join_request(link, &waiting.caller, waiting.request);
        }
        if feed.is_over || host.cx.has_reached_end() {
            host.end();
        }
        if host.cx.local.quitting_since.is_some() {
            host.quit();
        }
        host
    }

    /// Keeps the place of one of the old host's members, until they have found this host.
    fn adopt(&mut self, mut member: Member) {
        let (id, is_local) = (member.id, Some(member.id) == self.cx.roster.local);
        let is_remote = !is_local && !member.is_bot();
        member.condition = match member.condition {
            _ if !is_remote => Condition::Fine,
            _ if member.is_host => Condition::Silent,
            Condition::Away => Condition::Away,
            _ => Condition::Loading,
        };
        member.is_host = is_local;
        let request = JoinRequest::new(member.name.clone(), self.cx.game.build.clone());
        self.cx.roster.insert(member).remote = is_remote.then(|| Remote::new(self.cx.now, request));
        self.seating.enrol(&mut self.cx, id);
    }

    pub(crate) fn is_stepping_down(&self) -> bool {
        self.successor.is_some()
    }

    /// # Panics
    /// Unless it [is stepping down](Self::is_stepping_down).
    pub(crate) fn step_down(self) -> (ClientCtx<G>, MigrationClient, Simulation<G>) {
        let HostCtx { now, local, policy, roster, game, .. } = self.cx;
        let (pace, it) = (game.authority.pace(), game.authority.into_simulation());
        let cx = ClientCtx::new(local, it.game().clone(), it.workers().clone(), pace);
        let lobby = Arc::new(self.publisher.lobby().clone().printable());
        let mut cx = ClientCtx { now, me: roster.local, lobby, policy, ..cx };
        let migration =
            self.migration.step_down(&mut cx, self.successor.expect("it has a successor"));
        (cx, migration, it)
    }
}
