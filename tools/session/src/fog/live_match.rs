//! What a session says of its match, so that other processes can recognise that match's files.

use std::collections::BTreeSet;
use std::path::Path;

use phalanx_engine::{Frame, Occupant, Person};
use phalanx_netplay::Stage;
use phalanx_sim::SpaceWar;
use serde::{Deserialize, Serialize};

use crate::{Contact, Status, home};

/// A match that a player on this machine is playing against other people.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct LiveMatch {
    scenario: String,
    /// A player who streams is not told it.
    seed: Option<u64>,
    people: BTreeSet<Person>,
    pub(super) seat: u16,
    pub(super) host: Host,
    pub(super) data_folder: String,
    pub(super) recording: Option<String>,
}

/// Where a match is hosted. The later in this list, the surer it is that the match goes on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Host {
    /// The player is waiting for a host to take the match up again.
    Lost,
    /// In another process.
    Remote,
    /// By the player's own session.
    Local,
}

impl LiveMatch {
    pub(super) fn of(status: &Status, recording: Option<&Path>) -> Option<Self> {
        let (seat, frame) = (opposed_seat(status)?, status.latest.as_ref()?);
        let is_cut_off = matches!(status.contact, Contact::CutOff | Contact::Stranded);
        let host = if is_cut_off || status.lobby.stage == Stage::Lobby {
            Host::Lost
        } else if status.member()?.is_host {
            Host::Local
        } else {
            Host::Remote
        };
        let whole = |path: &Path| Some(std::path::absolute(path).ok()?.display().to_string());
        Some(Self {
            scenario: frame.world().name().into(),
            seed: (!status.is_streaming()).then(|| frame.seed()),
            people: people_in(frame),
            seat,
            host,
            data_folder: whole(&home::folder()).unwrap_or_default(),
            recording: recording.and_then(whole),
        })
    }

    /// Whether a file with this last state and these people could be of this match. A state holds
    /// no id of its match, so an undecided earlier one on the same map with a player in common
    /// counts too.
    pub(super) fn includes(&self, frame: &Frame<SpaceWar>, people: &BTreeSet<Person>) -> bool {
        frame.world().name() == self.scenario
            && self.seed.is_none_or(|seed| seed == frame.seed())
            && frame.world().winner().is_none()
            && !self.people.is_disjoint(people)
    }
}

/// The local player's seat, while the match is undecided and another person has a hostile one.
/// Somebody who has dropped out counts for as long as their seat is kept.
pub fn opposed_seat(status: &Status) -> Option<u16> {
    let (world, seat) = (status.latest.as_ref()?.world(), status.member()?.seat?);
    let faction = |seat: u16| world.seats().nth(seat.into()).map(|faction| faction.key());
    let own = faction(seat)?;
    let people = status.lobby.members.iter().filter(|member| !member.is_bot());
    let mut factions = people.filter_map(|member| faction(member.seat?));
    let is_undecided = world.winner().is_none() && status.lobby.stage != Stage::Results;
    (is_undecided && factions.any(|other| world.are_hostile(own, other))).then_some(seat)
}

/// Everybody who is in the match, or has a seat to come back to.
pub(super) fn people_in(frame: &Frame<SpaceWar>) -> BTreeSet<Person> {
    let present = frame.players().values().filter_map(|player| match player.occupant {
        Occupant::Person(who) => Some(who),
        _ => None,
    });
    present.chain(frame.claims().keys().copied()).collect()
}
