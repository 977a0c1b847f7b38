//! A faction that resigns is defeated at once, and its side is out when nobody is left to play.
//!
//! The arena runs every command with the game paused, so each result here needs no tick.

use phalanx_engine::{GameCommand, Issuer, Refusal, Speed, Workers};
use phalanx_sim::Standing::{Bystander, Contender, Defeated, Victor};
use phalanx_sim::{Action, Command, Order, Victory};

use crate::arena::{Arena, BLUE, PINK, RED, assert_refused};
use crate::victory::{WIZARDS, contest, lose, standings};

const CONQUEST: Option<Victory> = Some(Victory::Conquest);

/// A player takes the faction's seat, and resigns.
fn resign(arena: &mut Arena, faction: usize) {
    let command = Command::Act { faction: arena.faction(faction), action: Action::Resign };
    arena.command_as(faction as u16, &command).unwrap();
}

#[test]
fn the_opponent_wins_at_once_under_any_rule_or_none() {
    for rule in [CONQUEST, Some(Victory::Annihilation), None] {
        let (mut arena, _) = contest(rule, "throne", [RED, BLUE]);
        arena.run(90);
        // Nobody has ever taken pink's seat, so red's team does not wait for it.
        resign(&mut arena, RED);
        assert_eq!(standings(&arena), [Defeated, Victor, Defeated, Bystander], "{rule:?}");
        assert_eq!((arena.world().winner(), arena.frame().tick()), (Some("blue"), 100));
        let last_samples = arena.world().history().filter(|sample| sample.tick == 100);
        assert_eq!(last_samples.count(), arena.world().factions().len());
        assert_refused(arena.act_for(BLUE, Action::Resign), "the match is already over");
    }
}

#[test]
fn an_ally_plays_on_behind_the_vital_ship_of_one_who_has_resigned() {
    let (mut arena, [red, blue]) = contest(CONQUEST, "throne", [RED, BLUE]);
    arena.host.join("ally", Some(PINK as u16));
    resign(&mut arena, RED);
    arena.run(20);
    assert_eq!(standings(&arena), [Defeated, Contender, Contender, Bystander]);

    let saved = || arena.reloaded(&Workers::new(1));
    let [mut won, mut lost, mut given_up] = [saved(), saved(), saved()];
    lose(&mut won, &[blue]);
    assert_eq!(standings(&won), [Defeated, Defeated, Victor, Bystander]);
    lose(&mut lost, &[red]);
    resign(&mut given_up, PINK);
    for arena in [lost, given_up] {
        assert_eq!(standings(&arena), [Defeated, Victor, Defeated, Bystander]);
    }
}

#[test]
fn an_ally_with_no_player_plays_on_while_it_has_a_vital_ship_of_its_own() {
    let (mut arena, [_, _, pink]) = contest(CONQUEST, "throne", [RED, BLUE, PINK]);
    resign(&mut arena, RED);
    assert_eq!(arena.world().winner(), None);
    lose(&mut arena, &[pink]);
    assert_eq!(arena.world().winner(), Some("blue"));
}

#[test]
fn the_match_goes_on_while_two_other_sides_are_left() {
    for rule in [CONQUEST, None] {
        let (mut arena, _) = contest(rule, "throne", [RED, BLUE, WIZARDS]);
        resign(&mut arena, BLUE);
        arena.run(20);
        assert_eq!((arena.world().winner(), standings(&arena)[BLUE]), (None, Defeated));
        resign(&mut arena, RED);
        assert_eq!(arena.world().winner(), Some("wizards"), "{rule:?}");
    }
}

#[test]
fn a_seat_can_resign_only_itself_and_then_do_nothing_more() {
    let (mut arena, [red, _, pink]) = contest(CONQUEST, "throne", [RED, BLUE, PINK]);
    let resignation = Command::Act { faction: arena.faction(RED), action: Action::Resign };
    assert_refused(arena.command_as(PINK as u16, &resignation), "is not yours");
    resign(&mut arena, RED);
    for command in [resignation, arena.order_for(&[red], Order::Stop)] {
        assert_refused(arena.command_as(RED as u16, &command), "red has resigned");
    }
    assert_refused(arena.act(Action::Resign), "red is already defeated");
    let (to, ships) = (arena.faction(RED), arena.select(&[pink]));
    for gift in [Action::GiveShips { to, ships }, Action::GiveMetal { to, metal: 1 }] {
        assert_refused(arena.act_for(PINK, gift), "red has resigned");
    }
}

#[test]
fn a_defeated_player_cannot_set_the_pace_while_an_undefeated_person_plays() {
    for is_resigned in [true, false] {
        let (mut arena, [_, blue, _]) = contest(CONQUEST, "throne", [RED, BLUE, WIZARDS]);
        let [red_player, blue_player] =
            [RED, BLUE].map(|seat| arena.host.join("guest", Some(seat as u16)));
        if is_resigned {
            resign(&mut arena, BLUE);
        } else {
            lose(&mut arena, &[blue]);
        }
        let issue = |arena: &mut Arena, player, command| -> Result<(), Refusal> {
            arena.host.issue(Issuer::Player(player), command).unwrap();
            let steps = 0..=arena.frame().horizon();
            let rejected =
                Vec::from_iter(steps.flat_map(|_| arena.host.advance().unwrap().rejected));
            rejected.into_iter().next().map_or(Ok(()), |rejected| Err(rejected.reason))
        };
        for command in [GameCommand::Pause, GameCommand::Resume, GameCommand::Speed(Speed::NORMAL)]
        {
            assert_refused(issue(&mut arena, blue_player, command.clone()), "a defeated player");
            issue(&mut arena, red_player, command).unwrap();
        }
        // A defeated player may pause once every remaining player is defeated, because that holds
        // nobody up.
        arena.host.leave(red_player);
        arena.run(5);
        issue(&mut arena, blue_player, GameCommand::Pause).unwrap();
    }
}
