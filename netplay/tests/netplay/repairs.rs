//! A client that desyncs is repaired while everyone plays on.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use phalanx_engine::Workers;
use phalanx_engine::files::{Desync, Note, Recorder, Replay};

use crate::setup::*;

fn faulty(fault: &str) -> ClientOptions<Orchard> {
    bot("Ada").corrupt(fault.parse().unwrap())
}

/// Checks that a client had these many desyncs and repairs, and that all its steps now agree.
#[track_caller]
fn assert_mended(net: &Net, node: Node, desyncs: u64, repairs: u64) {
    let outcome = net.outcome(node);
    assert!(outcome.failure.is_none(), "{:?}", outcome.failure);
    assert_eq!((outcome.stats.desyncs, outcome.stats.repairs), (desyncs, repairs));
    assert!(!outcome.desynced && !net.outcome(HOST).desynced);
    for (step, checksum) in &net.log(node).checksums {
        assert_eq!(*checksum, net.log(HOST).checksums[step], "on step {step}");
    }
}

pub(crate) fn reports(net: &Net, node: Node) -> Vec<&Desync> {
    let notes = events!(net, node, Event::Report(report) => &report.notes).into_iter().flatten();
    notes.filter_map(|note| if let Note::Desync(it) = note { Some(&**it) } else { None }).collect()
}

fn diagnoses(net: &Net, node: Node) -> Vec<Option<&str>> {
    events!(net, node, Event::KeepsDiverging { field, .. } => field.as_deref())
}

/// When the host made each event that `wanted` picks.
fn times(net: &mut Net, wanted: fn(&Event<Orchard>) -> bool) -> Vec<Duration> {
    let (count, mut times) = (Rc::new(RefCell::new(0)), Vec::new());
    let counted = count.clone();
    net.watch(move |node, event| {
        *counted.borrow_mut() += usize::from(node == HOST && wanted(event));
    });
    net.run_until(|net| {
        times.resize(*count.borrow(), net.now());
        net.nodes().into_iter().all(|node| net.has_ended(node))
    });
    times
}

#[test]
fn each_fault_is_one_episode_one_repair_and_one_report() {
    for fault in ["missing-tree@50", "key-counter@50", "basket@1", "basket@119", "basket@120"] {
        let mut net = host(3, host_bot().wait(2).steps(120));
        let ada = join(&mut net, faulty(fault), lossy());
        let bob = join(&mut net, bot("Bob"), lossy());
        net.finish();
        [HOST, ada].into_iter().for_each(|node| assert_mended(&net, node, 1, 1));
        assert_agree(&net, &[bob], 120);
        let [report] = reports(&net, ada)[..] else { panic!("{fault}: not one report") };
        let [on_host] = reports(&net, HOST)[..] else { panic!("{fault}: not one report") };
        assert_eq!(Desync { others: Vec::new(), ..on_host.clone() }, *report, "{fault}");
        let others = Vec::from_iter(on_host.others.iter().map(|it| (&*it.name, it.checksum)));
        // Bob's lossy link may hold up his checksum until the report is written.
        let is_late = others.is_empty() && !fault.ends_with("@50");
        assert!(is_late || others == [("Bob", report.host.checksum)], "{fault}: {others:?}");
        assert_eq!(report.differences.count, 1, "{fault}");
        let bytes = |node| net.outcome(node).stats.repair_bytes;
        assert_eq!(bytes(ada), bytes(HOST), "{fault}");
    }
}

#[test]
fn old_reports_that_are_still_on_their_way_cause_no_second_repair() {
    let mut net = host(2, host_bot().wait(1).steps(400));
    // Some eighty wrong reports are sent before the patch arrives.
    let ada = join(&mut net, faulty("basket@50"), lossy().delay_ms(2000));
    net.finish();
    [HOST, ada].into_iter().for_each(|node| assert_mended(&net, node, 1, 1));
}

