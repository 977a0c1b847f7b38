use std::collections::BTreeSet;

use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{Authority, Frame, GameCommand, HostRng, Pace, State, Workers};
use phalanx_factions::base_game;
use phalanx_sim::{Action, Command, SpaceWar};

use super::{commands, scenarios};

fn start(text: &str, seed: u64) -> Frame<SpaceWar> {
    let scenario = phalanx_mods::Scenario::parse(text.as_bytes(), "a soak", &base_game());
    let setup = scenario.unwrap_or_else(|error| panic!("{error}")).setup;
    Frame::create(&base_game(), &setup, seed).unwrap()
}

#[test]
fn every_drawn_scenario_loads_with_500_ships_and_no_way_to_win() {
    for seed in 0..16 {
        let rng = &mut HostRng::from_seed(seed);
        for text in [scenarios::battle(rng), scenarios::campaign(rng)] {
            let start = start(&text, seed);
            assert!(start.world().ship_count() >= 500, "{text}");
            assert_eq!(start.world().rules().victory, None);
        }
    }
}

/// The variants come from the schema, so a new action, order or change to a fleet fails this
/// until it is drawn too.
#[test]
fn every_action_and_order_is_drawn_in_a_form_that_runs() {
    let mut awaited = BTreeSet::new();
    list_variants(&Action::schema(), &mut awaited);
    assert!(awaited.len() > 20, "{awaited:?}");
    // A resignation would end the match early, and a soak's matches must run their full length.
    awaited.retain(|(_, variant)| variant != "Resign");
    let rng = &mut HostRng::from_seed(1);
    for seed in 0..20 {
        let start = start(&scenarios::campaign(rng), seed);
        for _ in 0..200 {
            let Some(command) = commands::random_command(start.world(), 0, rng) else { continue };
            let mut rest = awaited.clone();
            strike_off(&Value::of(&command), &Command::schema(), &mut rest);
            if rest != awaited && runs(&start, GameCommand::play(&command)) {
                awaited = rest;
            }
        }
        if awaited.is_empty() {
            return;
        }
    }
    panic!("never ran: {awaited:?}");
}

fn runs(start: &Frame<SpaceWar>, command: GameCommand) -> bool {
    let mut host = Authority::new(base_game(), start.clone().into(), Workers::new(1), Pace::Inline);
    host.issue_at_once(command).unwrap();
    let stepped = host.advance().unwrap();
    stepped.turn.commands.len() == 1 && stepped.rejected.is_empty()
}

/// Each is named with the first variant of its enum, since two enums may share a name.
type Variants = BTreeSet<(String, String)>;

fn list_variants(schema: &Schema, all: &mut Variants) {
    match schema {
        Schema::Enum(variants) => {
            for (name, payload) in variants {
                all.insert((variants[0].0.clone(), name.clone()));
                payload.iter().for_each(|payload| list_variants(payload, all));
            }
        }
        Schema::Record(fields) => fields.iter().for_each(|field| list_variants(&field.1, all)),
        Schema::List(item) => list_variants(item, all),
        _ => {}
    }
}

fn strike_off(value: &Value, schema: &Schema, awaited: &mut Variants) {
    match (value, schema) {
        (Value::Variant(name, payload), Schema::Enum(variants)) => {
            awaited.remove(&(variants[0].0.clone(), name.clone()));
            let schema = &variants.iter().find(|variant| variant.0 == *name).unwrap().1;
            payload.iter().zip(schema).for_each(|(it, schema)| strike_off(it, schema, awaited));
        }
        (Value::Record(values), Schema::Record(fields)) => {
            values.iter().zip(fields).for_each(|(it, field)| strike_off(&it.1, &field.1, awaited));
        }
        (Value::List(items), Schema::List(item)) => {
            items.iter().for_each(|it| strike_off(it, item, awaited));
        }
        _ => {}
    }
}
