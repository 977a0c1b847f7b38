//! The result of playing one seed.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use phalanx_engine::Checksum;

use super::checkers::Finding;
use super::plan::Plan;

/// The result of playing one seed. Every field except `elapsed` and `replay` is determined by the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The seed.
    pub seed: u64,
    /// The plan that the seed generated, unless generating it failed.
    pub plan: Option<Plan>,
    /// What the checkers found. The trial passed if this is empty.
    pub findings: Vec<Finding>,
    /// How many peers took part, the host included.
    pub peers: u64,
    /// The [units](super::SoakTarget::units) that it started with.
    pub units: u64,
    /// How many steps the host ran.
    pub steps: u64,
    /// The checksum of the last step, if the match came to an end.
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
    pub game_time: Duration,
    /// The replay of a trial that failed, if it was kept.
    pub replay: Option<PathBuf>,
    /// How long the trial took in wall-clock time.
    pub elapsed: Duration,
}

/// Prints the findings, one per line, and then the plan.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.findings.is_empty() { "passed" } else { "failed" };
        write!(f, "seed {} {verdict}", self.seed)?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n  {finding}"))?;
        let mut plan = self.plan.iter().map(|plan| plan.to_string().replace('\n', "\n    "));
        plan.try_for_each(|plan| write!(f, "\n  it picked {plan}"))
    }
}
