//! What a machine needs in order to host a game.

use phalanx_engine::{Frame, Game, Planner};

/// Makes a host's planners and bots. A client that has one can take over from a host that is lost.
pub trait Staff<G: Game>: Send + Sync + 'static {
    /// The host's planners, for one match.
    fn planners(&self) -> Vec<Box<dyn Planner<G>>>;

    /// The bot for a seat, if the game has one.
    fn bot(&self, _frame: &Frame<G>, _seat: u16) -> Option<Box<dyn Planner<G>>> {
        None
    }

    /// What to tell a streaming player that they cannot work out from their view, in the game's own
    /// terms. It is asked about twice a second, between two steps.
    fn remarks(&self, _frame: &Frame<G>, _seat: u16) -> Vec<u8> {
        Vec::new()
    }
}
