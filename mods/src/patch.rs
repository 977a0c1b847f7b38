//! `[[patch.ship_type]]` and similar tables, which change some keys of a definition from an earlier
//! file.
//!
//! Before a file is deserialised, each of its patches is expanded into a complete new definition in
//! that file. Every inherited value gets the span of the patch's name, so an error that the patch
//! causes in such a value is reported there.

use std::collections::BTreeMap;

use phalanx_text::{Source, Span, advise, quote};
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use crate::LoadError;

const PATCHED: [(&str, &str); 3] =
    [("ship_type", "ship type"), ("upgrade", "upgrade"), ("kit", "kit")];

/// The latest definition of each name, for each kind of table.
#[derive(Default)]
pub(crate) struct Originals<'a>([BTreeMap<String, DeTable<'a>>; 3]);

impl<'a> Originals<'a> {
    /// Records the next file's definitions, and adds to that file the definitions that its patches
    /// produce.
    pub(crate) fn apply(
        &mut self,
        source: &Source,
        top: &mut DeTable<'a>,
    ) -> Result<(), LoadError> {
        for ((key, what), known) in PATCHED.into_iter().zip(&mut self.0) {
            for (_, table) in tables(top, key) {
                known.extend(name_of(&table).map(|name| (name.into_inner(), table)));
            }
            let patches = top.get("patch").and_then(|all| all.get_ref().as_table());
            for (span, patch) in patches.map(|all| tables(all, key)).unwrap_or_default() {
                let advice = format!("Add the `name` of the {what} that it changes.");
                let name = name_of(&patch)
                    .ok_or_else(|| source.error(span.clone(), "a patch has no `name`", advice))?;
                let Some(table) = known.get_mut(name.get_ref()) else {
                    let cause =
                        format!("no {what} {} comes before this patch", quote(name.get_ref()));
                    let advice = advise(name.get_ref(), known.keys().map(String::as_str));
                    let order = "A mod's files load in the order of their paths.";
                    return Err(source.error(name.span(), cause, format!("{advice} {order}")));
                };
                *table = with_span(table, &name.span());
                merge(table, patch);
                let list = top.entry(Spanned::new(span.clone(), key.into()));
                let list = list
                    .or_insert_with(|| Spanned::new(span.clone(), DeValue::Array(DeArray::new())));
                if let DeValue::Array(list) = list.get_mut() {
                    list.push(Spanned::new(span, DeValue::Table(table.clone())));
                }
            }
        }
        Ok(())
    }
}

fn tables<'a>(top: &DeTable<'a>, key: &str) -> Vec<(Span, DeTable<'a>)> {
    let items = top.get(key).and_then(|list| list.get_ref().as_array()).into_iter().flatten();
    items.filter_map(|item| Some((item.span(), item.get_ref().as_table()?.clone()))).collect()
}

fn name_of(table: &DeTable<'_>) -> Option<Spanned<String>> {
    let name = table.get("name")?;
    Some(Spanned::new(name.span(), name.get_ref().as_str()?.to_owned()))
}

fn merge<'a>(table: &mut DeTable<'a>, patch: DeTable<'a>) {
    for (key, new) in patch {
        let (span, old) = (new.span(), table.remove(&key).map(Spanned::into_inner));
        let merged = match (old, new.into_inner()) {
            (Some(DeValue::Table(_)), DeValue::Boolean(false)) => continue,
            (Some(DeValue::Table(mut old)), DeValue::Table(new)) => {
                merge(&mut old, new);
                DeValue::Table(old)
            }
            (_, new) => new,
        };
        table.insert(key, Spanned::new(span, merged));
    }
}

/// Copies a table, and moves every span in it to `at`. The keys' order is preserved by encoding it
/// in the ends of their spans.
fn with_span<'a>(table: &DeTable<'a>, at: &Span) -> DeTable<'a> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(key, _)| (key.span().start, key.span().end));
    let entries = entries.into_iter().zip(at.start..).map(|((key, value), end)| {
        (Spanned::new(at.start..end, key.get_ref().clone()), value_with_span(value.get_ref(), at))
    });
    entries.collect()
}

fn value_with_span<'a>(value: &DeValue<'a>, at: &Span) -> Spanned<DeValue<'a>> {
    let value = match value {
        DeValue::Table(table) => DeValue::Table(with_span(table, at)),
        DeValue::Array(items) => {
            DeValue::Array(items.iter().map(|it| value_with_span(it.get_ref(), at)).collect())
        }
        plain => plain.clone(),
    };
    Spanned::new(at.clone(), value)
}
