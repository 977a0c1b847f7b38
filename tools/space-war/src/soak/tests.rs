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
fn every_generated_scenario_loads_with_500_ships_and_no_way_to_win() {
    for seed in 0..16 {
        let rng = &mut HostRng::from_seed(seed);
        for text in [scenarios::battle(rng), scenarios::campaign(rng)] {
            let start = start(&text, seed);
            assert!(start.world().ship_count() >= 500, "{text}");
            assert_eq!(start.world().rules().victory, None);
        }
    }
}

/// The variants come from the schema, so a new action, order or fleet change fails this test until
/// the soak generates it too.
#[test]
fn every_action_and_order_is_generated_in_a_form_that_runs() {
    let mut missing = BTreeSet::new();
    list_variants(&Action::schema(), &mut missing);
    assert!(missing.len() > 20, "{missing:?}");
    // A resignation would end the match early, and a soak's matches must run their full length.
    missing.retain(|(_, variant)| variant != "Resign");
    let rng = &mut HostRng::from_seed(1);
    for seed in 0..20 {
        let start = start(&scenarios::campaign(rng), seed);
        for _ in 0..200 {
            let Some(command) = commands::random_command(start.world(), 0, rng) else { continue };
            let mut rest = missing.clone();
            remove_variants(&Value::of(&command), &Command::schema(), &mut rest);
            if rest != missing && runs(&start, GameCommand::play(&command)) {
                missing = rest;
            }
        }
        if missing.is_empty() {
            return;
        }
    }
    panic!("never ran: {missing:?}");
}

fn runs(start: &Frame<SpaceWar>, command: GameCommand) -> bool {
    let mut host = Authority::new(base_game(), start.clone().into(), Workers::new(1), Pace::Inline);
    host.issue_at_once(command).unwrap();
    let stepped = host.advance().unwrap();
    stepped.turn.commands.len() == 1 && stepped.rejected.is_empty()
}

/// Enum variants, each paired with the first variant of its enum, because two enums may have
/// variants of the same name.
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

fn remove_variants(value: &Value, schema: &Schema, missing: &mut Variants) {
    match (value, schema) {
        (Value::Variant(name, payload), Schema::Enum(variants)) => {
            missing.remove(&(variants[0].0.clone(), name.clone()));
            let schema = &variants.iter().find(|variant| variant.0 == *name).unwrap().1;
            for (payload, schema) in payload.iter().zip(schema) {
                remove_variants(payload, schema, missing);
            }
        }
        (Value::Record(values), Schema::Record(fields)) => {
            for ((_, value), (_, schema)) in values.iter().zip(fields) {
                remove_variants(value, schema, missing);
            }
        }
        (Value::List(items), Schema::List(item)) => {
            items.iter().for_each(|it| remove_variants(it, item, missing));
        }
        _ => {}
    }
}
