//! Resources that mods add.

use phalanx_engine::{Refusal, State};

use super::{Economy, within};
use crate::limits::{check_name, check_text};

/// A resource that each faction stores, besides metal and science.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// What costs, scripts and the window call it.
    pub name: String,
    /// What it is for, in a line.
    pub description: String,
    /// The amount that each faction starts with.
    pub start: u32,
    /// The most that a faction can store.
    pub max: u32,
    /// Whether a player is shown it only once they have earned some.
    pub is_hidden_until_earned: bool,
    /// The name of its icon.
    pub image: Option<String>,
}

impl Resource {
    /// The name of metal, wherever a resource is named.
    pub const METAL: &'static str = "metal";
    /// The name of science, wherever a resource is named.
    pub const SCIENCE: &'static str = "science";

    /// Refuses an amount that is out of range, or a name that the game already uses.
    pub fn check(&self) -> Result<(), Refusal> {
        check_name(&self.name).and(check_text(&self.description))?;
        if [Self::METAL, Self::SCIENCE, "energy"].contains(&&*self.name) {
            return Err(Refusal::invalid("the game already has a resource of that name"));
        }
        within("max", self.max, Economy::AMOUNT).and(within("start", self.start, 0..=self.max))
    }
}
