//! Repairs of a client whose patches are tampered with.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use phalanx_engine::Checksum;
use phalanx_orchard::Orchard;
use phalanx_transport::Input;

use super::*;
use crate::fake::{Conditions, HOST, Harness};
use crate::repair::{add_round_header, split_round_header};
use crate::{Client, Host, HostOptions, Peer};

/// A function that takes the number of earlier patches and a patch blob, and returns the blobs to
/// deliver in its place.
type Tamper = Box<dyn FnMut(usize, Vec<u8>) -> Vec<Vec<u8>>>;

/// Plays a match in which a client has these faults, and returns the steps that were patched. It
/// checks that the client ends well, and that until its first repair its checksums match those of a
/// client that is never repaired.
fn patched_steps(faults: &[&str], mut tamper: Tamper) -> Vec<u64> {
    let workers = Workers::new(1);
    let start = phalanx_orchard::start(2, 7).into();
    let authority = phalanx_orchard::host(start, workers.clone(), Pace::Inline);
    let host = Host::new(authority, HostOptions::new().wait(2).steps(120));
    let (mut net, link) = (Harness::new(host.unwrap(), 1), Conditions::new().delay_ms(80));
    let host = net.address(HOST);
    let client = |options: ClientOptions<Orchard>| {
        let options = faults.iter().fold(options, |all, it| all.corrupt(it.parse().unwrap()));
        Client::new(Orchard, workers.clone(), Pace::Inline, host.clone(), options).unwrap()
    };
    let control = net.add(client(ClientOptions::new("Control").no_repair()), link);
    let ada = net.add(client(ClientOptions::new("Ada")), link);
    let mut patches = 0;
    let deliver = move |peer: &mut Peer<Orchard>, now, input| match input {
        // The first blob is the state that it loads.
        Input::Blob(link, patch) if peer.outcome().last.is_some() => {
            for blob in tamper(patches, patch) {
                peer.handle_input(now, Input::Blob(link, blob));
                peer.handle_time(now);
            }
            patches += 1;
        }
        _ => peer.handle_input(now, input),
    };
    net.intercept(ada, Box::new(deliver));

    let seen = Rc::<RefCell<(BTreeMap<u64, Checksum>, Vec<u64>)>>::default();
    let watched = seen.clone();
    net.watch(move |node, event| match (event, &mut *watched.borrow_mut()) {
        (Event::Stepped(it), (unrepaired, patched)) if node == ada && patched.is_empty() => {
            unrepaired.insert(it.turn.step, it.checksum);
        }
        (Event::Repaired { step, .. }, (_, patched)) if node == ada => patched.push(*step),
        _ => {}
    });
    net.finish();
    let (unrepaired, patched) = seen.take();
    assert!(unrepaired.iter().all(|(step, own)| net.log(control).checksums[step] == *own));
    assert!(net.outcome(ada).failure.is_none() && !net.outcome(ada).desynced);
    assert_eq!(net.log(ada).checksums, net.log(HOST).checksums);
    assert!(net.now() < Duration::from_secs(10), "it waited for a time-out");
    patched
}

/// Damages the first patch, and says whether it was refused. Only the first patch is for step 30.
fn is_refused(damage: impl Fn(&mut Vec<u8>) + 'static) -> bool {
    let tamper = move |before, mut patch| {
        if before == 0 {
            damage(&mut patch);
        }
        vec![patch]
    };
    let patched = patched_steps(&["missing-tree@30"], Box::new(tamper));
    assert_eq!(patched.len(), 1);
    patched[0] > 30
}

#[test]
fn a_damaged_patch_is_refused_whole_and_the_repair_is_retried() {
    assert!(!is_refused(|_| {}));
    assert!(is_refused(|patch| patch.push(7)));
    assert!(is_refused(|patch| patch.truncate(patch.len() - 1)));
    for place in [0, 3, 7, 8, 9, 12, 13, 20, 40, 60] {
        assert!(is_refused(move |patch| patch.truncate(place)), "cut to {place} bytes");
        assert!(is_refused(move |patch| patch[place] ^= 0xff), "byte {place} is flipped");
    }
}

#[test]
fn patches_that_keep_failing_give_way_to_the_whole_state() {
    let tamper = |before, patch| vec![if before < 3 { Vec::new() } else { patch }];
    assert_eq!(patched_steps(&["basket@30"], Box::new(tamper)).len(), 1);
}

#[test]
fn a_stale_patch_is_refused_even_under_a_fresh_label() {
    for relabel in [false, true] {
        let mut first = Vec::new();
        let tamper = move |before, patch: Vec<u8>| match before {
            0 => {
                first.clone_from(&patch);
                vec![patch]
            }
            1 if relabel => {
                vec![add_round_header(
                    split_round_header(&patch).unwrap().0,
                    split_round_header(&first).unwrap().1,
                )]
            }
            _ => vec![first.clone(), patch, first.clone()],
        };
        let patched = patched_steps(&["basket@30", "basket@70"], Box::new(tamper));
        assert_eq!((patched.len(), patched[0], patched[1] > 70), (2, 30, relabel));
    }
}
