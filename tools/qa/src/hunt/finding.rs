//! The results of a hunt.

use std::path::PathBuf;

use phalanx_engine::Checksum;
use phalanx_engine::files::Build;
use phalanx_engine::repair::{Difference, Differences};

use super::{Dependence, Evidence, Place, Stress};

/// One desync or panic, and all that is known of its cause. It prints as a few lines of text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The file that shows it.
    pub file: PathBuf,
    /// The first step that differs, or the one that panics.
    pub step: u64,
    /// How the fault was detected.
    pub kind: Kind,
    /// Whether the fault reproduces on this machine.
    pub verdict: Verdict,
    /// The peers or recordings that originally ran the step.
    pub recorded_runs: Vec<RecordedRun>,
    /// The other peers that ran the step, as far as the file knows them.
    pub other_runs: Vec<RecordedRun>,
    /// How many times the hunt ran the step.
    pub runs: u32,
    /// What the step's result depends on, if the fault reproduced often enough to tell.
    pub dependence: Option<Dependence>,
    /// The stresses that changed the step's result, or under which it panicked.
    pub evidence: Vec<Evidence>,
    /// What differs, if two states could be compared.
    pub fields: Option<Fields>,
    /// The code that made the first of those fields differ. If the hunt could not single that out,
    /// this is all the code that writes the field in a re-simulation, in order.
    pub writers: Vec<String>,
    /// Where that field's entity is in the game world.
    pub place: Place,
    /// Whether a peer may have had hidden state that a re-simulation of this file does not build.
    pub(super) lacks_history: bool,
    /// An earlier step on which a re-simulation already differs from the file.
    pub(super) earlier_difference: Option<u64>,
    /// Whether the hunt has processes but could not give one another clock.
    pub(super) lacks_clock: bool,
    pub(super) timeline: Timeline,
}

/// How a fault was detected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Re-simulations of one replay differ from each other.
    Stress,
    /// The re-simulations agree with each other, but differ from the recording.
    Recording,
    /// The file notes a desync. The recorded runs are the host and the client.
    Desync,
    /// The peer that recorded the file was repaired. The recorded runs are the host and that peer.
    Repair,
    /// Two recordings of one match diverge. They are the recorded runs.
    Pair,
    /// The simulation panicked, with this message.
    Panic(String),
}

/// Whether a fault reproduces on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The fault reproduces.
    Reproduces,
    /// The fault does not reproduce, and it happened on another build or platform.
    NeedsBuild,
    /// The fault does not reproduce, and no code of the step writes any value that differs.
    OutsideWrite,
    /// The step gave one result in every run, or it does not panic here.
    DoesNotReproduce,
    /// The step cannot be run from what the file holds.
    Undecided,
}

/// A peer or a recording that originally ran a step, with the result that it got.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedRun {
    /// Its display name.
    pub name: String,
    /// What it ran on, if that is recorded.
    pub build: Option<Build>,
    /// Its checksum of the step, or `None` if the step panicked.
    pub checksum: Option<Checksum>,
    /// How the hunt got the same checksum, such as `with 2 threads`, if it did.
    pub reproduced: Option<String>,
    /// Whether it is the run at fault, because every re-simulation gave another checksum. It is
    /// false if the fault reproduces, since the step then has no one right result.
    pub differs: bool,
}

/// The values in which two states differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fields {
    /// The step of both states, which may be later than the first that differs.
    pub step: u64,
    /// The source of the left-hand values, which are assumed to be correct.
    pub expected_by: String,
    /// The source of the right-hand values.
    pub actual_by: String,
    /// The values. The one nearest to the cause is first.
    pub differences: Differences,
}

/// The data for a file's timeline: its commands, keyframes and repairs by step.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    pub(super) first_step: u64,
    pub(super) last_step: u64,
    pub(super) steps_per_bar: u64,
    /// The number of commands in each bar. The first bar starts at the step after `first_step`.
    pub(super) commands: Vec<usize>,
    pub(super) keyframes: Vec<u64>,
    pub(super) repairs: Vec<u64>,
}

impl Finding {
    /// The difference that is nearest to the cause.
    pub fn difference(&self) -> Option<&Difference> {
        self.fields.as_ref()?.differences.first.first()
    }

    /// Returns the entity that contains that difference, such as `tree 17`.
    pub fn entity(&self) -> Option<String> {
        Some(self.difference()?.path.entity().unwrap_or_else(|| "the match".into()))
    }

    /// Returns the field of that difference, such as `fruit`, or `existence` if only one state has
    /// the entity.
    pub fn field(&self) -> Option<String> {
        let field = self.difference()?.path.field();
        Some(if field.0.is_empty() { "existence".into() } else { field.to_string() })
    }

    /// Whether the recorded runs are known to have run different builds.
    pub(super) fn has_two_builds(&self) -> bool {
        let builds = Vec::from_iter(self.recorded_runs.iter().filter_map(|it| it.build.as_ref()));
        builds.windows(2).any(|pair| pair[0].id != pair[1].id)
    }

    /// Returns the stresses in the evidence.
    pub fn exposed_by(&self) -> Vec<Stress> {
        self.evidence.iter().map(|it| it.stress).collect()
    }

    /// Returns the recorded runs whose checksums differ from the re-simulation's.
    pub fn differing_runs(&self) -> impl Iterator<Item = &RecordedRun> {
        self.recorded_runs.iter().filter(|run| run.differs)
    }
}

impl RecordedRun {
    pub(super) fn new(name: impl ToString, build: Option<Build>, got: Option<Checksum>) -> Self {
        Self { name: name.to_string(), build, checksum: got, reproduced: None, differs: false }
    }

    /// Whether the run is known to have run a different build, or on a different platform.
    pub(super) fn is_other_build(&self) -> bool {
        self.build.as_ref().is_some_and(|build| {
            let here = Build::current(1, Vec::new());
            build.id != here.id || build.platform != here.platform
        })
    }
}
