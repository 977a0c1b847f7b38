//! Finding rows by key in a hot loop.

use crate::Key;

/// A temporary index that finds a key's row in roughly constant time.
///
/// It divides the range of the keys into at most four buckets per row. Rows can therefore refer to
/// each other by key, and nothing needs renumbering when one is removed.
#[derive(Debug, Default)]
pub struct KeyIndex {
    lowest: u32,
    shift: u32,
    /// The first row of each bucket, followed by one extra empty bucket. When each bucket covers a
    /// single key, an empty bucket holds `u32::MAX`.
    starts: Vec<u32>,
}

impl KeyIndex {
    /// Indexes these keys, which must be in ascending order.
    pub fn rebuild<K>(&mut self, keys: &[Key<K>]) {
        self.starts.clear();
        let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return };
        let span = last.number() - first.number();
        self.lowest = first.number();
        self.shift = (span / 4 / keys.len() as u32).checked_ilog2().map_or(0, |log| log + 1);
        let (lowest, shift) = (self.lowest, self.shift);
        self.starts.resize((span >> shift) as usize + 2, u32::MAX);
        let starts = &mut self.starts[..];
        for (row, key) in keys.iter().enumerate().rev() {
            starts[(key.number().wrapping_sub(lowest) >> (shift % 32)) as usize] = row as u32;
        }
        // An empty bucket starts where the next one does, unless each bucket covers a single key.
        let mut next = keys.len() as u32;
        for start in starts.iter_mut().rev().take_while(|_| shift > 0) {
            next = next.min(*start);
            *start = next;
        }
    }

    /// The row of `key` in `keys`, which must be the keys that were last indexed.
    #[inline(always)]
    pub fn find<K>(&self, keys: &[Key<K>], key: Key<K>) -> Option<usize> {
        let bucket = (key.number().checked_sub(self.lowest)? >> (self.shift % 32)) as usize;
        let start = *self.starts.get(bucket)? as usize;
        if *keys.get(start)? == key {
            return Some(start);
        }
        self.search(keys, key, bucket)
    }

    /// Writes the row of each of the `wanted` keys, or `u32::MAX` where it has none.
    #[inline(always)]
    pub fn find_all<K>(&self, keys: &[Key<K>], wanted: &[Key<K>], rows: &mut [u32]) {
        let (pairs, starts) = (rows.iter_mut().zip(wanted), &self.starts[..]);
        match starts.len().checked_sub(1) {
            // When each bucket covers a single key, there is nothing to check and so no branch to
            // mispredict.
            Some(last) if self.shift == 0 => pairs.for_each(|(row, key)| {
                *row = starts[last.min(key.number().wrapping_sub(self.lowest) as usize)];
            }),
            _ => pairs.for_each(|(row, &key)| {
                *row = self.find(keys, key).map_or(u32::MAX, |row| row as u32);
            }),
        }
    }

    fn search<K>(&self, keys: &[Key<K>], key: Key<K>, bucket: usize) -> Option<usize> {
        let (start, end) = (self.starts[bucket] as usize, *self.starts.get(bucket + 1)? as usize);
        keys[start..end].binary_search(&key).ok().map(|offset| start + offset)
    }
}
