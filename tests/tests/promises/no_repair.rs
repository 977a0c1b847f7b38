//! With repairs off at either end, no kind of fault heals by itself, and both ends still get a
//! report of what differed.

use phalanx_engine::files::Note;
use phalanx_engine::{Corruption, Workers};
use phalanx_factions::base_game;
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, Event, HostOptions};
use phalanx_sim::{CORRUPTIONS, SpaceWar};
use phalanx_tests::{CLASH, Lockstep, Subject, lan};

/// Gives each kind a spectator of its own, so that all are tried in one match.
fn assert_faults_last(subject: &Subject<SpaceWar>, kinds: &[&str], on_host: bool) {
    // The first step, from 50 on, with a shot to alter if one is wanted.
    let mut probe = subject.host(subject.start(), Workers::new(1), phalanx_engine::Pace::Inline);
    let step = (1..subject.steps - 200).find(|&step| {
        let stepped = probe.advance().unwrap();
        let has_shots = stepped.snapshot.world().planets().any(|planet| planet.shots().len() > 3);
        step >= 50 && (has_shots || !kinds.contains(&"shot"))
    });
    let step = step.expect("there is a fight");
    let options = HostOptions::new().wait(kinds.len());
    let mut game = Lockstep::host(subject, if on_host { options.no_repair() } else { options });
    game.net.watch(|_, _| {});
    let mut join = |what: &&str| {
        let fault = format!("{what}@{step}").parse().unwrap();
        let options = ClientOptions::new(*what).spectate().corrupt(fault);
        game.join(if on_host { options } else { options.no_repair() }, lan())
    };
    let clients: Vec<_> = kinds.iter().map(&mut join).collect();
    game.net.finish();
    let (net, host) = (&game.net, game.net.outcome(HOST));
    assert!(host.desynced && host.stats.repairs == 0);
    let expected = host.last.unwrap().checksum;
    for (what, client) in kinds.iter().zip(clients) {
        let outcome = net.outcome(client);
        assert!(outcome.desynced && outcome.failure.is_none(), "{what} healed by itself");
        assert_ne!(outcome.last.unwrap().checksum, expected, "{what}");
        for node in [HOST, client] {
            let mut notes = net.log(node).events.iter().flat_map(|event| match event {
                Event::Report(report) => &report.notes[..],
                _ => &[],
            });
            let is_its_report = |note: &Note| {
                matches!(note, Note::Desync(it) if it.client.name == *what
                    && it.first_step == step
                    && !it.differences.first.is_empty())
            };
            assert!(notes.any(is_its_report), "{what} has no report on {node:?}");
        }
    }
}

#[test]
fn in_the_busy_match_with_the_hosts_repairs_off() {
    let kinds = [CORRUPTIONS, &[Corruption::KEY_COUNTER]].concat();
    assert_faults_last(&Subject { steps: 600, ..Subject::busy() }, &kinds, true);
}

#[test]
fn in_skirmish_with_the_hosts_repairs_off() {
    // When its first shot is fired is a matter of balance.
    let mut kinds = [CORRUPTIONS, &[Corruption::KEY_COUNTER]].concat();
    kinds.retain(|&kind| kind != "shot");
    assert_faults_last(&Subject { steps: 600, ..Subject::skirmish() }, &kinds, true);
}

#[test]
fn in_clash_with_the_clients_repairs_off() {
    // It has one planet, and no faction with data.
    let kinds = ["ship", "missing-ship", "extra-ship", "shot", "planet-owner", "key-counter"];
    assert_faults_last(&Subject::scenario(base_game(), CLASH, 350), &kinds, false);
}
