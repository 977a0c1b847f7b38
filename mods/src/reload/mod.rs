//! Rebuilding a match's rules from new versions of its mods.
//!
//! The match stores the part of its scenario that the rules depend on. That text was written for
//! the old versions, and nobody can edit it, so it is brought up to date here.

mod overrides;
mod renaming;

use phalanx_sim::{Setup, SpaceWar, World};
use phalanx_text::Source;

use crate::scenario::{Choices, with_ruleset, without_scenario};
use crate::tree::Table;
use crate::{LoadError, Pack, renames};

/// The most overrides that one reload leaves out. Each costs another load of the mods.
const MAX_LEFT_OUT: usize = 200;

/// Loads `packs` with the scenario of `world`. `notes` gets a line for each of the scenario's
/// overrides that no longer fits, and is left out.
pub(crate) fn rebuild(
    game: &SpaceWar,
    world: &World,
    packs: &[Pack],
    notes: &mut Vec<String>,
) -> Result<Setup, LoadError> {
    let name = format!("the scenario of {}", world.name());
    let source = |text: &str| Source::new(text.as_bytes(), &name);
    let old = &world.rules().mods.scenario;
    let mut table: Table = source(old)?.parse()?;
    let before = table.canonical(|_| true);
    renaming::apply(
        &mut table,
        &without_scenario(packs, |files, _| renames::gather(packs, files))?,
    );
    let mut text = table.canonical(|_| true);
    // The stored text keeps what is left out, so that undoing an edit brings the override back.
    let stored = if text == before { old.clone() } else { text.clone() };
    loop {
        let (scenario, choices) = (source(&text)?, Choices { packs, ..Choices::default() });
        let error = match with_ruleset(game, &scenario, choices, |ruleset| Ok(ruleset.setup)) {
            Ok(mut setup) => {
                setup.rules.mods.scenario = stored;
                return Ok(setup);
            }
            Err(error) => error,
        };
        let mut table = scenario.parse()?;
        match overrides::leave_out(&scenario, &mut table, &error) {
            Some(what) if notes.len() < MAX_LEFT_OUT => {
                notes.push(format!("the match's `{what}` is left out: {}", error.cause()));
            }
            _ => return Err(error),
        }
        text = table.canonical(|_| true);
    }
}
