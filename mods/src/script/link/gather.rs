//! Collects the libraries that a script imports, when its mod is loaded.

use std::collections::BTreeMap;

use phalanx_sim::Script;

use super::File;
use super::imports::Unit;
use crate::LoadError;
use crate::script::limits::MAX_LIBRARIES;

/// Why a library cannot be imported, and the advice for it.
pub(crate) type Missing = (String, String);

/// Returns the text of a library, given the importing mod, the library's mod and its path.
type Find<'a> = &'a dyn Fn(&str, &str, &str) -> Result<String, Missing>;

/// Returns every library that the script imports, directly or not. Refuses a cycle.
pub(crate) fn gather_libraries(
    script: &Script,
    find: Find<'_>,
) -> Result<BTreeMap<String, String>, LoadError> {
    let own = File { pack: &script.pack, path: &script.file, text: &script.text, lines_before: 0 };
    let mut libraries = BTreeMap::new();
    follow(own, find, &mut Vec::new(), &mut libraries).map(|()| libraries)
}

/// `chain` holds the files whose imports led to this one.
fn follow(
    file: File<'_>,
    find: Find<'_>,
    chain: &mut Vec<String>,
    libraries: &mut BTreeMap<String, String>,
) -> Result<(), LoadError> {
    chain.push(file.key());
    for import in Unit::read(file)?.imports.values() {
        let key = import.key();
        if let Some(first) = chain.iter().position(|other| *other == key) {
            let cause = format!("the imports form a cycle: {}, {key}", chain[first..].join(", "));
            return Err(file.error(import.at, cause, "Move what they share to another file."));
        }
        let text = find(file.pack, &import.pack, &import.path)
            .map_err(|(cause, advice)| file.error(import.at, cause, advice))?;
        if libraries.insert(key, text.clone()).is_some() {
            continue;
        } else if libraries.len() > MAX_LIBRARIES {
            let cause = format!("this is past the limit of {MAX_LIBRARIES} libraries for a script");
            return Err(file.error(import.at, cause, "Merge some of them."));
        }
        let library = File { pack: &import.pack, path: &import.path, text: &text, lines_before: 0 };
        follow(library, find, chain, libraries)?;
    }
    chain.pop();
    Ok(())
}
