//! How one seed went.

use std::fmt;
use std::time::Duration;

use phalanx_engine::Checksum;

use super::{Checker, Plan};

/// How one seed went. All but `took` follows from the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The seed.
    pub seed: u64,
    /// What it picked, unless picking failed.
    pub plan: Option<Plan>,
    /// What the checkers found. It passed if there is nothing.
    pub findings: Vec<Finding>,
    /// How many peers took part, the host included.
    pub peers: u64,
    /// The [units](super::SoakTarget::units) that it started with.
    pub units: u64,
    /// How many steps the host ran.
    pub steps: u64,
    /// That of the last of them, if the match came to an end.
    pub checksum: Option<Checksum>,
    /// How many desyncs there were.
    pub desyncs: u64,
    /// How many repairs were made.
    pub repairs: u64,
    /// How often a client found its host again, or a new one.
    pub reconnects: u64,
    /// How often the host changed.
    pub migrations: u64,
    /// How long those steps last in real play.
    pub played: Duration,
    /// How long they took here.
    pub took: Duration,
}

/// A promise that a match broke.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which.
    pub checker: Checker,
    /// How, the first time.
    pub message: String,
}

impl Finding {
    pub(super) fn new(checker: Checker, message: String) -> Self {
        Self { checker, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} checker: {}", self.checker, self.message)
    }
}

/// The findings, and then the plan, a line each.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.findings.is_empty() { "passed" } else { "failed" };
        write!(f, "seed {} {verdict}", self.seed)?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n  {finding}"))?;
        let mut plan = self.plan.iter().map(|plan| plan.to_string().replace('\n', "\n    "));
        plan.try_for_each(|plan| write!(f, "\n  it picked {plan}"))
    }
}
