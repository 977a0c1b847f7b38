//! Modifiers, cloaks, diplomacy, resources and victory, as scripts use them.

use std::collections::BTreeSet;

use phalanx_engine::math::Vec2;
use phalanx_engine::view::{Focus, Viewer};
use phalanx_engine::{Game, HostRng};
use phalanx_sim::{Action, Command, Order, Place, Selection, ShipView};

use super::Trial;

const TYPES: &str = r#"
    [[ship_type]]
    name = "ghost"
    hull = 9000
    speed = 100
    radius = 4
    weapon = { range = 300, reload = 1, damage = 1, shot_speed = 9000 }
    cloak = { reveal = 1 }

    [[ship_type]]
    name = "gun"
    hull = 9000
    speed = 0
    radius = 4
    weapon = { range = 300, reload = 1, damage = 1, shot_speed = 9000, splash = { radius = 99, ships = 9 } }

    [[ship_type]]
    name = "eye"
    hull = 9000
    speed = 0
    radius = 4
    detector = 200
    resource_cost = { dust = 4 }
    resource_income = { dust = 2 }
    blueprint = { seconds = 1 }

    [[ship_type]]
    name = "fan"
    hull = 100
    speed = 100
    radius = 4
    behaviours = [{ name = "boost", settings = { when = "spawn", seconds = 3, boost = { speed = 20 } } }]
"#;

fn only<'a>(trial: &'a Trial, name: &str) -> ShipView<'a> {
    let mut ships = trial.world().planets().flat_map(|it| it.ships());
    ships.find(|it| it.ship_type().name == name).unwrap()
}

#[test]
fn boosts_add_up_between_sources_and_end_separately() {
    let faction = r#"fn found() { let fan = spawn(me.home, "fan", 1); boost(fan, #{ speed: 900 }, 9); boost(fan, #{ speed: 50 }, 1); }"#;
    let mut trial = Trial::with_data(TYPES, faction, "");
    let speeds = [2, 10, 22].map(|steps| {
        trial.run(steps);
        only(&trial, "fan").stats().speed.trunc()
    });
    assert_eq!(speeds, [170, 120, 100]);
}

