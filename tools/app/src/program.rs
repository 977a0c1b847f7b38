//! The name of the running program, which its messages, environment variables and data folder use.

use std::sync::OnceLock;

static NAME: OnceLock<&'static str> = OnceLock::new();

pub(crate) fn set_name(name: &'static str) {
    NAME.get_or_init(|| name);
}

/// Returns the program's name. In tests and tools that never call `main`, it is the engine's.
pub(crate) fn name() -> &'static str {
    NAME.get().copied().unwrap_or("phalanx")
}

/// Whether this process is the game's own program, and so has all of its subcommands.
pub(crate) fn is_running() -> bool {
    NAME.get().is_some()
}

/// Returns the name with only letters, digits and underscores, for variables and metrics.
pub(crate) fn identifier() -> String {
    name().replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

/// Returns the name of the program's environment variable with this suffix. For example, `HOME`
/// gives `ORCHARD_HOME` in a program called `orchard`.
pub(crate) fn variable(suffix: &str) -> String {
    format!("{}_{suffix}", identifier().to_uppercase())
}

/// Returns the program's name and a subcommand in backquotes, for a message.
pub(crate) fn command(subcommand: &str) -> String {
    format!("`{} {subcommand}`", name())
}
