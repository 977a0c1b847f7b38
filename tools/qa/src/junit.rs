//! What the JUnit reports of hunts and soak tests share.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// Returns the status of a test case that has not passed.
pub(crate) fn fault(kind: NonSuccessKind, name: &str, message: &str, text: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(visible(message)).set_description(visible(text));
    status
}

/// Returns the XML of a report with one suite.
pub(crate) fn report(name: &str, cases: Vec<TestCase>) -> String {
    let (mut report, mut suite) = (Report::new(name), TestSuite::new(name));
    suite.set_time(cases.iter().filter_map(|case| case.time).sum());
    suite.add_test_cases(cases);
    report.add_test_suite(suite).to_string().expect("XML can be written to memory")
}

/// Spells out the characters that XML cannot hold. `quick-junit` would drop the text that follows
/// an escape character, and would write U+FFFE and U+FFFF as they are.
pub(crate) fn visible(text: &str) -> String {
    let is_illegal = |c| c < ' ' && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars()
        .map(|c| if is_illegal(c) { c.escape_default().collect() } else { c.to_string() })
        .collect()
}
