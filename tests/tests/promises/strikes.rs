//! A strike hits whom its player saw under the aim, however far away the host is.

use std::cell::RefCell;
use std::rc::Rc;

use phalanx_engine::files::{Recorder, Replay};
use phalanx_engine::math::Vec2;
use phalanx_engine::{GameCommand, Issuer, Pace, Workers};
use phalanx_factions::base_game;
use phalanx_netplay::fake::{Conditions, HOST, Harness};
use phalanx_netplay::{Client, ClientOptions, Event, Host, HostOptions};
use phalanx_sim::{Action, Command, Selection, ShipView, SpaceWar, World};
use phalanx_tests::Subject;

fn chase() -> Subject<SpaceWar> {
    Subject::scenario(base_game(), include_str!("../../scenarios/chase.toml"), 90)
}

fn ship<'a>(world: &'a World, name: &str) -> ShipView<'a> {
    world.planets().flat_map(|it| it.ships()).find(|it| it.ship_type().name == name).unwrap()
}

fn strike(world: &World, aim: Vec2, seen: u64, edit: impl FnOnce(&mut Action)) -> GameCommand {
    let striker = ship(world, "striker");
    let mut action =
        Action::strike(Selection::Fleet(striker.fleet().unwrap()), "strike", aim, seen);
    edit(&mut action);
    GameCommand::play(&Command::Act { faction: striker.faction(), action })
}

/// Whether a client 700 ms from its host hits the runner where it sees it. A client in lockstep and
/// the host's replay must both agree.
fn hits(host: HostOptions<SpaceWar>, client: ClientOptions<SpaceWar>) -> bool {
    let (subject, folder) = (chase(), tempfile::tempdir().unwrap());
    let (authority, path) = (
        subject.host(subject.start(), Workers::new(1), Pace::Inline),
        folder.path().join("a.replay"),
    );
    let recorder = Recorder::create(&path, authority.simulation().snapshot().clone()).unwrap();
    let mut net = Harness::new(Host::new(authority, host.wait(1).steps(subject.steps)).unwrap(), 1);
    let recorder = Rc::new(RefCell::new(Some(recorder)));
    let theirs = recorder.clone();
    net.watch(move |node, event| {
        if let (HOST, Event::Stepped(stepped)) = (node, event) {
            theirs.borrow_mut().as_mut().unwrap().record(stepped);
        }
    });
    let client = Client::new(base_game(), Workers::new(1), Pace::Inline, net.address(HOST), client);
    let node = net.add(client.unwrap(), Conditions::new().delay_ms(350));
    net.run_until(|net| net.step(node) >= 50);
    let seen = net.log(node).snapshot.clone().unwrap();
    net.issue(
        node,
        strike(seen.world(), ship(seen.world(), "runner").position(), seen.step(), |_| {}),
    );
    net.finish();

    let (outcome, last) = (net.outcome(node), net.outcome(HOST).last.unwrap());
    let (stats, world) = (&outcome.stats, last.snapshot.world());
    assert!(
        (690..730).contains(&stats.round_trip_ms) && (stats.desyncs, stats.repairs) == (0, 0),
        "{stats:?}"
    );
    assert!(ship(world, "striker").ready_at("strike") > Some(0), "it never struck");
    assert_eq!(outcome.shown().unwrap().world().ships_destroyed(), world.ships_destroyed());
    recorder.take().unwrap().finish().unwrap();
    let mut replay = Replay::open(base_game(), &path).unwrap();
    let mut playback = replay.play_near(0, Workers::new(1)).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!((playback.divergence(), playback.simulation().checksum()), (None, last.checksum));
    world.ships_destroyed() == 1
}

#[test]
fn at_700_ms_either_kind_of_peer_hits_and_without_the_rewind_misses() {
    for client in [|| ClientOptions::new("Ada"), || ClientOptions::new("Ada").stream()] {
        assert!(hits(HostOptions::new(), client()));
        assert!(!hits(HostOptions::new().no_rewind(), client()));
    }
}

#[test]
fn a_claim_is_clamped_to_the_last_second_and_a_half_and_names_no_victim() {
    let subject = chase();
    let start = || subject.host(subject.start(), Workers::new(1), Pace::Inline);
    let mut rehearsal = start();
    let steps = Vec::from_iter((0..60).map(|_| rehearsal.advance().unwrap().snapshot));
    let runner_on = |step: usize| ship(steps[step - 1].world(), "runner");
    let hits = |seen: u64, aimed_at_step: usize| {
        let mut host = start();
        let player = Issuer::Player(host.join("Ada", Some(0)));
        (0..40).for_each(|_| drop(host.advance().unwrap()));
        let runner = runner_on(aimed_at_step);
        let forge = |action: &mut Action| {
            if let Action::Strike { struck, .. } = action {
                *struck = Some(runner.key());
            }
        };
        host.issue(player, strike(steps[0].world(), runner.position(), seen, forge)).unwrap();
        (0..10).map(|_| host.advance().unwrap()).last().unwrap().snapshot.world().ships_destroyed()
            == 1
    };
    // It is judged as it arrives, when 40 is the latest step.
    let cases = [(35, 35), (35, 36), (24, 24), (0, 25), (25, 25), (u64::MAX, 40), (42, 42)];
    assert_eq!(
        cases.map(|(seen, aim)| hits(seen, aim)),
        [true, false, false, true, true, true, false]
    );
}
