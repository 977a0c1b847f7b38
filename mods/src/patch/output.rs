//! Turns patched definitions into a file that loads like any other.
//!
//! A patched definition has values from several files, but a span can point into only one. The
//! definitions therefore get a generated source with one line for each key and value, and an error
//! on one of those lines is moved to the place that the line stands for.

use std::collections::BTreeMap;

use phalanx_text::{Source, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::definition::{Definition, Kind};
use super::files::Files;
use super::value::{Data, Origin, Value};
use crate::LoadError;
use crate::file::File;
use crate::number::Number;
use crate::tables::TopTable;

/// The generated source's name.
const NAME: &str = "the patched definitions";

/// The definitions that patches have changed. They replace those in the files.
pub(crate) struct Patched {
    pub(crate) file: File,
    /// For each kind and name, the last file that defined it or patched it by name.
    files: BTreeMap<(&'static str, String), usize>,
    places: Places,
}

/// What the generated source's lines stand for.
struct Places {
    lines: Vec<Origin>,
    sources: Vec<Source>,
}

impl Patched {
    pub(super) fn new(
        definitions: &BTreeMap<(Kind, String), Definition<'_>>,
        files: &Files<'_>,
    ) -> Result<Self, LoadError> {
        let (mut writer, mut tables, mut last) = (Writer::default(), Vec::new(), BTreeMap::new());
        for ((kind, name), definition) in definitions {
            let Some(patch) = &definition.patched_at else { continue };
            let mut table = definition.table.clone();
            table.origin = patch.clone();
            if let Data::Table(entries) = &mut table.data {
                let names = entries.iter_mut().filter(|it| it.0.name == "name");
                names.for_each(|(_, name)| name.origin = patch.clone());
            }
            tables.push((*kind, writer.value(&table)));
            last.insert((kind.what, name.clone()), definition.file);
        }
        let source = Source::new(writer.text.as_bytes(), NAME)?;
        let places = Places { lines: writer.lines, sources: files.sources() };
        let top = source.deserialize(top_table(tables)).map_err(|error| places.locate(error))?;
        Ok(Self { file: File { source, top, patched: None }, files: last, places })
    }

    /// The index of the last file that defined something, or patched it by name.
    pub(crate) fn file_of(&self, what: &'static str, name: &str) -> usize {
        self.files[&(what, name.to_owned())]
    }

    /// Moves an error in a patched definition to the file that wrote the value.
    pub(crate) fn locate(&self, error: LoadError) -> LoadError {
        self.places.locate(error)
    }
}

impl Places {
    fn locate(&self, error: LoadError) -> LoadError {
        let line = error.position().filter(|_| error.headline().starts_with(NAME));
        let Some(at) = line.and_then(|(line, _)| self.lines.get(line - 1)) else { return error };
        // The message about a name that is defined twice has line numbers in its text.
        let twice = error.cause().rsplit_once(", on lines ").and_then(|(cause, lines)| {
            let first = self.lines.get(lines.split(' ').next()?.parse::<usize>().ok()? - 1)?;
            let source = &self.sources[first.file];
            Some(format!("{cause}, here and at {}:{}", source.file(), source.line(&first.span)))
        });
        let cause = twice.as_deref().unwrap_or(error.cause());
        self.sources[at.file].error(at.span.clone(), cause, error.advice())
    }
}

/// Returns the first reason why `table` is not a well-formed definition, and where that lies.
pub(super) fn shape_error(kind: Kind, table: &Value<'_>) -> Option<(LoadError, Origin)> {
    let mut writer = Writer::default();
    let top = top_table(vec![(kind, writer.value(table))]);
    let error =
        Source::new(writer.text.as_bytes(), NAME).ok()?.deserialize::<TopTable>(top).err()?;
    let origin = writer.lines.get(error.position()?.0 - 1)?.clone();
    Some((error, origin))
}

fn top_table(tables: Vec<(Kind, Spanned<DeValue<'_>>)>) -> Spanned<DeTable<'_>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    tables.into_iter().for_each(|(kind, table)| lists.entry(kind.key).or_default().push(table));
    let lists = lists.into_iter().map(|(key, list)| {
        let list = DeValue::Array(list.into_iter().collect());
        (Spanned::new(0..0, key.into()), Spanned::new(0..0, list))
    });
    Spanned::new(0..0, lists.collect())
}

#[derive(Default)]
struct Writer {
    text: String,
    lines: Vec<Origin>,
}

impl Writer {
    fn line(&mut self, text: &str, origin: &Origin) -> Span {
        let span = self.text.len()..self.text.len() + text.len();
        self.text.extend([text, "\n"]);
        self.lines.push(origin.clone());
        span
    }

    fn value<'a>(&mut self, value: &Value<'a>) -> Spanned<DeValue<'a>> {
        // Messages quote numbers and flags from the source. They never quote anything else.
        let is_quoted = value.number().is_some() || value.flag().is_some();
        let span = self.line(&if is_quoted { value.show() } else { "_".into() }, &value.origin);
        let data = match &value.data {
            Data::Plain(plain) => plain.clone(),
            Data::Computed(number) => DeValue::String(Number::mark_computed(*number).into()),
            Data::List(items) => DeValue::Array(items.iter().map(|it| self.value(it)).collect()),
            Data::Table(entries) => {
                let entries = entries.iter().map(|(key, value)| {
                    let span = self.line("_", &key.origin);
                    (Spanned::new(span, key.name.clone().into()), self.value(value))
                });
                DeValue::Table(entries.collect())
            }
        };
        Spanned::new(span, data)
    }
}
