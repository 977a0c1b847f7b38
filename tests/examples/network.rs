//! Measures matches of the space war on the fake network, in virtual time.
//!
//! ```text
//! cargo run --release -p phalanx-tests --example network [CASE...]
//! ```

use std::time::Duration;

use phalanx_engine::{Authority, GameCommand, Pace, Workers};
use phalanx_factions::{Bot, base_game};
use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
use phalanx_sim::SpaceWar;
use phalanx_tests::{Crew, Lockstep, Subject, lan};

const FRONTS: &str = include_str!("../scenarios/fronts.toml");
const DUEL: &str = include_str!("../scenarios/duel.toml");
const SEEDS: u64 = 10;
const SECOND: Duration = Duration::from_secs(1);

fn main() {
    let cases: [(&str, fn()); 7] = [
        ("loss", || [20, 5].into_iter().for_each(bad_link)),
        ("joining", || [50, 3000].into_iter().for_each(joining)),
        ("host", || [0, 20].into_iter().for_each(host_loss)),
        ("link", dead_link),
        ("drift", drift),
        ("slow", slow_peer),
        ("crowd", crowd),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names = cases.map(|case| case.0);
    assert!(wanted.iter().all(|it| names.contains(&it.as_str())), "the cases are {names:?}");
    cases
        .iter()
        .filter(|case| wanted.is_empty() || wanted.iter().any(|it| it == case.0))
        .for_each(|case| case.1());
}

/// A round trip of 150 ms, with up to 20 ms more each way.
fn far(loss: u32) -> Conditions {
    Conditions::new().loss_percent(loss).delay_ms(75).jitter_ms(20)
}

/// A bot that hosts, and two that join it by `link`.
fn three_bots(seed: u64, steps: u64, link: Conditions) -> (Lockstep<SpaceWar>, [Node; 2]) {
    let subject = Subject { seed, steps, ..Subject::busy() };
    let options = HostOptions::new().player("host").bot(|_, seat| Box::new(Bot::new(seat)));
    let mut game = Lockstep::host(&subject, options.wait(2));
    let clients = ["Ada", "Bram"].map(|name| game.join(Crew::of(&subject).heir(name), link));
    (game, clients)
}

fn bad_link(loss: u32) {
    let (steps, mut stalled_ms, mut p99) = (3000, 0, 0);
    for seed in 0..SEEDS {
        let (mut game, clients) = three_bots(seed, steps, far(loss));
        // A bot alone gives too few commands for a tail.
        while !game.net.has_ended(HOST) {
            game.net.run_for(Duration::from_millis(237));
            clients.iter().for_each(|&client| game.net.issue(client, GameCommand::Resume));
        }
        game.finish_in_agreement();
        for stats in clients.map(|client| game.net.stats(client)) {
            stalled_ms = stalled_ms.max(stats.stalled_ms);
            p99 = p99.max(stats.command_delay_ms.expect("it gave commands").p99);
        }
    }
    let share = stalled_ms as f64 / steps as f64;
    println!("{loss}% loss: no desync; at worst {share:.2}% stalled, and a p99 delay of {p99} ms");
}

fn joining(age: u64) {
    let (subject, workers) = (Subject::scenario(base_game(), FRONTS, 0), Workers::new(0));
    let mut host = Authority::new(base_game(), subject.start(), workers.clone(), Pace::Inline);
    (0..age).for_each(|_| drop(host.advance().expect("the step runs")));
    let host = Authority::new(base_game(), host.save(), workers.clone(), Pace::Inline);
    let host = Host::new(host, HostOptions::new().player("host").wait(1));
    let mut net = Harness::new(host.expect("the options are sound"), age);
    let join = |net: &mut Harness<_>, name: &str| {
        let (options, host) = (ClientOptions::new(name), net.address(HOST));
        let client = Client::new(base_game(), workers.clone(), Pace::Inline, host, options);
        let link = Conditions::new().bytes_per_second(2_500_000).loss_percent(1).delay_ms(25);
        net.add(client.expect("the options are sound"), link)
    };
    let early = join(&mut net, "Ada");
    net.run_until(|net| net.step(early) > age + 20);
    let (began, late) = (net.now(), join(&mut net, "Bram"));
    net.run_until(|net| net.step(late) >= net.step(early));
    let ships = net.log(late).snapshot.as_ref().map_or(0, |it| it.world().ship_count());
    let (took, bytes, other) = (net.now() - began, net.stats(late).bytes_in, net.stats(early));
    println!(
        "joining {ships} ships after {age} steps: {took:.2?} for {bytes} bytes; another client \
         stalled {} ms, with {} ms at most between steps",
        other.stalled_ms, other.longest_gap_ms
    );
}

fn host_loss(loss: u32) {
    let gaps = (0..SEEDS).map(|seed| {
        let (mut game, clients) = three_bots(seed, 300, far(loss));
        game.run_to(HOST, 100 + seed);
        game.net.kill(HOST);
        game.net.finish();
        let [ada, bram] = clients.map(|client| game.net.log(client).checksums[&300]);
        assert_eq!(ada, bram);
        clients.map(|client| game.net.stats(client).longest_gap_ms)
    });
    let longest = gaps.flatten().max().unwrap_or(0);
    println!("the host killed, at {loss}% loss: one checksum, after {longest} ms at most");
}

fn dead_link() {
    let (mut game, [ada, bram]) = three_bots(1, 600, far(20));
    game.run_to(HOST, 50);
    game.net.change_port(bram, false);
    game.net.set(ada, lan().cut());
    game.net.run_for(20 * SECOND);
    game.net.set(ada, far(20));
    let mended = game.net.now();
    game.net.run_until(|net| net.step(ada) + 5 >= net.step(HOST));
    let (took, gap) = (game.net.now() - mended, game.net.stats(bram).longest_gap_ms);
    game.finish_in_agreement();
    println!("a link dead for 20 s: in step {took:.2?} later; a new port: a gap of {gap} ms");
}

fn drift() {
    // It has no victory rule, so it lasts the hour.
    let mut game =
        Lockstep::host(&Subject::scenario(base_game(), DUEL, 36_100), HostOptions::new().wait(2));
    let clients = ["Ada", "Bram"].map(|name| game.join(ClientOptions::new(name), far(5)));
    game.net.set_drift(clients[0], 10_000);
    game.net.set_drift(clients[1], -10_000);
    for minute in 1..=60 {
        game.net.run_for(60 * SECOND);
        if [1, 30, 60].contains(&minute) {
            let lag = clients.map(|client| game.net.step(HOST) - game.net.step(client));
            let stats = clients.map(|client| game.net.stats(client));
            let (buffer, stalled) =
                (stats.each_ref().map(|it| it.buffer_ms), stats.map(|it| it.stalled_ms));
            println!(
                "clocks 1% fast and slow, minute {minute}: {lag:?} steps behind, buffers of \
                 {buffer:?} ms, stalled {stalled:?} ms"
            );
        }
    }
    game.finish_in_agreement();
}

fn slow_peer() {
    let (mut game, [ada, bram]) = three_bots(1, 3000, far(0));
    game.net.set_step_time(bram, Duration::from_millis(400));
    game.net.finish();
    let [host, other, slow] = [HOST, ada, bram].map(|node| game.net.stats(node));
    println!(
        "a peer at quarter speed: it skips {} steps of 3000; the host and another client have \
         {} and {} ms at most between steps, and that client stalls {} ms",
        slow.steps_skipped, host.longest_gap_ms, other.longest_gap_ms, other.stalled_ms
    );
}

fn crowd() {
    let seat = |n| format!("[[faction]]\nname = 'seat {n}'\nkind = 'player'\n");
    let fleet = |n| {
        let at = [n % 8 * 300 - 1050, n / 8 * 300 - 450];
        format!("[[planet.fleet]]\nfaction = 'seat {n}'\nship = 'dart'\ncount = 20\nat = {at:?}\n")
    };
    let (seats, fleets): (String, String) = (0..32_i32).map(|n| (seat(n), fleet(n))).unzip();
    let text = format!("{seats}[[planet]]\nname = 'Arena'\n{fleets}");
    let subject = Subject::with_props(base_game(), &text, 600);
    let mut game = Lockstep::host(&subject, HostOptions::new().wait(64));
    for n in 0..32 {
        game.join(Crew::of(&subject).heir(&format!("player {n}")), far(5));
        game.join(ClientOptions::new(format!("watcher {n}")).spectate(), far(5));
    }
    game.finish_in_agreement();
    let rate = game.net.stats(HOST).bytes_out / game.net.now().as_secs();
    println!("32 players and 32 spectators: 600 steps with no desync; the host sends {rate} B/s");
}
