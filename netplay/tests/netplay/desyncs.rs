//! With repairs off, a desync is noticed on its step, by both ends, and play goes on.

use crate::setup::*;

/// The step of each verdict, and whether it opened an episode.
fn verdicts(net: &Net, node: Node) -> Vec<(u64, bool)> {
    events!(net, node, it @ (Event::Desync { step, .. } | Event::Agreed { step, .. }) => {
        (*step, matches!(it, Event::Desync { .. }))
    })
}

#[test]
fn a_planted_fault_is_one_episode_on_both_ends() {
    for (fault, step) in [("missing-tree@50", 50), ("key-counter@50", 50), ("basket@120", 120)] {
        let mut net = host(3, host_bot().wait(2).steps(120));
        let ada = join(&mut net, bot("Ada").corrupt(fault.parse().unwrap()).no_repair(), lossy());
        let bob = join(&mut net, bot("Bob"), lossy());
        net.finish();
        for node in [HOST, ada] {
            let outcome = net.outcome(node);
            assert_eq!(verdicts(&net, node), [(step, true)], "{fault}");
            assert_eq!((outcome.stats.desyncs, outcome.desynced, net.step(node)), (1, true, 120));
        }
        assert_agree(&net, &[bob], 120);
    }
}

#[test]
fn an_episode_ends_when_the_reports_agree_again() {
    // The second flip of the bit undoes the first.
    let faults = ["basket@10", "basket@25"];
    let mut net = faulty_host(1, &faults, HostOptions::new().wait(1).steps(30).no_repair());
    join(&mut net, bot("Ada").spectate(), lan());
    net.finish();
    for node in net.nodes() {
        assert_eq!(verdicts(&net, node), [(10, true), (25, false)]);
        assert_eq!((net.outcome(node).stats.desyncs, net.outcome(node).desynced), (1, false));
    }
}

#[test]
fn a_client_that_leaves_is_told_of_a_desync_on_its_last_step() {
    let mut net = host(2, host_bot().wait(1).steps(100));
    let options = bot("Ada").steps(30).no_repair().corrupt("basket@30".parse().unwrap());
    let ada = join(&mut net, options, lossy());
    net.finish();
    assert!(net.outcome(ada).desynced && net.outcome(HOST).desynced);
}
