//! A host whose own state is wrong repairs itself, and blames no client.

use crate::autosaves::autosaves;
use crate::repairs::reports;
use crate::setup::*;

#[test]
fn a_corrupted_host_takes_the_state_that_its_own_resimulation_gives() {
    for (fault, step) in [("missing-tree@50", 50), ("key-counter@1", 1), ("basket@100", 100)] {
        let mut net = faulty_host(4, &[fault], host_bot().wait(2).steps(100));
        let clients = ["Ada", "Bob"].map(|name| join(&mut net, bot(name), lossy()));
        net.finish();
        assert_agree(&net, &clients, 100);
        let outcome = net.outcome(HOST);
        assert!(outcome.failure.is_none() && !outcome.desynced, "{fault}");
        assert_eq!((outcome.stats.desyncs, outcome.stats.repairs), (1, 1), "{fault}");
        assert_eq!(outcome.last.unwrap().checksum, net.log(clients[0]).checksums[&100]);
        for node in net.nodes() {
            assert_eq!(count!(net, node, Event::HostRepaired { step: it, .. } if *it == step), 1);
            assert_eq!(count!(net, node, Event::Desync { .. }), 0, "{fault}");
        }
        let [report] = reports(&net, HOST)[..] else { panic!("{fault}: not one report") };
        assert_eq!((report.first_step, report.differences.count), (step, 1), "{fault}");
    }
}

#[test]
fn clients_that_agree_with_each_other_are_not_believed_without_a_resimulation() {
    let mut net = host(4, host_bot().wait(3).steps(100));
    let faulty = |name| bot(name).corrupt("basket@50".parse().unwrap());
    let clients = ["Ada", "Bob", "Cy"].map(|name| join(&mut net, faulty(name), lan()));
    net.finish();
    assert_eq!(count!(net, HOST, Event::HostRepaired { .. }), 0);
    assert_eq!(clients.map(|node| net.stats(node).repairs), [1; 3]);
}

#[test]
fn a_client_that_was_away_for_long_is_not_overwritten_even_if_a_newcomer_has_the_fault() {
    let mut net = faulty_host(4, &["missing-tree@100"], HostOptions::new().wait(1).steps(1400));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    net.issue(HOST, GameCommand::Resume);
    run_to(&mut net, ada, 20);
    net.issue(ada, plant(0));
    run_to(&mut net, ada, 90);
    net.set(ada, lan().cut());
    run_to(&mut net, HOST, 200);
    let bob = join(&mut net, ClientOptions::new("Bob"), lan());
    run_to(&mut net, HOST, 1000);
    net.set(ada, lan());
    net.finish();
    assert_agree(&net, &[ada], 1400);
    assert_eq!(net.log(bob).checksums[&1400], net.log(ada).checksums[&1400]);
    assert_eq!(net.stats(bob).repairs, 1);
}

#[test]
fn a_fault_that_recurs_is_announced_three_times_and_diagnosed_once() {
    let mut net = faulty_host(4, &["key-counter@50.."], host_bot().wait(1).steps(200));
    let ada = join(&mut net, bot("Ada"), lan());
    net.finish();
    assert_agree(&net, &[ada], 200);
    assert_eq!(count!(net, ada, Event::HostRepaired { .. }), 3);
    assert_eq!(count!(net, HOST, Event::KeepsDiverging { .. }), 1);
    assert_eq!(reports(&net, HOST).len(), 8);
}

#[test]
fn an_autosave_of_the_wrong_state_is_replaced() {
    let mut net = faulty_host(4, &["missing-tree@40"], host_bot().autosave(2).wait(1).steps(70));
    let ada = join(&mut net, bot("Ada"), lan());
    net.finish();
    let last = &autosaves(&net, HOST).pop().unwrap().frame;
    assert_eq!(phalanx_engine::HashTree::of(last).root(), net.log(ada).checksums[&last.step()]);
}
