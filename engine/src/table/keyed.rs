//! Tables whose rows have primary keys.
//!
//! Rows stay in key order, so their order follows from the state and never from its history.

use super::{Row, Table};
use crate::{Key, KeyKind, KeySet};

/// A [`Row`] with a field named `key`.
pub trait KeyedRow: Row {
    /// The kind of entity that the key identifies.
    type Kind: KeyKind;
    /// This row's key.
    fn key(&self) -> Key<Self::Kind>;
    #[doc(hidden)]
    fn keys(columns: &Self::Columns) -> &[Key<Self::Kind>];
}

/// Lets `#[derive(Row)]` find the kind behind an alias of [`Key`].
#[doc(hidden)]
pub trait IsKey {
    type Kind: KeyKind;
}

impl<K: KeyKind> IsKey for Key<K> {
    type Kind = K;
}

/// A row that is being moved between tables, with its run-time columns.
#[derive(Clone, Debug)]
pub struct DetachedRow<R> {
    /// The row, which may be changed on the way.
    pub row: R,
    extra: Vec<(String, i32)>,
}

impl<R: KeyedRow> Table<R> {
    /// The row with this key.
    pub fn find(&self, key: Key<R::Kind>) -> Option<usize> {
        R::keys(self).binary_search(&key).ok()
    }

    /// Like [`find`](Self::find), but quicker for a key that is a little after the row `from`.
    pub fn find_after(&self, from: usize, key: Key<R::Kind>) -> Option<usize> {
        const NEAR: usize = 128;
        let near = R::keys(self).get(from..from.saturating_add(NEAR)).unwrap_or_default();
        near.binary_search(&key).ok().map(|place| from + place).or_else(|| self.find(key))
    }

    /// The rows whose keys are in the set, ascending.
    pub fn rows_of(&self, set: &KeySet<R::Kind>) -> Vec<u32> {
        let keys = R::keys(self);
        let mut rows = Vec::new();
        for run in set.runs() {
            let first = keys.partition_point(|key| key < run.start());
            let count = keys[first..].iter().take_while(|key| *key <= run.end()).count();
            rows.extend(first as u32..(first + count) as u32);
        }
        rows
    }

    /// Whether the keys are in ascending order, as they must be. Check this for any table that came
    /// from a file or a peer.
    pub fn is_in_key_order(&self) -> bool {
        R::keys(self).is_sorted_by(|a, b| a < b)
    }

    /// Inserts rows, keeping the table sorted by key.
    pub fn insert(&mut self, mut rows: Vec<R>) {
        rows.sort_by_key(R::key);
        let keys = R::keys(self);
        let place = |row: &R| keys.partition_point(|&key| key < row.key()) as u32;
        let places: Vec<u32> = match rows.first() {
            Some(first) if (place(first) as usize) < keys.len() => rows.iter().map(place).collect(),
            _ => Vec::new(),
        };
        self.insert_at(&places, &rows);
    }

    /// Removes these rows, which must ascend, for another table to [`attach`](Self::attach).
    pub fn detach(&mut self, rows: &[u32]) -> Vec<DetachedRow<R>> {
        let detached = |row: usize| {
            let set = self.extra.iter().filter(|(_, cells)| cells[row] != 0);
            let extra = set.map(|(name, cells)| (name.clone(), cells[row])).collect();
            DetachedRow { row: self.row(row), extra }
        };
        let detached_rows = rows.iter().map(|&row| detached(row as usize)).collect();
        self.remove(rows);
        detached_rows
    }

    /// Adds rows that another table has [detached](Self::detach).
    pub fn attach(&mut self, detached_rows: Vec<DetachedRow<R>>) {
        self.insert(detached_rows.iter().map(|detached| detached.row).collect());
        for detached in detached_rows.iter().filter(|detached| !detached.extra.is_empty()) {
            let row = self.find(detached.row.key()).expect("it was just inserted");
            for (column, value) in &detached.extra {
                self.set_extra(column, row, *value);
            }
        }
    }
}
