//! Chooses the file for a match's quick save.

use std::path::PathBuf;

use phalanx_app::{Error, home};

const NAME: &str = "Quick save";

/// The path of one match's quick save. Each match gets its own file, so that a quick save never
/// overwrites that of another match.
#[derive(Default)]
pub(super) struct QuickSave(Option<PathBuf>);

impl QuickSave {
    /// Picks the first unused file name on the first call, and returns the same path after that.
    pub(super) fn path(&mut self) -> Result<PathBuf, Error> {
        if let Some(path) = &self.0 {
            return Ok(path.clone());
        }
        let (mut path, mut number) = (home::save_path(NAME)?, 1);
        while path.symlink_metadata().is_ok() {
            number += 1;
            path = home::save_path(&format!("{NAME} {number}"))?;
        }
        Ok(self.0.insert(path).clone())
    }
}
