//! The files that have been read so far, and the mod that each belongs to.

use std::collections::BTreeSet;

use phalanx_text::{Source, quote};

use super::value::{Origin, Value};
use crate::{LoadError, base};

/// Who wrote a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Author<'a> {
    Base,
    Mod(&'a str),
    /// The scenario, with the mod that it came in, if any. The rules must not depend on that mod,
    /// since a reload does not know it.
    Scenario(Option<&'a str>),
}

impl<'a> Author<'a> {
    pub(super) fn name(self) -> &'a str {
        match self {
            Self::Base => base::NAME,
            Self::Mod(name) => name,
            Self::Scenario(_) => "scenario",
        }
    }

    /// Names the author in a sentence.
    pub(super) fn phrase(self) -> String {
        match self {
            Self::Base => "the base game".into(),
            Self::Mod(name) => format!("the mod {}", quote(name)),
            Self::Scenario(_) => "the scenario".into(),
        }
    }
}

/// In load order.
#[derive(Clone, Default)]
pub(super) struct Files<'a>(Vec<(&'a Source, Author<'a>)>);

impl<'a> Files<'a> {
    /// Adds the next file, and returns its index.
    pub(super) fn push(&mut self, source: &'a Source, author: Author<'a>) -> usize {
        self.0.push((source, author));
        self.0.len() - 1
    }

    pub(super) fn source(&self, origin: &Origin) -> &'a Source {
        self.0[origin.file].0
    }

    pub(super) fn sources(&self) -> Vec<Source> {
        self.0.iter().map(|(source, _)| (*source).clone()).collect()
    }

    pub(super) fn author(&self, origin: &Origin) -> Author<'a> {
        self.0[origin.file].1
    }

    pub(super) fn error(
        &self,
        at: &Origin,
        cause: impl AsRef<str>,
        advice: impl AsRef<str>,
    ) -> LoadError {
        self.source(at).error(at.span.clone(), cause, advice)
    }

    /// Returns the mods that wrote any part of `value`, other than the author of `own`.
    pub(super) fn other_mods(&self, value: &Value<'_>, own: &Origin) -> BTreeSet<Author<'a>> {
        let mut authors = BTreeSet::new();
        value.walk(&mut |part| _ = authors.insert(self.author(&part.origin)));
        let own = match self.author(own) {
            Author::Scenario(Some(name)) => Author::Mod(name),
            other => other,
        };
        authors.retain(|&it| matches!(it, Author::Mod(_)) && it != own);
        authors
    }
}
