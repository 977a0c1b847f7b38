//! Sets of keys that are small on the wire.

use std::ops::RangeInclusive;

use crate::state::{DecodeError, Decoded, Reader, Schema, write_len};
use crate::{Key, KeyKind, State};

/// A set of keys, held as runs. A whole fleet takes a few bytes, and a scattered selection about
/// one byte a key.
///
/// A few bytes can also describe billions of keys, so the set cannot be iterated. Use
/// [`Table::rows_of`](crate::table::Table::rows_of) to intersect it with the keys that exist.
#[derive(Debug)]
pub struct KeySet<K: KeyKind> {
    /// Ascending, and neither overlapping nor touching.
    runs: Vec<RangeInclusive<Key<K>>>,
}

impl<K: KeyKind> KeySet<K> {
    /// How many keys it holds.
    pub fn len(&self) -> u64 {
        self.runs.iter().map(|run| u64::from(run.end().number() - run.start().number()) + 1).sum()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Whether it holds this key.
    pub fn contains(&self, key: Key<K>) -> bool {
        let run = self.runs.partition_point(|run| *run.end() < key);
        self.runs.get(run).is_some_and(|run| run.contains(&key))
    }

    pub(crate) fn runs(&self) -> &[RangeInclusive<Key<K>>] {
        &self.runs
    }
}

impl<K: KeyKind> FromIterator<Key<K>> for KeySet<K> {
    fn from_iter<I: IntoIterator<Item = Key<K>>>(keys: I) -> Self {
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_unstable();
        let runs = keys.chunk_by(|a, b| b.number() - a.number() <= 1);
        Self { runs: runs.map(|run| run[0]..=run[run.len() - 1]).collect() }
    }
}

/// Each run is encoded as twice its distance from the lowest key at which it could start. One is
/// added if the run's length follows.
#[diagnostic::do_not_recommend]
impl<K: KeyKind> State for KeySet<K> {
    fn schema() -> Schema {
        Schema::KeySet
    }

    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.runs.len() as u64);
        let mut free = 0;
        for run in &self.runs {
            let (first, last) = (u64::from(run.start().number()), u64::from(run.end().number()));
            write_len(out, (first - free) * 2 + u64::from(last > first));
            if last > first {
                write_len(out, last - first - 1);
            }
            free = last + 2;
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let key = |number: u64| {
            u32::try_from(number).map(Key::new).map_err(|_| DecodeError::new("a key is too large"))
        };
        let mut free = 0_u64;
        let runs = input.list(|input| {
            let head = input.varint()?;
            let first = free.saturating_add(head / 2);
            let more = if head % 2 == 1 { input.varint()?.saturating_add(1) } else { 0 };
            let last = first.saturating_add(more);
            free = last.saturating_add(2);
            Ok(key(first)?..=key(last)?)
        })?;
        Ok(Self { runs })
    }
}

impl<K: KeyKind> Clone for KeySet<K> {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone() }
    }
}

impl<K: KeyKind> PartialEq for KeySet<K> {
    fn eq(&self, other: &Self) -> bool {
        self.runs == other.runs
    }
}

impl<K: KeyKind> Eq for KeySet<K> {}
