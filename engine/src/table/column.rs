//! One field of every row, shared between snapshots until it changes.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::buffers::Buffers;
use crate::math::{Angle, Fx, Vec2};
use crate::state::{Decoded, Reader, TreeBuilder};
use crate::{Key, KeyKind, State};

/// State of a fixed size, which can be a column's cell.
///
/// Integers, `bool`, [`Fx`], [`Vec2`], [`Angle`] and keys are scalars. To use an enum without
/// fields, or a struct of scalars, derive `State` for it and write `impl Scalar for MyType {}`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a row",
    note = "a row's fields are integers, `bool`, `Fx`, `Vec2`, `Angle` and keys",
    note = "for an enum without fields, or a struct of these, write `impl Scalar for {Self} {{}}`"
)]
pub trait Scalar: State + Copy + fmt::Debug {
    /// Appends what encoding each cell in turn would.
    fn encode_all(cells: &[Self], out: &mut Vec<u8>) {
        match Self::encoded(cells) {
            Some(bytes) => out.extend_from_slice(bytes),
            None => cells.iter().for_each(|cell| cell.encode(out)),
        }
    }

    /// The encoding of `cells` without a copy, if it is the same as their layout in memory.
    fn encoded(_cells: &[Self]) -> Option<&[u8]> {
        None
    }
}

macro_rules! scalars {
    ($([$($generics:tt)*] $scalar:ty),*) => {$(
        impl<$($generics)*> Scalar for $scalar {
            #[inline]
            fn encoded(cells: &[Self]) -> Option<&[u8]> {
                cfg!(target_endian = "little").then(|| bytemuck::cast_slice(cells))
            }
        }
    )*};
}

scalars!([] u8, [] u16, [] u32, [] u64, [] i8, [] i16, [] i32, [] i64);
scalars!([] bool, [] Fx, [K: KeyKind] Key<K>);

impl Scalar for Angle {}

impl Scalar for Vec2 {}

/// A column of a [`Table`](super::Table). It reads as a slice.
///
/// Cloning a long column shares its cells. The first write afterwards copies them, reusing a buffer
/// that an earlier snapshot has released if there is one.
#[derive(Clone)]
pub struct Column<T>(Cells<T>);

/// The tag and the count take eight bytes together, because copying misaligned cells is slow.
#[derive(Clone)]
#[repr(u32)]
enum Cells<T> {
    None,
    /// A length, and the cells stored inline. With thousands of small tables, fetching each column
    /// from its own allocation would cost more than all of the work done on them.
    Few(u32, [T; FEW]),
    Many(Buffers<T>),
}

const FEW: usize = 16;

/// Cells hashed at a time, so that their bytes stay in the fastest cache.
const HASH_BLOCK: usize = 4096;

impl<T: Scalar> Column<T> {
    pub(super) fn from_cells(cells: Vec<T>) -> Self {
        Self(if cells.len() <= FEW { few(&cells) } else { Cells::Many(Buffers::new(cells)) })
    }

    /// The cells as a mutable slice. Call it only to write, because it copies the cells if they are
    /// shared.
    #[inline]
    pub fn edit(&mut self) -> &mut [T] {
        match &mut self.0 {
            Cells::None => &mut [],
            Cells::Few(len, cells) => &mut cells[..FEW.min(*len as usize)],
            Cells::Many(buffers) => buffers.own(),
        }
    }

    /// Returns a column of the same length, which the caller must overwrite completely and then
    /// swap with this one. Its initial values are unspecified and differ between peers. This avoids
    /// the copy that [`edit`](Self::edit) would make, and this column can still be read meanwhile.
    #[inline]
    pub fn take_spare(&mut self) -> Self {
        match &mut self.0 {
            Cells::Many(buffers) => Self(Cells::Many(buffers.take_spare())),
            _ => self.clone(),
        }
    }

