//! The named fields in which two states differ.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::parts::{Cells, Entry, Part, Rows, Shape};
use super::{Path, Segment};
use crate::State;
use crate::state::{Schema, Value};

/// The text of a value is truncated to this many characters.
const MAX_TEXT_CHARS: usize = 300;

/// One value that differs between two states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is.
    pub path: Path,
    /// The value in the first state, in game units. `None` if that state lacks it.
    pub left: Option<String>,
    /// The value in the second state, or `None` if that state lacks it.
    pub right: Option<String>,
}

/// What differs between two states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Differences {
    /// The first few, in the order of the state.
    pub first: Vec<Difference>,
    /// How many there are in all.
    pub count: u64,
}

/// Compares two states field by field, and describes up to `limit` differences.
pub fn differences<T: State>(left: &T, right: &T, limit: usize) -> Differences {
    let mut found = Differences::default();
    visit_differences(&left.to_bytes(), &right.to_bytes(), &T::schema(), &mut |path, describe| {
        found.count += 1;
        if found.first.len() < limit {
            let [left, right] =
                describe().map(|value| value.map(|value| abridge(value.to_string())));
            found.first.push(Difference { path: Path(path.to_vec()), left, right });
        }
    });
    found
}

/// A callback that receives each path that differs, and a function that decodes both values.
type Visit<'a> = dyn FnMut(&[Segment], &dyn Fn() -> [Option<Value>; 2]) + 'a;

pub(crate) fn visit_differences(left: &[u8], right: &[u8], schema: &Schema, visit: &mut Visit<'_>) {
    Walk { path: Vec::new(), visit }.parts(&Part::of(left, schema), &Part::of(right, schema));
}

struct Walk<'a, 'b> {
    path: Vec<Segment>,
    visit: &'a mut Visit<'b>,
}

impl Walk<'_, '_> {
    fn within(&mut self, segment: Segment, walk: impl FnOnce(&mut Self)) {
        self.path.push(segment);
        walk(self);
        self.path.pop();
    }

    fn parts(&mut self, left: &Part<'_>, right: &Part<'_>) {
        match (left.schema, &left.shape, &right.shape) {
            _ if left.bytes == right.bytes => {}
            (Schema::Record(names), Shape::Record(left), Shape::Record(right)) => {
                for ((name, _), (left, right)) in names.iter().zip(left.iter().zip(right)) {
                    self.within(Segment::Field(name.clone()), |walk| walk.parts(left, right));
                }
            }
            (schema, Shape::Entries(left), Shape::Entries(right)) => {
                self.entries(schema, left, right)
            }
            (_, Shape::Table(left), Shape::Table(right)) => self.tables(left, right),
            _ => self.values(&decode(left.bytes, left.schema), &decode(right.bytes, right.schema)),
        }
    }

    fn entries(&mut self, schema: &Schema, left: &[Entry<'_>], right: &[Entry<'_>]) {
        let kind = match schema {
            Schema::Map(key, _) => match &**key {
                Schema::Key(kind) => Some(kind.as_str()),
                _ => None,
            },
            _ => None,
        };
        for (id, pair) in
            pair_up(left.iter().map(|e| (e.id, &e.part)), right.iter().map(|e| (e.id, &e.part)))
        {
            self.within(segment(kind, id), |walk| match pair {
                [Some(left), Some(right)] => walk.parts(left, right),
                _ => (walk.visit)(&walk.path, &|| {
                    pair.map(|part| part.map(|p| decode(p.bytes, p.schema)))
                }),
            });
        }
    }

