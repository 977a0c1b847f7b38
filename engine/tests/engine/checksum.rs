//! Every field affects the checksum, the hash tree names it, and the thread count changes nothing.

use std::collections::BTreeSet;

use phalanx_engine::{Authority, Frame, HashTree, Pace, State, Workers};

use crate::hive::{Command, HIVE, host, now, run};
use crate::state::{Sample, sample};

#[test]
fn checksums_are_pinned() {
    let mut host = host(&[Command::Hatch(2)]);
    run(&mut host, 10);
    let roots = [HashTree::of(&sample()).root(), host.simulation().checksum()];
    assert_eq!(roots.map(|root| root.to_string()), ["0db62414c2893bfa", "a16f82fe78a46571"]);
}

#[test]
fn every_bit_of_state_reaches_the_checksum_under_its_own_name() {
    let (bytes, tree) = (sample().to_bytes(), HashTree::of(&sample()));
    let mut named = BTreeSet::new();
    for bit in 0..bytes.len() * 8 {
        let mut changed = bytes.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        let Ok(other) = Sample::from_bytes(&changed) else { continue };
        let other = HashTree::of(&other);
        assert_ne!(other.root(), tree.root(), "bit {bit}");
        match &tree.differences(&other)[..] {
            [path] => drop(named.insert(path.clone())),
            // A changed key counts as one removed entry and one added entry.
            paths => assert!(paths.len() == 2 && paths[0].starts_with("nests["), "{paths:?}"),
        }
    }
    let expected = "bees.extra bees.honey bees.key chosen data flag heading large maybe moods \
        names nests[7].x nests[7].y nests[9].x nests[9].y place.x place.y set small text";
    assert_eq!(Vec::from_iter(named).join(" "), expected);
    assert!(tree.differences(&tree).is_empty());
}

#[test]
fn the_tree_is_the_same_inside_and_outside_a_pool() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let outside = HashTree::of(&sample());
    assert_eq!(format!("{:?}", pool.install(|| HashTree::of(&sample()))), format!("{outside:?}"));
}

#[test]
fn a_large_table_hashes_alike_in_parallel() {
    let mut host = host(&[Command::Hatch(40_000)]);
    run(&mut host, 4);
    assert_eq!(now(&host).world().bees.len(), 40_003);
    let outside = HashTree::of(now(&host));
    let inside = Authority::new(HIVE, host.save(), Workers::new(3), Pace::Inline);
    assert_eq!(inside.simulation().checksum(), outside.root());
    let frame = now(&host);
    let tree = Workers::new(3).install(|| HashTree::of(frame));
    assert_eq!(format!("{tree:?}"), format!("{outside:?}"));

    let mut world = now(&host).world().clone();
    world.bees.honey.edit()[40_002] += 1;
    assert_eq!(HashTree::of(&world).differences(&HashTree::of(now(&host).world())), ["bees.honey"]);
}

#[test]
fn threads_and_task_order_do_not_show() {
    let play = |workers| {
        let frame = Frame::create(&HIVE, &(1..6).map(Command::Hatch).collect(), 7).unwrap();
        let mut host = Authority::new(HIVE, frame.into(), workers, Pace::Inline);
        [(); 20].map(|()| host.advance().unwrap().checksum)
    };
    let expected = play(Workers::new(1));
    for threads in [1, 2, 3, 16] {
        assert_eq!(play(Workers::new(threads).profiled()), expected);
        assert_eq!(play(Workers::new(threads).shuffled(threads as u64)), expected);
    }
}
