//! The lobby: the members and the match settings, as the host shows them to everyone.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Game, Occupant, Person, Refusal};
use phalanx_transport::Address;
use serde::{Deserialize, Serialize};

use crate::PublicKey;
use crate::names::normalize_name;
use crate::text::printable;

/// The people at a host, and its match. It is kept up to date during play too. All text in it is
/// safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lobby {
    /// How far the match has come.
    pub stage: Stage,
    /// How many matches this host has played before this one.
    pub number: u32,
    /// The settings of the match.
    pub settings: Settings,
    /// The scenarios that the leader can choose from.
    pub scenarios: Vec<String>,
    /// The match's seats, in order.
    pub seats: Vec<Seat>,
    /// Players, spectators and bots, in the order that they came.
    pub members: Vec<Member>,
    /// The member who picks the settings, and can kick.
    pub leader: Option<String>,
    /// Whether the match waits for the leader's [`Start`](crate::Control::Start).
    pub waits_for_start: bool,
    /// In the lobby: the host's [preview](Catalogue::preview) of the match. It has not been
    /// validated.
    pub preview: Vec<u8>,
}

/// The stage that a match is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// People gather, and the settings can change.
    #[default]
    Lobby,
    /// The members are downloading the initial state.
    Loading,
    /// The match is being played.
    Playing,
    /// The match is over.
    Results,
}

/// The settings from which a match is created.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// One of the [`Catalogue`]'s scenarios.
    pub scenario: String,
    /// Game-defined options, such as a seed.
    pub options: BTreeMap<String, String>,
    /// The seats whose teams are not the scenario's. `None` is no team.
    pub teams: BTreeMap<u16, Option<String>>,
}

impl Settings {
    /// Creates settings for a scenario with nothing overridden.
    pub fn new(scenario: impl Into<String>) -> Self {
        Self { scenario: scenario.into(), ..Self::default() }
    }

    /// Picks a scenario. A different scenario has different seats, so the team overrides are
    /// cleared.
    pub(crate) fn choose(&mut self, scenario: String) {
        if scenario != self.scenario {
            (self.scenario, self.teams) = (scenario, BTreeMap::new());
        }
    }
}

/// A source of the matches that a host can open.
pub trait Catalogue<G: Game>: Send + Sync + 'static {
    /// Returns the names of the scenarios. No other name is ever passed to [`open`](Self::open).
    fn scenarios(&self) -> Vec<String>;

    /// Creates the host's match with this `number`, or says what is wrong with the settings. It
    /// runs off the sim thread.
    fn open(&self, settings: &Settings, number: u32) -> Result<Save<G>, Refusal>;

    /// Returns game-defined data that the lobby shows about a match before anybody has loaded it. A
    /// preview of over 16 KiB is left out.
    fn preview(&self, _settings: &Settings, _start: &Frame<G>) -> Vec<u8> {
        Vec::new()
    }
}

/// One side that can be played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Seat {
    /// The game's name for the seat.
    pub name: String,
    /// Seats on one team are allies.
    pub team: Option<String>,
}

/// A player, spectator or bot in a lobby.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// The member's name, which is unique in the lobby.
    pub name: String,
    /// Their seat, which others may share, or `None` for a spectator.
    pub seat: Option<u16>,
    /// The allies' seats that they command too.
    pub lent: Vec<u16>,
    /// Whether they are ready to start.
    pub is_ready: bool,
    /// Whether their machine is the host.
    pub is_host: bool,
    /// The state of their connection, as the host's watchdog sees it.
    pub condition: Condition,
    /// Whether they are sent views, and run no steps.
    pub is_streaming: bool,
    pub(crate) id: MemberId,
    pub(crate) occupant: Occupant,
    /// Their key and their identity in the simulation. A bot has neither.
    pub(crate) who: Option<(PublicKey, Person)>,
    /// The addresses at which a successor can call them, or at which the others can call them if
    /// they become the host. Only players are sent these.
    pub(crate) addresses: Vec<Address>,
}

/// How well a member is keeping up with the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Condition {
    /// Connected and keeping up.
    Fine,
    /// Being sent the state, or catching up from it.
    Loading,
    /// Running behind.
    Slow,
    /// Not heard from for a moment.
    Silent,
    /// Without a link. Their seat is kept for a while.
    Away,
}

/// Identifies a member. Ids rise in the order of joining, and survive a change of host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct MemberId(pub(crate) u32);

impl Lobby {
    /// Returns the member with this name.
    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub(crate) fn by_id(&self, id: MemberId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    pub(crate) fn host(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.is_host)
    }

    /// Whether a correct host could have sent this lobby to the member `me`, who relies on it if
    /// they take over as host.
    pub(crate) fn is_valid_for(&self, me: MemberId) -> bool {
        let (members, mut planner_seats) = (&self.members, BTreeSet::new());
        let mut seats = members.iter().flat_map(|it| it.seat.iter().chain(&it.lent));
        let mut bots_and_self = members.iter().filter(|it| it.is_bot() || it.id == me);
        members.is_sorted_by(|a, b| a.id < b.id)
            && self.by_id(me).is_some_and(|own| !own.is_host && !own.is_bot())
            && seats.all(|&seat| usize::from(seat) < self.seats.len())
            && bots_and_self.all(|member| planner_seats.insert(member.seat))
    }

    /// Escapes the control characters in all of its text.
    pub(crate) fn printable(mut self) -> Self {
        let clean = |text: &mut String| *text = printable(text);
        let Settings { scenario, options, teams } = &mut self.settings;
        *options = options.iter().map(|(key, value)| (printable(key), printable(value))).collect();
        teams.values_mut().flatten().chain([scenario]).for_each(clean);
        self.scenarios.iter_mut().chain(&mut self.leader).for_each(clean);
        let seats = self.seats.iter_mut();
        seats.flat_map(|it| it.team.iter_mut().chain([&mut it.name])).for_each(clean);
        self.members.iter_mut().map(|member| &mut member.name).for_each(clean);
        self
    }
}

impl Member {
    /// Whether it is the host's bot.
    pub fn is_bot(&self) -> bool {
        self.occupant == Occupant::Bot
    }

    pub(crate) fn key(&self) -> Option<PublicKey> {
        self.who.map(|(key, _)| key)
    }

    /// Whether they are the person who calls with this key, and asks for this name.
    pub(crate) fn is_person(&self, key: PublicKey, name: &str) -> bool {
        self.who.is_some_and(|(own, person)| {
            own == key && [name, &normalize_name(name)].iter().any(|it| key.person(it) == person)
        })
    }
}
