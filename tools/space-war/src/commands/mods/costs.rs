//! What each hook has cost, over a mod's check.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use phalanx_mods::{HookCost, LogEntry, Observer};
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Costs(Mutex<Books>);

#[derive(Default)]
struct Books {
    /// By script and hook.
    hooks: BTreeMap<(String, String), Tally>,
    /// By mod, file and line: the first, and how many there were.
    failures: BTreeMap<(String, String, usize), (LogEntry, u64)>,
}

#[derive(Default)]
struct Tally {
    calls: u64,
    operations: u64,
    most: u64,
    /// What the call that took the most was allowed.
    allowed: u64,
    elapsed: Duration,
}

impl Observer for Costs {
    fn entry(&self, entry: LogEntry) {
        // A failure of `found` stops the match, and is told with that.
        if entry.is_failure && entry.hook != "found" {
            let place = (entry.pack.clone(), entry.file.clone(), entry.line);
            self.books().failures.entry(place).or_insert((entry, 0)).1 += 1;
        }
    }

    fn cost(&self, cost: HookCost<'_>) {
        let mut books = self.books();
        let tally = books.hooks.entry((cost.script.into(), cost.hook.into())).or_default();
        tally.calls += 1;
        tally.operations += cost.operations;
        tally.elapsed += cost.elapsed;
        (tally.most, tally.allowed) =
            (tally.most, tally.allowed).max((cost.operations, cost.allowed));
    }
}

impl Tally {
    fn mean_operations(&self) -> u64 {
        self.operations / self.calls.max(1)
    }

    fn mean_micros(&self) -> u128 {
        self.elapsed.as_micros() / u128::from(self.calls.max(1))
    }
}

impl Costs {
    fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lists a hook, even if it never runs.
    pub(super) fn expect(&self, script: &str, hook: &str) {
        self.books().hooks.entry((script.into(), hook.into())).or_default();
    }

    pub(super) fn failures(&self) -> Vec<String> {
        let told = |(first, count): &(LogEntry, u64)| match count {
            1 => first.to_string(),
            _ => format!("{first} ({count} times)"),
        };
        self.books().failures.values().map(told).collect()
    }

    pub(super) fn table(&self) -> Option<String> {
        let books = self.books();
        let names =
            Vec::from_iter(books.hooks.keys().map(|(script, hook)| format!("{script}.{hook}")));
        let width = names.iter().map(|name| name.chars().count()).max()?;
        let rows = names.iter().zip(books.hooks.values()).map(|(name, tally)| {
            let Tally { calls, most, allowed, .. } = tally;
            let (mean, micros) = (tally.mean_operations(), tally.mean_micros());
            match calls {
                0 => format!("\n{name:width$}   never ran here, so it is not checked"),
                _ => {
                    format!("\n{name:width$}{calls:>8}{mean:>10}{most:>10}{allowed:>10}{micros:>9}")
                }
            }
        });
        let head = format!("{:width$}   calls  mean ops  most ops   allowed  mean µs", "hook");
        Some([head].into_iter().chain(rows).collect())
    }

    pub(super) fn json(&self) -> Vec<Value> {
        let describe = |((script, hook), tally): (&(String, String), &Tally)| {
            json!({
                "script": script,
                "hook": hook,
                "calls": tally.calls,
                "mean_operations": tally.mean_operations(),
                "most_operations": tally.most,
                "allowed_operations": tally.allowed,
                "mean_us": tally.mean_micros(),
            })
        };
        self.books().hooks.iter().map(describe).collect()
    }
}
