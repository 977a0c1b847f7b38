//! Moving blocks of rows between columns and the arrays that kernels work on.

use bytemuck::NoUninit;
use phalanx_engine::math::Fx;

/// The number of rows that a kernel works on at a time. It is a multiple of every number of lanes.
pub const BLOCK: usize = 64;

/// One value for each row of a block.
pub type Cells = [i32; BLOCK];

/// Copies a block of a column into cells.
#[inline(always)]
pub fn copy_in<T: Copy>(cells: &mut Cells, column: &[T], convert: impl Fn(T) -> i32) {
    for (cell, &value) in cells.iter_mut().zip(column) {
        *cell = convert(value);
    }
}

/// Borrows the first block of a column of 32-bit numbers. A column that is shorter than a block is
/// copied to the front of `spare`, whose other cells keep their values.
#[inline(always)]
pub fn borrow_block<'a>(column: &'a [impl NoUninit], spare: &'a mut Cells) -> &'a Cells {
    let column = bytemuck::cast_slice(column);
    column.first_chunk().unwrap_or_else(|| {
        spare[..column.len()].copy_from_slice(column);
        spare
    })
}

/// Copies the points at some rows into cells. A row that is past the end gets the last point, which
/// is cheaper than a branch.
#[inline(always)]
pub fn gather_points([across, up]: [&mut Cells; 2], [x, y]: [&[Fx]; 2], rows: &[u32]) {
    let Some(last) = x.len().checked_sub(1) else { return };
    let y = &y[..x.len()];
    for ((across, up), &row) in across.iter_mut().zip(up).zip(rows) {
        let row = last.min(row as usize);
        (*across, *up) = (x[row].bits(), y[row].bits());
    }
}

/// Copies cells into a block of a column.
#[inline(always)]
pub fn copy_out<T>(column: &mut [T], cells: &Cells, convert: impl Fn(i32) -> T) {
    for (value, &cell) in column.iter_mut().zip(cells) {
        *value = convert(cell);
    }
}

/// The indices in a block at which `truths` is true. When the values are hard to predict, this
/// takes fewer branches than testing each. Values after the first [`BLOCK`] are ignored.
#[inline(always)]
pub fn true_indices(truths: impl Iterator<Item = bool>) -> TrueIndices {
    let mut bytes = [0; BLOCK];
    bytes.iter_mut().zip(truths).for_each(|(byte, is_true)| *byte = u8::from(is_true));
    // The product gathers the low bits of eight bytes in its top byte.
    let bits =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    TrueIndices(bytes.as_chunks().0.iter().rev().fold(0, |all, eight| all << 8 | bits(eight)))
}

/// The iterator that [`true_indices`] returns.
#[derive(Clone, Debug)]
pub struct TrueIndices(u64);

impl Iterator for TrueIndices {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let place = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(place)
    }
}
