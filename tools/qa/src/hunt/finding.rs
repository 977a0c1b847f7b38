//! What a hunt finds.

use std::path::PathBuf;

use phalanx_engine::Checksum;
use phalanx_engine::files::Build;
use phalanx_engine::repair::{Difference, Differences};

use super::source::Timeline;
use super::{Place, Stress};

/// One desync or panic, and all that is known of its cause. It prints as a few lines of text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The file that shows it.
    pub file: PathBuf,
    /// The first step that differs, or the one that panics.
    pub step: u64,
    /// How it came to light.
    pub kind: Kind,
    /// Whether it happens here too.
    pub verdict: Verdict,
    /// Those who ran the step when it was recorded.
    pub witnesses: Vec<Witness>,
    /// The step's checksum here, on one thread, if it could be run.
    pub resimulated: Option<Checksum>,
    /// The stresses that part from a plain run on one thread, or that panic.
    pub exposed_by: Vec<Stress>,
    /// What differs, if two states could be compared.
    pub fields: Option<Fields>,
    /// What wrote the first of those fields when the step was run here, in order. They are to
    /// blame only if [`cause`](Self::cause) names them.
    pub writers: Vec<String>,
    /// Where that field is.
    pub place: Place,
    /// The keyframe that the re-simulation started from.
    pub(super) from: u64,
    pub(super) timeline: Timeline,
}

/// How a fault came to light.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Re-simulations of one replay differ from each other.
    Stress,
    /// They agree, and the recording does not.
    Recording,
    /// The file notes a desync. The witnesses are the host and the client.
    Desync,
    /// The peer that recorded the file was repaired. The witnesses are the host and that peer.
    Repair,
    /// Two recordings of one match part. They are the witnesses.
    Pair,
    /// The simulation panicked, with this message.
    Panic(String),
}

/// Whether a fault happens here too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It does.
    Reproduces,
    /// It does not, and it happened on another build or platform.
    NeedsBuild,
    /// No stress gives the state that was recorded, so the sim is unlikely to have made it.
    OutsideWrite,
    /// The panic does not happen here, or no witness departs.
    DoesNotReproduce,
    /// The step cannot be run from what the file holds.
    Undecided,
}

/// A peer or a recording that has its own account of a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// What to call it.
    pub name: String,
    /// What it ran on, if that is recorded.
    pub build: Option<Build>,
    /// What it got. A step that panicked has none.
    pub checksum: Option<Checksum>,
    /// Whether that differs from the re-simulation. False if there was none.
    pub departs: bool,
}

/// The values in which two states differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fields {
    /// The step of both states, which may be later than the first that differs.
    pub step: u64,
    /// Whose values are on the left: those taken to be right.
    pub expected_by: String,
    /// Whose values are on the right.
    pub actual_by: String,
    /// The values. The one nearest to the cause is first.
    pub differences: Differences,
}

impl Finding {
    /// The difference that is nearest to the cause.
    pub fn difference(&self) -> Option<&Difference> {
        self.fields.as_ref()?.differences.first.first()
    }

    /// What that difference is in, such as `ship 17`.
    pub fn entity(&self) -> Option<String> {
        Some(self.difference()?.path.entity().unwrap_or_else(|| "the match".into()))
    }

    /// Its field, such as `hull`, or `existence` if only one state has the entity.
    pub fn field(&self) -> Option<String> {
        let field = self.difference()?.path.field();
        Some(if field.0.is_empty() { "existence".into() } else { field.to_string() })
    }

    /// The witnesses that depart from the re-simulation.
    pub fn departing(&self) -> impl Iterator<Item = &Witness> {
        self.witnesses.iter().filter(|witness| witness.departs)
    }
}

impl Witness {
    pub(super) fn new(name: impl ToString, build: Option<Build>, got: Option<Checksum>) -> Self {
        Self { name: name.to_string(), build, checksum: got, departs: false }
    }

    /// Whether it is known to have run another program than this one, or on another platform.
    pub(super) fn is_foreign(&self) -> bool {
        self.build.as_ref().is_some_and(|build| {
            let here = Build::current(1, Vec::new());
            build.id != here.id || build.platform != here.platform
        })
    }
}
