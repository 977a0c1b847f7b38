//! What the sim thread leaves for the thread that the user sees.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_engine::{Game, PlannerReport, Snapshot, Turn};
use phalanx_netplay::{Lobby, Member, Stats};

use super::Ended;

/// Past this many, the oldest news is dropped unread.
const MAX_NEWS: usize = 512;

#[derive(Clone)]
pub(crate) struct SharedState<G: Game>(Arc<Mutex<Shared<G>>>);

pub(crate) struct Shared<G: Game> {
    pub(crate) status: Status<G>,
    pub(crate) news: VecDeque<News>,
    /// The matches that have been followed by a lobby.
    pub(crate) results: VecDeque<Ended<G>>,
    /// Where each save that has been asked for should go.
    pub(crate) save_to: VecDeque<Option<PathBuf>>,
}

/// How a session stands.
#[derive(Clone)]
#[non_exhaustive]
pub struct Status<G: Game> {
    /// The last step of the match that is on, once that has been loaded.
    pub latest: Option<Snapshot<G>>,
    /// How many matches it has loaded.
    pub loads: u32,
    /// How many steps it has run, in all of them.
    pub steps: u64,
    /// How many of the saves that were asked for have been written, or have failed.
    pub saves: u32,
    /// The step that was last patched, or skipped to.
    pub repaired_step: Option<u64>,
    /// What the host has last said to a peer that streams. No other peer has one.
    pub remarks: Option<Arc<[u8]>>,
    pub lobby: Arc<Lobby>,
    /// The local player's, once they are in.
    pub name: Option<String>,
    pub is_solo: bool,
    /// The host, as the user named it.
    pub host_address: Option<String>,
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
    Connected,
    Reconnecting,
    /// For so long that its user may want a way out.
    NoHostFound,
    /// This peer hosts, and has lost enough players for them to have gone on without it.
    Isolated,
}

/// Something that a window or an operator should be shown.
pub enum News {
    Message(String),
    Chat {
        name: String,
        text: String,
        to_team: bool,
    },
    /// A teammate has sent `Control::Signal`, with data that the game defines.
    Signal {
        name: String,
        data: Vec<u8>,
    },
    /// A command of the player's did nothing, for this reason.
    Refused(String),
    /// Anything else that they asked for was not done.
    Denied(String),
    /// This turn has run.
    Turn(Turn),
}

impl<G: Game> SharedState<G> {
    pub(crate) fn new(status: Status<G>) -> Self {
        let (news, results, save_to) = Default::default();
        Self(Arc::new(Mutex::new(Shared { status, news, results, save_to })))
    }

    pub(crate) fn read(&self) -> MutexGuard<'_, Shared<G>> {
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
    /// The local player.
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

    pub fn is_leader(&self) -> bool {
        self.name.is_some() && self.name == self.lobby.leader
    }
}
