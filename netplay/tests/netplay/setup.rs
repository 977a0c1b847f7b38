//! Setting up a match, and checking how it went. It also exports the names that most tests use.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Game, Pace, Planner, Workers};
pub(crate) use phalanx_engine::{GameCommand, Issuer, Speed};
pub(crate) use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{Client, Host, Identity, Staff};
pub(crate) use phalanx_netplay::{ClientOptions, Condition, Control, Event, Failure, HostOptions};
pub(crate) use phalanx_orchard::{Command, Orchard};
use phalanx_orchard::{Grower, Weather};

pub(crate) use crate::planting::Planters;

pub(crate) type Net = Harness<Orchard>;

/// How many events of this shape a peer has had.
macro_rules! count {
    ($net:expr, $node:expr, $($pattern:tt)+) => {
        $net.log($node).events.iter().filter(|event| matches!(event, $($pattern)+)).count()
    };
}
pub(crate) use count;

/// A value for each event of this shape that a peer has had.
macro_rules! events {
    ($net:expr, $node:expr, $pattern:pat => $value:expr) => {
        Vec::from_iter($net.log($node).events.iter().filter_map(|event| match event {
            $pattern => Some($value),
            _ => None,
        }))
    };
}
pub(crate) use events;

pub(crate) struct Crew;

impl Staff<Orchard> for Crew {
    fn planners(&self) -> Vec<Box<dyn Planner<Orchard>>> {
        vec![Box::new(Weather)]
    }

    fn bot(&self, _: &Frame<Orchard>, seat: u16) -> Option<Box<dyn Planner<Orchard>>> {
        Some(Box::new(Grower(seat)))
    }
}

pub(crate) fn host(seats: u16, options: HostOptions<Orchard>) -> Net {
    seeded(1, seats, options)
}

pub(crate) fn seeded(seed: u64, seats: u16, options: HostOptions<Orchard>) -> Net {
    Harness::new(host_of(phalanx_orchard::start(seats, 7).into(), options), seed)
}

/// A match whose host's own state gets these faults.
pub(crate) fn faulty_host(seats: u16, faults: &[&str], options: HostOptions<Orchard>) -> Net {
    let start = phalanx_orchard::start(seats, 7).into();
    let mut authority = phalanx_orchard::host(start, Workers::inline(), Pace::Inline);
    faults.iter().for_each(|fault| authority.corrupt(fault.parse().unwrap()));
    Harness::new(Host::new(authority, options).unwrap(), 1)
}

pub(crate) fn host_of(save: Save<Orchard>, options: HostOptions<Orchard>) -> Host<Orchard> {
    Host::new(phalanx_orchard::host(save, Workers::inline(), Pace::Inline), options).unwrap()
}

/// A player who can take over as host.
pub(crate) fn heir(name: &str) -> ClientOptions<Orchard> {
    ClientOptions::new(name).staff(Crew)
}

pub(crate) fn identity(number: u8) -> Identity {
    Identity::from_secret(&[number; 32])
}

/// Joins one after another, so that seats and seniority go in this order.
pub(crate) fn join_in_turn(
    net: &mut Net,
    options: ClientOptions<Orchard>,
    link: Conditions,
) -> Node {
    let node = join(net, options, link);
    net.run_until(|net| net.has_ended(node) || !net.log(node).lobby.members.is_empty());
    node
}

pub(crate) fn host_bot() -> HostOptions<Orchard> {
    HostOptions::new().player("Host").bot(|_, seat| Box::new(Grower(seat)))
}

pub(crate) fn bot(name: &str) -> ClientOptions<Orchard> {
    ClientOptions::new(name).bot(|_, seat| Box::new(Grower(seat)))
}

pub(crate) fn join(net: &mut Net, options: ClientOptions<Orchard>, link: Conditions) -> Node {
    net.add(client(net, HOST, options), link)
}

pub(crate) fn client(net: &Net, host: Node, options: ClientOptions<Orchard>) -> Client<Orchard> {
    Client::new(Orchard, Workers::inline(), Pace::Inline, net.address(host), options).unwrap()
}

pub(crate) fn lan() -> Conditions {
    Conditions::new().delay_ms(1)
}

pub(crate) fn lossy() -> Conditions {
    Conditions::new().loss_percent(20).duplicate_percent(5).delay_ms(75).jitter_ms(20).mtu(1200)
}

pub(crate) fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub(crate) fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

