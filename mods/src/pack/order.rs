//! The order that mods load in. It follows from their names and their dependencies, and never
//! from the order that they were given in.

use phalanx_sim::limits::MAX_PACKS;
use phalanx_text::quote;

use super::Pack;
use super::manifest::Dependency;
use crate::{LoadError, base};

/// Sorts mods so that each comes after its dependencies, optional or not, and otherwise
/// alphabetically. Refuses mods that conflict.
pub(crate) fn in_order(packs: &[Pack]) -> Result<Vec<&Pack>, LoadError> {
    let mut left = Vec::from_iter(packs);
    left.sort_by_key(|pack| pack.name());
    if let Some([first, second]) = left.array_windows().find(|[a, b]| a.name() == b.name()) {
        let cause = format!("{} has the same name", first.manifest.source.file());
        return Err(second.manifest.source.file_error(&cause, "Load only one of the two."));
    } else if let Some(extra) = left.get(MAX_PACKS as usize) {
        let cause = format!("a match can have at most {MAX_PACKS} mods");
        return Err(extra.manifest.source.file_error(&cause, "Load fewer."));
    }
    for pack in &left {
        pack.manifest.dependencies.iter().try_for_each(|needed| check(pack, needed, packs))?;
        let loaded = |it: &Dependency| packs.iter().find(|other| other.name() == it.name.get_ref());
        for wanted in &pack.manifest.optional_dependencies {
            if let Some(other) = loaded(wanted).filter(|it| !wanted.covers(&it.manifest.version)) {
                let (name, version) = (quote(other.name()), other.version());
                let cause = format!(
                    "it works with the mod {name} at {}, and this is {version}",
                    wanted.versions
                );
                let advice = "Get a version that fits, or leave that mod out.";
                return Err(pack.manifest.source.error(wanted.name.span(), cause, advice));
            }
        }
        for conflict in &pack.manifest.conflicts {
            let other = loaded(conflict).filter(|it| it.name() != pack.name());
            if let Some(other) = other.filter(|it| conflict.covers(&it.manifest.version)) {
                let [own, other] =
                    [*pack, other].map(|it| format!("{} {}", quote(it.name()), it.version()));
                let cause = format!("the mod {own} conflicts with the mod {other}");
                return Err(pack.manifest.source.error(
                    conflict.name.span(),
                    cause,
                    "Load only one of the two.",
                ));
            }
        }
    }
    let mut ordered = Vec::new();
    while let Some(first) = left.first() {
        let is_left = |name| left.iter().any(|other| other.name() == name);
        let Some(next) = left.iter().position(|pack| !pack.loads_after().any(is_left)) else {
            let names = Vec::from_iter(left.iter().map(|pack| pack.name())).join(", ");
            let cause = format!("the dependencies of these mods form a cycle: {names}");
            return Err(first
                .manifest
                .source
                .file_error(&cause, "Remove one of those dependencies."));
        };
        ordered.push(left.remove(next));
    }
    Ok(ordered)
}

fn check(
    pack: &Pack,
    Dependency { name, versions }: &Dependency,
    all: &[Pack],
) -> Result<(), LoadError> {
    let found = match name.get_ref().as_str() {
        base::NAME => base::VERSION.parse().ok(),
        other => all.iter().find(|it| it.name() == other).map(|it| it.manifest.version.clone()),
    };
    let needs = format!("it needs the mod {} at {versions}", quote(name.get_ref()));
    let (cause, advice) = match found {
        Some(version) if versions.matches(&version) => return Ok(()),
        Some(version) => (format!("{needs}, and this is {version}"), "Get a version that fits."),
        None => {
            (format!("{needs}, which is missing"), "Put it in your mods folder, or add a --mod.")
        }
    };
    Err(pack.manifest.source.error(name.span(), cause, advice))
}
