//! The two ways in which a client follows a match.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Game, Refusal, Snapshot};

use crate::lockstep::{Replica, TurnFeed, TurnPlayer};
use crate::streaming::ViewPlayer;

pub(super) enum Mode<G: Game> {
    /// The client runs the host's turns. A client that has no match yet is in this mode too.
    Lockstep(Box<TurnPlayer<G>>),
    /// The client shows the host's views.
    Streaming(Box<ViewPlayer<G>>),
}

impl<G: Game> Mode<G> {
    pub(super) fn empty() -> Self {
        Self::Lockstep(Box::new(TurnPlayer::new(None)))
    }

    pub(super) fn feed(&self) -> Option<&TurnFeed> {
        self.player()?.feed()
    }

    pub(super) fn replica(&self) -> Option<&Replica<G>> {
        self.player()?.replica()
    }

    /// The last step or view.
    pub(super) fn shown(&self) -> Option<&Snapshot<G>> {
        match self {
            Self::Lockstep(player) => player.replica().map(Replica::snapshot),
            Self::Streaming(views) => views.shown(),
        }
    }

    /// Whether the host is sending a match that is not over.
    pub(super) fn is_on(&self) -> bool {
        match self {
            Self::Lockstep(player) => player.feed().is_some_and(|feed| !feed.is_over),
            Self::Streaming(views) => !views.has_finished(),
        }
    }

    /// Whether it has shown the last step or view of the match.
    pub(super) fn has_finished(&self) -> bool {
        match self {
            Self::Lockstep(player) => player.has_finished(),
            Self::Streaming(views) => views.has_finished(),
        }
    }

    pub(super) fn has_caught_up(&self) -> bool {
        self.player().is_none_or(TurnPlayer::has_caught_up)
    }

    pub(super) fn next_wake(&self) -> Option<Duration> {
        match self {
            Self::Lockstep(player) => player.next_wake(),
            Self::Streaming(views) => views.next_wake(),
        }
    }

    /// The length of the jitter buffer.
    pub(super) fn buffer(&self) -> Duration {
        match self {
            Self::Lockstep(player) => player.playout.buffer(),
            Self::Streaming(views) => views.buffer(),
        }
    }

    pub(super) fn views(&self) -> Option<&ViewPlayer<G>> {
        if let Self::Streaming(views) = self { Some(views) } else { None }
    }

    pub(super) fn save(&self) -> Result<Save<G>, Refusal> {
        let why_not = match self {
            Self::Lockstep(_) => "no match is being played",
            Self::Streaming(_) => "a machine that streams has no match to save; the host has",
        };
        self.replica().map(Replica::save).ok_or_else(|| Refusal::new(why_not))
    }

    fn player(&self) -> Option<&TurnPlayer<G>> {
        if let Self::Lockstep(player) = self { Some(player) } else { None }
    }
}
