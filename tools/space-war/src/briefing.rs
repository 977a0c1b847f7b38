//! A player's notifications and alert level. A lockstep peer computes them from its state, and a
//! streaming peer gets them from the host, together with the ship types in its battles.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::{Frame, State};
use phalanx_factions::dominion::Dominion;
use phalanx_factions::notifications;
use phalanx_sim::{FactionKey, Notification, PlanetKey, PlanetView, SpaceWar, World};

use crate::Status;

/// The most notifications that are sent, and the most characters of each of their texts.
const MAX_NOTIFICATIONS: usize = 48;
const MAX_CHARS: usize = 400;
/// The most contingents that are sent, and the most ships that are counted to find them.
const MAX_CONTINGENTS: usize = 128;
const MAX_COUNTED_SHIPS: usize = 30_000;

/// The notifications and the alert level that the host sends to a streaming player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    /// The notifications that currently apply to the player.
    pub notifications: Arc<Vec<Notification>>,
    /// The player's [`alert_level`].
    pub alert: Option<u32>,
    /// What the player can see at the planets where their side is fighting. A planet is listed
    /// whole or not at all.
    pub contingents: Vec<Contingent>,
}

/// The ships of one faction and one type at a planet.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Contingent {
    /// The planet.
    pub planet: PlanetKey,
    /// Their faction.
    pub faction: FactionKey,
    /// The index of their type in the rules.
    pub ship_type: u16,
    /// How many there are.
    pub ships: u32,
}

#[derive(State, Clone, Default)]
struct Sent {
    notes: Vec<Note>,
    alert: Option<u32>,
    contingents: Vec<Contingent>,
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

    /// Works out the briefing of the player in a seat.
    pub fn for_seat(game: &SpaceWar, frame: &Frame<SpaceWar>, seat: u16) -> Self {
        let Some(reader) = frame.world().seats().nth(seat.into()) else { return Self::default() };
        let notifications = Arc::new(notifications(game, frame, reader.key()));
        let alert = alert_level(frame.world(), Some(reader.key()));
        Self { notifications, alert, contingents: contingents(frame.world(), reader.key()) }
    }

    /// Encodes the briefing as the host sends it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let all = self.notifications.iter().take(MAX_NOTIFICATIONS).cloned();
        let notes = all.map(|Notification { topic, subject, text, planet, due, .. }| {
            let [topic, subject, text] = [topic, subject, text].map(sanitize);
            Note { topic, subject, text, planet, due }
        });
        Sent { notes: notes.collect(), alert: self.alert, contingents: self.contingents.clone() }
            .to_bytes()
    }

    /// Decodes a briefing. Invalid bytes give an empty one.
    fn read(bytes: &[u8]) -> Self {
        let Sent { notes, alert, mut contingents } = Sent::from_bytes(bytes).unwrap_or_default();
        contingents.truncate(MAX_CONTINGENTS);
        let all = notes.into_iter().take(MAX_NOTIFICATIONS).map(|it| {
            let mut notification =
                Notification::new(sanitize(it.topic), sanitize(it.subject), sanitize(it.text));
            (notification.planet, notification.due) = (it.planet, it.due);
            notification
        });
        Self { notifications: Arc::new(all.collect()), alert, contingents }
    }
}

fn contingents(world: &World, reader: FactionKey) -> Vec<Contingent> {
    let is_fought_at = |it: &PlanetView<'_>| {
        it.is_visible_to(reader) && it.team_strength(reader) > 0 && it.threat_to(reader) > 0
    };
    let (mut all, mut budget) = (Vec::new(), MAX_COUNTED_SHIPS);
    for planet in world.planets().filter(is_fought_at) {
        let Some(left) = budget.checked_sub(planet.ships().len()) else { continue };
        budget = left;
        let mut counts = BTreeMap::<_, u32>::new();
        for run in planet.ship_runs().filter(|run| !run.first().is_hidden_from(reader)) {
            let who = (run.first().faction(), &run.first().ship_type().name);
            *counts.entry(who).or_default() += run.ships().len() as u32;
        }
        if all.len() + counts.len() <= MAX_CONTINGENTS {
            all.extend(counts.into_iter().filter_map(|((faction, name), ships)| {
                let place = world.rules().ship_types.iter().position(|it| it.name == *name)?;
                Some(Contingent { planet: planet.key(), faction, ship_type: place as u16, ships })
            }));
        }
    }
    all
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

    #[test]
    fn contingents_leave_out_cloaked_ships_and_other_sides_battles() {
        let ship = |faction, ship, x| {
            format!("{{ faction = '{faction}', ship = '{ship}', count = 2, at = [{x}, 0] }}")
        };
        let near =
            [ship("a", "dart", -1500), ship("b", "lancer", 1500), ship("b", "prowler", 1000)];
        let far = [ship("b", "dart", -1500), ship("c", "dart", 1500)];
        let text = format!(
            "faction = [{}]\nplanet = [{{ name = 'P', fleet = [{}] }}, {{ name = 'Q', fleet = [{}] }}]",
            ["a", "b", "c"].map(|it| format!("{{ name = '{it}', kind = 'player' }}")).join(", "),
            near.join(", "),
            far.join(", ")
        );
        let game = phalanx_factions::base_game();
        let setup = Scenario::parse(text.as_bytes(), "test.toml", &game).unwrap().setup;
        let start = Frame::create(&game, &setup, 1).unwrap();
        let mut host = Authority::new(game.clone(), start.into(), Workers::new(1), Pace::Inline);
        let frame = (0..30).map(|_| host.advance().unwrap().snapshot).last().unwrap();
        let sent = Briefing::read(&Briefing::for_seat(&game, &frame, 0).to_bytes()).contingents;
        let name = |it: &Contingent| &setup.rules.ship_types[usize::from(it.ship_type)].name[..];
        let sent = Vec::from_iter(sent.iter().map(|it| (name(it), it.ships)));
        assert_eq!(sent, [("dart", 2), ("lancer", 2)]);
    }
}
