//! A client that desyncs is repaired while everyone plays on.

use phalanx_netplay::fake::Node;

use crate::setup::*;

#[test]
fn each_fault_is_one_episode_and_one_repair() {
    for fault in ["missing-tree@50", "key-counter@50", "basket@119", "basket@120"] {
        let mut net = host(3, host_bot().wait(2).steps(120));
        let ada = join(&mut net, bot("Ada").corrupt(fault.parse().unwrap()), lossy());
        let bob = join(&mut net, bot("Bob"), lossy());
        net.finish();
        for node in [Node::Host, ada] {
            let outcome = net.outcome(node);
            assert_eq!((outcome.stats.desyncs, outcome.stats.repairs), (1, 1), "{fault}");
            assert!(!outcome.desynced && outcome.failure.is_none(), "{fault}");
        }
        assert_eq!(net.log(ada).checksums, net.log(Node::Host).checksums, "{fault}");
        assert_agree(&net, &[bob], 120);
    }
}
