//! Column-oriented tables, for large numbers of small entities.

mod buffers;
mod column;
mod key_index;
mod keyed;

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use bumpalo::Bump;
pub use column::{AnyColumn, Column, Scalar};
pub use key_index::KeyIndex;
pub use keyed::{DetachedRow, IsKey, KeyedRow};
use rayon::prelude::*;

use crate::state::{
    Decoded, Reader, Schema, TreeBuilder, Value, copy_map, sorted_pairs, write_len,
};
use crate::{State, critical_path, spare};

/// One row of a [`Table`]. Derive it on a struct of [`Scalar`]s.
///
/// A field named `key` makes it a [`KeyedRow`].
pub trait Row: Copy + Send + Sync + 'static {
    /// A struct with a [`Column`] for each field.
    type Columns: Clone + Default + Send + Sync;
    #[doc(hidden)]
    fn schema() -> Vec<(String, Schema)>;
    #[doc(hidden)]
    fn upgrade_names(stored: &mut Schema);
    #[doc(hidden)]
    fn len(columns: &Self::Columns) -> usize;
    #[doc(hidden)]
    fn get(columns: &Self::Columns, row: usize) -> Self;
    #[doc(hidden)]
    fn insert(columns: &mut Self::Columns, places: &[u32], rows: &[Self]);
    #[doc(hidden)]
    fn copy(columns: &mut Self::Columns, source: &Self::Columns);
    #[doc(hidden)]
    fn each<'a>(columns: &'a Self::Columns, visit: impl FnMut(&'static str, &'a dyn AnyColumn));
    #[doc(hidden)]
    fn each_mut<'a>(columns: &'a mut Self::Columns, visit: impl FnMut(&'a mut dyn AnyColumn));
}

/// Rows of `R`, stored as columns, which are its fields.
///
/// Code that does not own `R` can add integer columns at run time, by name. They read as zero
/// until written, and follow a row from table to table.
///
/// ```
/// use phalanx_engine::{Row, table::Table};
///
/// #[derive(Row, Clone, Copy)]
/// struct Spark { heat: i32, age: u16 }
///
/// let mut sparks = Table::<Spark>::default();
/// sparks.append(&[Spark { heat: 9, age: 0 }; 100]);
/// let snapshot = sparks.clone();
/// sparks.heat.edit()[0] -= 1;
/// assert_eq!((sparks.heat[0], snapshot.heat[0]), (8, 9));
/// assert!(sparks.age.shares_cells_with(&snapshot.age));
/// ```
#[derive(Clone)]
pub struct Table<R: Row> {
    columns: R::Columns,
    extra: BTreeMap<String, Column<i32>>,
}

/// In a table with at least this many rows, whole-table operations process the columns in parallel.
const PARALLEL_ROWS: usize = 32_768;

impl<R: Row> Table<R> {
    /// How many rows there are.
    pub fn len(&self) -> usize {
        R::len(&self.columns)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of one row.
    pub fn row(&self, row: usize) -> R {
        R::get(&self.columns, row)
    }

    /// One row by field name, with its run-time columns.
    pub fn fields(&self, row: usize) -> Value {
        let mut alone = Self::default();
        alone.append(&[self.row(row)]);
        self.extra.iter().for_each(|(name, cells)| alone.set_extra(name, 0, cells[row]));
        let Value::Table(table) = Value::of(&alone) else {
            unreachable!("its schema is a table's")
        };
        let columns = table.columns.into_iter().chain(table.extra);
        Value::Record(columns.map(|(name, mut cells)| (name, cells.remove(0))).collect())
    }

    /// Adds rows at the end. To keep keyed rows in order, use [`insert`](Self::insert).
    pub fn append(&mut self, rows: &[R]) {
        self.insert_at(&[], rows);
    }

    /// Removes these rows, which must ascend, and keeps the order of the rest.
    pub fn remove(&mut self, rows: &[u32]) {
        if rows.is_empty() {
            return;
        }
        debug_assert!(rows.is_sorted_by(|a, b| a < b));
        spare::with_arena(|arena| {
            // When many rows are removed, the runs between them are too short for block copies to
            // pay off.
            let kept = (rows.len() > self.len() / 32).then(|| all_but(rows, self.len(), arena));
            let remove = |column: &mut dyn AnyColumn| match kept {
                Some(kept) => column.keep(kept),
                None => column.remove(rows),
            };
            if self.is_large() {
                let mut columns = bumpalo::vec![in arena];
                self.each_mut(|column| columns.push(column));
                if critical_path::is_measuring() {
                    critical_path::each(columns.len(), &mut |place| remove(columns[place]));
                } else {
                    columns.par_iter_mut().for_each(|column| remove(&mut **column));
                }
            } else {
                self.each_mut(remove);
            }
        });
    }

    /// The names of its run-time columns.
    pub fn extra_names(&self) -> impl Iterator<Item = &str> {
        self.extra.keys().map(String::as_str)
    }

    /// A cell of a run-time column.
    pub fn extra(&self, column: &str, row: usize) -> i32 {
        self.extra.get(column).map_or(0, |cells| cells[row])
    }

    /// All cells of a run-time column. It is empty if the table has none of this name.
    pub fn extra_column(&self, column: &str) -> &[i32] {
        self.extra.get(column).map_or(&[], |cells| cells)
    }

    /// All cells of a run-time column as a mutable slice. Call it only to write, because it copies
    /// the cells if they are shared.
    pub fn edit_extra(&mut self, column: &str) -> &mut [i32] {
        self.extra.get_mut(column).map_or(&mut [], Column::edit)
    }

    /// The rows whose cell in a run-time column is `value`, which is not zero.
    pub fn rows_with(&self, column: &str, value: i32) -> impl Iterator<Item = u32> + use<'_, R> {
        let cells = (0..).zip(self.extra_column(column));
        cells.filter(move |&(_, &cell)| cell == value).map(|(row, _)| row)
    }

