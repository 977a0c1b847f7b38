//! What the sim thread leaves for the thread that the user sees.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_engine::{PlannerReport, Snapshot, State, Turn};
use phalanx_netplay::{Control, Lobby, Member, Stats};
use phalanx_sim::{Place, SpaceWar};

use super::Ended;
use crate::Briefing;

/// Past this many, the oldest news is dropped unread.
const MAX_NEWS: usize = 512;

#[derive(Clone, Default)]
pub(super) struct Board(Arc<Mutex<Posted>>);

#[derive(Default)]
pub(super) struct Posted {
    pub(super) status: Status,
    pub(super) news: VecDeque<News>,
    /// The matches that have been followed by a lobby.
    pub(super) results: VecDeque<Ended>,
    /// Where each save that has been asked for should go.
    pub(super) save_to: VecDeque<Option<PathBuf>>,
}

/// How a session stands.
#[derive(Clone, Default)]
pub struct Status {
    /// The last step of the match that is on, once that has been loaded.
    pub latest: Option<Snapshot<SpaceWar>>,
    /// How many matches it has loaded.
    pub loads: u32,
    /// How many steps it has run, in all of them.
    pub steps: u64,
    /// How many of the saves that were asked for have been written, or have failed.
    pub saves: u32,
    /// The step that was last patched, or skipped to.
    pub mended: Option<u64>,
    /// What the host has last said to a peer that streams. No other peer has one.
    pub briefing: Option<Briefing>,
    pub lobby: Arc<Lobby>,
    /// The local player's, once they are in.
    pub name: Option<String>,
    pub is_solo: bool,
    /// The host, as the user named it.
    pub calling: Option<String>,
    /// Where others can call, while this peer hosts.
    pub listening: Option<SocketAddr>,
    /// The code by which they can, if there is one.
    pub invite: Option<String>,
    pub contact: Contact,
    /// How many bytes of the state have come, and how many there are.
    pub progress: Option<(u64, u64)>,
    pub recording: Option<PathBuf>,
    pub stats: Stats,
    /// When the sim thread last gave those, as it does each second.
    pub measured_at: Option<Instant>,
    /// The bytes that came and went in the last second.
    pub traffic: [u64; 2],
    /// What each phase of a step has lately taken.
    pub phases: Vec<(&'static str, Duration)>,
    pub planners: Arc<Vec<PlannerReport>>,
}

/// Whether a client hears its host, or a host its players.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Contact {
    #[default]
    Fine,
    CutOff,
    /// For so long that its user may want a way out.
    Stranded,
    /// This peer hosts, and has lost enough players for them to have gone on without it.
    Isolated,
}

/// Something that a window or an operator should be shown.
pub enum News {
    Told(String),
    Chat {
        name: String,
        text: String,
        to_team: bool,
    },
    Ping {
        name: String,
        place: Place,
    },
    /// A command of the player's did nothing, for this reason.
    Refused(String),
    /// Anything else that they asked for was not done.
    Denied(String),
    /// This turn has run.
    Turn(Turn),
}

/// Points a place out to one's team.
pub fn ping(place: Place) -> Control {
    Control::Signal(place.to_bytes())
}

impl Board {
    pub(super) fn read(&self) -> MutexGuard<'_, Posted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Posted {
    pub(super) fn post(&mut self, news: News) {
        self.news.drain(..self.news.len().saturating_sub(MAX_NEWS - 1));
        self.news.push_back(news);
    }
}

impl Status {
    /// The local player.
    pub fn member(&self) -> Option<&Member> {
        self.lobby.member(self.name.as_deref()?)
    }

    /// Whether `latest` is only a view.
    pub fn is_streaming(&self) -> bool {
        self.briefing.is_some()
    }

    pub fn is_leader(&self) -> bool {
        self.name.is_some() && self.name == self.lobby.leader
    }
}
