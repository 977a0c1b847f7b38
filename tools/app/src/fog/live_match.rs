//! The description that a session publishes of its match, by which other processes recognise that
//! match's files.

use std::collections::BTreeSet;
use std::path::Path;

use phalanx_engine::{Frame, Game, Occupant, Person};
use phalanx_netplay::Stage;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::session::{Contact, Status};
use crate::storage::home;

/// A match that a player on this machine is playing against other people.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct LiveMatch {
    scenario: String,
    /// The match's seed. A streaming player does not know it.
    seed: Option<u64>,
    people: BTreeSet<Person>,
    pub(super) seat: u16,
    pub(super) host: Host,
    pub(super) data_folder: String,
    pub(super) recording: Option<String>,
}

/// Where a match is hosted. A later variant is stronger evidence that the match is still running.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Host {
    /// The player has left, or has lost the host and is waiting for one to resume the match.
    Lost,
    /// Another process hosts the match.
    Remote,
    /// The player's own session hosts the match.
    Local,
}

impl LiveMatch {
    pub(super) fn of<A: App>(
        game: &A::Game,
        status: &Status<A::Game>,
        recording: Option<&Path>,
    ) -> Option<Self> {
        let (seat, frame) = (opposed_seat(game, status)?, status.latest.as_ref()?);
        let is_cut_off = matches!(status.contact, Contact::Reconnecting | Contact::NoHostFound);
        let host = if is_cut_off || status.lobby.stage == Stage::Lobby {
            Host::Lost
        } else if status.member()?.is_host {
            Host::Local
        } else {
            Host::Remote
        };
        let whole = |path: &Path| Some(std::path::absolute(path).ok()?.display().to_string());
        Some(Self {
            scenario: A::title(frame.world()),
            seed: (!status.is_streaming()).then(|| frame.seed()),
            people: people_in(frame),
            seat,
            host,
            data_folder: whole(&home::folder()).unwrap_or_default(),
            recording: recording.and_then(whole),
        })
    }

    /// Whether a file with this last state and these people could belong to this match. A state
    /// holds no match id, so an earlier undecided match also counts if it has the same title, the
    /// same seed and a player in common.
    pub(super) fn includes<A: App>(
        &self,
        app: &A,
        frame: &Frame<A::Game>,
        people: &BTreeSet<Person>,
    ) -> bool {
        A::title(frame.world()) == self.scenario
            && self.seed.is_none_or(|seed| seed == frame.seed())
            && app.game().winner(frame.world()).is_none()
            && !self.people.is_disjoint(people)
    }
}

/// Returns the local player's seat, if the match is undecided and another person has a seat on
/// another team. A person who has dropped out counts for as long as their seat is reserved.
pub fn opposed_seat<G: Game>(game: &G, status: &Status<G>) -> Option<u16> {
    let (world, seat) = (status.latest.as_ref()?.world(), status.member()?.seat?);
    let team = game.team(world, seat);
    let is_opposed = |other| other != seat && (team.is_none() || game.team(world, other) != team);
    let people = status.lobby.members.iter().filter(|member| !member.is_bot());
    let is_undecided = game.winner(world).is_none() && status.lobby.stage != Stage::Results;
    (is_undecided && people.filter_map(|member| member.seat).any(is_opposed)).then_some(seat)
}

/// Everybody who is in the match, or has a seat to come back to.
pub(super) fn people_in<G: Game>(frame: &Frame<G>) -> BTreeSet<Person> {
    let present = frame.players().values().filter_map(|player| match player.occupant {
        Occupant::Person(who) => Some(who),
        _ => None,
    });
    present.chain(frame.claims().keys().copied()).collect()
}
