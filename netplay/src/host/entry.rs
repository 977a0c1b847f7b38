//! What the host keeps of each member.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Game, MAX_COMMAND_BYTES, PlayerId};
use phalanx_transport::LinkId;

use super::judge::Judge;
use super::loading::Transfer;
use super::streaming::Feed;
use super::ward::Ward;
use super::watchdog::Watch;
use crate::Member;
use crate::allowance::Allowance;
use crate::lobby_updates::LobbyParts;
use crate::message::{Holding, Streams};

/// What one member may send, a second and at once.
const COMMANDS: (u32, u32) = (500, 1024);
const COMMAND_BYTES: (u32, u32) = (64 << 10, 4 * MAX_COMMAND_BYTES as u32);
const CONTROLS: (u32, u32) = (4, 20);

pub(super) struct Entry<G: Game> {
    /// What everyone is shown.
    pub(super) card: Member,
    /// Who they are in the match, once it has started.
    pub(super) player: Option<PlayerId>,
    /// The host's own player has none, and nor has a bot.
    pub(super) remote: Option<Box<Remote<G>>>,
}

/// A member on another machine. It outlasts their links.
pub(super) struct Remote<G: Game> {
    pub(super) link: Option<LinkId>,
    pub(super) process: [u8; 8],
    /// When their last link closed, and why.
    pub(super) lost: (Duration, String),
    /// The port of their own socket.
    pub(super) port: u16,
    pub(super) can_host: bool,
    pub(super) sent_lobby: Arc<LobbyParts>,
    /// The newest electorate that they have acknowledged on this link.
    pub(super) electorate: Option<u32>,
    /// Whether they have acknowledged any of this host's.
    pub(super) has_come: bool,
    /// When a new process took the place of this voter's. It is kept while that may matter.
    pub(super) restarted_at: Option<Duration>,
    /// Whether an earlier host has shown them an end of the match that this one has not got.
    pub(super) has_seen_another_end: bool,
    pub(super) is_always_ready: bool,
    pub(super) last_step: u64,
    /// What they had of the match when their link opened.
    pub(super) holding: Holding,
    pub(super) streams: Streams,
    /// They have at most one of these two.
    pub(super) course: Option<Course>,
    pub(super) feed: Option<Feed>,
    /// Whether they have seen this match out, or came too late for it.
    pub(super) is_done: bool,
    /// Whether they were desynced when their last course ended.
    pub(super) was_desynced: bool,
    pub(super) ward: Ward<G>,
    pub(super) watch: Watch,
    pub(super) commands: Allowance,
    pub(super) command_bytes: Allowance,
    pub(super) controls: Allowance,
}

/// How far a member has come through the match, on one link.
pub(super) struct Course {
    pub(super) next_turn: u64,
    /// While there is one, their reports are of a state that is about to go.
    pub(super) transfer: Option<Transfer>,
    pub(super) judge: Judge,
    pub(super) knows_of_end: bool,
    /// Their last step, once they have said that they are leaving.
    pub(super) leaves_after: Option<u64>,
    /// When they last reported, or were sent something to answer. Nothing that they can repeat at
    /// will counts.
    pub(super) progress_at: Duration,
}

impl<G: Game> Entry<G> {
    pub(super) fn link(&self) -> Option<LinkId> {
        self.remote.as_ref()?.link
    }

    pub(super) fn course(&self) -> Option<&Course> {
        self.remote.as_ref()?.course.as_ref()
    }

    pub(super) fn feed(&self) -> Option<&Feed> {
        self.remote.as_ref()?.feed.as_ref()
    }

    pub(super) fn feed_mut(&mut self) -> Option<&mut Feed> {
        self.remote.as_mut()?.feed.as_mut()
    }

    /// A person, who is here or whose seat is kept.
    pub(super) fn is_person_in(&self, seat: u16) -> bool {
        self.card.seat == Some(seat) && !self.card.is_bot()
    }

    pub(super) fn is_away(&self) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.link.is_none())
    }

    /// Whether they have the state, and are reporting on it; or have views.
    pub(super) fn is_following(&self) -> bool {
        self.course().is_some_and(|it| it.transfer.is_none() && it.judge.is_ready())
            || self.feed().is_some_and(|feed| feed.has_answered)
    }

    /// Whether they would vote for no successor that lacks this step.
    pub(super) fn has_step(&self, step: u64) -> bool {
        self.course().is_some_and(|it| it.transfer.is_none() && it.judge.has_judged(step))
            || self.feed().and_then(Feed::seen_last_view).is_some_and(|(last, _)| last >= step)
    }

    pub(super) fn is_desynced(&self) -> bool {
        match self.course() {
            Some(course) if course.judge.is_ready() => course.judge.is_desynced(),
            _ => self.remote.as_ref().is_some_and(|remote| remote.was_desynced),
        }
    }
}

impl<G: Game> Remote<G> {
    /// One with no link yet.
    pub(super) fn new(now: Duration, build: Build) -> Box<Self> {
        Box::new(Self {
            link: None,
            process: [0; 8],
            lost: (now, "it did not find the new host".into()),
            port: 0,
            can_host: false,
            sent_lobby: Arc::default(),
            electorate: None,
            has_come: false,
            restarted_at: None,
            has_seen_another_end: false,
            is_always_ready: true,
            last_step: u64::MAX,
            holding: Holding::default(),
            streams: Streams::IfNeedBe,
            course: None,
            feed: None,
            is_done: false,
            was_desynced: false,
            ward: Ward::new(build),
            watch: Watch::default(),
            commands: Allowance::new(COMMANDS),
            command_bytes: Allowance::new(COMMAND_BYTES),
            controls: Allowance::new(CONTROLS),
        })
    }
}

/// A member who is being sent the match, in pieces that can be borrowed apart.
pub(super) struct Follower<'a, G: Game> {
    pub(super) name: &'a str,
    pub(super) link: LinkId,
    pub(super) course: &'a mut Course,
    pub(super) ward: &'a mut Ward<G>,
}

impl<'a, G: Game> Follower<'a, G> {
    pub(super) fn of(entry: Option<&'a mut Entry<G>>) -> Option<Self> {
        let Entry { card, remote, .. } = entry?;
        let Remote { link, course, ward, .. } = &mut **remote.as_mut()?;
        Some(Self { name: &card.name, link: (*link)?, course: course.as_mut()?, ward })
    }
}
