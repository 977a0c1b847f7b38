//! A blob arrives whole, or its link closes.

use std::sync::mpsc;

use phalanx_transport::{Blob, Input, Output};

use crate::setup::*;

in_each_way! {
    big_and_empty_blobs_arrive_in_order,
    a_blob_crosses_a_bad_link_and_tells_its_progress,
    datagrams_flow_while_a_blob_is_packed_and_sent,
    a_blob_goes_on_after_a_change_of_port,
    a_blob_that_cannot_be_sent_closes_its_link,
}

fn send(host: &mut End, length: usize) {
    host.send(Output::Blob(TAKEN, Blob::new(move || content(length))));
}

fn expect(client: &mut End, length: usize) {
    assert!(matches!(client.next(), Input::Blob(CALL, bytes) if bytes == content(length)));
}

/// How many bytes have come, of how many.
fn progress(client: &mut End) -> (u64, u64) {
    client.until(|input| match *input {
        Input::Progress(CALL, done, all) => Some((done, all)),
        _ => None,
    })
}

fn big_and_empty_blobs_arrive_in_order(way: Way) {
    let (mut host, mut client) = linked(way);
    let lengths = [0, 2_000_000, 1, 0, 2200];
    lengths.into_iter().for_each(|length| send(&mut host, length));
    lengths.into_iter().for_each(|length| expect(&mut client, length));
}

fn a_blob_crosses_a_bad_link_and_tells_its_progress(way: Way) {
    let (_relay, mut host, mut client) = relayed(way, "loss=20,duplicate=5,jitter=20,mtu=1200");
    send(&mut host, 150_000);
    assert!(matches!(progress(&mut client), (1..150_000, 150_000)));
    expect(&mut client, 150_000);
}

fn datagrams_flow_while_a_blob_is_packed_and_sent(way: Way) {
    let (_relay, mut host, mut client) = relayed(way, "rate=400");
    let (release, released) = mpsc::channel();
    let blob = Blob::new(move || released.recv().map(content).unwrap());
    host.send(Output::Blob(TAKEN, blob));
    let mut passes = |client: &mut End| {
        (0..5).for_each(|_| host.send(Output::Datagram(TAKEN, vec![1])));
        matches!(client.next(), Input::Datagram(..))
    };
    assert!(passes(&mut client));
    // This would take longer than the test's patience.
    release.send(10_000_000).unwrap();
    for _ in 0..3 {
        progress(&mut client);
    }
    assert!(passes(&mut client));
}

fn a_blob_goes_on_after_a_change_of_port(way: Way) {
    let (relay, mut host, mut client) = relayed(way, "delay=5");
    send(&mut host, 100_000);
    progress(&mut client);
    relay.change_port();
    expect(&mut client, 100_000);
}

fn a_blob_that_cannot_be_sent_closes_its_link(way: Way) {
    let (mut host, mut client) = linked(way);
    host.send(Output::Blob(TAKEN, Blob::new(|| std::panic::resume_unwind(Box::new(())))));
    assert_eq!([host.closed(), client.closed()], ["a blob could not be packed"; 2]);

    let (mut host, mut client) = linked(way);
    client.send(Output::Blob(CALL, Blob::new(Vec::new)));
    let reason = "only the end that was called can send blobs";
    assert_eq!([host.closed(), client.closed()], [reason; 2]);
}
