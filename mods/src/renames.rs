//! `renamed_from`: the names that things had in earlier versions of a mod.

use std::collections::BTreeMap;

use phalanx_sim::Renames;
use phalanx_text::{Source, quote};

use crate::content::declarations::long_form;
use crate::file::File;
use crate::names::ReadNames;
use crate::spanned::Spanned;
use crate::tree::{Node, Table};
use crate::{LoadError, Pack};

/// From old names to present ones.
pub(crate) type NameMap = BTreeMap<String, String>;

/// A thing's present name, its `renamed_from`, and the file that has them.
type Declared<'a> = (&'a Source, &'a str, Option<&'a Spanned<Node>>);

/// Collects the renames that the mods' manifests and files declare.
pub(crate) fn gather(packs: &[Pack], files: &[File]) -> Result<Renames, LoadError> {
    let mut all = Renames::default();
    let (mut ships, mut upgrades, mut kinds, mut behaviours) = (vec![], vec![], vec![], vec![]);
    for File { source, top, .. } in files {
        ships.extend(top.ship_type.iter().map(|it| declared(source, &it.name, &it.renamed_from)));
        upgrades.extend(top.upgrade.iter().map(|it| declared(source, &it.name, &it.renamed_from)));
        for kind in top.scripted_kinds() {
            kinds.push(declared(source, &kind.name, &kind.renamed_from));
            let stores = [&kind.settings, &kind.data, &kind.shared, &kind.memory];
            for (store, table) in ["settings", "data", "shared", "memory"].into_iter().zip(stores) {
                if let Some(names) = of_fields(source, table)? {
                    let own = all.kind_fields.entry(kind.name.get_ref().clone()).or_default();
                    own.insert(store.into(), names);
                }
            }
        }
        for behaviour in &top.behaviour {
            behaviours.push(declared(source, &behaviour.name, &behaviour.renamed_from));
            let names = of_fields(source, &behaviour.settings)?;
            all.behaviour_settings.extend(names.map(|it| (behaviour.name.get_ref().clone(), it)));
        }
    }
    (all.ship_types, all.upgrades) = (collect(&ships)?, collect(&upgrades)?);
    (all.kinds, all.behaviours) = (collect(&kinds)?, collect(&behaviours)?);
    for pack in packs {
        let full = |field: &String| format!("{}.{field}", pack.name());
        let own = pack.manifest.renamed_ship_fields.iter();
        all.ship_fields.extend(own.map(|(old, new)| (full(old), full(new))));
    }
    Ok(all)
}

fn declared<'a>(
    source: &'a Source,
    name: &'a Spanned<String>,
    old: &'a Option<Spanned<Node>>,
) -> Declared<'a> {
    (source, name.get_ref(), old.as_ref())
}

fn of_fields(source: &Source, fields: &Table) -> Result<Option<NameMap>, LoadError> {
    let declared = fields.iter().map(|(name, node)| {
        let old = long_form(node.get_ref()).and_then(|it| it.entry("renamed_from"));
        (source, name.get_ref().as_str(), old)
    });
    Ok(Some(collect(&Vec::from_iter(declared))?).filter(|names| !names.is_empty()))
}

/// Reads the old names of things of one kind. An old name that is in use again is refused in the
/// file that uses it, and ignored if another file does, which may be another mod's.
pub(crate) fn collect(all: &[Declared<'_>]) -> Result<NameMap, LoadError> {
    let (mut names, mut users) = (NameMap::new(), BTreeMap::<_, Vec<_>>::new());
    all.iter().for_each(|&(source, name, _)| users.entry(name).or_default().push(source.file()));
    for &(source, new, written) in all {
        let Some(written) = written else { continue };
        let items = match written.get_ref() {
            Node::List(items) => &items[..],
            _ => std::slice::from_ref(written),
        };
        for item in items {
            let refuse = |cause: &str, advice| Err(source.error(item.span(), cause, advice));
            let Some(old) = item.get_ref().text() else {
                return refuse("this is not a name", "Write a name in quotes, or a list of names.");
            };
            let old = source.name(&Spanned::new(item.span(), old.into()))?;
            if let Some(files) = users.get(old.as_str()) {
                if files.contains(&source.file()) {
                    let cause =
                        format!("{} is still in use, so it is not an old name", quote(&old));
                    return refuse(&cause, "Remove it from `renamed_from`, or stop using it.");
                }
            } else if let Some(other) = names.insert(old.clone(), new.into()).filter(|it| it != new)
            {
                let cause = format!("{} is already the old name of {}", quote(&old), quote(&other));
                return refuse(&cause, "Keep one of the two.");
            }
        }
    }
    Ok(names)
}
