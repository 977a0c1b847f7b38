//! Nothing under a player's fog leaves the host.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use phalanx_engine::math::Vec2;
use phalanx_engine::view::{Focus, ViewEncoder, Viewer};
use phalanx_engine::{Frame, Issuer, Pace, Snapshot, Workers};
use phalanx_factions::{Bot, base_game};
use phalanx_netplay::fake::{Captured, HOST, Harness, Wiretap};
use phalanx_netplay::{Client, ClientOptions, Control, Event, Host, HostOptions};
use phalanx_sim::{PlanetView, SpaceWar};
use phalanx_tests::{Subject, lossy};

/// The messages that have nothing of the world in them.
const HARMLESS: [&str; 9] = [
    "Challenge",
    "Welcome",
    "Lobby",
    "ElectionInfo",
    "Notice",
    "Enrolled",
    "Stream",
    "Rejected",
    "Finished",
];

#[derive(Default)]
struct Audit {
    /// The kinds of thing that were sent and should not have been.
    leaks: BTreeSet<String>,
    /// The enemies that were rightly shown, and those that there were to hide.
    shown: usize,
    hidden: usize,
}

/// Decodes all that a host sends a client who points the camera at every planet in turn, and holds
/// it against what the first seat may see.
fn audit(host: HostOptions<SpaceWar>, client: ClientOptions<SpaceWar>) -> Audit {
    let subject = Subject::busy();
    let authority = subject.host(subject.start(), Workers::inline(), Pace::Inline);
    let truths =
        Rc::new(RefCell::new(BTreeMap::from([(0, authority.simulation().snapshot().clone())])));
    let mut net = Harness::new(Host::new(authority, host.wait(1).steps(300)).unwrap(), 1);
    let (heard, mut wiretap) =
        (Rc::new(RefCell::new(Vec::new())), Wiretap::new(subject.game.clone()));
    let (record, tape) = (truths.clone(), heard.clone());
    net.watch(move |node, event| {
        if let (HOST, Event::Stepped(it)) = (node, event) {
            record.borrow_mut().insert(it.turn.step, it.snapshot.clone());
        }
    });
    net.tap(move |node, output| {
        tape.borrow_mut()
            .extend((node == HOST).then(|| wiretap.decode(output)).into_iter().flatten());
    });
    let client =
        Client::new(subject.game, Workers::inline(), Pace::Inline, net.address(HOST), client);
    let node = net.add(client.unwrap(), lossy());
    for turn in 0.. {
        let latest = truths.borrow().values().next_back().unwrap().clone();
        let planet = latest.world().planets().cycle().nth(turn).unwrap().key();
        net.control(node, Control::Look(Focus::new(planet, Vec2::ZERO)));
        net.run_for(Duration::from_millis(700));
        if net.has_ended(HOST) {
            break;
        }
    }
    let (mut audit, truths) = (Audit::default(), truths.borrow());
    for overheard in heard.take() {
        match overheard {
            Captured::View(view, _) => audit.check(&view, &truths),
            Captured::Turn(turn)
                if turn.commands.iter().all(|it| matches!(it.issuer, Issuer::Player(_))) => {}
            Captured::Message(text) => {
                let name = text.split(|it: char| !it.is_alphabetic()).next().unwrap();
                audit.leaks.extend((!HARMLESS.contains(&name)).then(|| name.into()));
            }
            _ => drop(audit.leaks.insert("the commands of others".into())),
        }
    }
    audit
}

