//! What a machine needs in order to host a game.

use phalanx_engine::{Frame, Game, Planner};

/// A factory for a host's planners and bots. A client that has one can take over from a host that
/// is lost.
pub trait Staff<G: Game>: Send + Sync + 'static {
    /// The host's planners, for one match.
    fn planners(&self) -> Vec<Box<dyn Planner<G>>>;

    /// The bot for a seat, if the game has one.
    fn bot(&self, _frame: &Frame<G>, _seat: u16) -> Option<Box<dyn Planner<G>>> {
        None
    }

    /// Returns game-defined data that a streaming player cannot work out from their view. It is
    /// called about twice a second, between two steps.
    fn remarks(&self, _frame: &Frame<G>, _seat: u16) -> Vec<u8> {
        Vec::new()
    }
}
