//! Follows the call graph from each hook.

use std::collections::BTreeSet;

use phalanx_sim::Script;
use phalanx_text::{nearest, quote};

use super::error::error;
use super::walk::Body;
use crate::LoadError;
use crate::script::dialect::Dialect;
use crate::script::hooks::{PLAN, Phases, SYNCED, describe};
use crate::script::link::without_prefixes;

/// Fails if a hook can reach something that its phase may not use. Warns about functions that no
/// hook reaches.
pub(super) fn check(
    script: &Script,
    dialect: Dialect,
    bodies: &[Body<'_>],
    warnings: &mut Vec<LoadError>,
) -> Result<(), LoadError> {
    let mut used = BTreeSet::new();
    for (start, Body { name, .. }) in bodies.iter().enumerate() {
        let Some(hook) = dialect.hook(script, name) else { continue };
        let (mut reached, mut left) = (BTreeSet::from([start]), vec![start]);
        while let Some(place) = left.pop() {
            left.extend(bodies[place].calls.iter().filter(|&&callee| reached.insert(callee)));
        }
        let uses = reached.iter().flat_map(|&place| &bodies[place].uses);
        if let Some((what, within, at)) =
            uses.filter(|it| it.1 & hook.phase == 0).min_by_key(|it| it.2)
        {
            let (cause, advice) = misuse(what, *within, name, hook.phase);
            return Err(error(script, *at, cause, advice));
        }
        used.append(&mut reached);
    }
    for (_, body) in bodies.iter().enumerate().filter(|(place, _)| !used.contains(place)) {
        let name = without_prefixes(body.name);
        let advice = match nearest(&name, dialect.hooks(script).iter().map(|it| it.name)) {
            _ if dialect == Dialect::Test => "Start its name with `test_`, or remove it.".into(),
            Some(hook) => format!("Did you mean the hook {}?", quote(hook)),
            None => "Call it from a hook, or remove it.".into(),
        };
        warnings.push(error(script, body.at, format!("`{}` never runs", body.name), advice));
    }
    Ok(())
}

fn misuse(what: &str, within: Phases, hook: &str, phase: Phases) -> (String, String) {
    match (within, phase) {
        (0, _) => (format!("{what} is never allowed"), "Keep what changes in `data`.".into()),
        (PLAN, _) if phase & SYNCED != 0 => (
            format!("{what} is for the host alone, and `{hook}` runs on every peer"),
            "Move it to `plan`. A stage has `data`, `random` and `request`.".into(),
        ),
        (_, PLAN) if within & SYNCED != 0 => (
            format!("{what} must be the same on every peer, and `plan` runs on the host alone"),
            "A planner has `memory` and `host_random`, and can `issue` a command.".into(),
        ),
        _ => (format!("`{hook}` cannot use {what}"), format!("It is for {}.", describe(within))),
    }
}
