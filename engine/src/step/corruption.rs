//! Deliberate state corruption, for testing that desyncs are detected.

use std::fmt;
use std::str::FromStr;

use super::StepError;
use crate::{Frame, Game};

/// A deliberate change to one peer's state just before it is hashed. Write `WHAT@STEP` to apply it
/// once, or `WHAT@STEP..` to apply it on every step from then on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corruption {
    what: String,
    step: u64,
    recurs: bool,
}

impl Corruption {
    /// The one kind of corruption that the engine applies itself. All others are passed to
    /// [`Game::corrupt`].
    pub const KEY_COUNTER: &'static str = "key-counter";

    /// What it alters.
    pub fn what(&self) -> &str {
        &self.what
    }

    /// Whether it acts on any step from `first` to `last`.
    pub fn acts_between(&self, first: u64, last: u64) -> bool {
        first <= last && self.step <= last && (self.recurs || self.step >= first)
    }

    fn apply<G: Game>(&self, game: &G, frame: &mut Frame<G>) -> Result<(), StepError> {
        if self.what == Self::KEY_COUNTER {
            // The first jump is large so that later grants do not overtake it and hide the fault.
            // The counter never moves backward, because a host would then grant keys twice.
            let jump = if frame.step == self.step { 10_000_019 } else { 1 };
            frame.next_key = frame.next_key.saturating_add(jump);
            return Ok(());
        }
        game.corrupt(&mut frame.world, &self.what)
            .map_err(|cause| StepError::Corruption { corruption: self.clone(), cause })
    }
}

/// Applies the corruptions that are due on this step. A one-time corruption is then removed, so
/// re-simulating the step does not apply it again.
pub(super) fn apply_due<G: Game>(
    corruptions: &mut Vec<Corruption>,
    game: &G,
    frame: &mut Frame<G>,
) -> Result<(), StepError> {
    let step = frame.step;
    let mut due = corruptions.iter().filter(|corruption| corruption.acts_between(step, step));
    // A recurring corruption may run out of things to alter after its first step, which is not an
    // error.
    due.try_for_each(|fault| {
        fault.apply(game, frame).or_else(|e| if step > fault.step { Ok(()) } else { Err(e) })
    })?;
    corruptions.retain(|corruption| corruption.recurs || corruption.step != step);
    Ok(())
}

impl FromStr for Corruption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('@').and_then(|(what, when)| {
            let step = when.strip_suffix("..").unwrap_or(when).parse().ok()?;
            Some(Self { what: what.to_owned(), step, recurs: when.ends_with("..") })
        });
        parts.ok_or_else(|| "write WHAT@STEP or WHAT@STEP.., such as ship@50".to_owned())
    }
}

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}{}", self.what, self.step, if self.recurs { ".." } else { "" })
    }
}
