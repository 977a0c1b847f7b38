//! Everything that a host needs to resume a match.

use super::HostState;
use crate::{Frame, Game};

/// A saved game: everything that a host needs to resume a match.
#[derive(Clone)]
#[non_exhaustive]
pub struct Save<G: Game> {
    /// The synced state.
    pub frame: Frame<G>,
    /// Queued commands and the planners' memory. A client has none of either.
    pub host: HostState,
}

impl<G: Game> From<Frame<G>> for Save<G> {
    fn from(frame: Frame<G>) -> Self {
        Self { frame, host: HostState::default() }
    }
}
