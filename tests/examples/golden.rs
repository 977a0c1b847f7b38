//! Records the golden replays again: `cargo run -p phalanx-tests --example golden`.

use std::error::Error;
use std::path::Path;

use phalanx_engine::files::Recorder;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Authority, GameCommand, Pace, Workers};
use phalanx_mods::{Loader, Pack};
use phalanx_sim::{
    Action, Block, Command, FireStance, FleetChange, MoveStance, NewFaction, NewPlanet, Order,
    Place, QueueEdit, Quota, Selection, Site, SpaceWar, World,
};
use phalanx_tests::{Modded, RULE_MODS, RUNAWAYS, SHOWDOWN, Subject, example};

type Host = Authority<SpaceWar>;
type Outcome = Result<(), Box<dyn Error>>;

const FRONTIER: &str = r#"
    add = ["marauders", "marauders", "stargazers", "newcomers"]
    galaxy = { planets = 10, layout = "web" }
    faction = [{ name = "amber", kind = "player", kit = "capital" }]
    kind.marauders = { first = 1, raids = 20, landing = 120 }
    kind.stargazers = { seconds = 15, most = 3, guards = 2 }
"#;

fn main() -> Outcome {
    let solo = |subject: &Subject<SpaceWar>| subject.solo(subject.start(), Workers::new(0));
    let bare = |it: &Subject<SpaceWar>| it.host(it.start(), Workers::new(0), Pace::Inline);
    let (game, busy) = (phalanx_mods::game(), Subject::busy());
    record("busy", solo(&busy), busy.steps, |_| None)?;

    let mut host = bare(&busy);
    host.join("second", Some(1));
    let mut drill = drill(host.simulation().snapshot().world()).into_iter();
    record("drill", host, 250, |host| is_due(host, 5).then(|| drill.next())?)?;

    let decisions = Subject::decisions();
    record("decisions", solo(&decisions), decisions.steps, |_| None)?;

    let crowd = Subject::scenario(game.clone(), include_str!("../scenarios/crowd.toml"), 0);
    record("crowd", bare(&crowd), 30, |_| None)?;

    let (_, files) = phalanx_mods::scaffold(&game, "newcomers");
    let files = files.iter().filter(|it| !it.0.starts_with('.'));
    let mut packs = vec![Pack::from_files("newcomers", files.map(|it| (&*it.0, it.1.as_bytes())))?];
    packs.extend(["heavy-metal", "marauders", "stargazers"].map(example));
    let frontier = Loader::new(&game).packs(&packs).parse(FRONTIER.as_bytes(), "frontier")?;
    record("examples", solo(&Subject::of(game.clone(), frontier, 0)), 450, |_| None)?;

    let packs = RULE_MODS.map(example);
    let showdown = Loader::new(&game).packs(&packs).parse(SHOWDOWN.as_bytes(), "showdown")?;
    record("rules", solo(&Subject::of(game.clone(), showdown, 0)), 150, |_| None)?;

    // Where a script is stopped is part of the rules, and must not depend on the size of a word.
    let mut versions = RUNAWAYS.iter().map(|(statement, _)| {
        let counted = statement.replace("loop { ", "loop { data.count += 1; ");
        let script = format!("fn stage1() {{ {counted} }}\n{}", Modded::HELPERS);
        Modded::new(script + "\nfn stage2() { shared.total += ships().len(); }", "")
    });
    let (first, _) = Modded::new("", "").subject(0);
    record("runaways", bare(&first), 10 * RUNAWAYS.len() as u64 + 10, |host| {
        let (packs, simulation) =
            ([is_due(host, 10).then(|| versions.next())??.pack()], host.simulation());
        let reload =
            Loader::new(simulation.game()).packs(&packs).reload(simulation.snapshot().world());
        reload.expect("the edit loads").map(Command::Reload)
    })
}

fn is_due(host: &Host, period: u64) -> bool {
    host.simulation().snapshot().step().is_multiple_of(period)
}

