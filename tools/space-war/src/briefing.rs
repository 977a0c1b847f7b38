//! A player's notifications and alert level. A lockstep peer computes them from its state, and a
//! streaming peer gets them from the host.

use std::sync::Arc;

use phalanx_engine::{Frame, State};
use phalanx_factions::dominion::Dominion;
use phalanx_factions::notifications;
use phalanx_sim::{FactionKey, Notification, PlanetKey, SpaceWar, World};

use crate::Status;

/// The most notifications that are sent, and the most characters of each of their texts.
const MAX_NOTIFICATIONS: usize = 48;
const MAX_CHARS: usize = 400;

/// The notifications and the alert level that the host sends to a streaming player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    /// The notifications that currently apply to the player.
    pub notifications: Arc<Vec<Notification>>,
    /// The player's [`alert_level`].
    pub alert: Option<u32>,
}

#[derive(State, Clone, Default)]
struct Sent {
    notes: Vec<Note>,
    alert: Option<u32>,
}

#[derive(State, Clone)]
struct Note {
    topic: String,
    subject: String,
    text: String,
    planet: Option<PlanetKey>,
    due: Option<u64>,
}

/// Returns the highest alert level of the dominions that are hostile to `viewer`. With no viewer,
/// every dominion counts.
pub fn alert_level(world: &World, viewer: Option<FactionKey>) -> Option<u32> {
    let foes =
        world.factions().filter(|it| viewer.is_none_or(|own| world.are_hostile(own, it.key())));
    foes.filter_map(|it| it.data::<Dominion>()).map(|dominion| dominion.alert).max()
}

impl Briefing {
    /// Returns the latest briefing from the host, if this peer is streaming.
    pub fn of(status: &Status) -> Option<Self> {
        status.remarks.as_deref().map(Self::read)
    }

    pub(crate) fn for_seat(game: &SpaceWar, frame: &Frame<SpaceWar>, seat: u16) -> Self {
        let Some(reader) = frame.world().seats().nth(seat.into()) else { return Self::default() };
        let notifications = Arc::new(notifications(game, frame, reader.key()));
        Self { notifications, alert: alert_level(frame.world(), Some(reader.key())) }
    }

    /// Encodes the briefing as the host sends it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let all = self.notifications.iter().take(MAX_NOTIFICATIONS).cloned();
        let notes = all.map(|Notification { topic, subject, text, planet, due, .. }| {
            let [topic, subject, text] = [topic, subject, text].map(sanitize);
            Note { topic, subject, text, planet, due }
        });
        Sent { notes: notes.collect(), alert: self.alert }.to_bytes()
    }

    /// Decodes a briefing. Invalid bytes give an empty one.
    fn read(bytes: &[u8]) -> Self {
        let Sent { notes, alert } = Sent::from_bytes(bytes).unwrap_or_default();
        let all = notes.into_iter().take(MAX_NOTIFICATIONS).map(|it| {
            let mut notification =
                Notification::new(sanitize(it.topic), sanitize(it.subject), sanitize(it.text));
            (notification.planet, notification.due) = (it.planet, it.due);
            notification
        });
        Self { notifications: Arc::new(all.collect()), alert }
    }
}

fn sanitize(text: String) -> String {
    text.chars().map(|it| if it.is_control() { ' ' } else { it }).take(MAX_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{Authority, Pace, Workers};
    use phalanx_mods::Scenario;

    use super::*;

    #[test]
    fn a_streaming_player_is_told_what_one_in_lockstep_works_out() {
        let game = phalanx_factions::base_game();
        let setup = Scenario::built_in("skirmish", &game).unwrap().setup;
        let start = Frame::create(&game, &setup, 1).unwrap();
        let mut host = Authority::new(game.clone(), start.into(), Workers::new(1), Pace::Inline);
        let frame = (0..30).map(|_| host.advance().unwrap().snapshot).last().unwrap();
        let reader = frame.world().seats().next().unwrap().key();

        let bytes = Briefing::for_seat(&game, &frame, 0).to_bytes();
        let received = Briefing::read(&bytes);
        assert_eq!(*received.notifications, notifications(&game, &frame, reader));
        assert_eq!(received.alert, alert_level(frame.world(), Some(reader)));
        assert!(received.alert.is_some() && !received.notifications.is_empty(), "{received:?}");
        assert_eq!(Briefing::read(&bytes[1..]), Briefing::default());
    }
}
