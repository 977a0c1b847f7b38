//! The `mod changes` subcommand.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use phalanx_app::{Choices, Error, terminal};
use phalanx_mods::{Change, ValueHistory};
use phalanx_text::{advise, quote};
use serde_json::json;

use super::ModdedApp;
use crate::{options, scenarios};

#[derive(Args)]
pub(crate) struct Changes {
    /// A built-in scenario, a mod's, or a scenario file
    #[arg(default_value = super::check::DEFAULT_SCENARIO)]
    game: PathBuf,
    /// Show every value of one ship type, upgrade, kit or kind, or of `economy` or `combat`. Add a
    /// key for one value, as in dart.hull
    name: Option<String>,
    /// Load a mod: its folder, its zip, or the name of an installed one. Repeat it for more
    #[arg(long = "mod", value_name = "DIR")]
    mods: Vec<PathBuf>,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn changes(app: &impl ModdedApp, args: &Changes) -> Result<(), Error> {
    let mut choices = Choices::default();
    choices.paths.insert(options::MODS.into(), args.mods.clone());
    let load = |game: &std::path::Path| {
        scenarios::load_with(&app.game(), app.built_in_mods(), game, &choices, |it| {
            it.keep_history()
        })
    };
    let (scenario, name) = match (load(&args.game), &args.name) {
        (Ok(scenario), name) => (scenario, name.clone()),
        // A single word that is no scenario may be the name of a definition.
        (Err(error), None) => {
            let word = args.game.to_string_lossy().into_owned();
            let scenario = load(super::check::DEFAULT_SCENARIO.as_ref()).ok();
            let scenario = scenario.filter(|it| it.history.iter().any(|it| is_named(it, &word)));
            (scenario.ok_or(error)?, Some(word))
        }
        (Err(error), _) => return Err(error),
    };
    let is_shown = |value: &&ValueHistory| match &name {
        Some(name) => is_named(value, name),
        None => is_changed(value),
    };
    let values = Vec::from_iter(scenario.history.iter().filter(is_shown));
    if let (Some(name), []) = (&name, &values[..]) {
        let advice = advise(name, BTreeSet::from_iter(scenario.history.iter().map(owner)));
        return Err(Error::BadInput(format!(
            "no file sets anything called {}. {advice}",
            quote(name)
        )));
    }
    scenario.replacements.iter().for_each(|it| terminal::note(format_args!("warning: {it}\n")));
    if args.json {
        let replacements = Vec::from_iter(scenario.replacements.iter().map(|it| it.headline()));
        let values = Vec::from_iter(values.into_iter().map(as_json));
        return terminal::say_json(&json!({ "values": values, "replacements": replacements }));
    } else if values.is_empty() {
        return terminal::say("no file changes a value of another's");
    }
    for value in values {
        let title = if value.name.is_empty() { "" } else { &format!("{} ", value.table) };
        terminal::say(format_args!("{title}{}.{}", owner(value), value.key))?;
        value.changes.iter().try_for_each(|change| terminal::say(line(change)))?;
    }
    Ok(())
}

/// The name of the definition, or of a table that has none.
fn owner(value: &ValueHistory) -> &str {
    if value.name.is_empty() { &value.table } else { &value.name }
}

/// Whether `name` is the value's definition, or leads from that to the value.
fn is_named(value: &ValueHistory, name: &str) -> bool {
    format!("{}.{}.", owner(value), value.key).starts_with(&format!("{name}."))
}

/// Whether anything but its first definition has touched the value.
fn is_changed(value: &ValueHistory) -> bool {
    match &value.changes[..] {
        [only] => only.action != "define" && only.by != "base",
        _ => true,
    }
}

fn line(Change { by, file, line, action, old, new, .. }: &Change) -> String {
    let new = new.as_deref().unwrap_or("nothing");
    let change = old.as_ref().map_or(new.into(), |old| format!("{old} -> {new}"));
    format!("  {by}, {file}:{line}: {action} {change}")
}

fn as_json(value: &ValueHistory) -> serde_json::Value {
    let changes = value.changes.iter().map(|Change { by, file, line, action, old, new, .. }| {
        json!({ "mod": by, "file": file, "line": line, "action": action, "old": old, "new": new })
    });
    let changes = Vec::from_iter(changes);
    json!({ "table": value.table, "name": value.name, "key": value.key, "changes": changes })
}