fn record(
    name: &str,
    mut host: Host,
    steps: u64,
    mut next_command: impl FnMut(&Host) -> Option<Command>,
) -> Outcome {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("golden/replays/{name}.replay"));
    let mut recorder = Recorder::create(&path, host.simulation().snapshot().clone())?;
    for _ in 0..steps {
        if let Some(command) = next_command(&host) {
            host.issue_at_once(GameCommand::play(&command))?;
        }
        recorder.record(&host.advance()?);
    }
    recorder.finish()?;
    println!("{name}: {steps} steps, checksum {}", host.simulation().checksum());
    Ok(())
}

/// All that a person can do and a bot does not, for the first seat of the busy match.
fn drill(world: &World) -> Vec<Command> {
    let seats = Vec::from_iter(world.seats().map(|it| it.key()));
    let planets = Vec::from_iter(world.planets());
    let (faction, ally, home, planet) = (seats[0], seats[1], planets[0], planets[0].key());
    let fleet = world.fleets().find(|it| it.faction() == faction).expect("it has a fleet").key();
    let of_type = |name: &str| {
        let ships = home.ships().filter(|it| it.ship_type().name == name);
        ships.map(|it| it.key()).collect()
    };
    let enemy = home.ships().find(|it| it.ship_type().name == "mortar").expect("a raid").key();
    let keep = home.station().expect("it has a keep").key();
    let (west, north) = (Vec2::int(-500, 0), Vec2::int(0, 600));
    let orders = [
        Order::Attack(enemy),
        Order::Move(west),
        Order::Hold,
        Order::March(north),
        Order::Line(west, north),
        Order::Stop,
        Order::Sleep,
        Order::Patrol(north),
        Order::Sweep,
        Order::Travel(planets[1].key()),
        Order::TravelSafely(planets[2].key()),
        Order::Gather(planets[1].key()),
        Order::Rally,
        Order::Guard(keep),
        Order::Board(keep),
        Order::AttackArea(Vec2::int(900, 0), Fx::int(600)),
        Order::AttackMove(west),
    ];
    let changes = [
        FleetChange::Rename("Drill".into()),
        FleetChange::Rally(Some(Place { planet, at: north })),
        FleetChange::Complement(vec![Quota::new("gnat", 40)]),
        FleetChange::Refill(false),
        FleetChange::Enlist(Selection::Ships(planet, of_type("spy"))),
    ];
    let scrap = Action::Scrap(Selection::Ships(planet, of_type("snare")));
    let (whole_fleet, round) = (Selection::Fleet(fleet), [Order::Move(north), Order::Move(west)]);
    let actions = [
        Action::orders(whole_fleet.clone(), [round[0], round[1], Order::Repeat]),
        Action::EditQueue(whole_fleet.clone(), QueueEdit::Insert(1, vec![Order::Sweep])),
        Action::EditQueue(whole_fleet, QueueEdit::Remove(0)),
        Action::orders(Selection::Ships(planet, of_type("keep")), [Order::Unload]),
        Action::BuildAll(planet, [-300, -400].map(|y| Site::new("mill", Vec2::int(0, y))).into()),
        Action::strike(Selection::Fleet(fleet), "strike", north, 0),
        Action::GiveMetal { to: ally, metal: 10 },
        Action::Stances {
            ships: Selection::Scattered([(planet, of_type("mender"))].into()),
            fire: Some(FireStance::ReturnFire),
            movement: Some(MoveStance::Charge),
        },
        Action::GiveShips { to: ally, ships: Selection::Ships(planet, of_type("spy")) },
    ];
    let orders = orders.map(|order| Action::orders(Selection::Fleet(fleet), [order]));
    let actions = [scrap]
        .into_iter()
        .chain(orders)
        .chain(changes.map(|it| Action::Fleet(fleet, it)))
        .chain(actions);
    let mut commands = Vec::from_iter(actions.map(|action| Command::Act { faction, action }));
    commands.extend([
        Command::Spawn { faction, planet, blocks: vec![Block::new("gnat", 9, north)] },
        Command::Order { faction, planet, ships: of_type("mender"), order: Order::Stop },
        Command::Park { planet, ships: of_type("mender"), at: west },
        Command::MoveWormhole { planet, wormhole: home.gates()[0].wormhole, to: planets[4].key() },
        Command::CreatePlanet(NewPlanet::new("Adrift")),
        Command::CreateFaction(NewFaction::new("strays", "hunters")),
        Command::Act { faction: ally, action: Action::Resign },
    ]);
    commands
}
