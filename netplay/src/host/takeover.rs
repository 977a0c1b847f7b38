//! Making a host out of a client, and giving up that role again.

use std::time::Duration;

use phalanx_engine::{Authority, Game, GameCommand, HostState, Planners, PlayerId, StepClock};

use super::HostSession;
use crate::lobby::{Playlist, Seating};
use crate::migration::{MigrationHost, MigrationReason, MigrationState, SteppedDown};
use crate::shared::{ChecksumLog, HostCtx, HostedMatch, JoinRequest, Phase, Remote, Roster};
use crate::{Condition, Event, Member};

impl<G: Game> HostSession<G> {
    pub(crate) fn take_over(now: Duration, state: MigrationState<G>) -> Self {
        let MigrationState { reason, mut local, replica, feed, lobby, policy, me, .. } = state;
        let handed = if let MigrationReason::Handover(it) = &reason {
            it.clone()
        } else {
            HostState::default()
        };
        let authority =
            Authority::take_over(replica.simulation, handed, feed.term.epoch, state.pace);
        let mut game = HostedMatch::new(
            local.profile.with_planners(authority),
            now + policy.spectator_delay(),
        );
        (game.term.match_id, game.inherited) = (feed.term.match_id, Some((feed.term, game.step())));
        if let Some(checksums) = ChecksumLog::of(replica.history.checksums()) {
            game.checksums = checksums;
        }
        (game.history, game.log) = (replica.history, feed.log);
        local.net.credentials.password.take_if(|_| !policy.has_password);
        local.stats.migrations += 1;

        let phase = Phase::Running(StepClock::starting_at(now));
        let cx = HostCtx { now, local, policy, roster: Roster::default(), game, phase };
        let mut host = Self::of(cx, Playlist::single(lobby.settings, lobby.number));
        (host.cx.roster.local, host.exit.last_step) = (Some(me), state.last_step);
        host.seating = Seating::inherited(host.cx.game.latest());
        let old_host = lobby.members.iter().find(|member| member.is_host).map(|member| member.id);
        lobby.members.into_iter().for_each(|member| host.adopt(member));
        host.migration = MigrationHost::inherit(&mut host.cx, state.previous_host, &reason);
        host.cx.local.emit(Event::NewHost {
            name: host.cx.own_name(),
            is_local: true,
            address: None,
        });
        if let Some(id) = old_host.filter(|_| matches!(reason, MigrationReason::Handover(_))) {
            host.remove(id, None);
        }
        host.resume_local_play(state.player, state.bots, state.commands);
        for (link, caller, request) in state.callers {
            host.on_join_request(link, &caller, request);
        }
        if feed.is_over || host.cx.has_reached_end() {
            host.end();
        }
        if state.is_quitting {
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

    /// Starts the bots, and queues the commands that this peer had on their way as `player`.
    fn resume_local_play(
        &mut self,
        player: PlayerId,
        bots: Planners<G>,
        commands: Vec<(u64, GameCommand)>,
    ) {
        let cx = &mut self.cx;
        let is_same_player = cx.roster.local_player() == Some(player);
        for id in cx.roster.ids() {
            if !is_same_player || Some(id) != cx.roster.local {
                Seating::start_bot(cx, id);
            }
        }
        if is_same_player {
            cx.game.authority.adopt_bots(bots);
            for (seq, command) in commands {
                if let Err(reason) = cx.game.authority.submit(player, seq, 0, command) {
                    cx.local.emit(Event::Rejected { reason });
                }
            }
        }
    }

    pub(crate) fn is_stepping_down(&self) -> bool {
        self.exit.successor.is_some()
    }

    /// # Panics
    /// Unless it [is stepping down](Self::is_stepping_down).
    pub(crate) fn step_down(self) -> SteppedDown<G> {
        let HostCtx { mut local, policy, game, .. } = self.cx;
        let successor = self.exit.successor.expect("it has a successor");
        let address = successor.endpoint.addresses.first().cloned();
        local.emit(Event::NewHost { name: successor.name, is_local: false, address });
        local.stats.migrations += 1;
        local.profile.bans = self.gate.into_bans();
        SteppedDown {
            local,
            pace: game.authority.pace(),
            simulation: game.authority.into_simulation(),
            lobby: self.publisher.lobby().clone(),
            policy,
            last_step: self.exit.last_step,
            info: self.migration.into_info(),
            new_host: successor.endpoint,
        }
    }
}
