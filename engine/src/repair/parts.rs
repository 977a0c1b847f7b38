//! An encoded state, cut into its parts by its schema without being decoded.

use crate::State;
use crate::state::{DecodeError, Decoded, Reader, Schema, Value, write_len};

pub(super) struct Part<'a> {
    pub(super) schema: &'a Schema,
    pub(super) bytes: &'a [u8],
    pub(super) shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    /// It is compared and sent whole.
    Leaf,
    Record(Vec<Part<'a>>),
    /// A map by key, or a list of records. The ids ascend.
    Entries(Vec<Entry<'a>>),
    Table(Rows<'a>),
}

pub(super) struct Entry<'a> {
    /// The entry's key in a map, or its index in a list.
    pub(super) id: u32,
    /// The key's encoding, which is empty in a list.
    pub(super) label: &'a [u8],
    pub(super) part: Part<'a>,
}

pub(super) struct Rows<'a> {
    pub(super) count: usize,
    /// The fixed columns, and then those added at run time.
    pub(super) columns: Vec<Cells<'a>>,
    fixed: usize,
    /// The column of primary keys, and their kind.
    key: Option<(usize, &'a str)>,
}

pub(super) struct Cells<'a> {
    pub(super) name: &'a str,
    pub(super) schema: &'a Schema,
    width: usize,
    bytes: &'a [u8],
}

static EXTRA_CELL: Schema = Schema::Signed(4);

impl<'a> Part<'a> {
    /// Splits bytes that this process has just encoded, and that are therefore valid, into parts.
    pub(super) fn of(bytes: &'a [u8], schema: &'a Schema) -> Self {
        Self::parse(bytes, schema).expect("state matches its schema")
    }

    pub(super) fn parse(bytes: &'a [u8], schema: &'a Schema) -> Decoded<Self> {
        Reader::whole(bytes, |input| Self::read(input, schema))
    }

    /// The part at the end of a path of field numbers and entry ids.
    pub(super) fn find(&self, path: &[u32]) -> Option<&Self> {
        path.iter().try_fold(self, |part, &id| match &part.shape {
            Shape::Record(fields) => fields.get(id as usize),
            Shape::Entries(entries) => {
                Some(&entries[entries.binary_search_by_key(&id, |entry| entry.id).ok()?].part)
            }
            Shape::Leaf | Shape::Table(_) => None,
        })
    }

    fn read(input: &mut Reader<'a>, schema: &'a Schema) -> Decoded<Self> {
        let start = input.rest();
        let shape = match schema {
            Schema::Record(fields) if !fields.is_empty() => Shape::Record(
                fields.iter().map(|field| Self::read(input, &field.1)).collect::<Decoded<_>>()?,
            ),
            Schema::List(item) if matches!(**item, Schema::Record(_)) => {
                let count = input.len()? as u32;
                let entry = |id| Ok(Entry { id, label: &[], part: Self::read(input, item)? });
                Shape::Entries((0..count).map(entry).collect::<Decoded<_>>()?)
            }
            Schema::Map(key, item) if matches!(**key, Schema::Key(_)) => {
                Shape::Entries(input.list(|input| {
                    let label = input.take(4)?;
                    Ok(Entry { id: u32::from_bytes(label)?, label, part: Self::read(input, item)? })
                })?)
            }
            Schema::Table(columns) if columns.iter().all(|column| width(&column.1).is_some()) => {
                Shape::Table(Rows::read(input, columns)?)
            }
            _ => skip(input, schema).map(|()| Shape::Leaf)?,
        };
        Ok(Self { schema, bytes: &start[..start.len() - input.rest().len()], shape })
    }
}

impl<'a> Rows<'a> {
    fn read(input: &mut Reader<'a>, fixed: &'a [(String, Schema)]) -> Decoded<Self> {
        let count = input.len()?;
        let cells = |input: &mut Reader<'a>, name, schema| {
            let width = width(schema).unwrap_or(0);
            Ok(Cells { name, schema, width, bytes: input.take(count.saturating_mul(width))? })
        };
        let columns = fixed.iter().map(|(name, schema)| cells(input, name, schema));
        let mut columns = columns.collect::<Decoded<Vec<_>>>()?;
        columns.extend(input.list(|input| {
            let name = str::from_utf8(input.blob()?)
                .map_err(|_| DecodeError::new("a name is not UTF-8"))?;
            cells(input, name, &EXTRA_CELL)
        })?);
        let key = fixed.iter().enumerate().find_map(|(place, column)| match column {
            (name, Schema::Key(kind)) if name == "key" => Some((place, kind.as_str())),
            _ => None,
        });
        Ok(Self { count, columns, fixed: fixed.len(), key })
    }

    /// The kind of the rows' keys, if they have keys.
    pub(super) fn key_kind(&self) -> Option<&'a str> {
        self.key.map(|key| key.1)
    }

    /// A row's key, or its number if it has none.
    pub(super) fn id(&self, row: usize) -> u32 {
        let key = self.key.and_then(|(column, _)| self.columns[column].cell(row).first_chunk());
        key.map_or(row as u32, |bytes| u32::from_le_bytes(*bytes))
    }

    /// Whether the rows are sorted by key, so that their order can be restored from the keys alone.
    pub(super) fn is_in_key_order(&self) -> bool {
        self.key.is_some() && (0..self.count).map(|row| self.id(row)).is_sorted_by(|a, b| a < b)
    }

    pub(super) fn extra_names(&self) -> impl Iterator<Item = &'a str> {
        self.columns[self.fixed..].iter().map(|cells| cells.name)
    }

    /// Encodes a table with this one's columns. Its rows are `rows`, which come from tables with
    /// the same columns.
    pub(super) fn write(&self, rows: &[(&Rows<'_>, usize)], out: &mut Vec<u8>) {
        write_len(out, rows.len() as u64);
        let write_column = |column: usize, out: &mut Vec<u8>| {
            rows.iter()
                .for_each(|(table, row)| out.extend_from_slice(table.columns[column].cell(*row)));
        };
        (0..self.fixed).for_each(|column| write_column(column, out));
        write_len(out, (self.columns.len() - self.fixed) as u64);
        for (column, name) in (self.fixed..).zip(self.extra_names()) {
            name.to_owned().encode(out);
            write_column(column, out);
        }
    }
}

impl<'a> Cells<'a> {
    #[inline]
    pub(super) fn cell(&self, row: usize) -> &'a [u8] {
        &self.bytes[row * self.width..][..self.width]
    }
}

/// How many bytes every value of a schema takes, if all take the same.
fn width(schema: &Schema) -> Option<usize> {
    match schema {
        Schema::Bool => Some(1),
        Schema::Unsigned(bytes) | Schema::Signed(bytes) => Some(usize::from(*bytes)),
        Schema::Fixed | Schema::Key(_) => Some(4),
        Schema::Record(fields) if fields.is_empty() => Some(1),
        Schema::Record(fields) => fields.iter().map(|field| width(&field.1)).sum(),
        Schema::Enum(variants) => variants.iter().all(|variant| variant.1.is_none()).then_some(1),
        _ => None,
    }
}

fn skip(input: &mut Reader<'_>, schema: &Schema) -> Decoded<()> {
    match (schema, width(schema)) {
        (_, Some(width)) => input.take(width).map(drop),
        (Schema::Text, _) => input.blob().map(drop),
        (Schema::Dynamic, _) => input.blob().and_then(|_| input.blob()).map(drop),
        (Schema::List(item), _) => input.list(|input| skip(input, item)).map(drop),
        _ => Value::decode(input, schema).map(drop),
    }
}
