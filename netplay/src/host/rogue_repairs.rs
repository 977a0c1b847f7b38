//! The host against a client that talks nonsense about repairs.

use phalanx_engine::repair::{Answers, Differences};
use phalanx_engine::{Checksum, codec};

use super::tests::Rogue;
use crate::message::{Mending, ToClient, ToHost};
use crate::{Event, Peer};

/// A client that has loaded the match, and then reported a wrong first step.
fn desynced() -> Rogue {
    let mut rogue = Rogue::join();
    let ToClient::Welcome(welcome) = rogue.heard[0] else { panic!("it is not welcome") };
    rogue.say(&ToHost::Report { step: 0, checksum: welcome.checksum });
    rogue.say(&ToHost::Report { step: 1, checksum: Checksum(0) });
    assert_eq!(round(&rogue), 1);
    rogue
}

fn round(rogue: &Rogue) -> u32 {
    rogue.heard.iter().filter(|heard| matches!(heard, ToClient::Pin(_))).count() as u32
}

fn no_answers() -> Mending {
    Mending::Answers(codec::decode::<Answers>(&[0]).unwrap())
}

#[test]
fn answers_to_nothing_and_a_patch_that_was_never_sent_get_it_dropped() {
    for (round, news, reason) in [(1, no_answers(), "not asked"), (9, Mending::Patched, "too late")]
    {
        let mut rogue = desynced();
        rogue.say(&ToHost::Mending { round, news });
        rogue.assert_dropped(reason);
    }
}

#[test]
fn a_client_that_sends_no_evidence_still_leaves_a_report() {
    let mut rogue = desynced();
    rogue.say(&ToHost::Mending { round: 1, news: Mending::Patched });
    let mut events = std::iter::from_fn(|| rogue.host.poll_event());
    assert!(events.any(|event| matches!(event, Event::Report(_))));
}

#[test]
fn one_that_fails_every_repair_is_backed_off() {
    let mut rogue = desynced();
    for _ in 0..60 {
        rogue.say(&ToHost::Mending { round: round(&rogue), news: Mending::Failed("no".into()) });
    }
    assert!((5..=10).contains(&round(&rogue)), "{} attempts", round(&rogue));
}

#[test]
fn no_chatter_holds_up_the_end_for_long() {
    let chatter: [fn(u32, u32) -> ToHost; 4] = [
        |_, _| ToHost::Leave,
        |_, _| ToHost::Mending { round: 99, news: no_answers() },
        |round, _| ToHost::Mending { round, news: Mending::Evidence(Differences::default()) },
        // Each attempt is failed just before it would time out.
        |round, second| {
            let round = if second % 14 == 13 { round } else { 0 };
            ToHost::Mending { round, news: Mending::Failed("no".into()) }
        },
    ];
    for (kind, say) in chatter.into_iter().enumerate() {
        for reports_the_end in [false, true] {
            let mut rogue = desynced();
            rogue.host.handle_stop(rogue.now);
            let last = rogue.host.authority.simulation().snapshot().step();
            for step in (2..=last).filter(|_| reports_the_end) {
                rogue.channel.send(&ToHost::Report { step, checksum: Checksum(0) });
            }
            (0..60).for_each(|second| rogue.say(&say(round(&rogue), second)));
            assert!(rogue.host.has_ended(), "kind {kind}, {reports_the_end}");
        }
    }
}
