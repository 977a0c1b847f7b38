//! Real sockets, all on loopback.

use std::net::UdpSocket;

use phalanx_engine::{HostRng, Pace, SimThread, Workers};
use phalanx_netplay::transport::{Kind, Socket, resolve};
use phalanx_netplay::{Client, Host, Outcome, Peer, live};

use crate::setup::*;

type Running = SimThread<Orchard, Outcome<Orchard>>;

fn spawn(peer: impl Into<Peer<Orchard>> + Send + 'static, socket: Socket) -> Running {
    let transport = socket.start(Kind::Quic).unwrap();
    SimThread::spawn(|link| live(peer, transport, link, || None, |_| {}))
}

fn spawn_host(transport: Socket, clients: usize) -> Running {
    let options = host_bot().wait(clients).steps(200).speed(Speed::from_percent(1000).unwrap());
    let frame = phalanx_orchard::start(3, 7);
    let authority = phalanx_orchard::host(frame.into(), Workers::new(1), Pace::Threads);
    spawn(Host::new(authority, options).unwrap(), transport)
}

fn spawn_client(address: &str, options: ClientOptions<Orchard>) -> Running {
    let host = resolve(address).unwrap();
    let socket = Socket::toward(&host).unwrap();
    spawn(Client::new(Orchard, Workers::new(1), Pace::Threads, host, options).unwrap(), socket)
}

fn assert_one_checksum(peers: impl IntoIterator<Item = Running>) {
    let mut checksums = Vec::new();
    for outcome in peers.into_iter().map(Running::join) {
        assert!(outcome.failure.is_none(), "{:?}", outcome.failure);
        let last = outcome.last.unwrap();
        assert_eq!((last.snapshot.step(), outcome.stats.desyncs), (200, 0));
        checksums.push(last.checksum);
    }
    checksums.dedup();
    assert_eq!(checksums.len(), 1);
}

#[test]
fn three_peers_agree_while_junk_hits_the_hosts_port() {
    let transport = Socket::listen("127.0.0.1:0").unwrap();
    let address = transport.local_addr();
    let host = spawn_host(transport, 2);
    let ada = spawn_client(&address.to_string(), bot("Ada"));
    let bob = spawn_client(&address.to_string(), bot("Bob"));
    let (socket, mut rng) = (UdpSocket::bind("127.0.0.1:0").unwrap(), HostRng::from_seed(1));
    while host.published().is_none_or(|[_, last]| last.step() < 100) && !ada.is_finished() {
        let junk: Vec<_> = (0..rng.below(1400)).map(|_| rng.next_u32() as u8).collect();
        socket.send_to(&junk, address).unwrap();
        std::thread::sleep(seconds(1) / 1000);
    }
    assert_one_checksum([ada, bob, host]);
}

#[test]
fn a_client_may_start_before_its_host() {
    let placeholder = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = placeholder.local_addr().unwrap().to_string();
    let ada = spawn_client(&address, bot("Ada"));
    placeholder.set_read_timeout(Some(seconds(30))).unwrap();
    placeholder.recv(&mut [0; 2048]).expect("the client calls");
    drop(placeholder);
    assert_one_checksum([ada, spawn_host(Socket::listen(&address).unwrap(), 1)]);
}

#[test]
fn a_port_that_never_answers_is_unreachable() {
    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = deaf.local_addr().unwrap().to_string();
    let outcome = spawn_client(&address, bot("Ada").timeout(seconds(1) / 10)).join();
    assert!(matches!(outcome.failure, Some(Failure::Unreachable(_))));
}
