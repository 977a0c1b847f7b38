//! Many small things, stored a column at a time.

mod column;
mod key_index;
mod keyed;

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

pub use column::{AnyColumn, Column, Scalar};
pub use key_index::KeyIndex;
pub use keyed::{IsKey, KeyedRow, Traveller};
use rayon::prelude::*;

use crate::State;
use crate::state::{Decoded, Reader, Schema, TreeBuilder, Value, sorted_pairs, write_len};

/// One row of a [`Table`]. Derive it on a struct of [`Scalar`]s.
///
/// A field named `key` makes it a [`KeyedRow`].
pub trait Row: Copy + Send + Sync + 'static {
    /// A struct with a [`Column`] for each field.
    type Columns: Clone + Default + Send + Sync;
    #[doc(hidden)]
    fn schema() -> Vec<(String, Schema)>;
    #[doc(hidden)]
    fn len(columns: &Self::Columns) -> usize;
    #[doc(hidden)]
    fn get(columns: &Self::Columns, row: usize) -> Self;
    #[doc(hidden)]
    fn insert(columns: &mut Self::Columns, places: &[u32], rows: &[Self]);
    #[doc(hidden)]
    fn each(columns: &Self::Columns) -> Vec<(&'static str, &dyn AnyColumn)>;
    #[doc(hidden)]
    fn each_mut(columns: &mut Self::Columns) -> Vec<&mut dyn AnyColumn>;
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
/// sparks.append(&[Spark { heat: 9, age: 0 }, Spark { heat: 4, age: 0 }]);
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

/// From this many rows, whole-table work is shared out by column.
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
        let parallel = self.is_large();
        let mut columns = R::each_mut(&mut self.columns);
        columns.extend(self.extra.values_mut().map(|column| column as &mut dyn AnyColumn));
        if parallel {
            columns.into_par_iter().for_each(|column| column.remove(rows));
        } else {
            columns.into_iter().for_each(|column| column.remove(rows));
        }
    }

    /// A cell of a run-time column.
    pub fn extra(&self, column: &str, row: usize) -> i32 {
        self.extra.get(column).map_or(0, |cells| cells[row])
    }

    /// All cells of a run-time column. It is empty if the table has none of this name.
    pub fn extra_column(&self, column: &str) -> &[i32] {
        self.extra.get(column).map_or(&[], |cells| cells)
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

    fn is_large(&self) -> bool {
        self.len() >= PARALLEL_ROWS && rayon::current_thread_index().is_some()
    }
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

    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.len() as u64);
        R::each(&self.columns).into_iter().for_each(|(_, column)| column.encode(out));
        write_len(out, self.extra.len() as u64);
        for (name, column) in &self.extra {
            name.encode(out);
            column.encode(out);
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let rows = input.len()?;
        let mut columns = R::Columns::default();
        for ((name, _), column) in R::schema().iter().zip(R::each_mut(&mut columns)) {
            input.field(name, |input| column.decode(input, rows))?;
        }
        let extra = sorted_pairs(input, |input| {
            let mut column = Column::default();
            column.decode(input, rows).map(|()| column)
        })?;
        Ok(Self { columns, extra: extra.into_iter().collect() })
    }

    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        let columns = R::each(&self.columns);
        let add = |&(name, column): &(&'static str, &dyn AnyColumn), tree: &mut TreeBuilder| {
            tree.field(name, |tree| column.digest(tree));
        };
        let add_extra = |tree: &mut TreeBuilder| {
            for (name, column) in &self.extra {
                let cells = column.digest(tree);
                tree.block(|out| {
                    name.encode(out);
                    cells.encode(out);
                });
            }
        };
        tree.branch(|tree| {
            if self.is_large() {
                tree.children_in_parallel(&columns, add);
            } else {
                columns.iter().for_each(|column| add(column, tree));
            }
            tree.field("extra", |tree| tree.branch(add_extra));
        })
    }
}
