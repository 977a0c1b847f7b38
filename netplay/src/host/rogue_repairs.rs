//! Tests of the host against a client that sends invalid repair messages.

use phalanx_engine::repair::{Answers, Differences};
use phalanx_engine::{Checksum, codec};

use super::rogue::{OUTGOING, Rogue, SECOND};
use crate::connection::Message;
use crate::message::ToClient;
use crate::repair::{self, AttemptReply, ToHost};
use crate::{Event, lockstep};

/// A client that has loaded the match, and then reported a wrong first step, which it returns.
fn desynced() -> (Rogue, u64) {
    let mut rogue = Rogue::join();
    let step = rogue.load() + 1;
    rogue.say(&ToHost::Checksum { step, checksum: Checksum(0) });
    assert_eq!(rounds(&rogue).len(), 1);
    (rogue, step)
}

fn rounds(rogue: &Rogue) -> Vec<u32> {
    let round = |heard: &ToClient| match heard {
        ToClient::Repair(repair::ToClient::Pin(pin)) => Some(pin.round),
        _ => None,
    };
    rogue.heard.iter().filter_map(round).collect()
}

fn round(rogue: &Rogue) -> u32 {
    rounds(rogue).pop().unwrap()
}

fn no_answers() -> AttemptReply {
    AttemptReply::Answers(codec::decode::<Answers>(&[0]).unwrap())
}

#[test]
fn answers_to_nothing_and_a_patch_that_was_never_sent_get_it_dropped() {
    for (later, reply, reason) in
        [(0, no_answers(), "did not ask for"), (9, AttemptReply::Patched, "too late")]
    {
        let (mut rogue, _) = desynced();
        rogue.say(&ToHost::Attempt { round: round(&rogue) + later, reply });
        rogue.assert_dropped(reason);
    }
}

#[test]
fn a_client_that_sends_no_evidence_still_leaves_a_report() {
    let (mut rogue, _) = desynced();
    rogue.say(&ToHost::Attempt { round: round(&rogue), reply: AttemptReply::Patched });
    assert!(rogue.events.iter().any(|event| matches!(event, Event::Report(_))));
}

#[test]
fn one_that_fails_every_repair_is_backed_off() {
    let (mut rogue, _) = desynced();
    for _ in 0..60 {
        let reply = AttemptReply::Failed("no".into());
        rogue.say(&ToHost::Attempt { round: round(&rogue), reply });
    }
    assert!((5..=10).contains(&rounds(&rogue).len()), "{:?}", rounds(&rogue));
}

#[test]
fn no_chatter_holds_up_the_end_for_long() {
    fn attempt(round: u32, reply: AttemptReply) -> Vec<u8> {
        ToHost::Attempt { round, reply }.to_bytes()
    }
    let chatter: [fn(u32, u32) -> Vec<u8>; 4] = [
        |_, _| lockstep::ToHost::Leave.to_bytes(),
        |_, _| attempt(99, no_answers()),
        |round, _| attempt(round, AttemptReply::Evidence(Differences::default())),
        // Each attempt is failed just before it would time out.
        |round, second| {
            attempt(if second % 14 == 13 { round } else { 0 }, AttemptReply::Failed("no".into()))
        },
    ];
    for (kind, say) in chatter.into_iter().enumerate() {
        for reports_the_end in [false, true] {
            let (mut rogue, first) = desynced();
            rogue.host.handle_stop(rogue.now);
            rogue.take_from_host();
            for step in (first + 1..=rogue.step).filter(|_| reports_the_end) {
                rogue.send(&ToHost::Checksum { step, checksum: Checksum(0) });
            }
            for second in 0..60 {
                rogue.net.send_encoded(OUTGOING, &say(round(&rogue), second));
                rogue.wait(SECOND);
            }
            assert!(rogue.host.has_ended(), "kind {kind}, {reports_the_end}");
        }
    }
}
