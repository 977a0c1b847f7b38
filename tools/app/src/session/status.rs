//! The status and the news that the sim thread shares with the user interface's thread.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_engine::{Game, PlannerReport, Snapshot, Turn};
use phalanx_netplay::{Lobby, Member, Stats};

use super::Ended;

/// The most unread news that is kept. Beyond this, the oldest is dropped.
const MAX_NEWS: usize = 512;

#[derive(Clone)]
pub(crate) struct SharedState<G: Game>(Arc<Mutex<Shared<G>>>);

pub(crate) struct Shared<G: Game> {
    pub(crate) status: Status<G>,
    pub(crate) news: VecDeque<News>,
    /// The results of the finished matches, until the user interface takes them.
    pub(crate) results: VecDeque<Ended<G>>,
    /// The path for each requested save, in the order of the requests.
    pub(crate) save_to: VecDeque<Option<PathBuf>>,
}

/// The current state of a session, as a user interface shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Status<G: Game> {
    /// The latest state of the current match, once that has been loaded.
    pub latest: Option<Snapshot<G>>,
    /// How many matches the session has loaded.
    pub loads: u32,
    /// How many steps the session has run, in all of its matches.
    pub steps: u64,
    /// How many requested saves have been written or have failed.
    pub saves: u32,
    /// The last step whose state did not follow from the one before, as after a repair or a skip.
    pub repaired_step: Option<u64>,
    /// The latest [`App::remarks`](crate::App::remarks) from the host. Only a streaming peer has
    /// them.
    pub remarks: Option<Arc<[u8]>>,
    /// The seats, the members and the settings, as the host last sent them.
    pub lobby: Arc<Lobby>,
    /// The local player's name, once the host has admitted them.
    pub name: Option<String>,
    /// Whether the match is played alone, with no network.
    pub is_solo: bool,
    /// The host's address, if this peer has joined a match. It is as the user gave it, until this
    /// peer has called a new host.
    pub host_address: Option<String>,
    /// The address that this peer listens on, while it is the host.
    pub listening: Option<SocketAddr>,
    /// The invite code of this peer, while it is the host and has one.
    pub invite: Option<String>,
    /// Whether this peer is connected to the others.
    pub contact: Contact,
    /// While the state is being downloaded, the bytes received and the total.
    pub progress: Option<(u64, u64)>,
    /// The file that the match is recorded in, if any.
    pub recording: Option<PathBuf>,
    /// The network statistics.
    pub stats: Stats,
    /// When the sim thread last updated `stats`, which it does every second.
    pub measured_at: Option<Instant>,
    /// The bytes received and the bytes sent in the last second.
    pub traffic: [u64; 2],
    /// The recent mean time of each phase of the step. It is measured only if there is a window.
    pub phases: Vec<(&'static str, Duration)>,
    /// The latest report on each planner that this peer runs.
    pub planners: Arc<Vec<PlannerReport>>,
}

/// Whether a client is connected to its host, or a host to its players.
#[derive(Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Contact {
    /// The connection is working.
    #[default]
    Connected,
    /// The host has stopped answering, and this client is looking for it or for its successor.
    Reconnecting,
    /// The client has looked for a host for so long that the user should be offered a way to stop.
    NoHostFound,
    /// This peer is the host, and has lost so many players that they may have elected another.
    Isolated,
}

/// Something that a window or an operator should be shown.
#[non_exhaustive]
pub enum News {
    /// A line of information, such as that a player has joined.
    Message(String),
    /// A line of chat.
    Chat {
        /// The name of the sender.
        name: String,
        /// What they wrote.
        text: String,
        /// Whether it went only to the sender's team.
        to_team: bool,
    },
    /// A teammate has sent `Control::Signal`, with data that the game defines.
    Signal {
        /// The name of the sender.
        name: String,
        /// The game's own encoding of the signal.
        data: Vec<u8>,
    },
    /// One of the local player's game commands was refused, for this reason.
    Refused(String),
    /// Another request of the local player, such as a lobby change or a save, failed for this
    /// reason.
    Denied(String),
    /// This turn has run.
    Turn(Turn),
}

impl<G: Game> SharedState<G> {
    pub(crate) fn new(status: Status<G>) -> Self {
        let (news, results, save_to) = Default::default();
        Self(Arc::new(Mutex::new(Shared { status, news, results, save_to })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Shared<G>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<G: Game> Shared<G> {
    pub(crate) fn post(&mut self, news: News) {
        self.news.drain(..self.news.len().saturating_sub(MAX_NEWS - 1));
        self.news.push_back(news);
    }
}

impl<G: Game> Default for Status<G> {
    fn default() -> Self {
        Self {
            latest: None,
            loads: 0,
            steps: 0,
            saves: 0,
            repaired_step: None,
            remarks: None,
            lobby: Arc::default(),
            name: None,
            is_solo: false,
            host_address: None,
            listening: None,
            invite: None,
            contact: Contact::Connected,
            progress: None,
            recording: None,
            stats: Stats::default(),
            measured_at: None,
            traffic: [0; 2],
            phases: Vec::new(),
            planners: Arc::default(),
        }
    }
}

impl<G: Game> Status<G> {
    /// Returns the local player's entry in the lobby.
    pub fn member(&self) -> Option<&Member> {
        self.lobby.member(self.name.as_deref()?)
    }

    /// The local player's seat.
    pub fn seat(&self) -> Option<u16> {
        self.member()?.seat
    }

    /// Whether `latest` is only a view.
    pub fn is_streaming(&self) -> bool {
        self.remarks.is_some()
    }

    /// Whether the local player leads the lobby.
    pub fn is_leader(&self) -> bool {
        self.name.is_some() && self.name == self.lobby.leader
    }
}
