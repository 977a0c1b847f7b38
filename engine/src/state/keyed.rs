//! A collection of large entities, indexed by primary key.

use std::ops::Index;

use super::checksum::Label;
use super::{Decoded, Reader, Schema, State, TreeBuilder, copy_list, sorted_pairs, write_len};
use crate::{Grant, Key, KeyKind};

/// A map of entities of kind `K`, sorted by key. Each entity is its own branch of the checksum
/// tree, and the branches are hashed in parallel.
#[derive(Debug)]
pub struct Keyed<K: KeyKind, V> {
    entries: Vec<(Key<K>, V)>,
}

impl<K: KeyKind, V> Keyed<K, V> {
    /// Adds an entity under a new key.
    ///
    /// # Panics
    /// If the grant is spent.
    pub fn create(&mut self, grant: &mut Grant, value: V) -> Key<K> {
        let key = grant.take();
        let place = self.entries.partition_point(|entry| entry.0 < key);
        self.entries.insert(place, (key, value));
        key
    }

    /// Removes an entity. Its key is not used again.
    pub fn remove(&mut self, key: Key<K>) -> Option<V> {
        self.position(key).map(|place| self.entries.remove(place).1)
    }

    /// Maps each entity through `make`, keeping its key. Entities for which `make` returns `None`
    /// are left out.
    pub fn filter_map(&self, mut make: impl FnMut(Key<K>, &V) -> Option<V>) -> Self {
        Self { entries: self.iter().filter_map(|(key, it)| Some((key, make(key, it)?))).collect() }
    }

    /// The index of this key in key order, if it is present.
    pub fn position(&self, key: Key<K>) -> Option<usize> {
        // Entities that were created together have consecutive keys, and need no search.
        let guess = key.number().wrapping_sub(self.entries.first()?.0.number()) as usize;
        if self.entries.get(guess).is_some_and(|entry| entry.0 == key) {
            return Some(guess);
        }
        self.entries.binary_search_by_key(&key, |entry| entry.0).ok()
    }

    /// The entity at a [`position`](Self::position).
    pub fn at(&self, position: usize) -> Option<(Key<K>, &V)> {
        self.entries.get(position).map(|(key, value)| (*key, value))
    }

    /// The entity with this key.
    pub fn get(&self, key: Key<K>) -> Option<&V> {
        self.position(key).map(|place| &self.entries[place].1)
    }

    /// A mutable reference to the entity with this key.
    pub fn get_mut(&mut self, key: Key<K>) -> Option<&mut V> {
        self.position(key).map(|place| &mut self.entries[place].1)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Iterates over the entities in key order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Key<K>, &V)> + Clone {
        self.entries.iter().map(|(key, value)| (*key, value))
    }

    /// Iterates mutably over the entities in key order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Key<K>, &mut V)> {
        self.entries.iter_mut().map(|(key, value)| (*key, value))
    }
}

/// Panics if nothing has the key.
impl<K: KeyKind, V> Index<Key<K>> for Keyed<K, V> {
    type Output = V;
    fn index(&self, key: Key<K>) -> &V {
        self.get(key).unwrap_or_else(|| panic!("{key} does not exist"))
    }
}

impl<K: KeyKind, V> Default for Keyed<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<K: KeyKind, V: Clone> Clone for Keyed<K, V> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone() }
    }
}

#[diagnostic::do_not_recommend]
impl<K: KeyKind, V: State> State for Keyed<K, V> {
    fn schema() -> Schema {
        Schema::Map(Box::new(Key::<K>::schema()), Box::new(V::schema()))
    }

    fn upgrade_names(stored: &mut Schema) {
        stored.upgrade_items(V::upgrade_names);
    }

    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.len() as u64);
        for (key, value) in &self.entries {
            key.encode(out);
            value.encode(out);
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        Ok(Self { entries: sorted_pairs(input, V::decode)? })
    }

    fn copy_from(&mut self, source: &Self) {
        copy_list(&mut self.entries, &source.entries, |(key, value), source| {
            *key = source.0;
            value.copy_from(&source.1);
        });
    }

    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        tree.branch(|tree| {
            tree.children_in_parallel(self.len(), &|place, tree| {
                let (key, value) = &self.entries[place];
                tree.child(Label::Key(key.number()), |tree| value.digest(tree));
            });
        })
    }
}
