//! Formats a finding as text, for both the terminal and the HTML page.

use std::fmt;

use super::{Finding, Kind, RecordedRun, Verdict};

/// How many differences the text lists after the first.
const MORE_DIFFERENCES: usize = 5;

impl Finding {
    /// What happened, in one line.
    pub fn headline(&self) -> String {
        let step = self.step;
        match self.kind {
            Kind::Stress => format!("re-simulations first differ from each other at step {step}"),
            Kind::Recording => {
                format!("the recording first differs from its re-simulation at step {step}")
            }
            Kind::Desync | Kind::Pair => {
                format!("{} first differ at step {step}", names(self.recorded_runs.iter()))
            }
            Kind::Repair => format!("the peer that recorded this was repaired from step {step}"),
            Kind::Panic(_) => format!("the simulation panics on step {step}"),
        }
    }

    /// Describes the cause, as far as it can be determined.
    pub fn cause(&self) -> String {
        let writers = self.writers.join(", or ");
        match (&self.kind, self.verdict) {
            (Kind::Panic(message), _) => format!("a panic: {message}"),
            (_, Verdict::OutsideWrite) => "a write from outside the sim".into(),
            (_, Verdict::Reproduces) if !writers.is_empty() => writers,
            (_, Verdict::NeedsBuild) if !writers.is_empty() => {
                format!("perhaps {writers}, or code that only the other build has")
            }
            _ if !writers.is_empty() => format!("perhaps {writers}"),
            _ => "unknown".into(),
        }
    }

