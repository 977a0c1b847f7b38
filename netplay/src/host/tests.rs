//! The host against a client that says what no [`Client`](crate::Client) would.

use phalanx_engine::files::Build;
use phalanx_engine::{Checksum, MAX_COMMAND_BYTES, Pace, Workers, codec};
use phalanx_orchard::{Command, Orchard};

use super::*;
use crate::ClientOptions;
use crate::PROTOCOL_VERSION;
use crate::channel::Channel;
use crate::message::{Introduction, MAX_TO_CLIENT_BYTES, ToClient, ToHost};

const LINK: LinkId = LinkId(0);

pub(super) struct Rogue {
    pub(super) host: Host<Orchard>,
    pub(super) channel: Channel,
    pub(super) now: Duration,
    pub(super) heard: Vec<ToClient>,
    closed: Option<String>,
}

impl Rogue {
    fn connect() -> Self {
        let frame = phalanx_orchard::start(2, 1);
        let authority = Authority::new(Orchard, frame.into(), Workers::new(1), Pace::Inline);
        let mut host = Host::new(authority, HostOptions::new()).unwrap();
        let now = Duration::ZERO;
        host.handle_input(now, Input::Connected(LINK));
        let channel = Channel::new(now, MAX_TO_CLIENT_BYTES);
        Self { host, channel, now, heard: Vec::new(), closed: None }
    }

    pub(super) fn join() -> Self {
        let mut rogue = Self::connect();
        rogue.say(&hello("Rogue"));
        rogue
    }

    /// Sends a message, and lets a second pass.
    pub(super) fn say(&mut self, message: &impl serde::Serialize) {
        self.channel.send(message);
        self.wait(1);
    }

    fn wait(&mut self, seconds: u32) {
        let stats = &mut Stats::default();
        for _ in 0..100 * seconds {
            self.now += POLL_PERIOD;
            for datagram in self.channel.poll_datagrams(self.now, stats) {
                self.host.handle_input(self.now, Input::Datagram(LINK, datagram));
            }
            self.host.handle_time(self.now);
            while let Some(output) = self.host.poll_output(self.now) {
                match output {
                    Output::Datagram(_, bytes) => {
                        self.channel.handle_datagram(self.now, &bytes, stats);
                    }
                    Output::Close(_, reason) => self.closed = Some(reason),
                    Output::Parcel(..) => {}
                }
                self.heard.extend(std::iter::from_fn(|| self.channel.poll_message().unwrap()));
            }
        }
    }

    fn commands_in_turns(&self) -> usize {
        let own = |turn: &Turn| {
            turn.commands.iter().filter(|c| matches!(c.issuer, Issuer::Player(_))).count()
        };
        self.heard
            .iter()
            .map(|heard| if let ToClient::Turn(turn) = heard { own(turn) } else { 0 })
            .sum()
    }

    /// Checks that the link is closed for this reason, and that the match goes on without it.
    pub(super) fn assert_dropped(&mut self, reason: &str) {
        assert!(
            self.closed.as_ref().is_some_and(|said| said.contains(reason)),
            "{:?}",
            self.closed
        );
        let before = self.host.authority.simulation().snapshot().step();
        self.wait(1);
        let after = self.host.authority.simulation().snapshot();
        assert_eq!((after.step(), after.players().len()), (before + 20, 0));
    }
}

fn plant(seq: u64, step: u64) -> ToHost {
    ToHost::Command { seq, step, command: GameCommand::play(&Command::Plant(0)) }
}

fn build() -> Build {
    Build::current(1, Vec::new())
}

fn hello(name: &str) -> ToHost {
    ToHost::hello(&ClientOptions::<Orchard>::new(name), build())
}

#[test]
fn a_refusal_names_what_differs() {
    let name = "Rogue";
    for (protocol, game, rules, name, named) in [
        (99, "orchard", 1, name, "protocol version 1 and the client 99"),
        (PROTOCOL_VERSION, "chess\n", 1, name, r"plays orchard and the client chess\n"),
        (PROTOCOL_VERSION, "orchard", 7, name, "rules version 1 and the client 7"),
        (PROTOCOL_VERSION, "orchard", 1, "\x1b[2J", "control characters"),
    ] {
        let hello = Introduction {
            game: game.into(),
            rules,
            name: name.into(),
            spectate: false,
            repair: true,
            build: build(),
        };
        let mut rogue = Rogue::connect();
        rogue.say(&ToHost::Hello { protocol, introduction: codec::encode(&hello) });
        let heard = &rogue.heard[..];
        assert!(matches!(heard, [ToClient::Refused(why)] if why.contains(named)), "{heard:?}");
        assert!(rogue.closed.is_some());
    }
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
    let rejected = rogue.heard.iter().filter(|heard| matches!(heard, ToClient::Rejected(_)));
    assert_eq!((rejected.count(), rogue.commands_in_turns(), rogue.closed), (2, 1, None));
}

#[test]
fn a_peer_that_breaks_the_protocol_is_dropped() {
    let report = |step| codec::encode(&ToHost::Report { step, checksum: Checksum(0) });
    for (message, reason) in [
        (vec![0; 2 * MAX_COMMAND_BYTES], "past the limit"),
        (vec![200, 1, 2], "malformed"),
        (codec::encode(&hello("Again")), "out of turn"),
        (report(u64::MAX), "out of turn"),
        (report(5), "out of turn"),
    ] {
        let mut rogue = Rogue::join();
        rogue.channel.send_encoded(&message);
        rogue.wait(1);
        rogue.assert_dropped(reason);
    }
}

#[test]
fn a_link_must_say_hello_first_and_soon() {
    let mut rogue = Rogue::connect();
    rogue.say(&plant(1, 0));
    rogue.assert_dropped("out of turn");
    let mut rogue = Rogue::connect();
    rogue.wait(11);
    rogue.assert_dropped("did not say hello");
}

#[test]
fn a_peer_that_never_reports_cannot_hold_up_the_end() {
    let mut rogue = Rogue::join();
    rogue.host.handle_stop(rogue.now);
    rogue.wait(16);
    assert!(rogue.host.has_ended() && rogue.closed.unwrap().contains("reported nothing"));
}

#[test]
fn a_turn_goes_out_before_the_host_runs_it() {
    let mut rogue = Rogue::join();
    rogue.wait(1);
    let now = rogue.now + Duration::from_millis(50);
    rogue.host.run_sealed(now);
    let step = rogue.host.authority.simulation().snapshot().step();
    rogue.host.handle_time(now + Duration::from_millis(50));
    while let Some(Output::Datagram(_, datagram)) = rogue.host.poll_output(now) {
        rogue.channel.handle_datagram(now, &datagram, &mut Stats::default());
    }
    let heard = rogue.channel.poll_message();
    assert!(matches!(heard, Ok(Some(ToClient::Turn(turn))) if turn.step == step + 1));
    assert_eq!(rogue.host.authority.simulation().snapshot().step(), step);
}