impl Audit {
    fn check(&mut self, view: &Frame<SpaceWar>, truths: &BTreeMap<u64, Snapshot<SpaceWar>>) {
        let world = truths[&view.step()].world();
        let own = world.seats().next().unwrap().key();
        let is_seen =
            |planet: PlanetView<'_>| planet.is_visible_to(own) || planet.has_ships_of(own);
        let mut leak = |is_leak: bool, what: &str| self.leaks.extend(is_leak.then(|| what.into()));
        for shown in view.world().planets() {
            let planet = world.planet(shown.key()).unwrap();
            let enemies = |it: PlanetView<'_>| {
                it.ships().filter(|it| world.are_hostile(own, it.faction())).count()
            };
            leak(!is_seen(planet) && shown.ships().len() + shown.shots().len() > 0, "ships");
            leak(shown.ships().any(|it| planet.ship(it.key()).is_none()), "ships from elsewhere");
            // A summary is at most half a second old.
            let recent = truths.range(view.step().saturating_sub(5)..=view.step());
            let was_seen =
                recent.filter_map(|(_, it)| it.world().planet(planet.key())).any(is_seen);
            leak(
                !was_seen && (shown.strengths().next().is_some() || shown.owner().is_some()),
                "tallies",
            );
            self.shown += enemies(shown);
            self.hidden += if is_seen(planet) { 0 } else { enemies(planet) };
        }
        let is_enemy = |faction| world.are_hostile(own, faction);
        leak(view.world().fleets().any(|it| is_enemy(it.faction())), "fleets");
        leak(
            view.world()
                .factions()
                .any(|it| is_enemy(it.key()) && it.treasury() != Default::default()),
            "treasuries",
        );
        leak(view.seed() != 0, "the seed");
    }
}

fn player() -> ClientOptions<SpaceWar> {
    ClientOptions::new("Ada").bot(|_, seat| Box::new(Bot::new(seat)))
}

#[test]
fn all_that_a_client_is_sent_decodes_and_holds_nothing_hidden() {
    let audit = audit(HostOptions::new().stream_only(), player());
    assert_eq!(Vec::from_iter(audit.leaks), [""; 0]);
    assert!(audit.shown > 100 && audit.hidden > 1000, "{} {}", audit.shown, audit.hidden);
}

#[test]
fn the_audit_finds_what_a_spectator_and_a_lockstep_client_are_sent() {
    let leaks = audit(HostOptions::new(), ClientOptions::new("Eve").spectate().stream()).leaks;
    assert!(["ships", "tallies"].iter().all(|it| leaks.contains(*it)), "{leaks:?}");
    let leaks = audit(HostOptions::new(), player()).leaks;
    assert!(["Blob", "the commands of others"].iter().all(|it| leaks.contains(*it)), "{leaks:?}");
}

/// An audit looks only for the leaks that somebody has thought of.
#[test]
fn two_galaxies_that_differ_only_under_fog_give_the_same_bytes() {
    let views = |seat: u16, hidden: u32| {
        // Keys are granted in order, and so tell how many things there have been in all.
        let rest = 36 - hidden;
        let text = format!(
            r#"
            name = "Veil"
            faction = [{{ name = "red", kind = "player" }}, {{ name = "blue", kind = "player" }}, {{ name = "green", kind = "player" }}]
            [[planet]]
            name = "Near"
            links = ["Between"]
            fleet = [
              {{ faction = "red", ship = "dart", count = 9, at = [-150, 0] }},
              {{ faction = "blue", ship = "cutter", count = 2, at = [150, 0] }},
            ]
            [[planet]]
            name = "Between"
            links = ["Far"]
            [[planet]]
            name = "Far"
            fleet = [
              {{ faction = "blue", ship = "cutter", count = {hidden}, at = [150, 0] }},
              {{ faction = "green", ship = "dart", count = {rest}, at = [-150, {hidden}] }},
            ]"#
        );
        let subject = Subject::with_props(base_game(), &text, 100);
        let mut host = subject.host(subject.start(), Workers::inline(), Pace::Inline);
        let (mut encoder, mut viewer) = (ViewEncoder::default(), Viewer::seat(seat));
        Vec::from_iter((0..subject.steps).map(|step| {
            let frame = host.advance().unwrap().snapshot;
            let planet = frame.world().planets().nth(step as usize / 7 % 3).unwrap().key();
            viewer.focus = Some(Focus::new(planet, Vec2::ZERO));
            encoder.acknowledge(Some(encoder.count()));
            encoder.encode(&subject.game, &frame, &viewer, 4000, Vec::new)
        }))
    };
    assert!(views(0, 1) == views(0, 30));
    assert!(views(1, 1) != views(1, 30));
}
