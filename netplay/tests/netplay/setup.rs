//! Setting up a match, and checking how it went.

use std::time::Duration;

use phalanx_engine::{Authority, GameCommand, Issuer, Pace, Workers};
use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{Client, ClientOptions, Condition, Event, Host, HostOptions};
use phalanx_orchard::{Command, Grower, Orchard};

pub(crate) type Net = Harness<Orchard>;

pub(crate) fn authority(seats: u16) -> Authority<Orchard> {
    phalanx_orchard::host(phalanx_orchard::start(seats, 7).into(), Workers::new(1), Pace::Inline)
}

pub(crate) fn host(seats: u16, options: HostOptions<Orchard>) -> Net {
    Harness::new(Host::new(authority(seats), options).unwrap(), 1)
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
    let client = Client::new(Orchard, Workers::new(1), Pace::Inline, net.address(host), options);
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

/// Whom the watchdog named to a peer, and as what.
pub(crate) fn named(net: &Net, node: Node) -> Vec<(&str, Condition)> {
    let named = net.log(node).events.iter().filter_map(|event| match event {
        Event::Watchdog { name, condition, .. } => Some((name.as_str(), *condition)),
        _ => None,
    });
    named.collect()
}

/// Checks that these peers agreed with the host on every step, and ended well on `last`.
pub(crate) fn assert_agree(net: &Net, nodes: &[Node], last: u64) {
    for &node in nodes {
        for (step, checksum) in &net.log(node).checksums {
            assert_eq!(*checksum, net.log(HOST).checksums[step], "{node:?} on step {step}");
        }
        let outcome = net.outcome(node);
        assert!(outcome.failure.is_none(), "{node:?}: {:?}", outcome.failure);
        assert_eq!((outcome.stats.desyncs, outcome.desynced), (0, false), "{node:?}");
        assert_eq!(outcome.stats.repairs, 0, "{node:?}");
        assert_eq!(outcome.last.unwrap().snapshot.step(), last, "{node:?}");
        assert!(matches!(net.log(node).events.last(), Some(Event::Ended)), "{node:?}");
    }
}
