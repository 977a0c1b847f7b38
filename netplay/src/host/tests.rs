//! Tests of the host against messages that no real [`Client`](crate::Client) sends.

use phalanx_engine::{Checksum, Issuer, MAX_COMMAND_BYTES, codec};
use phalanx_orchard::Command;
use phalanx_transport::{Input, Output};

use super::rogue::{self, INCOMING, OUTGOING, Rogue, SECOND, join_request};
use super::*;
use crate::connection::channel::Channel;
use crate::connection::handshake::{FromCallee, FromCaller};
use crate::connection::message::MAX_HANDSHAKE_BYTES;
use crate::connection::{Compatibility, MAX_TO_CLIENT_BYTES, MAX_TO_HOST_BYTES, Message};
use crate::lockstep::ToHost;
use crate::message::ToClient;
use crate::migration::Claim;

use crate::shared::Term;
use crate::{Control, lobby, repair};

impl Rogue {
    /// Sends a first message with no handshake, and returns the reason that it is turned away.
    fn send_without_handshake(message: &[u8]) -> String {
        let (mut rogue, stats) = (Self::connect(), &mut Stats::default());
        let mut channel = Channel::new(rogue.now, MAX_TO_CLIENT_BYTES);
        channel.send_encoded(message);
        for datagram in channel.poll_datagrams(rogue.now, stats) {
            rogue.host.handle_input(rogue.now, Input::Datagram(INCOMING, datagram));
        }
        while let Some(output) = rogue.host.poll_output(rogue.now) {
            match output {
                Output::Datagram(_, bytes) => {
                    channel.handle_datagram(rogue.now, &bytes, stats);
                }
                Output::Close(_, reason) => return reason,
                _ => {}
            }
        }
        let Ok(Some(FromCallee::Refused(reason))) = channel.poll_message() else {
            panic!("it got in")
        };
        reason
    }

    fn commands_in_turns(&self) -> usize {
        let is_own = |issuer| matches!(issuer, Issuer::Player(_));
        let count = |heard: &ToClient| match heard {
            ToClient::Lockstep(lockstep::ToClient::Turn { turn, .. }) => {
                turn.commands.iter().filter(|it| is_own(it.issuer)).count()
            }
            _ => 0,
        };
        self.heard.iter().map(count).sum()
    }

    fn rejections(&self, naming: &str) -> usize {
        let names = |heard: &&ToClient| match heard {
            ToClient::Lockstep(lockstep::ToClient::Rejected { reason, .. })
            | ToClient::Lobby(lobby::ToClient::Denied(reason)) => {
                reason.to_string().contains(naming)
            }
            _ => false,
        };
        self.heard.iter().filter(names).count()
    }
}

fn plant(seq: u64, step: u64) -> ToHost {
    ToHost::Command { seq, step, command: GameCommand::play(&Command::Plant(0)) }
}

#[test]
fn a_refusal_names_what_differs() {
    let refusal = |name: &str, change: fn(&mut Compatibility)| {
        let mut rogue = Rogue::connect();
        change(&mut rogue.net.credentials.compatibility);
        rogue.call(&join_request(name));
        rogue.closed.unwrap()
    };
    let hello = FromCaller::Hello { protocol: 99, introduction: Vec::new() };
    let other_protocol = Rogue::send_without_handshake(&codec::encode(&hello));
    let extra_kind = refusal("R", |it| it.content.push(("kind moles".into(), Checksum(1))));
    for (said, named) in [
        (other_protocol, "protocol version 2 and the client 99"),
        (refusal("R", |it| it.game = "chess\n".into()), r"plays orchard and the client chess\n"),
        (refusal("R", |it| it.rules = 7), "rules version 1 and the client 7"),
        (refusal("R", |it| it.content[0].1.0 ^= 1), "the layout of state differs"),
        (refusal("R", |it| drop(it.content.pop())), "only the host has the layout of commands"),
        (extra_kind, "only the client has the kind moles"),
        (refusal("\x1b[2J", |_| {}), "control characters"),
    ] {
        assert!(said.contains(named), "{said}");
    }
}

#[test]
fn a_proof_for_another_link_is_no_proof() {
    let mut rogue = Rogue::connect();
    rogue.net.call(&[], None, join_request("Rogue").to_bytes());
    let mut relayed = rogue::contact();
    relayed.binding[0] ^= 1;
    rogue.net.handle_input(Input::Connected(OUTGOING, relayed));
    rogue.wait(SECOND);
    assert!(rogue.closed.unwrap().contains("could not prove who it is"));
}

