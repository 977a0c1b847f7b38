//! A set of keys round-trips through its encoding, which is compact.

use std::collections::BTreeSet;

use phalanx_engine::{HostRng, KeySet, State};
use proptest::prelude::*;

use crate::hive::{BeeKind, key};

fn set(numbers: impl IntoIterator<Item = u32>) -> KeySet<BeeKind> {
    numbers.into_iter().map(key).collect()
}

#[test]
fn fifty_thousand_scattered_keys_take_about_a_byte_each() {
    let mut numbers: Vec<u32> = (1..=1_000_000).collect();
    HostRng::from_seed(1).shuffle(&mut numbers);
    let scattered = set(numbers[..50_000].iter().copied());
    let bytes = scattered.to_bytes();
    assert!(bytes.len() < 55_000, "{}", bytes.len());
    assert_eq!(KeySet::from_bytes(&bytes), Ok(scattered));
}

#[test]
fn a_whole_fleet_takes_a_few_bytes() {
    assert!(set(1_000_000..1_050_000).to_bytes().len() <= 8);
}

#[test]
fn a_run_past_the_last_key_is_refused() {
    assert!(KeySet::<BeeKind>::from_bytes(&[1, 1, 0xff, 0xff, 0xff, 0xff, 0x0f]).is_err());
    let all = KeySet::<BeeKind>::from_bytes(&[1, 1, 0xfe, 0xff, 0xff, 0xff, 0x0f]).unwrap();
    assert_eq!(all.len(), 1 << 32);
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn it_holds_what_it_was_given(
        numbers in prop::collection::vec(prop_oneof![0..40_u32, u32::MAX - 9.., any::<u32>()], 0..60),
    ) {
        let model: BTreeSet<u32> = numbers.iter().copied().collect();
        let read = KeySet::from_bytes(&set(numbers.clone()).to_bytes()).unwrap();
        prop_assert_eq!(&read, &set(numbers.clone()));
        prop_assert_eq!((read.len(), read.is_empty()), (model.len() as u64, model.is_empty()));
        for probe in numbers.iter().flat_map(|&n| [n.wrapping_sub(1), n, n.wrapping_add(1)]) {
            prop_assert_eq!(read.contains(key(probe)), model.contains(&probe));
        }
    }
}
