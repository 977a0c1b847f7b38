//! What differs between a mod's scripts and its tests: the hooks, and the functions to call.

use phalanx_sim::Script;

use super::api::{self, Function};
use super::hooks::{self, COMMAND, COMMAND_PREFIX, Hook};

/// The prefix of a function that is a test.
pub(super) const TEST_PREFIX: &str = "test_";

/// A test runs as a command does, with far more operations.
const TEST: &[Hook] = &[hooks::hook("test_NAME", &[], (COMMAND, 20_000_000), "")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// A script that a match runs.
    Mod,
    /// A file in a mod's `tests` folder.
    Test,
}

impl Dialect {
    pub(super) fn hooks(self, script: &Script) -> &'static [Hook] {
        match self {
            Self::Mod => hooks::of(script.is_behaviour),
            Self::Test => TEST,
        }
    }

    /// Returns the hook that a function with this name implements, if any.
    pub(super) fn hook(self, script: &Script, name: &str) -> Option<&'static Hook> {
        match self {
            Self::Mod => hooks::find(script.is_behaviour, name),
            Self::Test => TEST.first().filter(|_| name.starts_with(TEST_PREFIX)),
        }
    }

    /// Whether a name is that of a hook, or is kept for hooks that later releases may add.
    pub(super) fn is_reserved(self, script: &Script, name: &str) -> bool {
        let is_kept = name.starts_with("on_") || name.starts_with(COMMAND_PREFIX);
        self.hook(script, name).is_some() || self == Self::Mod && is_kept
    }

    pub(super) fn functions(self) -> impl Iterator<Item = &'static Function> {
        let own = if self == Self::Test { api::TEST_FUNCTIONS } else { &[] };
        own.iter().chain(api::functions())
    }
}
