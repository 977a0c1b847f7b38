//! What a hunt found, as text and as JSON.

use phalanx_qa::hunt::{FileResult, Finding, Group, Kind, Retried, Verdict};
use serde_json::{Value, json};

use crate::commands::diff::value_of;

pub(super) fn text_of(case: &FileResult, rules_version: u32) -> String {
    let (shown, info) = (case.file.display(), &case.info);
    let mut lines = Vec::new();
    if info.rules_version < rules_version {
        lines.push(format!(
            "{shown}: it has older rules (version {}), so its commands are re-run under today's",
            info.rules_version
        ));
    }
    if info.truncated {
        lines.push(format!("{shown}: it is cut short, and plays up to step {}", info.last_step));
    }
    lines.extend(case.findings.iter().map(Finding::to_string));
    if case.findings.is_empty() {
        let (first, last, ways) = (info.first_step, info.last_step, case.stresses.len());
        let against = if case.rerun { "each other, with no panic" } else { "the recording" };
        lines.push(format!(
            "{shown}: nothing found; {ways} ways of running steps {first} to {last} agree with \
             {against}"
        ));
    }
    // If none of n runs shows a bug, then with 95% confidence it shows in fewer than 3 in n.
    lines.extend(case.retried.iter().map(|&Retried { step, runs, .. }| {
        format!(
            "{shown}: step {step} gave one result in all {runs} runs. With 95% confidence, that \
             rules out a bug which shows here in 1 of {} runs or more often",
            runs / 3
        )
    }));
    if case.rerun && case.findings.is_empty() {
        lines.push(format!("{shown}: that confirms a fix only if the bug reproduced here before"));
    }
    if case.last_step_run < info.last_step {
        let (reached, last) = (case.last_step_run, info.last_step);
        lines.push(format!("{shown}: the hunt stopped at step {reached} of {last}"));
    }
    if case.not_investigated > 0 {
        lines.push(format!(
            "{shown}: later desyncs and repairs not looked into: {}",
            case.not_investigated
        ));
    }
    lines.join("\n")
}

/// Returns a row for each bug, with the number of files that show it.
pub(super) fn text_of_groups(groups: &[Group<'_>]) -> String {
    let rows = groups.iter().map(|it| format!("\n{:>5}  {}", it.files().len(), it.signature));
    format!("\nfiles  bug{}", String::from_iter(rows))
}

pub(super) fn json_of_group(group: &Group<'_>) -> Value {
    let files = Vec::from_iter(group.files().iter().map(|it| it.to_string_lossy()));
    json!({
        "signature": group.signature,
        "count": files.len(),
        "files": files,
        "depends_on": group.findings[0].dependence.map(|it| it.name()),
    })
}

pub(super) fn json_of(finding: &Finding) -> Value {
    let difference = finding.difference();
    json!({
        "step": finding.step,
        "cause": finding.cause(),
        "entity": finding.entity(),
        "field": finding.field(),
        "expected": difference.map(|it| value_of(&it.left)),
        "actual": difference.map(|it| value_of(&it.right)),
        "file": finding.file.to_string_lossy(),
        "kind": match finding.kind {
            Kind::Stress => "stress",
            Kind::Recording => "recording",
            Kind::Repair => "repair",
            Kind::Pair => "pair",
            Kind::Panic(_) => "panic",
            _ => "desync",
        },
        "verdict": match finding.verdict {
            Verdict::Reproduces => "reproduces",
            Verdict::NeedsBuild => "needs_build",
            Verdict::OutsideWrite => "outside_write",
            Verdict::DoesNotReproduce => "does_not_reproduce",
            _ => "undecided",
        },
        "departs": finding.differing_runs().map(|run| &run.name).collect::<Vec<_>>(),
        "peers": Vec::from_iter(finding.recorded_runs.iter().chain(&finding.other_runs).map(|it| {
            let checksum = it.checksum.map(|it| it.to_string());
            json!({ "name": it.name, "checksum": checksum, "build": it.build })
        })),
        "exposed_by": finding.exposed_by().iter().map(ToString::to_string).collect::<Vec<_>>(),
        "evidence": Vec::from_iter(finding.evidence.iter().map(|it| {
            json!({ "stress": it.stress.to_string(), "differing": it.differing, "runs": it.runs })
        })),
        "depends_on": finding.dependence.map(|it| it.name()),
        "runs": finding.runs,
        "signature": finding.signature(),
        "writers": finding.writers,
        "about": finding.place.description,
        "path": difference.map(|it| it.path.to_string()),
        "compared_step": finding.fields.as_ref().map(|fields| fields.step),
        "differences": finding.fields.as_ref().map(|fields| fields.differences.count),
    })
}
