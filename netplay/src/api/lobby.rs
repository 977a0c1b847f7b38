//! Who is there and what is to be played, as the host shows it to everyone.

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
    /// What is played.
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
    /// In the lobby: the host's [preview](Catalogue::preview) of the match. Nothing has checked it.
    pub preview: Vec<u8>,
}

/// The life of a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// People gather, and the settings can change.
    #[default]
    Lobby,
    /// Everyone is sent the state.
    Loading,
    /// Steps run.
    Playing,
    /// It is over.
    Results,
}

/// What a match is made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// One of the [`Catalogue`]'s scenarios.
    pub scenario: String,
    /// The game's own choices, such as a seed.
    pub options: BTreeMap<String, String>,
    /// The seats whose teams are not the scenario's. `None` is no team.
    pub teams: BTreeMap<u16, Option<String>>,
}

impl Settings {
    /// A scenario as it stands.
    pub fn new(scenario: impl Into<String>) -> Self {
        Self { scenario: scenario.into(), ..Self::default() }
    }

    /// Picks a scenario. Another one has other seats, so the teams go.
    pub(crate) fn choose(&mut self, scenario: String) {
        if scenario != self.scenario {
            (self.scenario, self.teams) = (scenario, BTreeMap::new());
        }
    }
}

/// The matches that a host can open.
pub trait Catalogue<G: Game>: Send + Sync + 'static {
    /// Their names. No other is ever passed to [`open`](Self::open).
    fn scenarios(&self) -> Vec<String>;

    /// Makes the host's match of this `number`, or says what is wrong with the settings. It runs
    /// off the sim thread.
    fn open(&self, settings: &Settings, number: u32) -> Result<Save<G>, Refusal>;

    /// What the lobby shows of a match before anybody has loaded it, in the game's own terms. One of
    /// over 16 KiB is left out.
    fn preview(&self, _settings: &Settings, _start: &Frame<G>) -> Vec<u8> {
        Vec::new()
    }
}

/// One side that can be played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Seat {
    /// What the game calls it.
    pub name: String,
    /// Seats on one team are allies.
    pub team: Option<String>,
}

/// Someone at a host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// No other member has it.
    pub name: String,
    /// Their seat, which others may share, or `None` for a spectator.
    pub seat: Option<u16>,
    /// The allies' seats that they command too.
    pub lent: Vec<u16>,
    /// Whether they would start.
    pub is_ready: bool,
    /// Whether their machine is the host.
    pub is_host: bool,
    /// What the host's watchdog makes of them.
    pub condition: Condition,
    /// Whether they are sent views, and run no steps.
    pub is_streaming: bool,
    pub(crate) id: MemberId,
    pub(crate) occupant: Occupant,
    /// A bot has none.
    pub(crate) who: Option<(PublicKey, Person)>,
    /// Where a successor can call them, or the others if they can host. Only players are told.
    pub(crate) addresses: Vec<Address>,
}

/// How a member is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Condition {
    /// In step.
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
    /// The member of this name.
    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub(crate) fn by_id(&self, id: MemberId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    /// Whether a correct host could have sent it to `me`, who may have to take over with it.
    pub(crate) fn is_valid_for(&self, me: MemberId) -> bool {
        let (members, mut minded) = (&self.members, BTreeSet::new());
        let mut seats = members.iter().flat_map(|it| it.seat.iter().chain(&it.lent));
        let mut minders = members.iter().filter(|it| it.is_bot() || it.id == me);
        members.is_sorted_by(|a, b| a.id < b.id)
            && self.by_id(me).is_some_and(|own| !own.is_host && !own.is_bot())
            && seats.all(|&seat| usize::from(seat) < self.seats.len())
            && minders.all(|member| minded.insert(member.seat))
    }

    /// Escapes the control characters in all of its text.
    pub(crate) fn printable(mut self) -> Self {
        let clean = |text: &mut String| *text = printable(text);
        let Settings { scenario, options, teams } = &mut self.settings;
        *options = options.iter().map(|(key, value)| (printable(key), printable(value))).collect();
        teams.values_mut().flatten().chain([scenario]).for_each(clean);
        self.scenarios.iter_mut().chain(&mut self.leader).for_each(clean);
        self.seats
            .iter_mut()
            .flat_map(|it| it.team.iter_mut().chain([&mut it.name]))
            .for_each(clean);
        self.members.iter_mut().map(|member| &mut member.name).for_each(clean);
        self
    }
}

impl Member {
    /// Whether it is the host's bot.
    pub fn is_bot(&self) -> bool {
        self.occupant == Occupant::Bot
    }

    /// Whether they are the person who calls with this key, and asks for this name.
    pub(crate) fn is_person(&self, key: PublicKey, name: &str) -> bool {
        self.who.is_some_and(|(own, person)| {
            own == key && [name, &normalize_name(name)].iter().any(|it| key.person(it) == person)
        })
    }
}
