//! A mod cannot desync a match, or stop it.

mod api;
mod examples;
mod random;
mod reload;
mod runaway;

use phalanx_engine::Workers;
use phalanx_engine::files::Save;
use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{Frame, State};
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{SpaceWar, World};
use phalanx_tests::{Lockstep, Subject, lan};

/// A faction's settings or data, as text.
fn stored(world: &World, faction: &str, field: &str) -> String {
    let faction = world.factions().find(|it| it.name() == faction).unwrap();
    let Value::Record(fields) = faction.fields() else { panic!("a faction is a record") };
    fields.iter().find(|it| it.0 == field).unwrap().1.to_string()
}

/// Plays on several threads, from a save on every few steps, and with a peer that joins late.
fn assert_deterministic(subject: &Subject<SpaceWar>, what: &str) {
    let (workers, schema): (_, Schema) = (Workers::new(1), Frame::<SpaceWar>::schema());
    let plain = subject.play(workers.clone());
    subject
        .play(Workers::new(3).shuffled(1))
        .assert_follows(&plain, format!("{what}, on 3 threads"));
    let reloaded = subject.play_with(workers.clone(), |host| {
        if host.simulation().snapshot().step() % 7 == 3 {
            let mut save: Save<_> = host.save();
            // A game of its own has compiled nothing yet.
            save.frame = Frame::unpack(&phalanx_mods::game(), &save.frame.pack(), &schema).unwrap();
            *host = subject.solo(save, workers.clone());
        }
    });
    reloaded.assert_follows(&plain, format!("{what}, reloaded"));

    let mut game = Lockstep::host(subject, HostOptions::new());
    game.run_to(HOST, subject.steps / 3);
    let late = game.join(ClientOptions::new("late"), lan());
    game.net.finish();
    game.assert_agreement();
    assert_eq!(game.latest(late).step(), subject.steps, "{what}");
}
