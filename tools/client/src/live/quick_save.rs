//! Where a match's quick save goes.

use std::path::PathBuf;

use phalanx_session::{Fault, home};

const NAME: &str = "Quick save";

/// Each match gets a file of its own, so that a quick save never replaces that of another match.
#[derive(Default)]
pub(super) struct QuickSave(Option<PathBuf>);

impl QuickSave {
    /// The first name that is free when it is first asked for, and the same one from then on.
    pub(super) fn path(&mut self) -> Result<PathBuf, Fault> {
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