#[test]
fn a_spectator_and_a_client_that_leaves_are_repaired_too() {
    for fault in ["basket@20", "basket@58", "basket@60"] {
        let mut net = host(2, host_bot().wait(2).steps(200));
        let leaver = join(&mut net, faulty(fault).steps(60), lossy());
        let spectator = join(&mut net, faulty(fault).spectate(), lossy());
        net.finish();
        [leaver, spectator].into_iter().for_each(|node| assert_mended(&net, node, 1, 1));
        assert_eq!((net.step(leaver), departures(&net)), (60, vec![("Ada", None)]));
    }
}

#[test]
fn more_clients_than_are_repaired_at_once_all_get_their_turn() {
    for fault in ["missing-tree@50", "key-counter@100"] {
        let mut net = host(7, host_bot().wait(6).steps(100));
        let options =
            ["A", "B", "C", "D", "E", "F"].map(|it| bot(it).corrupt(fault.parse().unwrap()));
        let clients = options.map(|options| join(&mut net, options, lossy()));
        net.finish();
        clients.into_iter().for_each(|node| assert_mended(&net, node, 1, 1));
        assert_eq!(reports(&net, HOST).len(), 6);
    }
}

#[test]
fn a_fault_that_recurs_is_one_episode_with_ever_rarer_repairs_and_one_diagnosis() {
    // No bot has a seat, since it would win before the longest wait is reached.
    let mut net = host(3, HostOptions::new().no_stream().wait(2).steps(2400));
    let ada = join(&mut net, faulty("key-counter@50..").spectate(), lan());
    let bob = join(&mut net, ClientOptions::new("Bob"), lan());
    let repairs = times(&mut net, |event| matches!(event, Event::Repaired { .. }));
    let waits: Vec<_> = repairs.windows(2).map(|pair| (pair[1] - pair[0]).as_secs()).collect();
    // The last is at the end of the match, which waits for no back-off.
    assert_eq!(waits[..waits.len() - 1], [0, 1, 2, 4, 8, 16, 30, 30]);
    for node in [HOST, ada] {
        assert_mended(&net, node, 1, 10);
        assert_eq!((diagnoses(&net, node), reports(&net, node).len()), (vec![Some("next_key")], 1));
        assert!(net.outcome(node).stats.repair_bytes < 64 << 10);
    }
    assert_agree(&net, &[bob], 2400);
    assert_eq!(net.outcome(bob).stats.stalled_ms, 0);
}

/// Checks that a client ended well, and that repairs have left none of its steps wrong.
#[track_caller]
fn assert_all_corrected(net: &Net, node: Node, witness: Node, steps: usize) {
    let (outcome, checksums) = (net.outcome(node), &net.log(node).checksums);
    assert!(outcome.failure.is_none() && !outcome.desynced, "{:?}", outcome.failure);
    let wrong = checksums.iter().find(|(step, own)| net.log(witness).checksums[step] != **own);
    assert_eq!((wrong, checksums.len()), (None, steps));
}

#[test]
fn steps_that_wait_long_for_a_repair_are_corrected_on_a_new_link_and_by_a_new_host() {
    for is_host_killed in [false, true] {
        let mut net = host(3, HostOptions::new().player("Host").no_stream().wait(3).steps(1600));
        let [bob, _] = ["Bob", "Cy"].map(|name| join_in_turn(&mut net, heir(name), lan()));
        let ada = join(&mut net, faulty("key-counter@50..").spectate(), lan());
        // The next repair is 30 s away. That is longer than a peer keeps its states and turns.
        net.run_until(|net| net.stats(ada).repairs == 7);
        net.run_for(seconds(28));
        if is_host_killed {
            net.kill(HOST)
        } else {
            net.change_port(ada, false)
        }
        net.finish();
        assert_eq!(net.stats(ada).reconnects, 1);
        assert_all_corrected(&net, ada, bob, 1600);
    }
}

#[test]
fn a_client_that_skips_ahead_before_its_repair_has_its_wrong_steps_corrected() {
    let mut net = host(1, HostOptions::new().no_stream().wait(1).steps(2000));
    let ada = join(&mut net, faulty("key-counter@50..").spectate(), lan());
    net.set_step_time(ada, ms(100));
    net.finish();
    assert!(net.stats(ada).steps_skipped > 0);
    assert_all_corrected(&net, ada, HOST, 2000);
}

