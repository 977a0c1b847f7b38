//! Trials as JUnit XML, for CI.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::Trial;

/// A JUnit report with a test case for each seed. It prints as XML.
#[derive(Default)]
pub struct Junit {
    cases: BTreeMap<u64, String>,
    failures: u64,
    elapsed: Duration,
}

impl Junit {
    /// The first bytes of every report, so that a report can be told from a file that must not be
    /// overwritten.
    pub const HEADER: &'static str =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"soak\">\n";

    /// Adds a trial. `replay` says how to play it again.
    pub fn add(&mut self, trial: &Trial, replay: &str) {
        let (seed, seconds) = (trial.seed, trial.elapsed.as_secs_f64());
        let end = trial.findings.first().map_or("/>".to_owned(), |first| {
            let (kind, message) = (escape(&first.checker.to_string()), escape(&first.message));
            let text = escape(&format!("{trial}\n{replay}"));
            format!(r#"><failure type="{kind}" message="{message}">{text}</failure></testcase>"#)
        });
        let case = format!(r#"<testcase classname="soak" name="seed {seed}" time="{seconds:.3}""#);
        self.cases.insert(seed, case + &end);
        self.failures += u64::from(!trial.findings.is_empty());
        self.elapsed += trial.elapsed;
    }
}

impl fmt::Display for Junit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tests, failures, seconds) =
            (self.cases.len(), self.failures, self.elapsed.as_secs_f64());
        f.write_str(Self::HEADER)?;
        write!(f, r#"  <testsuite name="soak" tests="{tests}" failures="{failures}" "#)?;
        writeln!(f, r#"errors="0" time="{seconds:.3}">"#)?;
        self.cases.values().try_for_each(|case| writeln!(f, "    {case}"))?;
        f.write_str("  </testsuite>\n</testsuites>\n")
    }
}

fn escape(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\'' | '\n' => safe += &format!("&#{};", u32::from(character)),
            // XML cannot represent these characters, even as numeric references.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}