#[test]
fn a_modifier_stacks_to_its_limit_and_wears_off_whole() {
    let faction = r#"
        fn found() {
            let ship = spawn(me.home, "lamp", 1)[0];
            for n in 0..5 { add_modifier(ship, "dusted", 2); }
            let most = stacks(ship, "dusted");
            remove_modifier(ship, "dusted", 1);
            log([most, stacks(ship, "dusted"), ship.is_cloaked]);
        }
        fn stage1() { log([count_ships(#{ modifier: "dusted" }), ships()[0].is_cloaked]); }"#;
    assert_eq!(Trial::new(faction, "").run(20), ["[3, 2, true]", "[1, true]", "[0, false]"]);
}

#[test]
fn a_whole_faction_gets_a_modifier_or_an_upgrade_and_a_command_can_mark_a_large_fleet() {
    let faction = r#"
        fn found() { spawn(me.home, "gun", 2000, #{ asleep: true }); spawn(me.home, "sprite", 1); }
        fn stage1() { request("deed"); }
        fn stage2() { set_faction_stacks(me, "dusted", 9); grant_upgrade(me, "glitter"); }
        fn do_deed(it) {
            add_modifier(ships(#{ type: "gun" }), "dusted");
            let both = [ships(#{ type: "sprite" })[0], spawn(me.home, "sprite", 1)[0]];
            log([count_ships(#{ without_modifier: "dusted" }), both[0].damage, both[1].damage, both[1].max_hull]);
        }"#;
    assert_eq!(Trial::with_data(TYPES, faction, "").run(11), ["[2, 11, 11, 66]"]);
}

#[test]
fn a_cloaked_ship_is_unseen_until_it_fires_or_is_detected() {
    let faction = r#"fn found() {
        spawn(me.home, "gun", 1, #{ faction: red() });
        order(spawn(me.home, "ghost", 1, #{ at: point(100, 0) }), hold());
        spawn(me.home, "eye", 1, #{ faction: red(), at: point(100, 700) });
    }"#;
    let mut trial = Trial::with_data(TYPES, faction, "");
    let (red, band) = (trial.key("red"), trial.key("band"));
    let (planet, ghost) = (only(&trial, "ghost").planet().key(), only(&trial, "ghost").key());
    let is_streamed = |trial: &Trial| {
        let (game, mut viewer, mut bodies) = (&trial.subject.game, Viewer::seat(0), Vec::new());
        viewer.focus = Some(Focus::new(planet, Vec2::ZERO));
        game.bodies(trial.world(), 0, &viewer, &mut bodies);
        let backdrop = game.backdrop(trial.world(), &viewer);
        let counted = backdrop.planet(planet).unwrap().strength_of(band) > 0;
        assert_eq!(counted, trial.world().planet(planet).unwrap().threat_to(red) > 0);
        assert_eq!(counted, bodies.iter().any(|it| it.key == ghost.number()));
        counted
    };
    let order = |faction, ship, order| {
        let ships = Selection::Ships(planet, [ship].into_iter().collect());
        Command::Act { faction, action: Action::orders(ships, [order]) }
    };
    trial.run(12);
    assert!(!is_streamed(&trial) && trial.world().shots_fired() == 0);
    let attack = order(red, only(&trial, "gun").key(), Order::Attack(ghost));
    assert!(trial.command(&attack).is_err_and(|it| it.contains("is not at field")));

    trial.command(&order(band, ghost, Order::Stop)).unwrap();
    trial.run(9);
    assert!(is_streamed(&trial) && only(&trial, "gun").target() == Some(ghost));

    trial.command(&order(band, ghost, Order::Move(Vec2::int(100, 600)))).unwrap();
    trial.run(45);
    assert!(!is_streamed(&trial), "it is out of range, and not yet near the detector");
    trial.run(15);
    assert!(is_streamed(&trial));
}

/// The fast search, the slow one and splash must all agree with the stances.
#[test]
fn ships_fire_at_their_visible_enemies_and_harm_nobody_else() {
    for seed in 0..12 {
        let rng = &mut HostRng::from_seed(seed);
        let mut script = String::from("fn found() { let all = factions();\n");
        script += r#"all.push(create_faction("grey", "player", #{ neutral: true }));"#;
        for (a, b) in [(0, 1), (0, 2), (1, 2), (2, 3)] {
            let stance = rng.pick(&["hostile", "hostile", "neutral", "allied"]).unwrap();
            script += &format!("set_stance(all[{a}], all[{b}], \"{stance}\");\n");
        }
        for side in (0..4).cycle().take(16) {
            let (x, ship) = (rng.below(900), rng.pick(&["gun", "gun", "ghost"]).unwrap());
            script += &format!(
                "spawn(me.home, \"{ship}\", 5, #{{ faction: all[{side}], at: point({x}, 0) }});\n"
            );
        }
        let mut trial = Trial::with_data(TYPES, &(script + "}"), "");
        let mut threatened = BTreeSet::new();
        for step in 0..24 {
            trial.run(1);
            let world = trial.world();
            let ships = world.planets().next().unwrap().ships();
            for ship in ships.clone() {
                let reach = |by: i32| {
                    let is_near = |it: &ShipView<'_>| {
                        it.position().is_within(
                            ship.stats().range + phalanx_engine::math::Fx::int(by),
                            ship.position(),
                        )
                    };
                    let enemies =
                        ships.clone().filter(|it| world.are_hostile(ship.faction(), it.faction()));
                    Vec::from_iter(enemies.filter(is_near))
                };
                threatened.extend(reach(130).iter().map(|it| it.key()));
                match ship.target().and_then(|key| world.ship(key)) {
                    Some(target) => {
                        assert!(world.are_hostile(ship.faction(), target.faction()), "{seed}")
                    }
                    None => {
                        assert!(step < 23 || reach(-30).iter().all(|it| it.is_cloaked()), "{seed}")
                    }
                }
            }
        }
        let ships = trial.world().planets().next().unwrap().ships();
        let hurt =
            BTreeSet::from_iter(ships.filter(|it| it.hull() < it.stats().hull).map(|it| it.key()));
        assert!(hurt.is_subset(&threatened) && hurt.is_empty() == threatened.is_empty(), "{seed}");
    }
}

#[test]
fn a_crowd_of_allies_hides_no_enemy_from_a_gun_or_a_hook() {
    // The crowd is at peace with blue, but has an enemy of its own, so it is in the search tree.
    let faction = r#"fn found() {
        let grey = create_faction("grey", "player", #{ neutral: true });
        set_stance(me, red(), "allied");
        set_stance(red(), blue(), "neutral");
        set_stance(red(), grey, "hostile");
        spawn(me.home, "fan", 2000, #{ faction: red(), spacing: 2, asleep: true });
        spawn(me.home, "eye", 1, #{ faction: grey, at: point(3000, 0) });
        spawn(me.home, "lamp", 1, #{ faction: blue(), at: point(250, 0) });
        spawn(me.home, "sprite", 1);
    }"#;
    let behaviour = "fn on_spawn(ship) { log(enemies_near(ship.position, 300, 1)); }";
    let mut trial = Trial::with_data(TYPES, faction, behaviour);
    assert_eq!(trial.run(4), ["1 ships"]);
    assert_eq!(only(&trial, "sprite").target(), Some(only(&trial, "lamp").key()));
}

#[test]
fn allies_share_their_sight_and_win_together() {
    let faction = r#"
        fn found() { set_stance(red(), blue(), "allied"); spawn(planets()[1], "lamp", 1, #{ faction: blue() }); }
        fn stage1() { log([sees(red(), planets()[1]), sees(me, planets()[1]), stance(blue(), red())]); declare_victory(red()); }
        fn on_defeat(faction) { log(faction); }"#;
    let mut trial = Trial::new(faction, "");
    let mut logged = trial.run(10);
    logged.sort();
    assert_eq!(logged, ["[true, false, allied]", "band"]);
    let standings =
        Vec::from_iter(trial.world().factions().map(|it| format!("{:?}", it.standing())));
    assert_eq!(standings, ["Victor", "Victor", "Defeated"]);
}

#[test]
fn the_last_side_that_a_script_has_not_defeated_wins() {
    let faction = r#"
        fn found() { for side in factions() { spawn(me.home, "lamp", 1, #{ faction: side }); } }
        fn stage1() { declare_defeat(if seconds() == 1 { red() } else { me }); }"#;
    let mut trial = Trial::new(faction, "");
    trial.run(19);
    assert_eq!(trial.world().winner(), None);
    trial.run(1);
    assert_eq!(trial.world().winner(), Some("blue"));
}

#[test]
fn a_resource_is_spent_on_building_and_earned_by_ships() {
    let mut trial = Trial::with_data(TYPES, "", "");
    let (faction, planet) = (trial.key("band"), trial.world().planets().next().unwrap().key());
    let build = |x| {
        let place = Place { planet, at: Vec2::int(x, 0) };
        Command::Act { faction, action: Action::Build { ship: "eye".into(), place } }
    };
    trial.command(&build(0)).unwrap();
    assert_eq!(
        trial.command(&build(99)),
        Err("not enough dust: it takes 4, and you have 1".into())
    );
    trial.run(20);
    assert_eq!(trial.world().resource(faction, "dust"), Ok(5));
}

#[test]
fn a_stage_can_list_count_and_add_up_150000_ships() {
    let faction = r#"
        fn found() { spawn(me.home, "gun", 150000, #{ asleep: true }); }
        fn stage1() { log([ships().len(), count_ships(), sum_ships("hull"), count_ships(#{ enemies: true })]); }"#;
    assert_eq!(Trial::with_data(TYPES, faction, "").run(10), ["[150000, 150000, 1350000000, 0]"]);
}