    /// The rows whose cell in a run-time column is not zero.
    pub fn rows_marked(&self, column: &str) -> impl Iterator<Item = u32> + use<'_, R> {
        (0..).zip(self.extra_column(column)).filter(|&(_, &cell)| cell != 0).map(|(row, _)| row)
    }

    /// Drops the run-time columns that hold only zeros, so that they cost nothing again.
    pub fn drop_blank_extras(&mut self) {
        self.extra.retain(|_, cells| cells.iter().any(|&cell| cell != 0));
    }

    /// Sets a cell of a run-time column, adding the column if need be.
    pub fn set_extra(&mut self, column: &str, row: usize, value: i32) {
        if self.extra(column, row) == value {
            return;
        }
        if let Some(cells) = self.extra.get_mut(column) {
            cells.edit()[row] = value;
        } else {
            let mut cells = vec![0; self.len()];
            cells[row] = value;
            self.extra.insert(column.to_owned(), Column::from_cells(cells));
        }
    }

    fn insert_at(&mut self, places: &[u32], rows: &[R]) {
        if rows.is_empty() {
            return;
        }
        R::insert(&mut self.columns, places, rows);
        for column in self.extra.values_mut() {
            column.insert(places, std::iter::repeat_n(0, rows.len()));
        }
    }

    fn each_mut<'a>(&'a mut self, mut visit: impl FnMut(&'a mut dyn AnyColumn)) {
        R::each_mut(&mut self.columns, &mut visit);
        self.extra.values_mut().for_each(|column| visit(column));
    }

    fn is_large(&self) -> bool {
        self.len() >= PARALLEL_ROWS && rayon::current_thread_index().is_some()
    }
}

/// The rows below `len` that are not among `rows`.
fn all_but<'a>(rows: &[u32], len: usize, arena: &'a Bump) -> &'a [u32] {
    let kept = arena.alloc_slice_fill_copy(len, 1);
    rows.iter().for_each(|&row| kept[row as usize] = 0);
    let mut count = 0;
    for row in 0..len {
        let stays = kept[row] as usize;
        kept[count] = row as u32;
        count += stays;
    }
    &kept[..count]
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        Self { columns: R::Columns::default(), extra: BTreeMap::new() }
    }
}

impl<R: Row> Deref for Table<R> {
    type Target = R::Columns;
    fn deref(&self) -> &R::Columns {
        &self.columns
    }
}

impl<R: Row> DerefMut for Table<R> {
    fn deref_mut(&mut self) -> &mut R::Columns {
        &mut self.columns
    }
}

#[diagnostic::do_not_recommend]
impl<R: Row> State for Table<R> {
    fn schema() -> Schema {
        Schema::Table(R::schema())
    }

    fn upgrade_names(stored: &mut Schema) {
        R::upgrade_names(stored);
    }

    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.len() as u64);
        R::each(&self.columns, |_, column| column.encode(out));
        write_len(out, self.extra.len() as u64);
        for (name, column) in &self.extra {
            name.encode(out);
            column.encode(out);
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let rows = input.len()?;
        let mut columns = R::Columns::default();
        let mut each = Vec::new();
        R::each_mut(&mut columns, |column| each.push(column));
        for ((name, _), column) in R::schema().iter().zip(each) {
            input.field(name, |input| column.decode(input, rows))?;
        }
        let extra = sorted_pairs(input, |input| {
            let mut column = Column::default();
            column.decode(input, rows).map(|()| column)
        })?;
        Ok(Self { columns, extra: extra.into_iter().collect() })
    }

    fn copy_from(&mut self, source: &Self) {
        R::copy(&mut self.columns, &source.columns);
        copy_map(&mut self.extra, &source.extra, Column::copy_from);
    }

    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        let add = |&(name, column): &(&'static str, &dyn AnyColumn), tree: &mut TreeBuilder| {
            tree.field(name, |tree| column.digest(tree));
        };
        let add_extra = |tree: &mut TreeBuilder| {
            for (name, column) in &self.extra {
                let cells = column.digest(tree);
                tree.block(|tree| {
                    tree.written(|out| {
                        name.encode(out);
                        cells.encode(out);
                    })
                });
            }
        };
        tree.branch(|tree| {
            if self.is_large() {
                spare::with_arena(|arena| {
                    let mut columns = bumpalo::vec![in arena];
                    R::each(&self.columns, |name, column| columns.push((name, column)));
                    let all = &columns[..];
                    tree.children_in_parallel(all.len(), &|place, tree| add(&all[place], tree));
                });
            } else {
                R::each(&self.columns, |name, column| add(&(name, column), tree));
            }
            tree.field("extra", |tree| tree.branch(add_extra));
        })
    }
}