    /// Whether both columns read the same memory. Those of up to 16 cells may be copied instead.
    pub fn shares_cells_with(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Cells::Many(a), Cells::Many(b)) if Arc::ptr_eq(&a.cells, &b.cells))
    }

    /// Becomes a clone of `source`. It is public for `#[derive(Row)]`.
    #[doc(hidden)]
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        match (&mut self.0, &source.0) {
            (Cells::Few(len, cells), Cells::Few(count, values)) => {
                (*len, *cells) = (*count, *values)
            }
            (Cells::Many(a), Cells::Many(b)) if Arc::ptr_eq(&a.cells, &b.cells) => {}
            _ => *self = source.clone(),
        }
    }

    /// Inserts each value before the existing row that `places` gives for it, or at the end if
    /// `places` is empty. It is public for `#[derive(Row)]`.
    #[doc(hidden)]
    pub fn insert(&mut self, places: &[u32], values: impl DoubleEndedIterator<Item = T> + Clone) {
        let mut end = self.len();
        self.extend(values.clone());
        let cells = self.edit();
        for ((shift, &place), value) in places.iter().enumerate().rev().zip(values.rev()) {
            let place = place as usize;
            cells.copy_within(place..end, place + shift + 1);
            cells[place + shift] = value;
            end = place;
        }
    }

    fn extend(&mut self, mut values: impl Iterator<Item = T>) {
        loop {
            if let Cells::Many(buffers) = &mut self.0 {
                return buffers.own().extend(values);
            }
            let Some(value) = values.next() else { return };
            match &mut self.0 {
                Cells::Few(len, cells) if (*len as usize) < FEW => {
                    cells[*len as usize] = value;
                    *len += 1;
                }
                Cells::None => self.0 = Cells::Few(1, [value; FEW]),
                _ => self.0 = Cells::Many(Buffers::new([self, &[value][..]].concat())),
            }
        }
    }

    /// Keeps the first `len` cells. A long column switches to inline storage only well below the
    /// limit, so that a column whose length varies around the limit keeps its buffers.
    fn truncate(&mut self, len: usize) {
        match &mut self.0 {
            Cells::None => {}
            Cells::Few(old, _) => *old = len as u32,
            Cells::Many(buffers) if len <= FEW / 2 => self.0 = few(&buffers.cells[..len]),
            Cells::Many(buffers) => buffers.own().truncate(len),
        }
    }
}

fn few<T: Copy>(some: &[T]) -> Cells<T> {
    let Some(&first) = some.first() else { return Cells::None };
    let mut cells = [first; FEW];
    cells[..some.len()].copy_from_slice(some);
    Cells::Few(some.len() as u32, cells)
}

/// A column of any type, for work that a table does on all of its columns.
pub trait AnyColumn: Send + Sync {
    /// Removes the cells of these rows, which must be in ascending order.
    fn remove(&mut self, rows: &[u32]);
    /// Keeps only the cells of these rows, which must be in ascending order.
    fn keep(&mut self, rows: &[u32]);
    /// Appends every cell.
    fn encode(&self, out: &mut Vec<u8>);
    /// Replaces the cells with `rows` decoded ones.
    fn decode(&mut self, input: &mut Reader<'_>, rows: usize) -> Decoded<()>;
    /// Hashes every cell.
    fn digest(&self, tree: &mut TreeBuilder) -> u64;
}

impl<T: Scalar> AnyColumn for Column<T> {
    fn remove(&mut self, rows: &[u32]) {
        let len = self.len();
        let ends = rows.iter().map(|&row| row as usize).chain([len]);
        let kept = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
        match &mut self.0 {
            Cells::Many(buffers) if buffers.is_shared() => buffers.replace(|old, new| {
                new.clear();
                new.reserve(len);
                kept.for_each(|run| new.extend_from_slice(&old[run]));
            }),
            _ => {
                let cells = self.edit();
                for (gone, run) in kept.enumerate().skip(1) {
                    cells.copy_within(run.clone(), run.start - gone);
                }
            }
        }
        self.truncate(len - rows.len());
    }

    fn keep(&mut self, rows: &[u32]) {
        if let Cells::Many(buffers) = &mut self.0 {
            buffers.replace(|old, new| {
                new.clear();
                new.extend(rows.iter().map(|&row| old[row as usize]));
            });
        } else {
            let cells = self.edit();
            rows.iter().enumerate().for_each(|(place, &row)| cells[place] = cells[row as usize]);
        }
        self.truncate(rows.len());
    }

    fn encode(&self, out: &mut Vec<u8>) {
        T::encode_all(self, out);
    }

    fn decode(&mut self, input: &mut Reader<'_>, rows: usize) -> Decoded<()> {
        *self = Self::from_cells((0..rows).map(|_| T::decode(input)).collect::<Decoded<_>>()?);
        Ok(())
    }

    #[inline]
    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        let hash = |tree: &mut TreeBuilder, cells| match T::encoded(cells) {
            Some(bytes) => tree.bytes(bytes),
            None => tree.written(|out| T::encode_all(cells, out)),
        };
        if self.len() <= HASH_BLOCK {
            return hash(tree, self);
        }
        tree.branch(|tree| {
            self.chunks(HASH_BLOCK).for_each(|cells| tree.block(|it| hash(it, cells)))
        })
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Cells::None => &[],
            Cells::Few(len, cells) => &cells[..FEW.min(*len as usize)],
            Cells::Many(buffers) => &buffers.cells,
        }
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Cells::None)
    }
}

impl<T: fmt::Debug> fmt::Debug for Column<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
