//! `[[modifier]]` and `[[resource]]`.

use std::collections::BTreeMap;

use phalanx_sim::limits::{MAX_MODIFIERS, MAX_PANELS, MAX_RESOURCES};
use phalanx_sim::{Badge, BadgeShape, Cloak, Economy, Modifier, Resource, Rules, ShipType};
use phalanx_text::{Source, quote};

use crate::file::{File, optional};
use crate::names::ReadNames;
use crate::number::{Number, ReadNumbers};
use crate::spanned::Spanned;
use crate::tables::{BadgeTable, CloakTable, ModifierTable, ResourceTable, TopTable};
use crate::tree::Entries;
use crate::{LoadError, colour};

/// Adds the modifiers, resources and panels of all `files` to the rules.
pub(super) fn add(files: &[&File], rules: &mut Rules) -> Result<(), LoadError> {
    for (source, table) in
        unique(files, "modifier", MAX_MODIFIERS, |top| &top.modifier, |it| &it.name)?
    {
        rules.modifiers.push(table.load(source)?);
    }
    for (source, table) in
        unique(files, "resource", MAX_RESOURCES, |top| &top.resource, |it| &it.name)?
    {
        rules.resources.push(table.load(source)?);
    }
    for (source, table) in unique(files, "panel", MAX_PANELS, |top| &top.panel, |it| &it.name)? {
        rules.panels.push(table.load(source, rules)?);
    }
    Ok(())
}

/// Lists the tables of one kind. A name that is defined twice is an error, because the script of
/// the first mod would otherwise get the second mod's definition.
fn unique<'a, T>(
    files: &[&'a File],
    what: &str,
    limit: u32,
    tables: fn(&TopTable) -> &Vec<T>,
    name: fn(&T) -> &Spanned<String>,
) -> Result<Vec<(&'a Source, &'a T)>, LoadError> {
    let (mut list, mut homes) = (Vec::new(), BTreeMap::new());
    for &file in files {
        for table in tables(&file.top) {
            let (source, name) = (&file.source, name(table));
            if let Some(first) = homes.insert(source.name(name)?, source.file()) {
                let cause = format!("{first} already defines the {what} {}", quote(name.get_ref()));
                return Err(source.error(name.span(), cause, "Choose another name."));
            }
            list.push((source, table));
            source.check_total(name.span(), &format!("{what}s"), list.len() as u64, limit)?;
        }
    }
    Ok(list)
}

/// Reads a table of amounts, whose keys must be among the `known` resources.
pub(super) fn amounts<'a>(
    source: &Source,
    entries: &Entries<Spanned<Number>>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<BTreeMap<String, u32>, LoadError> {
    let amounts = entries.iter().map(|(key, amount)| {
        let name = source.choose("resource", key, known.clone().map(|it| (it, it)))?;
        Ok((name.to_owned(), source.whole(name, amount, Economy::AMOUNT)?))
    });
    amounts.collect()
}

pub(super) fn rgb(source: &Source, text: &Spanned<String>) -> Result<u32, LoadError> {
    colour::parse(text.get_ref()).ok_or_else(|| {
        let cause = format!("{} is not a colour", quote(text.get_ref()));
        source.error(text.span(), cause, "Write six hexadecimal digits, as in \"#ffd040\".")
    })
}

impl ModifierTable {
    fn load(&self, source: &Source) -> Result<Modifier, LoadError> {
        let mut new = Modifier::default();
        new.name.clone_from(self.name.get_ref());
        new.description = source.description(&self.description)?;
        new.boost = optional(&self.boost, |boost| boost.load(source))?.unwrap_or_default();
        new.max_stacks = source.whole_or("max_stacks", &self.max_stacks, Modifier::STACKS, 1)?;
        new.cloak = optional(&self.cloak, |cloak| cloak.load(source))?;
        let detector = |it| source.fixed("detector", it, ShipType::DISTANCE);
        new.detector = optional(&self.detector, detector)?.unwrap_or_default();
        new.badge = optional(&self.badge, |badge| badge.load(source))?;
        Ok(new)
    }
}

impl CloakTable {
    pub(super) fn load(&self, source: &Source) -> Result<Cloak, LoadError> {
        source.ticks("reveal", &self.reveal).map(Cloak::new)
    }
}

impl BadgeTable {
    fn load(&self, source: &Source) -> Result<Badge, LoadError> {
        let mut new = Badge::default();
        let shape = |name| source.choose("shape", name, BadgeShape::NAMES);
        new.shape = optional(&self.shape, shape)?.unwrap_or_default();
        new.colour = optional(&self.colour, |it| rgb(source, it))?.unwrap_or(0xff_ff_ff);
        new.image = asset(&self.image);
        Ok(new)
    }
}

impl ResourceTable {
    fn load(&self, source: &Source) -> Result<Resource, LoadError> {
        let mut new = Resource::default();
        new.name.clone_from(self.name.get_ref());
        new.description = source.description(&self.description)?;
        new.max = source.whole_or("max", &self.max, Economy::AMOUNT, *Economy::AMOUNT.end())?;
        new.start = source.whole_or("start", &self.start, 0..=new.max, 0)?;
        new.is_hidden_until_earned = self.hide_until_earned;
        new.image = asset(&self.image);
        new.check().map_err(|refusal| source.refused(&self.name, &refusal))?;
        Ok(new)
    }
}

/// The name of the asset that a key holds. An empty one stands for none.
fn asset(name: &Option<Spanned<String>>) -> Option<String> {
    name.as_ref().map(|it| it.get_ref().clone()).filter(|it| !it.is_empty())
}
