//! One field of every row, shared between snapshots until it changes.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::math::Fx;
use crate::state::{Decoded, Reader, TreeBuilder};
use crate::{Key, KeyKind, State};

/// State of a fixed size, which can be a column's cell.
pub trait Scalar: State + Copy + fmt::Debug {
    /// Appends what encoding each cell in turn would. Numbers do it as one block copy.
    fn encode_all(cells: &[Self], out: &mut Vec<u8>) {
        cells.iter().for_each(|cell| cell.encode(out));
    }
}

macro_rules! scalars {
    ($([$($generics:tt)*] $scalar:ty: $bytes:expr;)*) => {$(
        impl<$($generics)*> Scalar for $scalar {
            fn encode_all(cells: &[Self], out: &mut Vec<u8>) {
                out.extend(cells.iter().copied().flat_map($bytes));
            }
        }
    )*};
}

scalars! {
    [] u8: u8::to_le_bytes;
    [] u16: u16::to_le_bytes;
    [] u32: u32::to_le_bytes;
    [] u64: u64::to_le_bytes;
    [] i32: i32::to_le_bytes;
    [] i64: i64::to_le_bytes;
    [] Fx: |cell| cell.bits().to_le_bytes();
    [K: KeyKind] Key<K>: |cell| cell.number().to_le_bytes();
}

/// A column of a [`Table`](super::Table). It reads as a slice.
///
/// A clone shares the cells. The first write after that copies them, into a buffer that an
/// earlier snapshot has let go of when there is one.
pub struct Column<T> {
    cells: Arc<Vec<T>>,
    /// Earlier versions, which snapshots may still be reading.
    retired: Vec<Arc<Vec<T>>>,
}

/// Enough for the two published steps and a planner's older one.
const MAX_RETIRED: usize = 3;

/// Cells hashed at a time, so that their bytes stay in the fastest cache.
const HASH_BLOCK: usize = 4096;

impl<T: Scalar> Column<T> {
    pub(super) fn from_cells(cells: Vec<T>) -> Self {
        Self { cells: Arc::new(cells), retired: Vec::new() }
    }

    /// The cells, to change. Call it only to write: it stops the sharing.
    pub fn edit(&mut self) -> &mut [T] {
        self.own()
    }

    /// Whether both columns read the same memory.
    pub fn shares_cells_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cells, &other.cells)
    }

    /// Inserts each value before the present row that `places` gives for it, or at the end if
    /// `places` is empty. It is public for `#[derive(Row)]`.
    #[doc(hidden)]
    pub fn insert(&mut self, places: &[u32], values: impl DoubleEndedIterator<Item = T> + Clone) {
        let cells = self.own();
        let mut end = cells.len();
        cells.extend(values.clone());
        for ((shift, &place), value) in places.iter().enumerate().rev().zip(values.rev()) {
            let place = place as usize;
            cells.copy_within(place..end, place + shift + 1);
            cells[place + shift] = value;
            end = place;
        }
    }

    fn own(&mut self) -> &mut Vec<T> {
        if Arc::get_mut(&mut self.cells).is_none() {
            let free = self.retired.iter_mut().position(|buffer| Arc::get_mut(buffer).is_some());
            let mut copy = free.map(|place| self.retired.remove(place)).unwrap_or_default();
            Arc::make_mut(&mut copy).clone_from(&self.cells);
            if self.retired.len() == MAX_RETIRED {
                self.retired.remove(0);
            }
            self.retired.push(std::mem::replace(&mut self.cells, copy));
        }
        Arc::make_mut(&mut self.cells)
    }
}

/// A column of any type, for work that a table does on all of its columns.
pub trait AnyColumn: Send + Sync {
    /// Drops the cells of these rows, which ascend.
    fn remove(&mut self, rows: &[u32]);
    /// Appends every cell.
    fn encode(&self, out: &mut Vec<u8>);
    /// Replaces the cells with `rows` decoded ones.
    fn decode(&mut self, input: &mut Reader<'_>, rows: usize) -> Decoded<()>;
    /// Hashes every cell.
    fn digest(&self, tree: &mut TreeBuilder) -> u64;
}

impl<T: Scalar> AnyColumn for Column<T> {
    fn remove(&mut self, rows: &[u32]) {
        let cells = self.own();
        for (gone, &row) in rows.iter().enumerate() {
            let end = rows.get(gone + 1).map_or(cells.len(), |&next| next as usize);
            cells.copy_within(row as usize + 1..end, row as usize - gone);
        }
        cells.truncate(cells.len() - rows.len());
    }

    fn encode(&self, out: &mut Vec<u8>) {
        T::encode_all(self, out);
    }

    fn decode(&mut self, input: &mut Reader<'_>, rows: usize) -> Decoded<()> {
        *self = Self::from_cells((0..rows).map(|_| T::decode(input)).collect::<Decoded<_>>()?);
        Ok(())
    }

    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        tree.branch(|tree| {
            self.chunks(HASH_BLOCK).for_each(|block| tree.block(|out| T::encode_all(block, out)));
        })
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        &self.cells
    }
}

impl<T> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self { cells: self.cells.clone(), retired: Vec::new() }
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { cells: Arc::default(), retired: Vec::new() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Column<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells.fmt(f)
    }
}
