//! The costs and the failures of each script hook during `mod check`.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use phalanx_mods::{HookCost, LogEntry, Observer};
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Costs(Mutex<Totals>);

#[derive(Default)]
struct Totals {
    /// The cost of each hook, by the names of its script and of the hook.
    hooks: BTreeMap<(String, String), HookTotals>,
    /// The first failure and the number of failures, by mod, file and line.
    failures: BTreeMap<(String, String, usize), (LogEntry, u64)>,
}

#[derive(Default)]
struct HookTotals {
    calls: u64,
    operations: u64,
    most: u64,
    /// The operation limit of the call that used the most operations.
    allowed: u64,
    elapsed: Duration,
}

impl Observer for Costs {
    fn entry(&self, entry: LogEntry) {
        // A failure of the `found` hook stops the match from starting, and is reported as that.
        if entry.is_failure && entry.hook != "found" {
            let place = (entry.pack.clone(), entry.file.clone(), entry.line);
            self.totals().failures.entry(place).or_insert((entry, 0)).1 += 1;
        }
    }

    fn cost(&self, cost: HookCost<'_>) {
        let mut totals = self.totals();
        let tally = totals.hooks.entry((cost.script.into(), cost.hook.into())).or_default();
        tally.calls += 1;
        tally.operations += cost.operations;
        tally.elapsed += cost.elapsed;
        (tally.most, tally.allowed) =
            (tally.most, tally.allowed).max((cost.operations, cost.allowed));
    }
}

impl HookTotals {
    fn mean_operations(&self) -> u64 {
        self.operations / self.calls.max(1)
    }

    fn mean_micros(&self) -> u128 {
        self.elapsed.as_micros() / u128::from(self.calls.max(1))
    }
}

impl Costs {
    fn totals(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lists a hook, even if it never runs.
    pub(super) fn expect(&self, script: &str, hook: &str) {
        self.totals().hooks.entry((script.into(), hook.into())).or_default();
    }

    pub(super) fn failures(&self) -> Vec<String> {
        let describe = |(first, count): &(LogEntry, u64)| match count {
            1 => first.to_string(),
            _ => format!("{first} ({count} times)"),
        };
        self.totals().failures.values().map(describe).collect()
    }

    pub(super) fn table(&self) -> Option<String> {
        let totals = self.totals();
        let names =
            Vec::from_iter(totals.hooks.keys().map(|(script, hook)| format!("{script}.{hook}")));
        let width = names.iter().map(|name| name.chars().count()).max()?;
        let rows = names.iter().zip(totals.hooks.values()).map(|(name, tally)| {
            let HookTotals { calls, most, allowed, .. } = tally;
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
        let describe = |((script, hook), tally): (&(String, String), &HookTotals)| {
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
        self.totals().hooks.iter().map(describe).collect()
    }
}
