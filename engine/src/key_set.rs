//! Sets of keys that are small on the wire.

use std::ops::RangeInclusive;

use crate::{Key, KeyKind};

/// A set of keys, held as runs. A whole fleet takes a few bytes, and a scattered selection about
/// one byte a key.
///
/// A few bytes can also describe billions of keys, so the set cannot be iterated. Use
/// [`Table::rows_of`](crate::table::Table::rows_of) to intersect it with the keys that exist.
#[derive(Debug)]
pub struct KeySet<K: KeyKind> {
    /// Ascending, and neither overlapping nor touching.
    pub(crate) runs: Vec<RangeInclusive<Key<K>>>,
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
