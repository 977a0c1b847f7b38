//! Cutting a view into datagrams, and putting it together again.
//!
//! Resending a lost view would be too slow. Instead, each group of shards has a parity shard, which
//! is their XOR, so the view survives the loss of any one shard in a group.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::connection::channel::MAX_UNRELIABLE_BYTES;

const SHARD_BYTES: usize = MAX_UNRELIABLE_BYTES - 24;
/// How many data shards share one parity shard.
const GROUP: usize = 6;
/// The largest message that is sent in shards. A larger one would be lost too often.
pub(crate) const MAX_BYTES: usize = 24 * SHARD_BYTES;
/// How many messages may be waiting for shards.
const MAX_PARTIAL: usize = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct Shard {
    /// Identifies the message. It increases with each one.
    serial: (u32, u32),
    /// The length of the whole message.
    length: u16,
    /// The index of this shard. Parity shards come last.
    place: u8,
    pub(super) bytes: Vec<u8>,
}

/// How a message of a given length is divided into shards.
#[derive(Clone, Copy)]
struct ShardLayout {
    count: usize,
    size: usize,
    groups: usize,
}

impl ShardLayout {
    fn of(length: usize) -> Self {
        let count = length.div_ceil(SHARD_BYTES).max(1);
        Self { count, size: length.div_ceil(count), groups: count.div_ceil(GROUP) }
    }

    /// The indices of the shards in a group, with the parity shard last. Adjacent shards are in
    /// different groups, since losses come in bursts.
    fn members(self, group: usize) -> impl Iterator<Item = usize> + Clone {
        (group..self.count).step_by(self.groups).chain([self.count + group])
    }

    /// Works out the one shard that a group lacks, if it lacks just one.
    fn complete(self, shards: &mut [Option<Vec<u8>>], group: usize) {
        let mut lacking = self.members(group).filter(|&place| shards[place].is_none());
        let (Some(place), None) = (lacking.next(), lacking.next()) else { return };
        let mut sum = vec![0; self.size];
        for shard in self.members(group).filter_map(|place| shards[place].as_ref()) {
            sum.iter_mut().zip(shard).for_each(|(sum, byte)| *sum ^= byte);
        }
        shards[place] = Some(sum);
    }
}

/// Splits a message into shards. It must not be empty, or longer than [`MAX_BYTES`].
pub(crate) fn cut(serial: (u32, u32), mut message: Vec<u8>) -> impl Iterator<Item = Shard> {
    let (length, cut) = (message.len() as u16, ShardLayout::of(message.len()));
    message.resize(cut.count * cut.size, 0);
    let mut shards = Vec::from_iter(message.chunks(cut.size).map(|it| Some(it.to_vec())));
    shards.resize(cut.count + cut.groups, None);
    (0..cut.groups).for_each(|group| cut.complete(&mut shards, group));
    let numbered = (0..).zip(shards.into_iter().flatten());
    numbered.map(move |(place, bytes)| Shard { serial, length, place, bytes })
}

/// Reassembles messages from shards. It never returns a message that is older than one that it has
/// returned.
#[derive(Default)]
pub(crate) struct Assembler {
    partial: BTreeMap<(u32, u32), Partial>,
    last: (u32, u32),
}

struct Partial {
    length: usize,
    shards: Vec<Option<Vec<u8>>>,
}

impl Assembler {
    /// Adds a shard, and returns the message if that completes it. An invalid shard is dropped.
    pub(crate) fn add(&mut self, Shard { serial, length, place, bytes }: Shard) -> Option<Vec<u8>> {
        let (length, cut) = (usize::from(length), ShardLayout::of(length.into()));
        if serial <= self.last || length > MAX_BYTES || bytes.len() != cut.size {
            return None;
        }
        if self.partial.len() > MAX_PARTIAL {
            self.partial.pop_first();
        }
        let new = || Partial { length, shards: vec![None; cut.count + cut.groups] };
        let partial = Some(self.partial.entry(serial).or_insert_with(new));
        let shards = &mut partial.filter(|it| it.length == length)?.shards;
        *shards.get_mut(usize::from(place))? = Some(bytes);
        (0..cut.groups).for_each(|group| cut.complete(shards, group));
        let whole: Option<Vec<_>> = shards[..cut.count].iter().map(Option::as_deref).collect();
        let mut message = whole?.concat();
        message.truncate(length);
        self.last = serial;
        self.partial.retain(|&waiting, _| waiting > serial);
        Some(message)
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{HostRng, codec};

    use super::*;

    #[test]
    fn a_message_survives_any_one_loss_in_any_order_and_comes_once() {
        let (mut rng, mut assembler, mut serial) = (HostRng::from_seed(1), Assembler::default(), 0);
        for length in [1, SHARD_BYTES, SHARD_BYTES + 1, 7000, MAX_BYTES] {
            let message = Vec::from_iter((0..length).map(|_| rng.next_u32() as u8));
            for lost in 0..cut((0, 0), message.clone()).count() {
                serial += 1;
                let mut shards =
                    Vec::from_iter(cut((u32::MAX, u32::MAX - 999 + serial), message.clone()));
                assert!(shards.iter().all(|it| codec::encode(it).len() <= MAX_UNRELIABLE_BYTES));
                shards.remove(lost);
                rng.shuffle(&mut shards);
                let whole = Vec::from_iter(shards.into_iter().filter_map(|it| assembler.add(it)));
                assert_eq!(whole, std::slice::from_ref(&message));
            }
        }
    }

    #[test]
    fn two_losses_in_a_group_lose_it() {
        let mut assembler = Assembler::default();
        assert!(cut((1, 1), vec![7; 3000]).skip(2).all(|shard| assembler.add(shard).is_none()));
    }
}
