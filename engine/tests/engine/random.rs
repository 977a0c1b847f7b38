//! Random streams never change: every replay depends on the values pinned here.

use phalanx_engine::HostRng;
use phalanx_engine::math::Fx;

use crate::hive::{host, now, run};

#[test]
fn raw_output_ranges_and_shuffles_are_pinned() {
    let mut rng = HostRng::from_seed(1);
    let raw = [(); 3].map(|()| rng.next_u32());
    let below = [10, 1000, 3_000_000_000].map(|bound| rng.below(bound));
    let between = [-5..=5, i32::MIN..=i32::MAX].map(|range| rng.between(range));
    let mut deck = [0, 1, 2, 3, 4, 5, 6, 7];
    rng.shuffle(&mut deck);
    let point = rng.in_disc(Fx::int(100));
    assert_eq!(raw, [804_412_140, 2_149_975_319, 2_759_149_974]);
    assert_eq!(below, [8, 982, 1_901_609_566]);
    assert_eq!(between, [-4, -1_818_269_133]);
    assert_eq!(deck, [0, 4, 2, 3, 5, 1, 6, 7]);
    assert_eq!([point.x.bits(), point.y.bits()], [352_504, 140_264]);
}

#[test]
fn simulation_streams_are_pinned() {
    let mut host = host(&[]);
    run(&mut host, 5);
    assert_eq!(*now(&host).world().bees.honey, [696, 612, 204]);
}

#[test]
fn empty_ranges_give_their_start() {
    let mut rng = HostRng::from_seed(2);
    let (start, end) = (9, 3);
    assert_eq!((rng.below(0), rng.between(start..=end), rng.pick::<u8>(&[])), (0, 9, None));
    assert!(!rng.chance(0, 5) && rng.chance(5, 5));
}

#[test]
fn a_large_range_has_no_bias() {
    let mut rng = HostRng::from_seed(3);
    // Without rejection, half of these would be multiples of three.
    let thirds = (0..9000).filter(|_| rng.below(3 << 30).is_multiple_of(3)).count();
    assert!((2800..3200).contains(&thirds), "{thirds}");
}

#[test]
fn points_spread_evenly_over_a_disc() {
    let mut rng = HostRng::from_seed(4);
    let lengths: Vec<_> = (0..8000).map(|_| rng.in_disc(Fx::int(100)).length()).collect();
    assert!(lengths.iter().all(|&length| length <= Fx::int(100)));
    let inner = lengths.iter().filter(|&&length| length < Fx::int(50)).count();
    assert!((1850..2150).contains(&inner), "{inner}");
}