#[test]
fn reports_are_capped_however_many_desyncs_there_are() {
    let mut net = host(2, host_bot().wait(1).steps(15_000));
    // Far enough apart that each is forgiven, so that no diagnosis stops the reports first.
    let faults = (0..11).map(|number| format!("basket@{}", 10 + 1300 * number).parse().unwrap());
    let options = faults.fold(ClientOptions::new("Ada"), ClientOptions::corrupt);
    let ada = join(&mut net, options, lan());
    run_to(&mut net, HOST, 1);
    // Growers would win long before the end.
    net.issue(HOST, GameCommand::Pause);
    net.finish();
    for node in [HOST, ada] {
        assert_mended(&net, node, 11, 11);
        assert_eq!(reports(&net, node).len(), 8);
    }
}

#[test]
fn the_host_steps_at_the_same_times_with_and_without_repairs() {
    let step_times = |options| {
        let mut net = host(2, host_bot().steps(200));
        join(&mut net, options, lossy());
        let times = times(&mut net, |event| matches!(event, Event::Stepped(_)));
        (times, net.outcome(HOST).stats.repairs)
    };
    let (clean, repaired) = (step_times(bot("Ada")), step_times(faulty("key-counter@50..")));
    assert_eq!((clean.0.len(), clean.1, repaired.1 > 2), (200, 0, true));
    assert_eq!(clean.0, repaired.0);
}

#[test]
fn a_step_that_the_host_no_longer_holds_is_repaired_from_its_latest() {
    // At this speed the silence outlasts the states that are kept.
    let speed = Speed::from_percent(250).unwrap();
    let mut net = host(2, host_bot().wait(1).speed(speed).steps(900));
    let ada = join(&mut net, faulty("basket@50"), lan());
    run_to(&mut net, ada, 50);
    net.set(ada, lan().cut());
    net.run_for(seconds(14));
    net.set(ada, lan());
    net.finish();
    for node in [HOST, ada] {
        assert_mended(&net, node, 1, 1);
        let report = reports(&net, node)[0];
        assert!(report.first_step == 50 && report.compared_step > 600, "{report:?}");
    }
}

#[test]
fn a_recording_plays_to_the_hosts_checksum_with_its_repairs_marked() {
    // A keyframe falls on step 300, between the first of these faults and its repair.
    for (fault, first) in [("basket@298", 298), ("basket@400", 400), ("key-counter@290..", 290)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ada.replay");
        let mut net = host(2, host_bot().wait(1).steps(400));
        let ada = join(&mut net, faulty(fault), lossy());
        let recorder = Rc::new(RefCell::new(None));
        let (watched, file) = (recorder.clone(), path.clone());
        net.watch(move |node, event| match (event, &mut *watched.borrow_mut()) {
            _ if node != ada => {}
            (Event::Loaded { snapshot, .. }, slot) => {
                *slot = Some(Recorder::create(&file, snapshot.clone()).unwrap());
            }
            (Event::Stepped(stepped), Some(recorder)) => recorder.record(stepped),
            (Event::Repaired { rewritten: Some(it), .. }, Some(recorder)) => {
                recorder.record_repair(it);
            }
            _ => {}
        });
        net.finish();
        recorder.take().unwrap().finish().unwrap();

        let mut replay = Replay::open(Orchard, &path).unwrap();
        let marks = &replay.info().repairs;
        assert_eq!((marks[0], marks.len() as u64), (first, net.outcome(ada).stats.repairs));
        let bad = replay.recorded(first).unwrap();
        assert_ne!(bad.own_checksum, bad.checksum, "{fault}");
        let expected = &net.log(HOST).checksums;
        let sought = replay.seek(301, Workers::new(1)).unwrap().simulation().checksum();
        assert_eq!(sought, expected[&301], "{fault}");
        let mut playback = replay.seek(0, Workers::new(1)).unwrap();
        while playback.advance().unwrap() {}
        let end = (playback.divergence(), playback.simulation().checksum());
        assert_eq!(end, (None, expected[&400]), "{fault}");
    }
}
