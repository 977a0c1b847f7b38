//! No command, no rules and no damaged save makes the simulation panic, or makes peers differ.

mod damage;
mod generator;
mod rules;

use std::collections::BTreeSet;

use generator::CommandGenerator;
use phalanx_engine::{Checksum, HostRng, Refusal, Workers};
use phalanx_sim::{Command, World};

use crate::arena::Arena;
use crate::test_code::game;

/// One command, the number of ticks run after it, and the results.
struct Round {
    command: Command,
    ticks: u32,
    verdict: Result<(), Refusal>,
    hash: Checksum,
}

/// The start of a match under random rules.
fn random_arena(rng: &mut HostRng, workers: &Workers) -> Arena {
    let rarity = *rng.pick(&[2, 6, 30]).unwrap();
    Arena::of(game(), &rules::random_setup(rng, rarity)).reloaded(workers)
}

/// The arena checks that each refusal leaves the hash alone, and that the world stays valid.
fn play(arena: &mut Arena, rng: &mut HostRng) -> Round {
    let command = CommandGenerator { rng, world: arena.world() }.command();
    let (verdict, ticks) = (arena.command(&command), rng.below(4));
    arena.run(ticks);
    check_invariants(arena.world());
    Round { command, ticks, verdict, hash: arena.hash() }
}

/// Checks invariants that play maintains, but that validation does not require.
fn check_invariants(world: &World) {
    let ships = || world.planets().flat_map(|planet| planet.ships());
    for fleet in world.fleets() {
        assert!(fleet.ships().all(|ship| ship.faction() == fleet.faction()));
        assert!(fleet.flagship().is_none_or(|ship| ship.led_fleet() == Some(fleet.key())));
    }
    for faction in world.factions() {
        let own = ships().filter(|ship| ship.faction() == faction.key());
        let energy: u32 = own.map(|ship| ship.ship_type().energy).sum();
        // Passengers use energy too, and no view shows their types.
        let used = faction.treasury().energy_used;
        assert!(used == energy || (used > energy && ships().any(|ship| ship.passengers() > 0)));
        assert!(faction.treasury().metal <= world.rules().economy.max_metal);
    }
}

/// The name of a command's variant, or of its action's.
fn kind_of(command: &Command) -> String {
    let text = match command {
        Command::Act { action, .. } => format!("{action:?}"),
        _ => format!("{command:?}"),
    };
    text.chars().take_while(char::is_ascii_alphabetic).collect()
}

#[test]
fn random_commands_apply_whole_or_change_nothing() {
    const KINDS: usize = 22;
    let (workers, mut seen) = (Workers::new(1), BTreeSet::new());
    workers.install(|| {
        for seed in 0..24 {
            let rng = &mut HostRng::from_seed(seed);
            let mut arena = random_arena(rng, &workers);
            for round in (0..200).map(|_| play(&mut arena, rng)) {
                seen.insert((kind_of(&round.command), round.verdict.is_ok()));
            }
        }
    });
    assert_eq!(seen.len(), 2 * KINDS, "each kind must both apply and be refused: {seen:?}");
}

#[test]
fn random_play_is_the_same_on_shuffled_threads_and_across_a_save_after_every_step() {
    let (one, three) = (Workers::new(1), Workers::new(3).shuffled(1));
    for seed in 100..104 {
        let rng = &mut HostRng::from_seed(seed);
        let mut first = random_arena(rng, &one);
        let mut second = first.reloaded(&three);
        let rounds: Vec<_> = one.install(|| (0..100).map(|_| play(&mut first, rng)).collect());
        three.install(|| {
            for (number, round) in rounds.iter().enumerate() {
                assert_eq!(second.command(&round.command), round.verdict);
                for _ in 0..round.ticks {
                    second = second.reloaded(&three);
                    second.host.advance().unwrap();
                }
                second = second.reloaded(&three);
                assert_eq!(second.hash(), round.hash, "seed {seed}, round {number}");
            }
        });
    }
}
