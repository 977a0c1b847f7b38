//! What a player is told that does not show on the map. A machine in lockstep works it out, and one
//! that streams is sent it.

use std::sync::Arc;

use phalanx_engine::{Frame, State};
use phalanx_factions::dominion::Dominion;
use phalanx_factions::notifications;
use phalanx_sim::{FactionKey, Notification, PlanetKey, SpaceWar, World};

use crate::Status;

/// The most notifications that are sent, and the most characters of each of their texts.
const MAX_NOTIFICATIONS: usize = 48;
const MAX_CHARS: usize = 400;

/// What the host tells a streaming player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    pub notifications: Arc<Vec<Notification>>,
    /// See [`alert_level`].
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

/// The highest of the dominions that are hostile to `viewer`, or with none, of all.
pub fn alert_level(world: &World, viewer: Option<FactionKey>) -> Option<u32> {
    let foes =
        world.factions().filter(|it| viewer.is_none_or(|own| world.are_hostile(own, it.key())));
    foes.filter_map(|it| it.data::<Dominion>()).map(|reign| reign.alert).max()
}

impl Briefing {
    /// What the host has last sent, if this machine streams.
    pub fn of(status: &Status) -> Option<Self> {
        status.remarks.as_deref().map(Self::read)
    }

    pub(crate) fn for_seat(game: &SpaceWar, frame: &Frame<SpaceWar>, seat: u16) -> Self {
        let Some(reader) = frame.world().seats().nth(seat.into()) else { return Self::default() };
        let notifications = Arc::new(notifications(game, frame, reader.key()));
        Self { notifications, alert: alert_level(frame.world(), Some(reader.key())) }
    }

    /// Encodes it as the host sends it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let all = self.notifications.iter().take(MAX_NOTIFICATIONS).cloned();
        let notes = all.map(|Notification { topic, subject, text, planet, due, .. }| {
            let [topic, subject, text] = [topic, subject, text].map(tidy);
            Note { topic, subject, text, planet, due }
        });
        Sent { notes: notes.collect(), alert: self.alert }.to_bytes()
    }

    /// Bytes that make no sense say nothing.
    fn read(bytes: &[u8]) -> Self {
        let Sent { notes, alert } = Sent::from_bytes(bytes).unwrap_or_default();
        let all = notes.into_iter().take(MAX_NOTIFICATIONS).map(|it| {
            let mut notification =
                Notification::new(tidy(it.topic), tidy(it.subject), tidy(it.text));
            (notification.planet, notification.due) = (it.planet, it.due);
            notification
        });
        Self { notifications: Arc::new(all.collect()), alert }
    }
}

fn tidy(text: String) -> String {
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
        let told = Briefing::read(&bytes);
        assert_eq!(*told.notifications, notifications(&game, &frame, reader));
        assert_eq!(told.alert, alert_level(frame.world(), Some(reader)));
        assert!(told.alert.is_some() && !told.notifications.is_empty(), "{told:?}");
        assert_eq!(Briefing::read(&bytes[1..]), Briefing::default());
    }
}