    fn tables(&mut self, left: &Rows<'_>, right: &Rows<'_>) {
        let named =
            |rows: &Rows<'_>, name: &str| rows.columns.iter().position(|cells| cells.name == name);
        let mut shared: Vec<(&Cells<'_>, &Cells<'_>)> = Vec::new();
        for cells in left
            .columns
            .iter()
            .chain(right.columns.iter().filter(|c| named(left, c.name).is_none()))
        {
            match [named(left, cells.name), named(right, cells.name)] {
                [Some(a), Some(b)] => shared.push((&left.columns[a], &right.columns[b])),
                places => self.within(Segment::Field(cells.name.into()), |walk| {
                    (walk.visit)(&walk.path, &|| {
                        places.map(|place| place.map(|_| Value::Text("a column".into())))
                    });
                }),
            }
        }
        let ids =
            |rows: &Rows<'_>| (0..rows.count).map(|row| (rows.id(row), row)).collect::<Vec<_>>();
        for (id, pair) in pair_up(ids(left).into_iter(), ids(right).into_iter()) {
            let [Some(a), Some(b)] = pair else {
                let describe = || {
                    [(left, pair[0]), (right, pair[1])]
                        .map(|(rows, row)| row.map(|row| record(rows, row)))
                };
                self.within(segment(left.key_kind(), id), |walk| {
                    (walk.visit)(&walk.path, &describe)
                });
                continue;
            };
            for (ours, theirs) in
                shared.iter().filter(|(ours, theirs)| ours.cell(a) != theirs.cell(b))
            {
                self.path.extend([segment(left.key_kind(), id), Segment::Field(ours.name.into())]);
                (self.visit)(&self.path, &|| {
                    [ours.cell(a), theirs.cell(b)].map(|cell| Some(decode(cell, ours.schema)))
                });
                self.path.truncate(self.path.len() - 2);
            }
        }
    }

    fn values(&mut self, left: &Value, right: &Value) {
        match (left, right) {
            _ if left == right => {}
            (Value::Dynamic(a), Value::Dynamic(b)) if a.1 != b.1 => self.values(&a.1, &b.1),
            (Value::Option(Some(a)), Value::Option(Some(b))) => self.values(a, b),
            (Value::Variant(name, Some(a)), Value::Variant(other, Some(b))) if name == other => {
                self.within(Segment::Field(name.clone()), |walk| walk.values(a, b));
            }
            (Value::Record(a), Value::Record(b))
                if a.iter().map(|f| &f.0).eq(b.iter().map(|f| &f.0)) =>
            {
                for ((name, a), (_, b)) in a.iter().zip(b) {
                    self.within(Segment::Field(name.clone()), |walk| walk.values(a, b));
                }
            }
            (Value::List(a), Value::List(b)) => {
                self.members(a.iter().enumerate(), b.iter().enumerate())
            }
            (Value::Map(a), Value::Map(b)) => {
                let [a, b] = [a, b]
                    .map(|entries| entries.iter().map(|(key, value)| (key.to_string(), value)));
                self.members(a, b);
            }
            _ => (self.visit)(&self.path, &|| [Some(left.clone()), Some(right.clone())]),
        }
    }

    fn members<'v, K: Ord + ToString>(
        &mut self,
        left: impl Iterator<Item = (K, &'v Value)>,
        right: impl Iterator<Item = (K, &'v Value)>,
    ) {
        for (key, pair) in pair_up(left, right) {
            self.within(Segment::Entry(key.to_string()), |walk| match pair {
                [Some(left), Some(right)] => walk.values(left, right),
                _ => (walk.visit)(&walk.path, &|| pair.map(Option::<&Value>::cloned)),
            });
        }
    }
}

/// Matches two sides' items by key, in key order.
fn pair_up<K: Ord, T>(
    left: impl Iterator<Item = (K, T)>,
    right: impl Iterator<Item = (K, T)>,
) -> impl Iterator<Item = (K, [Option<T>; 2])> {
    let [mut left, mut right] = [left.collect::<Vec<_>>(), right.collect()].map(|mut items| {
        items.sort_by(|a, b| a.0.cmp(&b.0));
        items.into_iter().peekable()
    });
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (Some(a), Some(b)) => a.0.cmp(&b.0),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        match (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge())) {
            (Some((key, a)), b) => Some((key, [Some(a), b.map(|b| b.1)])),
            (None, b) => b.map(|(key, b)| (key, [None, Some(b)])),
        }
    })
}

fn segment(kind: Option<&str>, id: u32) -> Segment {
    match kind {
        Some(kind) => Segment::Key { kind: kind.into(), number: id },
        None => Segment::Entry(id.to_string()),
    }
}

fn record(rows: &Rows<'_>, row: usize) -> Value {
    Value::Record(
        rows.columns.iter().map(|c| (c.name.into(), decode(c.cell(row), c.schema))).collect(),
    )
}

fn decode(bytes: &[u8], schema: &Schema) -> Value {
    Value::from_bytes(bytes, schema).unwrap_or_else(|error| Value::Text(error.to_string()))
}

fn abridge(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_TEXT_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, right] =
            [&self.left, &self.right].map(|side| side.as_deref().unwrap_or("absent"));
        write!(f, "{}: {left} against {right}", self.path)
    }
}
