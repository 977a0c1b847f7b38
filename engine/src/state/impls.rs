//! `State` for the standard types that are safe to sync.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::reader::write_blob;
use super::{DecodeError, Decoded, Reader, Schema, State, TreeBuilder, write_len};
use crate::math::Fx;
use crate::{Key, KeyKind};

macro_rules! integers {
    ($($schema:ident: $($int:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl State for $int {
            fn schema() -> Schema {
                Schema::$schema(size_of::<Self>() as u8)
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
            #[inline]
            fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
                input.array().map(Self::from_le_bytes)
            }
        }
    )*)*};
}

integers! {
    Unsigned: u8, u16, u32, u64;
    Signed: i8, i16, i32, i64;
}

#[diagnostic::do_not_recommend]
impl State for () {
    fn schema() -> Schema {
        Schema::Record(Vec::new())
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(0);
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        input.tag(1).map(drop)
    }
}

#[diagnostic::do_not_recommend]
impl State for bool {
    fn schema() -> Schema {
        Schema::Bool
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        Ok(input.tag(2)? == 1)
    }
}

#[diagnostic::do_not_recommend]
impl State for Fx {
    fn schema() -> Schema {
        Schema::Fixed
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.bits().encode(out);
    }
    #[inline]
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        i32::decode(input).map(Self::from_bits)
    }
}

#[diagnostic::do_not_recommend]
impl<K: KeyKind> State for Key<K> {
    fn schema() -> Schema {
        Schema::Key(K::NAME.into())
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.number().encode(out);
    }
    #[inline]
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        u32::decode(input).map(Self::new)
    }
}

#[diagnostic::do_not_recommend]
impl State for String {
    fn schema() -> Schema {
        Schema::Text
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        write_blob(out, self.as_bytes());
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let text = str::from_utf8(input.blob()?);
        text.map(Self::from).map_err(|_| DecodeError::new("a text is not UTF-8"))
    }
}

#[diagnostic::do_not_recommend]
impl<T: State> State for Option<T> {
    fn schema() -> Schema {
        Schema::Option(Box::new(T::schema()))
    }
    fn upgrade_names(stored: &mut Schema) {
        stored.upgrade_items(T::upgrade_names);
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.is_some().encode(out);
        self.iter().for_each(|value| value.encode(out));
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        bool::decode(input)?.then(|| T::decode(input)).transpose()
    }
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(value), Some(source)) => value.copy_from(source),
            (this, _) => this.clone_from(source),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: State> State for Vec<T> {
    fn schema() -> Schema {
        Schema::List(Box::new(T::schema()))
    }
    fn upgrade_names(stored: &mut Schema) {
        stored.upgrade_items(T::upgrade_names);
    }
    fn encode(&self, out: &mut Vec<u8>) {
        write_list(out, self.iter());
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        input.list(T::decode)
    }
    fn copy_from(&mut self, source: &Self) {
        copy_list(self, source, T::copy_from);
    }
}

#[diagnostic::do_not_recommend]
impl<T: State + Ord> State for BTreeSet<T> {
    fn schema() -> Schema {
        Vec::<T>::schema()
    }
    fn upgrade_names(stored: &mut Schema) {
        stored.upgrade_items(T::upgrade_names);
    }
    fn encode(&self, out: &mut Vec<u8>) {
        write_list(out, self.iter());
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let pairs = sorted_pairs(input, |_| Ok(()))?;
        Ok(pairs.into_iter().map(|(item, ())| item).collect())
    }
    fn copy_from(&mut self, source: &Self) {
        if self != source {
            self.clone_from(source);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    fn schema() -> Schema {
        Schema::Map(Box::new(K::schema()), Box::new(V::schema()))
    }
    fn upgrade_names(stored: &mut Schema) {
        if let Schema::Map(key, _) = stored {
            K::upgrade_names(key);
        }
        stored.upgrade_items(V::upgrade_names);
    }
    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.len() as u64);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        Ok(sorted_pairs(input, V::decode)?.into_iter().collect())
    }
    fn copy_from(&mut self, source: &Self) {
        copy_map(self, source, V::copy_from);
    }
}

/// Shares a value that seldom changes between snapshots.
#[diagnostic::do_not_recommend]
impl<T: State> State for Arc<T> {
    fn schema() -> Schema {
        T::schema()
    }
    fn upgrade_names(stored: &mut Schema) {
        T::upgrade_names(stored);
    }
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }
    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        T::decode(input).map(Self::new)
    }
    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        T::digest(self, tree)
    }
}

pub(crate) fn copy_list<T: Clone>(list: &mut Vec<T>, source: &[T], copy: impl Fn(&mut T, &T)) {
    list.truncate(source.len());
    list.iter_mut().zip(source).for_each(|(item, source)| copy(item, source));
    list.extend_from_slice(&source[list.len()..]);
}

pub(crate) fn copy_map<K: Clone + Ord, V: Clone>(
    map: &mut BTreeMap<K, V>,
    source: &BTreeMap<K, V>,
    copy: impl Fn(&mut V, &V),
) {
    if map.keys().eq(source.keys()) {
        map.values_mut().zip(source.values()).for_each(|(value, source)| copy(value, source));
    } else {
        map.clone_from(source);
    }
}

fn write_list<'a, T: State>(out: &mut Vec<u8>, items: impl ExactSizeIterator<Item = &'a T>) {
    write_len(out, items.len() as u64);
    items.for_each(|item| item.encode(out));
}

/// Reads a map's entries, which must be sorted by key so that each value has only one encoding.
pub(crate) fn sorted_pairs<K: State + Ord, V>(
    input: &mut Reader<'_>,
    mut value: impl FnMut(&mut Reader<'_>) -> Decoded<V>,
) -> Decoded<Vec<(K, V)>> {
    let pairs = input.list(|input| Ok((K::decode(input)?, value(input)?)))?;
    if pairs.is_sorted_by(|a, b| a.0 < b.0) {
        Ok(pairs)
    } else {
        Err(DecodeError::new("keys are repeated or out of order"))
    }
}
