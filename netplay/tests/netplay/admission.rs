//! Who gets in, under what name, and what they are told of the others.

use std::cell::RefCell;
use std::rc::Rc;

use phalanx_netplay::transport::Output;

use crate::lobby::dedicated;
use crate::migration::{LAST, under_way};
use crate::setup::*;

fn call_from(net: &mut Net, ip: &str, options: ClientOptions<Orchard>) -> Node {
    let node = join(net, options, lan());
    net.set_ip(node, ip.parse().unwrap());
    net.run_for(seconds(1));
    node
}

#[test]
fn a_default_host_refuses_the_internet_and_tells_both_ends() {
    let mut net = host(4, host_bot());
    for ip in ["203.0.113.9", "2001:db8::9"] {
        let eve = call_from(&mut net, ip, ClientOptions::new("Eve"));
        assert!(refusal(&net, eve).contains("invite code"), "{ip}");
        assert!(net.log(eve).lobby.members.is_empty());
    }
    assert_eq!(count!(net, HOST, Event::CallerRefused { .. }), 1);
    let ada = call_from(&mut net, "100.64.0.9", ClientOptions::new("Ada"));
    assert_eq!(name(&net, ada), "Ada");
}

#[test]
fn a_public_host_and_one_with_a_password_take_the_internet() {
    for options in [host_bot().public(), host_bot().password("plum")] {
        let mut net = host(2, options);
        let ada = call_from(&mut net, "203.0.113.9", ClientOptions::new("Ada").password("plum"));
        assert_eq!(name(&net, ada), "Ada");
    }
}

#[test]
fn a_successor_is_as_public_as_its_host_was() {
    for (options, is_public) in [(host_bot(), false), (host_bot().public(), true)] {
        let (mut net, [ada]) = under_way(1, options, lan());
        net.stop(HOST);
        net.run_for(seconds(1));
        let eve = net.add(client(&net, ada, ClientOptions::new("Eve")), lan());
        net.set_ip(eve, "203.0.113.9".parse().unwrap());
        run_to(&mut net, ada, LAST / 2);
        assert_eq!(net.outcome(eve).failure.is_none(), is_public);
    }
}

#[test]
fn only_seated_players_are_sent_addresses() {
    let (mut net, [ada]) = under_way(1, host_bot(), lan());
    let fan = call_from(&mut net, "10.9.9.9", heir("Fan").spectate());
    let knows_an_address = |node| format!("{:?}", net.log(node).lobby).contains("10.0.0.2");
    assert_eq!([ada, fan].map(knows_an_address), [true, false]);
}

#[test]
fn names_that_look_alike_are_told_apart_and_a_kick_takes_the_right_one() {
    let mut net = host(6, host_bot());
    let names = ["Ada", "Ada ", "Ada\u{a0}", "A\u{200b}da", "\u{410}da"];
    let nodes = names.map(|name| join_in_turn(&mut net, ClientOptions::new(name), lan()));
    let shown = nodes.map(|node| name(&net, node));
    assert_eq!(shown, ["Ada", "Ada (2)", "Ada (3)", "Ada (4)", "\u{410}da (5)"]);
    assert_eq!(ask(&mut net, HOST, Control::Kick("ada (2) ".into())), None);
    assert_eq!(nodes.map(|node| net.has_ended(node)), [false, true, false, false, false]);
}

#[test]
fn one_person_keeps_their_seat_however_they_space_their_name() {
    let mut net = host(3, host_bot());
    let first = join_in_turn(&mut net, ClientOptions::new("Ada").identity(identity(1)), lan());
    net.kill(first);
    let again =
        join_in_turn(&mut net, ClientOptions::new(" Ada\u{a0}").identity(identity(1)), lan());
    assert_eq!((name(&net, again), seat(&net, again)), ("Ada", Some(1)));
}

#[test]
fn a_leader_cannot_lift_the_operators_ban_and_a_later_host_can_keep_it() {
    let eve = || ClientOptions::new("Eve").identity(identity(5));
    let mut net = host(3, dedicated().wait_for_leader());
    let leader = join_in_turn(&mut net, ClientOptions::new("Ada"), lan());
    join_in_turn(&mut net, eve(), lan());
    assert_eq!(ask(&mut net, HOST, Control::Ban("Eve".into())), None);
    assert_denied(&mut net, leader, Control::Unban("Eve".into()), "only they can lift it");
    let bans = events!(net, HOST, Event::Banned(ban) => ban.clone());

    let mut later = host(3, HostOptions::new().bans(bans));
    let banned = join_in_turn(&mut later, eve(), lan());
    assert!(refusal(&later, banned).contains("banned"));
    assert_eq!(ask(&mut later, HOST, Control::Unban("Eve".into())), None);
    assert_eq!(count!(later, HOST, Event::Unbanned(_)), 1);
}

/// What a host sends in the first seconds, when this many peers join at once.
fn bytes_for(joiners: u16, link: Conditions) -> usize {
    let mut net = host(32, HostOptions::new().wait(joiners.into()).steps(40));
    let sent = Rc::new(RefCell::new(0));
    let counted = sent.clone();
    net.tap(move |node, output| {
        if let (HOST, Output::Datagram(_, datagram)) = (node, output) {
            *counted.borrow_mut() += datagram.len();
        }
    });
    for number in 0..joiners {
        let options = heir(&format!("peer {number}"));
        join(&mut net, if number % 2 == 0 { options } else { options.spectate() }, link);
    }
    finish_in_agreement(&mut net, 40);
    sent.take()
}

#[test]
fn a_crowd_that_joins_at_once_costs_little_more_than_its_list_of_members_each() {
    for link in [lan(), lossy()] {
        let (few, many) = (bytes_for(8, link) / 8, bytes_for(64, link) / 64);
        assert!(many < 3 * few, "{few} bytes each for 8, and {many} for 64");
    }
}
