//! The encoding of a set of keys.

use super::{DecodeError, Decoded, Reader, Schema, State, write_len};
use crate::{Key, KeyKind, KeySet};

/// Each run is encoded as twice its distance from the lowest key at which it could start. One is
/// added if the run's length follows.
#[diagnostic::do_not_recommend]
impl<K: KeyKind> State for KeySet<K> {
    fn schema() -> Schema {
        Schema::KeySet
    }

    fn encode(&self, out: &mut Vec<u8>) {
        write_len(out, self.runs.len() as u64);
        let mut free = 0;
        for run in &self.runs {
            let (first, last) = (u64::from(run.start().number()), u64::from(run.end().number()));
            write_len(out, (first - free) * 2 + u64::from(last > first));
            if last > first {
                write_len(out, last - first - 1);
            }
            free = last + 2;
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let key = |number: u64| {
            u32::try_from(number).map(Key::new).map_err(|_| DecodeError::new("a key is too large"))
        };
        let mut free = 0_u64;
        let runs = input.list(|input| {
            let head = input.varint()?;
            let first = free.saturating_add(head / 2);
            let more = if head % 2 == 1 { input.varint()?.saturating_add(1) } else { 0 };
            let last = first.saturating_add(more);
            free = last.saturating_add(2);
            Ok(key(first)?..=key(last)?)
        })?;
        Ok(Self { runs })
    }
}
