//! The options that a peer keeps when it changes between hosting and following.

use std::sync::Arc;

use phalanx_engine::{Authority, Frame, Game, Planner};

use crate::identity::random;
use crate::{Ban, Identity, Staff};

type MakeBot<G> = Box<dyn Fn(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send>;

pub(crate) struct Profile<G: Game> {
    /// The name that its player asks for, if it has one.
    pub(crate) name: Option<String>,
    pub(crate) identity: Identity,
    /// Whether the identity was given in the options, and so outlasts this process.
    pub(crate) has_stored_key: bool,
    /// A random id of this process, which no other peer has.
    pub(crate) process: [u8; 8],
    pub(crate) password: Option<String>,
    /// Makes the bot that plays for its own player.
    pub(crate) bot: Option<MakeBot<G>>,
    pub(crate) staff: Option<Arc<dyn Staff<G>>>,
    pub(crate) autosave_seconds: u32,
    /// The stored bans, which move to the ban list when this peer starts to host.
    pub(crate) bans: Vec<Ban>,
}

impl<G: Game> Profile<G> {
    pub(crate) fn new(name: Option<String>) -> Self {
        Self {
            name,
            identity: Identity::from_secret(&Identity::new_secret()),
            has_stored_key: false,
            process: random(),
            password: None,
            bot: None,
            staff: None,
            autosave_seconds: 0,
            bans: Vec::new(),
        }
    }

    /// Gives a match that this peer is to host its planners.
    pub(crate) fn with_planners(&self, mut authority: Authority<G>) -> Authority<G> {
        let planners = self.staff.iter().flat_map(|staff| staff.planners());
        planners.for_each(|planner| authority.add_planner(planner));
        authority
    }
}
