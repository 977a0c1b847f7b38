//! What a hunt found, as text and as JSON.

use phalanx_qa::hunt::{FileResult, Finding, Kind, Verdict};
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
        "exposed_by": finding.exposed_by.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "writers": finding.writers,
        "about": finding.place.description,
        "path": difference.map(|it| it.path.to_string()),
        "compared_step": finding.fields.as_ref().map(|fields| fields.step),
        "differences": finding.fields.as_ref().map(|fields| fields.differences.count),
    })
}
