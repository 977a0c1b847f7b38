//! Becoming the host: by a handover, by an election, or for want of anyone else.

use std::time::Duration;

use phalanx_engine::{Game, Refusal};

use super::Following;
use crate::host::{Estate, Hosting, Mandate};
use crate::migration::Endpoint;

impl<G: Game> Following<G> {
    pub(super) fn can_host(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.is_playable)
            && self.card().is_some()
            && self.outbox.player.is_some()
            && self.station.profile.staff.is_some()
            && !self.has_ended
    }

    pub(super) fn go_on_alone(&mut self, now: Duration) -> Result<(), Refusal> {
        if self.search.as_ref().is_none_or(|search| now < search.lost_at()) {
            return Err(Refusal::new("the host is not lost"));
        }
        if !self.can_host() {
            return Err(Refusal::new("this peer has no match that it can host"));
        }
        self.accede(now, Mandate::Alone);
        Ok(())
    }

    /// Stops looking for a host. This client takes over as soon as it has run every turn.
    pub(super) fn accede(&mut self, now: Duration, mandate: Mandate) {
        self.drop_link(now, "the host has been replaced");
        self.end_search(now, None);
        self.mandate = Some(mandate);
    }

    pub(super) fn is_ready_to_host(&self) -> bool {
        self.mandate.is_some()
            && self.playout.held() == 0
            && self.resimulation.is_none()
            && !self.has_ended
    }

    pub(super) fn take_over(mut self, now: Duration) -> Hosting<G> {
        self.drop_desync();
        self.playout.stop_waiting(now);
        self.station.stats.stalled_ms += self.playout.stalled().as_millis() as u64;
        let (Some(mandate), Some(replica), Some(stream), Some(me), Some(player)) =
            (self.mandate, self.replica, self.stream, self.me, self.outbox.player)
        else {
            unreachable!("only a client that can host has a mandate");
        };
        let estate = Estate {
            station: self.station,
            simulation: replica.simulation,
            history: replica.history,
            log: stream.log,
            term: stream.term,
            is_over: stream.is_over,
            pace: self.pace,
            lobby: (*self.lobby).clone(),
            me,
            player,
            bots: replica.pilot.bots,
            commands: self.outbox.into_commands(),
            own_last_step: self.settings.last_step,
            mandate,
            old_host: self.host.1.map(|key| Endpoint { key, addresses: self.host.0 }),
            visitors: self.election.into_visitors(),
        };
        Hosting::take_over(now, estate)
    }
}
