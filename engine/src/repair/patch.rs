//! Patches, and the side of a repair that has the bad state.
//!
//! A patch is a compressed list of pieces. Each piece has a path, and replaces either the whole
//! part at that path or only its entries in certain buckets.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::parts::{Part, Rows, Shape};
use super::sketch::{Answers, Bucket, Buckets, Questions};
use crate::state::{DecodeError, Decoded, Reader, Schema, write_blob, write_len};
use crate::{State, codec};

/// The most questions accepted in one round. A differ's budget keeps it below this.
const MAX_QUESTIONS: usize = 8192;

/// What the other side lacks of one part.
pub(super) enum Need {
    Whole,
    Buckets(Vec<Bucket>),
}

pub(super) fn make(root: &Part<'_>, needs: &BTreeMap<Vec<u32>, Need>) -> Vec<u8> {
    let mut out = Vec::new();
    write_len(&mut out, needs.len() as u64);
    for (path, need) in needs {
        let part = root.find(path).expect("needs are of this state");
        let some = match need {
            Need::Buckets(buckets) => excerpt(part, buckets).map(|bytes| (buckets, bytes)),
            Need::Whole => None,
        };
        let (buckets, bytes) = some.as_ref().map_or((&[][..], part.bytes), |(b, bytes)| (b, bytes));
        write_blob(&mut out, &codec::encode(&(path, buckets)));
        write_blob(&mut out, bytes);
    }
    codec::compress(&out)
}

/// Encodes a part's entries or rows in these buckets. Returns `None` if the whole part should be
/// sent instead.
fn excerpt(part: &Part<'_>, buckets: &[Bucket]) -> Option<Vec<u8>> {
    let (wanted, mut out) = (Buckets::new(buckets), Vec::new());
    match &part.shape {
        Shape::Entries(entries) => {
            let entries: Vec<_> = entries.iter().filter(|entry| wanted.contain(entry.id)).collect();
            write_len(&mut out, entries.len() as u64);
            for entry in entries {
                entry.id.encode(&mut out);
                write_blob(&mut out, &[entry.label, entry.part.bytes].concat());
            }
        }
        Shape::Table(table) => {
            table.write(&rows_where(table, |id| wanted.contain(id)), &mut out);
            // Scattered rows compress worse than neighbours do.
            let is_much = out.len() > 2048 && out.len() > part.bytes.len() / 64;
            if is_much && codec::compress(part.bytes).len() <= codec::compress(&out).len() {
                return None;
            }
        }
        Shape::Leaf | Shape::Record(_) => return None,
    }
    Some(out)
}

fn rows_where<'a, 'b>(
    table: &'a Rows<'b>,
    wanted: impl Fn(u32) -> bool,
) -> Vec<(&'a Rows<'b>, usize)> {
    (0..table.count).filter(|&row| wanted(table.id(row))).map(|row| (table, row)).collect()
}

/// Answers a [`Differ`](super::Differ)'s questions about a state, and applies its patch.
pub struct Patcher<T> {
    schema: Schema,
    bytes: Vec<u8>,
    state: PhantomData<fn() -> T>,
}

struct Piece<'a> {
    /// Empty if `bytes` is the whole part.
    buckets: Vec<Bucket>,
    bytes: &'a [u8],
}

impl<T: State> Patcher<T> {
    /// Creates a patcher for the incorrect state.
    pub fn new(bad: &T) -> Self {
        Self { schema: T::schema(), bytes: bad.to_bytes(), state: PhantomData }
    }

    /// The hashes that were asked for.
    pub fn answer(&self, Questions { salt, questions }: &Questions) -> Decoded<Answers> {
        if questions.len() > MAX_QUESTIONS {
            return Err(DecodeError::new("there are too many questions"));
        }
        let root = Part::of(&self.bytes, &self.schema);
        Ok(Answers(questions.iter().map(|question| question.sketch(&root, *salt)).collect()))
    }

    /// The patched state. A patch that was made for another state can give a wrong one, so
    /// compare its checksum with the good state's before using it.
    pub fn apply(&self, patch: &[u8]) -> Decoded<T> {
        let plain = codec::decompress(patch)?;
        let pieces = Reader::whole(&plain, |input| {
            input.list(|input| {
                let (path, buckets): (Vec<u32>, _) = codec::decode(input.blob()?)?;
                Ok((path, Piece { buckets, bytes: input.blob()? }))
            })
        })?;
        let mut out = Vec::with_capacity(self.bytes.len());
        let mut writer = PatchWriter { pieces: pieces.into_iter().collect(), path: Vec::new() };
        writer.write(&Part::of(&self.bytes, &self.schema), &mut out)?;
        T::from_bytes(&out)
    }
}

struct PatchWriter<'a> {
    pieces: BTreeMap<Vec<u32>, Piece<'a>>,
    path: Vec<u32>,
}

impl PatchWriter<'_> {
    fn write(&mut self, part: &Part<'_>, out: &mut Vec<u8>) -> Decoded<()> {
        let next = self.pieces.range(self.path.clone()..).next();
        if !next.is_some_and(|(path, _)| path.starts_with(&self.path)) {
            out.extend_from_slice(part.bytes);
            return Ok(());
        }
        let piece = self.pieces.remove(&self.path);
        let stale = Buckets::new(piece.as_ref().map_or(&[], |piece| &piece.buckets));
        match (&part.shape, piece) {
            (_, Some(piece)) if piece.buckets.is_empty() => out.extend_from_slice(piece.bytes),
            (Shape::Record(fields), None) => {
                (0..).zip(fields).try_for_each(|(id, field)| self.write_child(id, field, out))?;
            }
            (Shape::Entries(entries), piece) => {
                let read = |input: &mut Reader<'_>| {
                    input.list(|input| Ok((u32::decode(input)?, input.blob()?.to_vec())))
                };
                let mut all =
                    piece.map_or(Ok(Vec::new()), |piece| Reader::whole(piece.bytes, read))?;
                for entry in entries.iter().filter(|entry| !stale.contain(entry.id)) {
                    let mut bytes = entry.label.to_vec();
                    self.write_child(entry.id, &entry.part, &mut bytes)?;
                    all.push((entry.id, bytes));
                }
                all.sort_by_key(|entry| entry.0);
                write_len(out, all.len() as u64);
                all.iter().for_each(|entry| out.extend_from_slice(&entry.1));
            }
            (Shape::Table(old), Some(piece)) => {
                let sent = Part::parse(piece.bytes, part.schema)?;
                let Shape::Table(new) = &sent.shape else { return Err(mismatch_error()) };
                if !old.extra_names().eq(new.extra_names()) {
                    return Err(mismatch_error());
                }
                let mut rows =
                    [rows_where(old, |id| !stale.contain(id)), rows_where(new, |_| true)].concat();
                rows.sort_by_key(|(table, row)| table.id(*row));
                old.write(&rows, out);
            }
            _ => return Err(mismatch_error()),
        }
        Ok(())
    }

    fn write_child(&mut self, id: u32, part: &Part<'_>, out: &mut Vec<u8>) -> Decoded<()> {
        self.path.push(id);
        let written = self.write(part, out);
        self.path.pop();
        written
    }
}

fn mismatch_error() -> DecodeError {
    DecodeError::new("the patch does not fit this state")
}