    /// Returns the known facts as (label, text) pairs.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![("cause", self.cause())];
        facts.extend(self.dependence.map(|it| ("depends on", it.to_string())));
        facts.extend(self.field_facts());
        facts.extend(self.who_differs().map(|runs| ("differs", runs)));
        facts.push(("verdict", self.verdict_text()));
        if !self.evidence.is_empty() {
            let evidence = Vec::from_iter(self.evidence.iter().map(ToString::to_string));
            let label = if self.is_too_rare() { "seen with" } else { "exposed by" };
            facts.push((label, evidence.join("; ")));
            facts.extend(self.recorded_runs.iter().filter_map(|run| {
                Some(("same as", format!("{}, when run {}", run.name, run.reproduced.as_ref()?)))
            }));
        }
        facts.extend(self.caution().map(|caution| ("caution", caution)));
        if self.lacks_clock && self.runs > 0 && self.verdict != Verdict::Reproduces {
            facts.push(("not tried", "another clock, which needs the program faketime".into()));
        }
        facts.extend(self.build_differences().map(|it| ("peers vary", it)));
        facts.extend(self.other_runs.iter().map(|run| ("also", self.agreement_of(run))));
        let runs = self.recorded_runs.iter().chain(&self.other_runs);
        facts.extend(runs.filter_map(|run| Some(("ran on", ran_on(run)?))));
        facts
    }

    fn verdict_text(&self) -> String {
        let Self { step, runs, .. } = self;
        let shown = format!("{runs} runs of step {step} did not show it");
        match self.verdict {
            Verdict::Reproduces if self.is_too_rare() => {
                "it reproduces here, but too seldom to tell what it depends on".into()
            }
            Verdict::Reproduces => "it reproduces here".into(),
            Verdict::DoesNotReproduce => format!("not reproduced: {shown}"),
            Verdict::NeedsBuild => {
                match self.recorded_runs.iter().find(|it| it.reproduced.is_some()) {
                    Some(same) if self.has_two_builds() => format!(
                        "the peers ran different builds, and this one gets the result of {}: {shown}",
                        same.name
                    ),
                    _ => format!("it needs the report's build or platform: {shown}"),
                }
            }
            Verdict::OutsideWrite => format!(
                "it looks like a write from outside the sim: {shown}, and none wrote a value that differs"
            ),
            Verdict::Undecided => {
                "undecided: the state before the step cannot be rebuilt from this file".into()
            }
        }
    }

    /// Whether it was seen here, but never in the several trials that would tie it to a stress.
    fn is_too_rare(&self) -> bool {
        self.dependence.is_none() && !matches!(self.kind, Kind::Panic(_))
    }

    /// Says whose checksum another peer had.
    fn agreement_of(&self, other: &RecordedRun) -> String {
        match self.recorded_runs.iter().find(|run| run.checksum == other.checksum) {
            Some(same) => format!("{} agreed with {}", other.name, same.name),
            None => format!("{} agreed with neither", other.name),
        }
    }

    fn caution(&self) -> Option<String> {
        if let Some(step) = self.earlier_difference {
            Some(format!("a re-simulation already differs from this file on step {step}"))
        } else if self.lacks_history {
            Some(
                "a peer may have had hidden state from before this file begins, so hunt the host's \
                 report or recording too".into(),
            )
        } else if self.differing_runs().any(|it| it.build.is_none()) {
            Some("no build is recorded, so it may have been another".into())
        } else {
            None
        }
    }

    /// Lists what differs between the builds of two peers.
    fn build_differences(&self) -> Option<String> {
        let [a, b] = &self.recorded_runs[..] else { return None };
        let (a, b) = a.build.as_ref().zip(b.build.as_ref())?;
        let parts = [
            (a.id != b.id, "build"),
            (a.is_debug != b.is_debug, "debug assertions"),
            (a.platform != b.platform, "platform"),
            (a.cpu != b.cpu, "processor"),
            (a.mods != b.mods, "mods"),
            (a.threads != b.threads, "thread count"),
            (a.kernels != b.kernels, "kernels"),
            (a.first_step != b.first_step, "first step"),
        ];
        let names = Vec::from_iter(parts.iter().filter(|it| it.0).map(|it| it.1));
        (!names.is_empty()).then(|| format!("in their {}", names.join(" and ")))
    }

    fn field_facts(&self) -> Vec<(&'static str, String)> {
        let (Some(fields), Some(difference), Some(entity), Some(field)) =
            (&self.fields, self.difference(), self.entity(), self.field())
        else {
            let is_panic = matches!(self.kind, Kind::Panic(_));
            let unknown = ("field", "unknown: the file holds no state to compare".into());
            return Vec::from_iter((!is_panic).then_some(unknown));
        };
        let description =
            self.place.description.as_ref().map(|description| format!(": {description}"));
        let value = |value: &Option<String>, by| format!("{} ({by})", format_value(value));
        let mut facts = vec![
            ("entity", entity + &description.unwrap_or_default()),
            ("field", field),
            ("expected", value(&difference.left, &fields.expected_by)),
            ("actual", value(&difference.right, &fields.actual_by)),
        ];
        if fields.step != self.step {
            let (later, step) = (fields.step, self.step);
            let what = format!("the fields are from a later step, {later}");
            let why = format!("so they may be effects of the fault on step {step}");
            facts.push(("caution", format!("{what}, {why}")));
        }
        facts
    }

    fn who_differs(&self) -> Option<String> {
        let differing = names(self.differing_runs());
        match self.differing_runs().count() {
            0 => None,
            1 => Some(format!("{differing}, from a re-simulation")),
            _ => Some(format!("both {differing}, from a re-simulation")),
        }
    }
}

/// Formats a value that one state may lack.
pub(super) fn format_value(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or("absent")
}

fn names<'a>(recorded_runs: impl Iterator<Item = &'a RecordedRun>) -> String {
    recorded_runs.map(|run| run.name.as_str()).collect::<Vec<_>>().join(" and ")
}

fn ran_on(run: &RecordedRun) -> Option<String> {
    let (name, build) = (&run.name, run.build.as_ref()?);
    let which = if run.is_other_build() { "another build" } else { "this build" };
    Some(format!("{name}: {which}, {build}"))
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.display(), self.headline())?;
        self.facts().iter().try_for_each(|(label, fact)| write!(f, "\n  {label:<10}  {fact}"))?;
        let Some(differences) = self.fields.as_ref().map(|fields| &fields.differences) else {
            return Ok(());
        };
        if differences.count > 1 {
            write!(f, "\n  {} values differ in all, such as", differences.count)?;
        }
        let mut more = differences.first.iter().skip(1).take(MORE_DIFFERENCES);
        more.try_for_each(|difference| write!(f, "\n    {difference}"))
    }
}
