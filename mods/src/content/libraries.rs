//! Finds the files that scripts import among the loaded mods.

use phalanx_sim::Script;
use phalanx_text::{nearest, quote};

use crate::pack::script_text;
use crate::script::{Missing, gather_libraries};
use crate::{LoadError, Pack};

/// Stores in the script all that it imports from `packs`.
pub(crate) fn add_libraries(script: &mut Script, packs: &[Pack]) -> Result<(), LoadError> {
    script.libraries = gather_libraries(script, &|from, pack, path| find(packs, from, pack, path))?;
    Ok(())
}

fn find(packs: &[Pack], from: &str, name: &str, path: &str) -> Result<String, Missing> {
    let named = |name| packs.iter().find(|pack| pack.name() == name);
    let is_declared = named(from).is_some_and(|it| it.dependencies().any(|it| it == name));
    let Some(pack) = named(name).filter(|_| name == from || is_declared) else {
        let cause = format!("the mod {} does not depend on {}", quote(from), quote(name));
        return Err((cause, "Add it to `dependencies` in mod.toml.".into()));
    };
    let mut scripts = pack.all().filter(|(path, _)| path.ends_with(".rhai"));
    let known = scripts.clone().filter_map(|(path, _)| path.strip_suffix(".rhai"));
    scripts.find(|it| it.0 == path).map(|(_, source)| script_text(source)).ok_or_else(|| {
        let advice = match nearest(path.trim_end_matches(".rhai"), known) {
            Some(near) => format!("Did you mean {}?", quote(near)),
            None => "Give the path from the mod's folder.".into(),
        };
        (format!("the mod {} has no file {}", quote(name), quote(path)), advice)
    })
}

/// Makes an error that names a script as `MOD/PATH` name the file that was read.
pub(crate) fn in_real_file(error: LoadError, packs: &[Pack]) -> LoadError {
    let headline = error.headline();
    let place = headline.split(':').next().and_then(|label| label.split_once('/'));
    let source = place.and_then(|(name, path)| {
        packs.iter().find(|pack| pack.name() == name)?.all().find(|it| it.0 == path)
    });
    match source {
        Some((_, source)) => error.in_file(source.file()),
        None => error,
    }
}