pub(crate) fn plant(plot: u16) -> GameCommand {
    GameCommand::play(&Command::Plant(plot))
}

pub(crate) fn run_to(net: &mut Net, node: Node, step: u64) {
    net.run_until(|net| net.step(node) >= step);
}

/// The step of each player's command that the host sealed.
pub(crate) fn player_steps(net: &Net) -> Vec<u64> {
    let turns = net.log(HOST).turns.iter();
    let all = turns.flat_map(|turn| turn.commands.iter().map(|c| (turn.step, c.issuer)));
    all.filter(|(_, issuer)| matches!(issuer, Issuer::Player(_))).map(|(step, _)| step).collect()
}

/// Who the host saw leave, and what was wrong.
pub(crate) fn departures(net: &Net) -> Vec<(&str, Option<&str>)> {
    events!(net, HOST, Event::Left { name, fault, .. } => (name.as_str(), fault.as_deref()))
}

pub(crate) fn name<G: Game>(net: &Harness<G>, node: Node) -> &str {
    let Some(Event::Admitted { name, .. }) = net.log(node).events.first() else {
        panic!("{node:?} did not get in: {:?}", net.outcome(node).failure);
    };
    name
}

/// A peer's seat, as it last heard.
pub(crate) fn seat<G: Game>(net: &Harness<G>, node: Node) -> Option<u16> {
    net.log(node).lobby.member(name(net, node)).unwrap().seat
}

pub(crate) fn refusal(net: &Net, node: Node) -> String {
    match net.outcome(node).failure {
        Some(Failure::Refused(reason)) => reason,
        other => panic!("{node:?} was not refused: {other:?}"),
    }
}

pub(crate) fn rejections<G: Game>(net: &Harness<G>, node: Node) -> Vec<String> {
    events!(net, node, Event::Rejected { reason, .. } => reason.to_string())
}

/// Gives a control, lets a second pass, and returns why it was denied, if it was.
pub(crate) fn ask<G: Game>(net: &mut Harness<G>, node: Node, control: Control) -> Option<String> {
    let before = count!(net, node, Event::Denied { .. });
    net.control(node, control);
    net.run_for(seconds(1));
    events!(net, node, Event::Denied { reason, .. } => reason.to_string()).get(before).cloned()
}

#[track_caller]
pub(crate) fn assert_denied<G: Game>(
    net: &mut Harness<G>,
    node: Node,
    control: Control,
    why: &str,
) {
    let said = ask(net, node, control);
    assert!(said.as_ref().is_some_and(|said| said.contains(why)), "{said:?}");
}

/// Asks a peer for a save.
pub(crate) fn save(net: &mut Net, node: Node) -> Save<Orchard> {
    net.control(node, Control::Save);
    let Some(Event::Saved(save)) = net.log(node).events.last() else { panic!("it gave no save") };
    (**save).clone()
}

/// Whom the watchdog named to a peer, and as what.
pub(crate) fn named(net: &Net, node: Node) -> Vec<(&str, Condition)> {
    events!(net, node, Event::Watchdog { name, condition, .. } => (name.as_str(), *condition))
}

/// Plays to the end, and checks that every peer agreed with the host and ended well on `last`.
#[track_caller]
pub(crate) fn finish_in_agreement(net: &mut Net, last: u64) {
    net.finish();
    assert_agree(net, &net.nodes(), last);
}

/// Checks that these peers agreed with the host on every step, and ended well on `last`.
#[track_caller]
pub(crate) fn assert_agree(net: &Net, nodes: &[Node], last: u64) {
    assert_agree_with(net, HOST, nodes, last);
}

/// The same with any peer that has run all those steps.
#[track_caller]
pub(crate) fn assert_agree_with(net: &Net, witness: Node, nodes: &[Node], last: u64) {
    for &node in nodes {
        let outcome = net.outcome(node);
        assert!(outcome.failure.is_none(), "{node:?}: {:?}", outcome.failure);
        for (step, checksum) in &net.log(node).checksums {
            let expected = net.log(witness).checksums.get(step);
            assert_eq!(Some(checksum), expected, "{node:?} on step {step}");
        }
        assert_eq!((outcome.stats.desyncs, outcome.desynced), (0, false), "{node:?}");
        assert_eq!(outcome.stats.repairs, 0, "{node:?}");
        assert_eq!(outcome.last.unwrap().snapshot.step(), last, "{node:?}");
        assert!(matches!(net.log(node).events.last(), Some(Event::Ended)), "{node:?}");
    }
}
