//! People gather, agree on a match, and can be put out.

use phalanx_engine::Refusal;
use phalanx_engine::files::Save;
use phalanx_netplay::{Catalogue, Settings, Stage};

use crate::setup::*;

/// Scenarios that are named for their numbers of seats, with an option for the seed.
pub(crate) struct Plots;

impl Catalogue<Orchard> for Plots {
    fn scenarios(&self) -> Vec<String> {
        ["2", "3", "4"].map(String::from).into()
    }

    fn open(&self, settings: &Settings, _: u32) -> Result<Save<Orchard>, Refusal> {
        let seed = settings.options.get("seed").map_or(Ok(7), |seed| seed.parse());
        let seed = seed.map_err(|_| Refusal::new("a seed is a number"))?;
        Ok(phalanx_orchard::start(settings.scenario.parse().unwrap(), seed).into())
    }
}

pub(crate) fn dedicated() -> HostOptions<Orchard> {
    HostOptions::new().staff(Crew).catalogue(Plots, Settings::new("3"))
}

/// A lobby that Ada leads, with Bob in it.
fn with_leader() -> (Net, [Node; 2]) {
    let mut net = host(3, dedicated().wait_for_leader().steps(300));
    let players = ["Ada", "Bob"].map(|name| join_in_turn(&mut net, bot(name).unready(), lossy()));
    (net, players)
}

fn set(key: &str, value: &str) -> Control {
    Control::Set(key.into(), Some(value.into()))
}

fn commands_for(net: &Net, name: &str) -> u64 {
    let mut players = net.log(HOST).snapshot.as_ref().unwrap().players().values();
    players.find(|player| player.name == name).unwrap().last_seq
}

#[test]
fn a_led_match_starts_on_the_leaders_word_once_all_are_ready() {
    let (mut net, [ada, bob]) = with_leader();
    join_in_turn(&mut net, bot("Eve").spectate().unready(), lossy());
    net.run_for(seconds(30));
    assert_eq!(net.log(bob).lobby.leader.as_deref(), Some("Ada"));
    assert_denied(&mut net, ada, Control::Start, "not everyone is ready: Bob");
    assert_eq!(ask(&mut net, bob, Control::Ready(true)), None);
    assert_eq!(net.log(bob).lobby.stage, Stage::Lobby);
    assert_eq!(ask(&mut net, ada, Control::Start), None);
    assert_denied(&mut net, ada, Control::Start, "already started");
    assert_denied(&mut net, ada, set("seed", "1"), "only in the lobby");
    finish_in_agreement(&mut net, 300);
    assert!([ada, bob].iter().all(|&node| net.log(node).turns.len() == 300));
}

#[test]
fn only_the_leader_has_a_leaders_rights_and_they_pass_on() {
    let (mut net, [ada, bob]) = with_leader();
    let name = || "Ada".to_owned();
    for control in [
        Control::Place(name(), None),
        Control::Bot(2),
        Control::Lend(2, name()),
        Control::Vacate(2),
        Control::Team(0, None),
        Control::Scenario("2".into()),
        set("seed", "1"),
        Control::Start,
        Control::End,
        Control::Kick(name()),
        Control::Ban(name()),
        Control::Unban(name()),
    ] {
        assert_denied(&mut net, bob, control, "only the leader");
    }
    net.stop(ada);
    net.run_for(seconds(1));
    assert_eq!(ask(&mut net, bob, Control::Start), None);
    assert_eq!(ask(&mut net, bob, Control::End), None);
    net.finish();
    assert_agree(&net, &[HOST, bob], net.step(HOST));
}

#[test]
fn a_change_of_settings_makes_a_new_match_and_asks_for_readiness_again() {
    let (mut net, [ada, bob]) = with_leader();
    assert_eq!(ask(&mut net, bob, Control::Sit(Some(2))), None);
    assert_eq!(ask(&mut net, bob, Control::Ready(true)), None);
    assert_eq!(ask(&mut net, ada, Control::Scenario("2".into())), None);
    let lobby = &net.log(bob).lobby;
    assert_eq!((lobby.seats.len(), seat(&net, bob)), (2, Some(1)));
    assert!(!lobby.member("Bob").unwrap().is_ready);
    ask(&mut net, bob, Control::Ready(true));
    net.control(ada, set("seed", "99"));
    assert_denied(&mut net, ada, Control::Start, "not everyone is ready");
    ask(&mut net, bob, Control::Ready(true));
    assert_eq!(ask(&mut net, ada, Control::Start), None);
    finish_in_agreement(&mut net, 300);
    assert_eq!(net.log(bob).snapshot.as_ref().unwrap().seed(), 99);
}

#[test]
fn settings_that_are_refused_take_nothing_with_them() {
    let (mut net, [ada, bob]) = with_leader();
    ask(&mut net, bob, Control::Ready(true));
    assert_denied(&mut net, ada, Control::Scenario("../moon".into()), "it has 2, 3, 4");
    assert_denied(&mut net, ada, set("seed", "many"), "a seed is a number");
    assert!(net.log(ada).lobby.member("Bob").unwrap().is_ready);

    let burst = [set("a", "1"), set("seed", "many"), Control::Scenario("4".into()), Control::Start];
    burst.into_iter().for_each(|control| net.control(HOST, control));
    net.run_for(seconds(1));
    let lobby = &net.log(bob).lobby;
    assert_eq!((lobby.stage, lobby.seats.len()), (Stage::Lobby, 4));
    assert_eq!(lobby.settings.options, [("a".into(), "1".into())].into());
    assert_eq!(count!(net, HOST, Event::Denied { .. }), 1);
}

