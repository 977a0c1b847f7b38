//! Setting up a match, and checking how it went.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Authority, Frame, Game, GameCommand, Issuer, Pace, Planner, Workers};
use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{
    Client, ClientOptions, Condition, Control, Event, Failure, Host, HostOptions, Identity, Staff,
};
use phalanx_orchard::{Command, Grower, Orchard, Weather};

pub(crate) type Net = Harness<Orchard>;

/// How many events of this shape a peer has had.
macro_rules! count {
    ($net:expr, $node:expr, $($pattern:tt)+) => {
        $net.log($node).events.iter().filter(|event| matches!(event, $($pattern)+)).count()
    };
}
pub(crate) use count;

pub(crate) struct Crew;

impl Staff<Orchard> for Crew {
    fn planners(&self) -> Vec<Box<dyn Planner<Orchard>>> {
        vec![Box::new(Weather)]
    }

    fn bot(&self, _: &Frame<Orchard>, seat: u16) -> Option<Box<dyn Planner<Orchard>>> {
        Some(Box::new(Grower(seat)))
    }
}

pub(crate) fn authority(seats: u16) -> Authority<Orchard> {
    phalanx_orchard::host(phalanx_orchard::start(seats, 7).into(), Workers::inline(), Pace::Inline)
}

pub(crate) fn host(seats: u16, options: HostOptions<Orchard>) -> Net {
    seeded(1, seats, options)
}

pub(crate) fn seeded(seed: u64, seats: u16, options: HostOptions<Orchard>) -> Net {
    Harness::new(Host::new(authority(seats), options).unwrap(), seed)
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
    join_at(net, HOST, options, link)
}

pub(crate) fn join_at(
    net: &mut Net,
    host: Node,
    options: ClientOptions<Orchard>,
    link: Conditions,
) -> Node {
    let client = Client::new(Orchard, Workers::inline(), Pace::Inline, net.address(host), options);
    net.add(client.unwrap(), link)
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
    let left = net.log(HOST).events.iter().filter_map(|event| match event {
        Event::Left { name, fault, .. } => Some((name.as_str(), fault.as_deref())),
        _ => None,
    });
    left.collect()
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
    let reasons = net.log(node).events.iter().filter_map(|event| match event {
        Event::Rejected { reason, .. } => Some(reason.to_string()),
        _ => None,
    });
    reasons.collect()
}

/// Gives a control, lets a second pass, and returns why it was denied, if it was.
pub(crate) fn ask<G: Game>(net: &mut Harness<G>, node: Node, control: Control) -> Option<String> {
    let before = net.log(node).events.len();
    net.control(node, control);
    net.run_for(seconds(1));
    net.log(node).events[before..].iter().find_map(|event| match event {
        Event::Denied { reason, .. } => Some(reason.to_string()),
        _ => None,
    })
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
    let named = net.log(node).events.iter().filter_map(|event| match event {
        Event::Watchdog { name, condition, .. } => Some((name.as_str(), *condition)),
        _ => None,
    });
    named.collect()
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
            assert_eq!(
                Some(checksum),
                net.log(witness).checksums.get(step),
                "{node:?} on step {step}"
            );
        }
        assert_eq!((outcome.stats.desyncs, outcome.desynced), (0, false), "{node:?}");
        assert_eq!(outcome.stats.repairs, 0, "{node:?}");
        assert_eq!(outcome.last.unwrap().snapshot.step(), last, "{node:?}");
        assert!(matches!(net.log(node).events.last(), Some(Event::Ended)), "{node:?}");
    }
}
