//! The bot that plays for a client's own player.

use std::time::Duration;

use phalanx_engine::{Game, Issuer, Pace, Planners, PlayerId};

use super::Following;
use crate::Event;

pub(super) struct Pilot<G: Game> {
    pub(super) bots: Planners<G>,
    /// Whom it plays for, and in which seat.
    plays_for: Option<(PlayerId, u16)>,
}

impl<G: Game> Pilot<G> {
    pub(super) fn new(pace: Pace) -> Self {
        Self { bots: Planners::new(pace), plays_for: None }
    }
}

impl<G: Game> Following<G> {
    /// Keeps the bot in the seat that the player has, and issues its commands.
    pub(super) fn run_bot(&mut self, now: Duration) {
        let wanted = self.outbox.player.zip(self.card().and_then(|card| card.seat));
        let may_plan = self.takes_commands() && self.has_caught_up();
        let (Some(frame), Some(make)) = (self.shown().cloned(), &self.station.profile.bot) else {
            return;
        };
        let pilot = match (&mut self.replica, &mut self.watching) {
            (Some(replica), _) => &mut replica.pilot,
            (_, Some(watching)) => &mut watching.pilot,
            _ => return,
        };
        if wanted != pilot.plays_for {
            let exists = |&(_, seat): &_| usize::from(seat) < self.game.seats(frame.world()).len();
            pilot
                .plays_for
                .iter()
                .for_each(|&(player, _)| pilot.bots.remove(Issuer::Player(player)));
            pilot.plays_for = wanted.filter(exists);
            if let Some((player, seat)) = pilot.plays_for {
                pilot.bots.add(Issuer::Player(player), make(&frame, seat));
            }
        }
        for (_, command) in if may_plan { pilot.bots.poll(&frame) } else { Vec::new() } {
            let refusal = self.issue(now, command).err();
            self.station.events.extend(refusal.map(|reason| Event::Rejected { reason }));
        }
    }
}