#[test]
fn a_seat_can_be_shared_in_the_lobby_and_later_only_by_the_leaders_leave() {
    let mut net = host(2, HostOptions::new().player("Host").wait(2).steps(300));
    let sharers = ["Ada", "Bob"].map(|name| join(&mut net, bot(name).seat(1), lossy()));
    run_to(&mut net, HOST, 10);
    let cy = join_in_turn(&mut net, ClientOptions::new("Cy").spectate(), lan());
    assert_denied(&mut net, cy, Control::Sit(Some(0)), "seat is taken");
    assert_denied(&mut net, cy, Control::Sit(Some(2)), "no seat 3");
    assert_eq!(ask(&mut net, HOST, Control::Place("Cy".into(), Some(0))), None);
    net.issue(cy, plant(0));
    finish_in_agreement(&mut net, 300);
    assert_eq!(sharers.map(|node| seat(&net, node)), [Some(1); 2]);
    assert!(commands_for(&net, "Ada") > 20 && commands_for(&net, "Bob") > 20);
    assert_eq!((commands_for(&net, "Cy"), rejections(&net, cy)), (1, vec![]));
}

#[test]
fn a_bot_plays_its_seat_until_a_person_needs_it() {
    let mut net = host(3, host_bot().staff(Crew).bot_seat(1).steps(300));
    let ada = join_in_turn(&mut net, bot("Ada"), lan());
    run_to(&mut net, HOST, 100);
    assert!(seat(&net, ada) == Some(2) && commands_for(&net, "bot 2") > 5);
    assert_denied(&mut net, HOST, Control::Bot(2), "Ada is in that seat");
    let bob = join_in_turn(&mut net, bot("Bob"), lan());
    net.finish();
    assert_eq!((seat(&net, bob), departures(&net)), (Some(1), vec![("bot 2", None)]));
    assert_agree(&net, &net.nodes(), 300);
}

#[test]
fn the_bot_stands_in_for_a_player_until_they_are_back() {
    let mut net = host(1, HostOptions::new().staff(Crew).stand_in().wait(1).steps(500));
    let ada = join(&mut net, ClientOptions::new("Ada"), lossy());
    run_to(&mut net, ada, 10);
    net.set(ada, lan().cut());
    net.run_for(seconds(15));
    assert!(commands_for(&net, "bot 1") > 5);
    net.set(ada, lossy());
    finish_in_agreement(&mut net, 500);
    let mut late = net.log(ada).turns[400..].iter().flat_map(|turn| &turn.commands);
    assert!(late.all(|command| !matches!(command.issuer, Issuer::Player(_))));
}

#[test]
fn a_kicked_player_can_come_back_and_a_banned_one_only_when_forgiven() {
    let mut net = host(2, host_bot());
    let eve = || bot("Eve").identity(identity(1));
    let mut node = join_in_turn(&mut net, eve(), lossy());
    assert_denied(&mut net, HOST, Control::Kick("Host".into()), "yourself");
    assert_denied(&mut net, HOST, Control::Kick("Zed".into()), "nobody here");
    ask(&mut net, HOST, Control::Kick("Eve".into()));
    assert!(refusal(&net, node).contains("kicked"));
    node = join_in_turn(&mut net, eve(), lossy());
    ask(&mut net, HOST, Control::Ban("Eve".into()));
    assert!(refusal(&net, node).contains("banned"));

    let same_key = join_in_turn(&mut net, bot("Fay").identity(identity(1)), lan());
    net.restart(node, client(&net, HOST, bot("Fay")));
    net.run_for(seconds(3));
    assert!([same_key, node].iter().all(|&it| refusal(&net, it).contains("you are banned")));

    assert_eq!(ask(&mut net, HOST, Control::Unban("Eve".into())), None);
    assert_denied(&mut net, HOST, Control::Unban("Eve".into()), "is banned");
    node = join_in_turn(&mut net, eve(), lossy());
    assert_eq!(seat(&net, node), Some(1));
}

#[test]
fn thirty_two_players_and_as_many_spectators_join_at_once_and_finish() {
    let mut net = host(32, HostOptions::new().wait(64).steps(100));
    let link = lan().loss_percent(5).delay_ms(30).jitter_ms(10);
    for number in 0..32 {
        join(&mut net, bot(&format!("Player {number}")).staff(Crew), link);
        join(&mut net, bot(&format!("Fan {number}")).spectate(), link);
    }
    net.finish();
    assert!(net.now() < seconds(12), "{:?}", net.now());
    assert_agree(&net, &net.nodes(), 100);
    let mut seats: Vec<_> = net.nodes()[1..].iter().filter_map(|&it| seat(&net, it)).collect();
    seats.sort();
    assert!(seats.into_iter().eq(0..32));
}

#[test]
fn a_player_who_does_not_hear_that_they_were_kicked_does_not_call_their_way_back() {
    let mut net = host(2, host_bot());
    let eve = join_in_turn(&mut net, bot("Eve"), lan());
    net.set(eve, lan().cut());
    assert_eq!(ask(&mut net, HOST, Control::Kick("Eve".into())), None);
    net.run_for(seconds(15));
    net.set(eve, lan());
    net.run_for(seconds(5));
    assert!(refusal(&net, eve).contains("kicked by the leader"));
}
