//! What a step's result was shown to depend on, and the evidence for it.

use std::fmt;

use super::Stress;

/// Something outside the state that a step's result depends on. It prints as advice on what to look
/// for in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dependence {
    /// Identical runs differ, even within one process.
    Chance,
    /// Each process repeats its own result, but processes differ.
    Process,
    /// A repeat differs from the first run, in the same way in every process.
    EarlierRuns,
    /// Earlier steps leave data in the scratch, or in the value that implements `Game`.
    UnsavedState,
    /// Earlier steps leave data on the threads that ran them.
    ThreadLocal,
    /// Earlier steps leave data in the process.
    Static,
    /// How much time passes between steps.
    Timing,
    /// The number of threads.
    ThreadCount,
    /// The order in which parallel tasks run.
    TaskOrder,
    /// The vector instructions.
    Kernels,
    /// The environment variables or the working folder.
    Environment,
    /// The date, the time, or how long the step takes.
    Clock,
    /// Whether the process runs the code that only a host runs.
    Hosting,
}

impl Dependence {
    /// `is_constant` says whether every run under the stress gave the same result.
    pub(super) fn shown_by(stress: Stress, is_constant: bool) -> Self {
        match stress {
            Stress::Threads(_) if is_constant => Self::ThreadCount,
            Stress::Threads(_) | Stress::Shuffled(_) => Self::TaskOrder,
            Stress::Kernels(_) => Self::Kernels,
            Stress::Reloaded => Self::UnsavedState,
            Stress::NewThreads => Self::ThreadLocal,
            Stress::ColdStart => Self::Static,
            Stress::Paused => Self::Timing,
            Stress::RolledBack => Self::EarlierRuns,
            Stress::Repeated => Self::Chance,
            Stress::NewProcess | Stress::Elsewhere => Self::Process,
            Stress::Environment => Self::Environment,
            Stress::Clock => Self::Clock,
            Stress::Hosting => Self::Hosting,
        }
    }

    /// Whether the step has one result under each condition, so that a hunt can expect to get a
    /// peer's own checksum.
    pub(super) fn is_setting(self) -> bool {
        use Dependence::{Clock, Environment, Hosting, Kernels, ThreadCount};
        matches!(self, ThreadCount | Kernels | Environment | Clock | Hosting)
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chance => "chance",
            Self::Process => "process",
            Self::EarlierRuns => "earlier_runs",
            Self::UnsavedState => "unsaved_state",
            Self::ThreadLocal => "thread_local",
            Self::Static => "static",
            Self::Timing => "timing",
            Self::ThreadCount => "thread_count",
            Self::TaskOrder => "task_order",
            Self::Kernels => "kernels",
            Self::Environment => "environment",
            Self::Clock => "clock",
            Self::Hosting => "hosting",
        }
    }
}

impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Chance => "chance: look for a hash map's order, a clock or an address",
            Self::Process => {
                "the process: look for its id, an address, a long-lived hash map or a clock in seconds"
            }
            Self::EarlierRuns => {
                "how often the step has run: look for a counter or a generator outside the state"
            }
            Self::UnsavedState => {
                "earlier steps: look for data left in the scratch, or cached in the game's own value"
            }
            Self::ThreadLocal => "earlier steps on the same thread: look for a thread-local cache",
            Self::Static => "earlier steps in the same process: look for a cache in a static",
            Self::Timing => {
                "the time between steps: look for background work that is used when it is ready"
            }
            Self::ThreadCount => "the number of threads: look for work that is divided by it",
            Self::TaskOrder => "the order of parallel tasks: look for something that they share",
            Self::Kernels => "the vector instructions: compare the kernel with its plain twin",
            Self::Environment => {
                "the environment: look for a variable, the locale, the time zone or a file"
            }
            Self::Clock => "the clock: look for a date, or for a time limit on some work",
            Self::Hosting => "being the host: look for data that a planner or `admit` shares with the step",
        })
    }
}

/// How often one stress changed a step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The stress.
    pub stress: Stress,
    /// How many of the runs differed from the usual result, or panicked.
    pub differing: u32,
    /// How many runs there were under this stress.
    pub runs: u32,
}

impl Evidence {
    pub(super) fn new(stress: Stress, differing: u32, runs: u32) -> Self {
        Self { stress, differing, runs }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} of {} runs)", self.stress, self.differing, self.runs)
    }
}
