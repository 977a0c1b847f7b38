//! What a player is told: their refused commands, their notifications, and how the match ended.

use phalanx_engine::files::Save;
use phalanx_engine::{Authority, GameCommand, Issuer, Occupant, Pace, Player, Workers};
use phalanx_factions::base_game;
use phalanx_sim::{Command, Order, ShipSet};

use crate::process::{DUEL, Folder, Output, summary};

const HOST: &str = "host --listen 127.0.0.1:0 --threads 1";

/// Writes `queued.save`, in which both players have two commands waiting: one that the host will
/// not admit, and one that will fail as it runs. Returns the reasons for each seat.
///
/// The built-in bot gives no such commands, and a player who comes back to a save takes up their
/// commands too.
fn save_with_bad_commands(folder: &Folder, who: fn(&Player) -> Occupant) -> [Vec<String>; 2] {
    let mut first =
        folder.start(&format!("{HOST} duel.toml --name bot --wait 1 --steps 2 --save a"));
    folder.join(&mut first, "--name ada").succeed();
    first.succeed();
    let save = Save::read(&base_game(), &folder.path("a")).unwrap();
    let seats: Vec<_> = save.frame.world().seats().map(|seat| seat.key()).collect();
    let planet = save.frame.world().planets().next().unwrap().key();
    let people = save.frame.players().clone();
    let mut host = Authority::new(base_game(), save, Workers::new(1), Pace::Inline);
    let players = [0, 1].map(|seat| {
        let person = people.values().find(|it| it.seat == Some(seat)).unwrap();
        host.join_as(&person.name, person.seat, who(person))
    });
    host.advance().unwrap();
    for (seat, player) in players.into_iter().enumerate() {
        for faction in [seats[1 - seat], seats[seat]] {
            let (ships, order) = (ShipSet::from_iter([]), Order::Travel(planet));
            let command = GameCommand::play(&Command::Order { faction, planet, ships, order });
            host.issue(Issuer::Player(player), command).unwrap();
        }
    }
    host.save().write(&folder.path("queued.save")).unwrap();

    let rejected: Vec<_> = (0..10).flat_map(|_| host.advance().unwrap().rejected).collect();
    let reasons = players.map(|player| {
        let own = rejected.iter().filter(|it| it.issuer == Issuer::Player(player));
        own.map(|it| it.reason.to_string()).collect::<Vec<_>>()
    });
    assert!(reasons.iter().all(|own| own.len() == 2) && reasons[0] != reasons[1], "{reasons:?}");
    reasons
}

fn refusals(output: &Output) -> Vec<&str> {
    let lines = output.stderr.lines();
    lines.filter_map(|line| Some(line.split_once("  your command was refused: ")?.1)).collect()
}

#[test]
fn each_peer_is_told_why_its_own_commands_were_refused() {
    let folder = Folder::new();
    let [hosts, adas] = save_with_bad_commands(&folder, |person| person.occupant);
    let mut host = folder.start(&format!("{HOST} queued.save --name bot --wait 2 --steps 12"));
    let [ada, eve] = ["--name ada", "--name eve --spectate"].map(|it| folder.join(&mut host, it));
    let [ada, eve, host] = [ada, eve, host].map(|peer| peer.succeed());
    assert_eq!(refusals(&host), hosts);
    assert_eq!(refusals(&ada), adas);
    assert!(refusals(&eve).is_empty(), "{eve:?}");
}

#[test]
fn run_tells_of_the_refusals_of_its_bots_seat_alone() {
    let folder = Folder::new();
    let [own, _] = save_with_bad_commands(&folder, |_| Occupant::Guest);
    assert_eq!(refusals(&folder.run("run queued.save --steps 12 --bot").assert_status(0)), own);
    assert!(refusals(&folder.run("run queued.save --steps 12").assert_status(0)).is_empty());
}

/// Each side has a planet, with an enemy on it that is too far away ever to fight.
const SIEGES: &str = r#"name = "Sieges"
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]

[[planet]]
name = "Ruby"
owner = "red"
fleet = [
    { faction = "red", ship = "dart", count = 1, at = [-50000, 0] },
    { faction = "blue", ship = "dart", count = 1, at = [50000, 0] },
]

[[planet]]
name = "Lapis"
owner = "blue"
fleet = [
    { faction = "red", ship = "dart", count = 1, at = [-50000, 0] },
    { faction = "blue", ship = "dart", count = 1, at = [50000, 0] },
]
"#;

#[test]
fn each_seat_is_told_its_own_notifications_once() {
    let folder = Folder::new();
    folder.write("sieges.toml", SIEGES);
    let mut host = folder.start(&format!("{HOST} sieges.toml --wait 1"));
    let mut ada = folder.join(&mut host, "");
    for (peer, planet) in [(&mut ada, "Lapis"), (&mut host, "Ruby")] {
        let stderr = peer.wait_to_hear(&format!("  {planet} is under attack"));
        assert_eq!(stderr.matches("under attack").count(), 1, "{stderr}");
    }
}

#[test]
fn a_victory_ends_the_match_for_every_peer_with_one_winner() {
    let folder = Folder::new();
    folder.write("final.toml", format!("victory = \"annihilation\"\n{DUEL}"));
    let mut host = folder.start(&format!("{HOST} final.toml --bot --wait 2 --speed 20 --json"));
    let [ada, eve] = ["--bot --json", "--spectate"].map(|role| folder.join(&mut host, role));
    let [ada, eve, host] = [ada, eve, host].map(|peer| peer.succeed());

    let (end, theirs) = (host.json(), ada.json());
    assert_eq!(summary(&theirs), summary(&end));
    assert_eq!((&theirs["factions"], &theirs["history"]), (&end["factions"], &end["history"]));
    let (winner, seconds) = (end["winner"].as_str().unwrap(), end["seconds"].as_u64().unwrap());
    let last_line = format!("{winner} won after {}:{:02}\n", seconds / 60, seconds % 60);
    assert!(eve.stdout.ends_with(&last_line) && eve.stdout.contains('█'), "{eve:?}");

    let history = end["history"].as_array().unwrap();
    for faction in end["factions"].as_array().unwrap() {
        let standing = if faction["name"] == winner { "victor" } else { "defeated" };
        assert_eq!(faction["standing"], standing);
        assert!(faction["planets"].is_u64() && faction["metal"].is_u64(), "{faction}");
        let own: Vec<_> = history.iter().filter(|it| it["faction"] == faction["name"]).collect();
        let [first, .., last] = own[..] else { panic!("{end}") };
        assert_eq!([&first["seconds"], &last["seconds"]], [0, seconds]);
        assert!(first["strength"].as_u64() > Some(0) && first["metal_income"].is_u64(), "{first}");
        for field in ["planets", "ships", "ships_lost"] {
            assert_eq!(last[field], faction[field], "{field}");
        }
    }
}
