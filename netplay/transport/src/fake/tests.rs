use std::time::Duration;

use super::{Network, Node};
use crate::{Blob, Conditions, Input, LinkId, Output};

const CALL: LinkId = LinkId::Outgoing(5);
const TAKEN: LinkId = LinkId::Incoming(0);
const HOST: Node = Node(0);
const ADA: Node = Node(1);

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Every input up to a time, and when it came.
fn run(network: &mut Network, until_ms: u64) -> Vec<(Duration, Node, Input)> {
    let mut inputs = Vec::new();
    while let Some(now) = network.next_arrival().filter(|&at| at <= ms(until_ms)) {
        inputs.extend(network.poll(now).map(|(node, input)| (now, node, input)));
    }
    inputs
}

fn calling(seed: u64, host: Conditions, ada: Conditions) -> Network {
    let mut network = Network::new(seed);
    assert_eq!([network.add(host), network.add(ada)], [HOST, ADA]);
    network.send(ms(0), ADA, Output::Call(CALL, vec![network.address(HOST)]));
    network
}

/// Two nodes 30 ms apart, whose link is open by 1,000 ms.
fn linked() -> Network {
    let mut network = calling(1, Conditions::new().delay_ms(10), Conditions::new().delay_ms(20));
    assert_eq!(run(&mut network, 1000).len(), 2);
    network
}

/// Which nodes get a datagram, if both send one.
fn exchange(network: &mut Network, at_ms: u64) -> Vec<Node> {
    network.send(ms(at_ms), ADA, Output::Datagram(CALL, vec![1]));
    network.send(ms(at_ms), HOST, Output::Datagram(TAKEN, vec![2]));
    run(network, at_ms + 100).into_iter().map(|(_, node, _)| node).collect()
}

#[test]
fn a_call_takes_a_round_trip_over_both_access_links() {
    let mut network = calling(1, Conditions::new().delay_ms(10), Conditions::new().delay_ms(20));
    let inputs = run(&mut network, 1000);
    let [
        (near_at, ADA, Input::Connected(CALL, near)),
        (far_at, HOST, Input::Connected(TAKEN, far)),
    ] = &inputs[..]
    else {
        panic!("{inputs:?}");
    };
    assert_eq!((*near_at, *far_at), (ms(60), ms(90)));
    assert_eq!((&near.address, &far.address), (&network.address(HOST), &network.address(ADA)));
    assert_eq!(near.binding, far.binding);
    assert_eq!(network.next_arrival(), None);
}

#[test]
fn a_call_outlasts_a_cut_and_opens_one_link() {
    let mut network = calling(1, Conditions::new(), Conditions::new().cut());
    assert!(run(&mut network, 5000).is_empty());
    network.set(ADA, Conditions::new().loss_percent(50).duplicate_percent(50).delay_ms(300));
    assert_eq!(run(&mut network, 60_000).len(), 2);
}

#[test]
fn a_call_that_is_given_up_opens_nothing() {
    let mut network = calling(1, Conditions::new(), Conditions::new().delay_ms(50));
    run(&mut network, 70);
    network.send(ms(70), ADA, Output::Close(CALL, "never mind".into()));
    assert!(run(&mut network, 5000).is_empty());
}

#[test]
fn a_severed_pair_receives_nothing_until_it_is_reconnected() {
    let mut network = linked();
    network.partition(ADA, HOST, true);
    assert_eq!(exchange(&mut network, 1000), []);
    network.partition(HOST, ADA, false);
    assert_eq!(exchange(&mut network, 2000), [HOST, ADA]);
}

#[test]
fn links_follow_a_new_port_or_go_silent() {
    let mut network = linked();
    let old = network.address(ADA);
    network.change_port(ms(1000), ADA, true);
    let inputs = run(&mut network, 2000);
    let [(_, HOST, Input::Moved(TAKEN, new))] = &inputs[..] else { panic!("{inputs:?}") };
    assert!(*new == network.address(ADA) && *new != old);
    assert_eq!(exchange(&mut network, 2000), [HOST, ADA]);
    network.change_port(ms(3000), ADA, false);
    assert_eq!(exchange(&mut network, 3000), []);
}

#[test]
fn only_what_a_killed_node_had_sent_arrives() {
    let mut network = linked();
    network.send(ms(1000), HOST, Output::Datagram(TAKEN, vec![7]));
    network.kill(HOST);
    assert_eq!(exchange(&mut network, 1000), [ADA]);
    assert_eq!(network.next_arrival(), None);
}

#[test]
fn a_close_and_an_injection_reach_only_their_end() {
    let mut network = linked();
    network.inject(ms(1000), HOST, vec![9]);
    network.send(ms(1000), ADA, Output::Close(CALL, "bye".into()));
    let inputs = run(&mut network, 2000);
    assert!(matches!(
        &inputs[..],
        [(_, HOST, Input::Datagram(TAKEN, _)), (_, HOST, Input::Closed(TAKEN, why))] if why == "bye"
    ));
}

#[test]
fn one_seed_gives_one_history() {
    let history = |seed| {
        let bad = Conditions::new().loss_percent(20).jitter_ms(20).bytes_per_second(500_000);
        let mut network = calling(seed, bad, bad);
        run(&mut network, 5000);
        network.send(ms(5000), HOST, Output::Blob(TAKEN, Blob::new(|| vec![1; 100_000])));
        let inputs = run(&mut network, 60_000);
        assert!(matches!(inputs.last(), Some((_, ADA, Input::Blob(..)))));
        inputs.into_iter().map(|(at, ..)| at).collect::<Vec<_>>()
    };
    assert_eq!(history(1), history(1));
    assert_ne!(history(1), history(2));
}
