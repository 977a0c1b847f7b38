//! `/resign`, from the console.

use crate::process::{DUEL, Folder, summary};

const HOST: &str = "--listen 127.0.0.1:0 --unlisted --console --json";

#[test]
fn a_shared_seat_resigns_only_when_that_is_meant_and_even_in_a_pause() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("host duel.toml --name ada --wait 2 {HOST}"));
    let join = format!("join {} --console --json --seat 2", host.address());
    let [mut bob, cy] = ["bob", "cy"].map(|name| folder.start(&format!("{join} --name {name}")));
    bob.wait_for_step(1);
    bob.type_in("/pause");
    bob.wait_to_hear("bob pauses the match");
    bob.type_in("/resign");
    bob.wait_to_hear("you share your seat with cy");
    bob.type_in("/resign all");
    let [host, bob, cy] = [host, bob, cy].map(|it| summary(&it.succeed().json()));
    assert_eq!(host["winner"], "red");
    assert!(host == bob && host == cy);
}

#[test]
fn a_player_resigns_a_lent_seat_with_their_own() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("host skirmish --name ada {HOST}"));
    host.wait_for_step(1);
    host.type_in("/lend 2 ada\n/who");
    host.wait_for(|host| {
        host.type_in("/who");
        host.log("stderr").contains("lent to ada").then_some(())
    });
    host.type_in("/resign");
    let result = host.succeed().json();
    assert!(result["winner"].is_string(), "{result}");
    assert!([0, 1].iter().all(|&seat| result["factions"][seat]["standing"] != "victor"));
}

#[test]
fn the_others_are_told_and_play_on_at_their_own_pace() {
    let folder = Folder::new();
    folder.write("three.toml", format!("{DUEL}\n[[faction]]\nname = 'green'\nkind = 'player'"));
    let mut host = folder.start(&format!("host three.toml --name ada --wait 1 --bots 3 {HOST}"));
    let mut bob = folder.join(&mut host, "--name bob --console");
    bob.wait_for_step(1);
    bob.type_in("/resign");
    for peer in [&mut host, &mut bob] {
        peer.wait_to_hear("blue has resigned");
    }
    bob.type_in("/pause");
    bob.wait_to_hear("a defeated player cannot pause");
}
