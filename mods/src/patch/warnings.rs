//! What patches and definitions do that is allowed, but that their author may not have meant.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Author, Files};
use super::value::Origin;
use crate::LoadError;

#[derive(Default)]
pub(super) struct Warnings {
    /// The places that discard another mod's work, by file and offset.
    replacements: BTreeMap<(usize, usize), LoadError>,
    /// The parts of patches that have had no effect so far, each with its cause and its advice.
    idle: BTreeMap<(usize, usize), (Origin, String, String)>,
}

impl Warnings {
    /// Reports that the value at `at` replaces `what`, and so discards the work of `others`. A
    /// patch that does so for many definitions is reported once.
    pub(super) fn replaced(
        &mut self,
        files: &Files<'_>,
        at: &Origin,
        what: &str,
        others: &BTreeSet<Author<'_>>,
        advice: &str,
    ) {
        if others.is_empty() {
            return;
        }
        self.replacements.entry(key(at)).or_insert_with(|| {
            let others = Vec::from_iter(others.iter().map(|it| it.phrase())).join(" and ");
            let own = files.author(at).phrase();
            let cause = format!("{own} replaces {what}, and so discards what {others} put there");
            files.error(at, cause, advice)
        });
    }

    /// Prepares a warning, which is given unless the value at `at` is later [used](Self::used).
    pub(super) fn expect_use(&mut self, at: &Origin, cause: String, advice: &str) {
        self.idle.insert(key(at), (at.clone(), cause, advice.into()));
    }

    pub(super) fn used(&mut self, at: &Origin) {
        self.idle.remove(&key(at));
    }

    pub(super) fn replacements(&self) -> Vec<LoadError> {
        self.replacements.values().cloned().collect()
    }

    pub(super) fn unused(&self, files: &Files<'_>) -> Vec<LoadError> {
        self.idle.values().map(|(at, cause, advice)| files.error(at, cause, advice)).collect()
    }
}

fn key(at: &Origin) -> (usize, usize) {
    (at.file, at.span.start)
}
