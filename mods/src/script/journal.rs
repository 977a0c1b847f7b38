//! Logs and cost measurements from scripts. They are local to one peer, and scripts cannot read
//! them.

use std::fmt;
use std::time::Duration;

use phalanx_text::escape;

/// Receives the log entries and the cost of each hook call, on the thread that made the call. Steps
/// that run again after a repair are reported again.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Observer: Send + Sync + 'static {
    /// A script has logged something, or has failed.
    fn entry(&self, entry: LogEntry) {}

    /// A hook has returned or failed.
    fn cost(&self, cost: HookCost<'_>) {}
}

/// One line of the scripts' log. Control characters are escaped when it is printed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LogEntry {
    /// The step.
    pub step: u64,
    /// The name of the faction that the hook ran for.
    pub faction: String,
    /// The hook.
    pub hook: String,
    /// The script's mod.
    pub pack: String,
    /// Its path in that mod.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// What was logged, or why the hook failed.
    pub text: String,
    /// Whether the hook failed here, so that nothing that it did took effect.
    pub is_failure: bool,
}

/// The cost of one hook call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HookCost<'a> {
    /// The name of the kind or the behaviour.
    pub script: &'a str,
    /// The hook.
    pub hook: &'a str,
    /// The operations that it was charged.
    pub operations: u64,
    /// The most operations that it was allowed.
    pub allowed: u64,
    /// The time that it took on this machine.
    pub elapsed: Duration,
}

impl fmt::Display for LogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { step, faction, hook, pack, file, line, text, is_failure } = self;
        let failed = if *is_failure { format!("{hook} failed: ") } else { String::new() };
        f.write_str(&escape(&format!(
            "step {step}, {faction}, {pack}/{file}:{line}: {failed}{text}"
        )))
    }
}
