//! A hunt's results as JUnit XML, for CI.

use std::fmt;
use std::path::Path;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};

use super::Finding;
use crate::junit;

/// A JUnit report with a test case for each file. It prints as XML.
#[derive(Default)]
pub struct Junit(Vec<TestCase>);

impl Junit {
    /// The first bytes of every report, so that one can be told from a file that must not be
    /// overwritten.
    pub const HEADER: &str =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"hunt\"";

    /// Adds a file that was hunted. It fails if it has any findings.
    pub fn add(&mut self, file: &Path, findings: &[&Finding]) {
        let status = findings.first().map_or_else(TestCaseStatus::success, |first| {
            let text = Vec::from_iter(findings.iter().map(ToString::to_string)).join("\n");
            junit::fault(NonSuccessKind::Failure, "desync", &first.signature(), &text)
        });
        self.push(file, status);
    }

    /// Adds a file that could not be hunted.
    pub fn add_error(&mut self, file: &Path, error: &str) {
        self.push(file, junit::fault(NonSuccessKind::Error, "file", error, error));
    }

    fn push(&mut self, file: &Path, status: TestCaseStatus) {
        let mut case = TestCase::new(junit::visible(&file.to_string_lossy()), status);
        case.set_classname("hunt");
        self.0.push(case);
    }
}

impl fmt::Display for Junit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&junit::report("hunt", self.0.clone()))
    }
}
