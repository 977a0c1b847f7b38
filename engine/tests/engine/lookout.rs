//! A lookout reads the latest snapshot, and nothing waits for it.

use std::sync::mpsc::{Receiver, Sender, channel};

use phalanx_engine::{Lookout, Snapshot};

use crate::hive::{Hive, host};

/// The snapshots of the first steps, indexed by step.
fn snapshots(steps: u64) -> Vec<Snapshot<Hive>> {
    let mut host = host(&[]);
    let first = host.simulation().snapshot().clone();
    [first].into_iter().chain((0..steps).map(|_| host.advance().unwrap().snapshot)).collect()
}

/// A lookout whose result is the step number. It reports each step that it starts on, and then
/// waits to be told whether to succeed or to panic.
fn gated() -> (Lookout<Hive, u64>, Receiver<u64>, Sender<bool>) {
    let ((begin, begun), (go, gate)) = (channel(), channel());
    let lookout = Lookout::spawn("gated", move |frame| {
        begin.send(frame.step()).unwrap();
        assert!(gate.recv().unwrap_or(true), "a planted panic");
        frame.step()
    });
    (lookout, begun, go)
}

#[test]
fn a_busy_lookout_blocks_nobody_and_skips_to_the_latest() {
    let (steps, (lookout, begun, go)) = (snapshots(9), gated());
    lookout.show(steps[1].clone());
    assert_eq!(begun.recv(), Ok(1));
    steps[2..].iter().for_each(|snapshot| lookout.show(snapshot.clone()));
    assert_eq!(lookout.latest(), None);
    go.send(true).unwrap();
    assert_eq!(begun.recv(), Ok(9));
    assert_eq!(lookout.latest().as_deref(), Some(&1));
}

#[test]
fn it_looks_at_a_snapshot_once_and_ends_when_dropped() {
    let (steps, (lookout, begun, go)) = (snapshots(1), gated());
    lookout.show(steps[1].clone());
    assert_eq!(begun.recv(), Ok(1));
    lookout.show(steps[1].clone());
    drop((lookout, go));
    assert_eq!(begun.iter().count(), 0);
}

#[test]
fn after_a_panic_the_last_result_stands_and_it_tries_again() {
    let (steps, (lookout, begun, go)) = (snapshots(200), gated());
    for (step, succeeds) in [(1, true), (2, false)] {
        lookout.show(steps[step].clone());
        assert_eq!(begun.recv(), Ok(step as u64));
        go.send(succeeds).unwrap();
    }
    lookout.show(steps[3].clone());
    lookout.show(steps[200].clone());
    assert_eq!(begun.recv(), Ok(200));
    assert_eq!(lookout.latest().as_deref(), Some(&1));
}