#[test]
fn a_repeated_sequence_number_does_nothing() {
    let mut rogue = Rogue::join();
    [2, 2, 1, 0].into_iter().for_each(|seq| rogue.say(&plant(seq, 0)));
    assert_eq!(rogue.commands_in_turns(), 1);
}

#[test]
fn numbers_and_sizes_past_the_limits_are_refused_or_clamped() {
    let mut rogue = Rogue::join();
    rogue.say(&plant(u64::MAX, 0));
    let command = GameCommand::Play(vec![0; MAX_COMMAND_BYTES + 1]);
    rogue.say(&ToHost::Command { seq: 1, step: 0, command });
    rogue.say(&plant(2, u64::MAX));
    rogue.wait(SECOND);
    assert_eq!((rogue.rejections("past the limit"), rogue.commands_in_turns()), (2, 1));
    assert_eq!(rogue.closed, None);
}

#[test]
fn a_flood_of_commands_or_of_chat_is_cut_down_to_its_rate() {
    let mut rogue = Rogue::join();
    for seq in 1..=10_000 {
        rogue.send(&ToHost::Command { seq, step: 0, command: GameCommand::Resume });
        rogue.send(&Control::Chat("spam".into()));
        if seq % 20 == 0 {
            rogue.wait(POLL_PERIOD);
        }
    }
    let flooded = rogue.now;
    rogue.wait(5 * SECOND);
    let seconds = flooded.as_secs() as usize;
    let run = rogue.commands_in_turns();
    assert!((2500..=1024 + 500 * seconds).contains(&run), "{run}");
    let said = rogue.events.iter().filter(|event| matches!(event, Event::Chat { .. })).count();
    assert!((20..=20 + 4 * seconds).contains(&said), "{said}");
    assert_eq!(rogue.rejections("too fast"), 20_000 - run - said);
}

#[test]
fn a_peer_that_breaks_the_protocol_is_dropped() {
    let report = |step| repair::ToHost::Checksum { step, checksum: Checksum(0) }.to_bytes();
    for (message, reason) in [
        (vec![0; MAX_TO_HOST_BYTES + 1], "past the limit"),
        (vec![200, 1, 2], "malformed"),
        (codec::encode(&FromCaller::Hello { protocol: 1, introduction: Vec::new() }), "malformed"),
        (report(u64::MAX), "out of order"),
        (report(9), "out of order"),
    ] {
        let mut rogue = Rogue::join();
        rogue.load();
        rogue.net.send_encoded(OUTGOING, &message);
        rogue.wait(SECOND);
        rogue.assert_dropped(reason);
    }
}

#[test]
fn a_link_must_say_hello_first_briefly_and_soon() {
    assert!(Rogue::send_without_handshake(&plant(1, 0).to_bytes()).contains("unexpected message"));
    let oversized = vec![0; MAX_HANDSHAKE_BYTES + 1];
    assert!(Rogue::send_without_handshake(&oversized).contains("past the limit"));
    let mut rogue = Rogue::connect();
    rogue.wait(11 * SECOND);
    rogue.assert_dropped("did not say hello");
}

#[test]
fn a_stranger_cannot_make_the_host_step_down() {
    let mut rogue = Rogue::connect();
    let (term, name) = (Term { epoch: 9, ..Term::default() }, "Rogue".into());
    let claim = Claim { term, member: None, name, is_in_doubt: false, is_isolated: false };
    rogue.call(&claim);
    rogue.assert_dropped("not in that match");
}

#[test]
fn a_peer_that_never_reports_cannot_hold_up_the_end() {
    let mut rogue = Rogue::join();
    rogue.host.handle_stop(rogue.now);
    rogue.wait(21 * SECOND);
    assert!(rogue.host.has_ended() && rogue.closed.unwrap().contains("reported nothing"));
}

#[test]
fn a_turn_goes_out_before_the_host_runs_it() {
    let mut rogue = Rogue::join();
    rogue.host.handle_control(rogue.now, Control::Save);
    rogue.take_from_host();
    let step = rogue.step;
    rogue.now += Duration::from_millis(50);
    rogue.host.handle_time(rogue.now);
    rogue.take_from_host();
    assert!(
        matches!(rogue.heard.last(), Some(ToClient::Lockstep(lockstep::ToClient::Turn { turn, .. })) if turn.step == step + 1)
    );
    assert_eq!(rogue.step, step);
}
