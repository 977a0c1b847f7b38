//! Tests of stances, resources and declared victories.

use phalanx_sim::Stance;

use super::*;
use crate::live::verdict;

#[test]
fn an_order_to_guard_stops_leading_to_a_ship_that_has_turned_hostile() {
    for (mut rig, director) in in_lockstep_and_streaming() {
        let [red, blue] = ["red", "blue"].map(|it| rig.faction(it));
        let guard = Order::Guard(rig.ships(&["refinery"])[0]);
        for (stance, end) in [(Stance::Allied, Some(rig.planet("Aster"))), (Stance::Hostile, None)]
        {
            director.apply(&mut rig, [Edit::SetStance(red, blue, stance)]);
            assert_eq!(crate::play::orders::final_planet(rig.world(), Some(red), guard), end);
        }
    }
}

#[test]
fn a_selection_cannot_hold_a_fleet_of_another_faction() {
    use crate::play::choice::{Choice, Chosen};
    let rig = Rig::new();
    let (world, fleet) = (rig.world(), rig.world().fleets().next().unwrap());
    let chosen_by = |faction| Chosen::new(Choice::fleet(fleet.key()), world, Some(faction)).choice;
    assert_eq!(chosen_by(fleet.faction()), Choice::fleet(fleet.key()));
    assert_eq!(chosen_by(rig.faction("blue")), Choice::Nothing);
}

#[test]
fn colours_tooltips_and_gifts_follow_a_stance() {
    for (mut rig, director) in in_lockstep_and_streaming() {
        let [red, blue, pink] = ["red", "blue", "pink"].map(|it| rig.faction(it));
        let (refinery, of_pink) = (rig.ships(&["refinery"])[0], rig.play().palette.of(pink));
        rig.look(Pos2::new(600.0, 0.0));
        let mut colours = vec![of_pink];
        for (stance, name, allies) in [
            (Stance::Neutral, "Beacon (neutral)", 1),
            (Stance::Allied, "Beacon (ally)", 2),
            (Stance::Hostile, "Beacon (enemy)", 1),
        ] {
            director.apply(&mut rig, [Edit::SetStance(red, blue, stance)]);
            let colour = rig.play().palette.of(blue);
            assert!(!colours.contains(&colour) && rig.play().palette.of(pink) == of_pink);
            assert!(
                rig.play().scene.sprites().iter().any(|it| it.colour == colour.to_array()[..3])
            );
            colours.push(colour);
            rig.hover_over_ship(refinery);
            assert!(rig.shows(name));
            rig.push("Allies");
            assert_eq!(rig.harness.query_all_by_label("Give 500 metal").count(), allies);
            rig.push("Allies");
        }
    }
}

#[test]
fn the_shop_asks_for_a_mods_resource() {
    let (mut rig, director) = directed(Some(0));
    rig.push("Build reactor");
    assert!(rig.shows("Not enough crystal") && rig.play().aim.is_none());
    let faction = rig.faction("red");
    director
        .apply(&mut rig, [Edit::AddResource { faction, resource: "crystal".into(), amount: 3 }]);
    rig.push("Build reactor");
    assert!(rig.play().aim.is_some());
}

#[test]
fn a_declared_victory_is_shared_by_allies() {
    for (stance, for_red, for_all) in [
        (Stance::Allied, "Victory", "Victory for Us and Beacon"),
        (Stance::Neutral, "Defeat", "Victory for Beacon"),
    ] {
        let (mut rig, director) = directed(Some(0));
        let [red, blue] = ["red", "blue"].map(|it| rig.faction(it));
        assert_eq!(verdict(rig.world(), Some(red)), "The war is undecided");
        director.order(&mut rig, [Edit::SetStance(red, blue, stance), Edit::DeclareVictory(blue)]);
        while rig.world().winner().is_none() {
            rig.step_and_show(false);
        }
        let verdicts = [Some(red), Some(blue), None].map(|viewer| verdict(rig.world(), viewer));
        assert_eq!(verdicts, [for_red, "Victory", for_all]);
    }
}
