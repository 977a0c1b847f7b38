//! Trials as JUnit XML, for CI.

use std::collections::BTreeMap;
use std::fmt;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::trial::Trial;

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
        let mut status = TestCaseStatus::success();
        if let Some(first) = trial.findings.first() {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type(first.checker.to_string()).set_message(visible(&first.message));
            status.set_description(visible(&format!("{trial}\n{replay}")));
        }
        let mut case = TestCase::new(format!("seed {}", trial.seed), status);
        case.set_classname("soak").set_time(trial.elapsed);
        self.0.insert(trial.seed, case);
    }
}

impl fmt::Display for Junit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut report, mut suite) = (Report::new("soak"), TestSuite::new("soak"));
        suite.set_time(self.0.values().filter_map(|case| case.time).sum());
        suite.add_test_cases(self.0.values().cloned());
        f.write_str(&report.add_test_suite(suite).to_string().map_err(|_| fmt::Error)?)
    }
}

/// Spells out the characters that XML cannot hold. `quick-junit` would drop the text that follows
/// an escape character, and would write U+FFFE and U+FFFF as they are.
fn visible(text: &str) -> String {
    let is_illegal = |c| c < ' ' && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars()
        .map(|c| if is_illegal(c) { c.escape_default().collect() } else { c.to_string() })
        .collect()
}
