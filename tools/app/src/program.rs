//! The name of the running program, which its messages, environment variables and data folder use.

use std::sync::OnceLock;

static NAME: OnceLock<&'static str> = OnceLock::new();

pub(crate) fn set_name(name: &'static str) {
    NAME.get_or_init(|| name);
}

/// Tests and tools that never call `main` get the engine's name.
pub(crate) fn name() -> &'static str {
    NAME.get().copied().unwrap_or("phalanx")
}

/// The name with only letters, digits and underscores, as variables and metrics need it.
pub(crate) fn identifier() -> String {
    name().replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

/// The program's environment variable with this suffix, such as `PHALANX_HOME`.
pub(crate) fn variable(suffix: &str) -> String {
    format!("{}_{suffix}", identifier().to_uppercase())
}

/// A subcommand as a message quotes it.
pub(crate) fn command(subcommand: &str) -> String {
    format!("`{} {subcommand}`", name())
}
