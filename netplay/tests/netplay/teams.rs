//! Allies can talk among themselves, and mind each other's seats.

use phalanx_engine::{
    Admitted, Authority, CommandCtx, Frame, Game, Origin, Pace, Refusal, TickCtx, Workers,
};
use phalanx_netplay::{Client, Host, MAX_SIGNAL_BYTES, MAX_TEXT_CHARS};
use phalanx_orchard::World;

use crate::setup::*;

/// An orchard in which nothing grows, and plots are allied in pairs.
#[derive(Clone)]
struct Doubles;

impl Game for Doubles {
    const NAME: &'static str = "doubles";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 20;

    type World = World;
    type Command = Command;
    type Setup = u16;
    type Scratch = ();

    fn create(&self, cx: &mut CommandCtx, seats: &u16) -> Result<World, Refusal> {
        Orchard.create(cx, seats)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        Orchard.validate(world)
    }

    fn seats(&self, world: &World) -> Vec<String> {
        Orchard.seats(world)
    }

    fn team(&self, _: &World, seat: u16) -> Option<String> {
        Some(format!("pair {}", seat / 2))
    }

    /// The fifth plot stands for one that has been defeated.
    fn is_defeated(&self, _: &World, seat: u16) -> bool {
        seat == 4
    }

    fn admit(
        &self,
        world: &World,
        origin: Origin,
        command: Command,
    ) -> Result<Admitted<Command>, Refusal> {
        Orchard.admit(world, origin, command)
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        Orchard.execute(cx, world, command)
    }

    fn tick(&self, _: &mut TickCtx<'_, Self>, _: &mut World, (): &mut ()) {}
}

/// A match in which the host has the first seat, and waits for this many peers.
fn host_doubles(seats: u16, wait: usize) -> Harness<Doubles> {
    let start = Frame::create(&Doubles, &seats, 7).unwrap();
    let authority = Authority::new(Doubles, start.into(), Workers::inline(), Pace::Inline);
    Harness::new(Host::new(authority, HostOptions::new().player("Host").wait(wait)).unwrap(), 1)
}

fn join_doubles(net: &mut Harness<Doubles>, options: ClientOptions<Doubles>) -> Node {
    let client = Client::new(Doubles, Workers::inline(), Pace::Inline, net.address(HOST), options);
    net.add(client.unwrap(), lan())
}

/// The host and Ada against Bob and Cy, with two spectators.
fn doubles() -> (Harness<Doubles>, [Node; 5]) {
    let mut net = host_doubles(4, 5);
    let player = |name, seat| ClientOptions::new(name).seat(seat);
    let fan = |name| ClientOptions::new(name).spectate();
    let all = [player("Ada", 1), player("Bob", 2), player("Cy", 3), fan("Eve"), fan("Fay")];
    let nodes = all.map(|options| join_doubles(&mut net, options));
    net.run_for(seconds(1));
    (net, nodes)
}

#[test]
fn chat_reaches_everyone_and_team_chat_only_the_team() {
    let (mut net, [ada, bob, cy, eve, fay]) = doubles();
    for (speaker, to_team, hearers) in [
        (bob, false, net.nodes()),
        (ada, true, vec![HOST, ada]),
        (cy, true, vec![bob, cy]),
        (eve, true, vec![eve, fay]),
    ] {
        let (line, who) = (format!("from {speaker:?}"), name(&net, speaker).to_owned());
        let say = if to_team { Control::TeamChat } else { Control::Chat };
        assert_eq!(ask(&mut net, speaker, say(line.clone())), None);
        let heard = |&node: &Node| {
            count!(net, node, Event::Chat { name, text, .. } if (name, text) == (&who, &line)) == 1
        };
        assert_eq!(net.nodes().into_iter().filter(heard).collect::<Vec<_>>(), hearers);
    }
    assert_denied(&mut net, ada, Control::Chat("\x1b[2J".into()), "control characters");
    assert_denied(&mut net, ada, Control::Chat("x".repeat(MAX_TEXT_CHARS + 1)), "1 to 400");
}

#[test]
fn a_signal_reaches_only_the_team_and_has_a_limit() {
    let (mut net, [_, bob, cy, ..]) = doubles();
    assert_eq!(ask(&mut net, cy, Control::Signal(vec![7; MAX_SIGNAL_BYTES])), None);
    let heard = |&node: &Node| count!(net, node, Event::Signal { data, .. } if data[0] == 7) == 1;
    assert_eq!(net.nodes().into_iter().filter(heard).collect::<Vec<_>>(), [bob, cy]);
    assert_denied(&mut net, cy, Control::Signal(vec![7; MAX_SIGNAL_BYTES + 1]), "at most 64");
}

#[test]
fn an_ally_commands_a_lent_seat_until_its_player_is_back() {
    let (mut net, [ada, bob, cy, ..]) = doubles();
    let lend = |name: &str| Control::Lend(3, name.into());
    // Says whether Bob could plant on Cy's plot.
    let plants = |net: &mut Harness<Doubles>| {
        let trees = |net: &Harness<Doubles>| {
            net.log(ada).snapshot.as_ref().unwrap().world().plots[3].trees.len()
        };
        let before = trees(net);
        net.issue(bob, GameCommand::play_for(3, &Command::Plant(3)));
        net.run_for(seconds(1));
        trees(net) > before
    };
    assert_denied(&mut net, HOST, lend("Bob"), "Cy is in that seat");
    net.set(cy, lan().cut());
    net.run_for(seconds(11));
    assert!(!plants(&mut net));
    assert_denied(&mut net, HOST, lend("Ada"), "not a player on that seat's team");
    assert_eq!(ask(&mut net, HOST, lend("Bob")), None);
    assert!(plants(&mut net));
    net.set(cy, lan());
    net.run_for(seconds(2));
    assert!(!plants(&mut net));
    assert_eq!(rejections(&net, bob), ["that seat is not yours to command"; 2]);
    assert_eq!((net.stats(HOST).desyncs, net.step(HOST) - net.step(cy) < 3), (0, true));
}

#[test]
fn a_defeated_player_can_neither_set_the_pace_nor_play_for_an_enemy() {
    let mut net = host_doubles(6, 1);
    let call = |net: &mut Harness<Doubles>, name: &str, seat| {
        let node = join_doubles(net, ClientOptions::new(name).identity(identity(1)).seat(seat));
        net.run_for(seconds(1));
        node
    };
    let ada = call(&mut net, "Ada", 4);
    net.issue(ada, GameCommand::Pause);
    assert_denied(&mut net, ada, Control::Sit(Some(1)), "defeated");
    assert!(rejections(&net, ada)[0].contains("defeated"));

    assert_eq!(ask(&mut net, ada, Control::Sit(None)), None);
    assert_denied(&mut net, ada, Control::Sit(Some(1)), "defeated");
    let renamed = call(&mut net, "Eve", 1);
    assert!(net.outcome(renamed).failure.unwrap().to_string().contains("defeated"));
    assert_eq!(ask(&mut net, ada, Control::Sit(Some(5))), None);
}
