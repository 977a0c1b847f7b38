//! A TOML value in which every part records the file that wrote it.

use phalanx_text::Span;
use toml::Spanned;
use toml::de::DeValue;

use crate::canonical::{bare, quoted};

/// A place in one of the loaded files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    /// The file's index in load order.
    pub(super) file: usize,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) struct Value<'a> {
    pub(super) data: Data<'a>,
    /// Where the value was written, or last changed.
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Data<'a> {
    /// A flag, a text or a number, as it was written.
    Plain(DeValue<'a>),
    /// The result of `scale` or `add`. It is rounded only when it is read, so that the order of
    /// several patches makes no difference.
    Computed(f64),
    List(Vec<Value<'a>>),
    /// The entries are in the order of the file.
    Table(Vec<(Key, Value<'a>)>),
}

#[derive(Clone)]
pub(super) struct Key {
    pub(super) name: String,
    pub(super) origin: Origin,
}

impl<'a> Value<'a> {
    pub(super) fn new(written: &Spanned<DeValue<'a>>, file: usize) -> Self {
        let origin = |span| Origin { file, span };
        let data = match written.get_ref() {
            DeValue::Array(items) => {
                Data::List(items.iter().map(|it| Self::new(it, file)).collect())
            }
            DeValue::Table(table) => {
                let mut entries = Vec::from_iter(table.iter().map(|(key, value)| {
                    let key = Key { name: key.get_ref().to_string(), origin: origin(key.span()) };
                    (key, Self::new(value, file))
                }));
                entries.sort_by_key(|(key, _)| key.origin.span.start);
                Data::Table(entries)
            }
            plain => Data::Plain(plain.clone()),
        };
        Self { data, origin: origin(written.span()) }
    }

    /// Wraps the value in one table for each key of `path`.
    pub(super) fn under(self, path: &[Key]) -> Self {
        path.iter().rfold(self, |inner, key| Self {
            data: Data::Table(vec![(key.clone(), inner)]),
            origin: key.origin.clone(),
        })
    }

    pub(super) fn entries(&self) -> &[(Key, Self)] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    pub(super) fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|it| it.0.name == key).map(|it| &it.1)
    }

    /// Removes a table's entry, and returns its value.
    pub(super) fn take(&mut self, key: &str) -> Option<Self> {
        let Data::Table(entries) = &mut self.data else { return None };
        Some(entries.remove(entries.iter().position(|it| it.0.name == key)?).1)
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self.data, Data::Table(_))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.data, Data::List(_))
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Data::Plain(plain) = &self.data { plain.as_str() } else { None }
    }

    pub(super) fn flag(&self) -> Option<bool> {
        if let Data::Plain(plain) = &self.data { plain.as_bool() } else { None }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match &self.data {
            Data::Computed(number) => Some(*number),
            Data::Plain(DeValue::Float(it)) => it.as_str().parse().ok(),
            Data::Plain(DeValue::Integer(it)) => {
                i128::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64)
            }
            _ => None,
        }
    }

    /// The name by which a patch refers to an item of a list. A kit's block goes by its ship type.
    pub(super) fn item_name(&self) -> Option<&str> {
        self.get("name").or(self.get("ship")).unwrap_or(self).text()
    }

    /// Calls `visit` for the value, and for every value inside it.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.items().iter().for_each(|item| item.walk(visit));
        self.entries().iter().for_each(|(_, value)| value.walk(visit));
    }

    pub(super) fn size(&self) -> u64 {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// Lists the values that are not tables, each with the keys that lead to it.
    pub(super) fn leaves(&self) -> Vec<(Vec<Key>, &Self)> {
        if !self.is_table() {
            return vec![(Vec::new(), self)];
        }
        let mut all = Vec::new();
        for (key, value) in self.entries() {
            for (mut path, leaf) in value.leaves() {
                path.insert(0, key.clone());
                all.push((path, leaf));
            }
        }
        all
    }

    /// Writes the value as TOML. Equal values give the same text, however they were written.
    pub(super) fn show(&self) -> String {
        match &self.data {
            Data::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::show)).join(", "))
            }
            Data::Table(entries) => {
                let show =
                    |(key, value): &(Key, Self)| format!("{} = {}", bare(&key.name), value.show());
                let mut entries = Vec::from_iter(entries.iter().map(show));
                entries.sort();
                format!("{{ {} }}", entries.join(", "))
            }
            _ if let Some(text) = self.text() => quoted(text),
            _ if let Some(flag) = self.flag() => flag.to_string(),
            _ => self.number().map(|it| it.to_string()).unwrap_or_default(),
        }
    }
}

pub(super) fn dotted(path: &[Key]) -> String {
    Vec::from_iter(path.iter().map(|key| bare(&key.name))).join(".")
}
