//! Sorts findings into one group for each bug.

use std::path::Path;

use super::shapes::shape_of;
use super::{Finding, Kind, Verdict};

/// The findings that seem to have one cause.
#[non_exhaustive]
pub struct Group<'a> {
    /// The [signature](Finding::signature) of its first finding.
    pub signature: String,
    /// Its findings. The one that tells the most is first.
    pub findings: Vec<&'a Finding>,
}

impl<'a> Group<'a> {
    /// The files that show this bug, in order of name.
    pub fn files(&self) -> Vec<&'a Path> {
        let mut files = Vec::from_iter(self.findings.iter().map(|it| it.file.as_path()));
        files.sort_unstable();
        files.dedup();
        files
    }
}

/// Groups findings by their cause. The group that has the most files is first.
pub fn groups<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Group<'a>> {
    let mut findings = Vec::from_iter(findings);
    findings.sort_by_key(|it| {
        (it.verdict != Verdict::Reproduces, it.dependence.is_none(), it.difference().is_none())
    });
    let mut groups: Vec<Group<'a>> = Vec::new();
    for finding in findings {
        let signature = finding.signature();
        let same = groups.iter().position(|group| group.signature == signature).or_else(|| {
            groups.iter().position(|group| group.findings.iter().any(|it| it.explains(finding)))
        });
        match same {
            Some(place) => groups[place].findings.push(finding),
            None => groups.push(Group { signature, findings: vec![finding] }),
        }
    }
    groups.sort_by_cached_key(|group| std::cmp::Reverse(group.files().len()));
    groups
}

impl Finding {
    /// Names the bug by its field and its writer, and leaves out all that differs from one match to
    /// the next: the step, the entity and the values.
    pub fn signature(&self) -> String {
        let mut writers = Vec::from_iter(self.writers.iter().map(|it| without_names(it)));
        writers.dedup();
        let writers = writers.join(" or ");
        match (&self.kind, self.shape()) {
            (Kind::Panic(message), _) => format!("a panic: {}", without_numbers(message)),
            (_, None) => "a desync in an unknown field".into(),
            (_, Some(shape)) if writers.is_empty() => shape,
            (_, Some(shape)) => format!("{shape}, written by {writers}"),
        }
    }

    fn shape(&self) -> Option<String> {
        self.difference().map(|difference| shape_of(&difference.path))
    }

    /// Whether `other`, whose writer was not found for certain, is likely to be of this bug.
    fn explains(&self, other: &Self) -> bool {
        let shares_a_run = self.recorded_runs.iter().any(|own| {
            own.checksum.is_some()
                && other.recorded_runs.iter().any(|it| it.checksum == own.checksum)
        });
        let shares_a_writer = self
            .writers
            .iter()
            .any(|own| other.writers.iter().any(|it| without_names(it) == without_names(own)));
        // Two lists of possible writers can overlap in one that is innocent.
        let has_same_cause = self.verdict == Verdict::Reproduces
            && other.verdict != Verdict::NeedsBuild
            && shares_a_writer
            && self.shape() == other.shape();
        let is_desync = |it: &Self| !matches!(it.kind, Kind::Panic(_));
        let is_its_effect = other.shape().is_none()
            && self.file == other.file
            && is_desync(self)
            && is_desync(other);
        other.dependence.is_none() && (shares_a_run || has_same_cause || is_its_effect)
    }
}

/// Returns the part of a writer's name that is the same in every match.
fn without_names(writer: &str) -> &str {
    let whole = if writer.starts_with("command ") { "a command" } else { writer };
    let bracketed = writer.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    bracketed.map_or(whole, |(_, inside)| inside)
}

fn without_numbers(text: &str) -> String {
    let mut characters = Vec::from_iter(text.chars());
    characters.dedup_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    characters.into_iter().map(|it| if it.is_ascii_digit() { 'N' } else { it }).collect()
}
