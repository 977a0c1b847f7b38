//! The order that mods load in. It follows from their names and their dependencies, and never
//! from the order that they were given in.

use phalanx_sim::limits::MAX_PACKS;
use phalanx_text::quote;

use super::Pack;
use super::manifest::Dependency;
use crate::{LoadError, base};

/// Sorts mods so that each comes after its dependencies, and otherwise alphabetically.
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
    }
    let mut ordered = Vec::new();
    while let Some(first) = left.first() {
        let is_left = |name| left.iter().any(|other| other.name() == name);
        let Some(next) = left.iter().position(|pack| !pack.dependencies().any(is_left)) else {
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
