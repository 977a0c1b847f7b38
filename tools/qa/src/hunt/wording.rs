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
            (_, Verdict::Reproduces) => "sim code that did not write it when watched".into(),
            (_, Verdict::NeedsBuild) if !writers.is_empty() => format!("perhaps {writers}"),
            _ => "unknown".into(),
        }
    }

    /// Returns the known facts as (label, text) pairs.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![("cause", self.cause())];
        if let (Verdict::OutsideWrite, Some(writer)) = (self.verdict, self.writers.last()) {
            facts.push(("also", format!("last written in the sim by {writer}")));
        }
        facts.extend(self.field_facts());
        facts.extend(self.who_differs().map(|runs| ("differs", runs)));
        facts.push(("verdict", self.verdict.to_string()));
        if self.verdict == Verdict::OutsideWrite
            && self.differing_runs().any(|it| it.build.is_none())
        {
            facts.push(("caution", "no build is recorded, so it may have been another".into()));
        }
        if !self.exposed_by.is_empty() {
            let stresses: Vec<_> = self.exposed_by.iter().map(ToString::to_string).collect();
            facts.push(("exposed by", stresses.join("; ")));
        }
        facts.extend(self.recorded_runs.iter().filter_map(|run| Some(("ran on", ran_on(run)?))));
        facts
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
        self.resimulated?;
        let differing = names(self.differing_runs());
        Some(match (self.differing_runs().count(), self.recorded_runs.len()) {
            (_, 0) | (0, 1) => return None,
            (0, _) => "neither side, from a re-simulation".into(),
            (1, _) => format!("{differing}, from a re-simulation"),
            _ => format!("both {differing}, from a re-simulation"),
        })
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
    let which = if run.is_other_build() { "not this one" } else { "this one" };
    let (id, platform, threads) = (&build.id, &build.platform, build.threads);
    Some(format!("{name}: build {id} on {platform} ({which}), thread count {threads}"))
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reproduces => "it reproduces here",
            Self::NeedsBuild => "it needs the report's build or platform to tell",
            Self::OutsideWrite => "it looks like a write from outside the sim",
            Self::DoesNotReproduce => "it does not reproduce here",
            Self::Undecided => "the step cannot be re-simulated from what the file holds",
        })
    }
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
