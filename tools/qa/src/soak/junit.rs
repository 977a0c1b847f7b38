//! Trials as JUnit XML, for CI.

use std::collections::BTreeMap;
use std::fmt;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};

use super::trial::Trial;
use crate::junit;

/// A JUnit report with a test case for each seed. It prints as XML.
#[derive(Default)]
pub struct Junit(BTreeMap<u64, TestCase>);

impl Junit {
    /// The first bytes of every report of every release, so that a report can be told from a file
    /// that must not be overwritten.
    pub const HEADER: &str =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"soak\"";

    /// Adds a trial. `replay` says how to play it again.
    pub fn add(&mut self, trial: &Trial, replay: &str) {
        let status = trial.findings.first().map_or_else(TestCaseStatus::success, |first| {
            let (checker, text) = (first.checker.to_string(), format!("{trial}\n{replay}"));
            junit::fault(NonSuccessKind::Failure, &checker, &first.message, &text)
        });
        let mut case = TestCase::new(format!("seed {}", trial.seed), status);
        case.set_classname("soak").set_time(trial.elapsed);
        self.0.insert(trial.seed, case);
    }
}

impl fmt::Display for Junit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&junit::report("soak", self.0.values().cloned().collect()))
    }
}
