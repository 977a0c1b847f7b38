//! A mod cannot desync a match, or stop it.

mod api;
mod choices;
mod events;
mod examples;
mod hook_queue;
mod random;
mod reload;
mod rules;
mod runaway;

use std::sync::Arc;

use phalanx_engine::files::Save;
use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{Authority, GameCommand, Pace, Workers};
use phalanx_engine::{Frame, State};
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{Command, FactionKey, SpaceWar, World};
use phalanx_tests::{Lockstep, Modded, Notebook, Subject, lan};

/// A match of a small mod, which a test steps and gives commands to.
struct Trial {
    subject: Subject<SpaceWar>,
    host: Authority<SpaceWar>,
    notebook: Arc<Notebook>,
}

impl Trial {
    /// Two hostile seats, and the scripted faction `band`, whose home is `field`.
    const SCENARIO: &str = r#"
        faction = [
          { name = "red", kind = "player" },
          { name = "blue", kind = "player" },
          { name = "band", kind = "band" },
        ]
        planet = [{ name = "field", owner = "band" }, { name = "moor", links = ["field"] }]
    "#;

    /// The faction's script can use `red()` and `blue()`.
    fn new(faction: &str, behaviour: &str) -> Self {
        Self::with_data("", faction, behaviour)
    }

    fn with_data(data: &str, faction: &str, behaviour: &str) -> Self {
        let sides = "fn red() { factions()[0] } fn blue() { factions()[1] }";
        let mut modded = Modded::new(format!("{faction}\n{sides}"), behaviour);
        modded.data += data;
        let (subject, notebook) = modded.subject_in(Self::SCENARIO, 40);
        let host = subject.host(subject.start(), Workers::new(1), Pace::Inline);
        Self { subject, host, notebook }
    }

    fn world(&self) -> &World {
        self.host.simulation().snapshot().world()
    }

    fn key(&self, name: &str) -> FactionKey {
        self.world().factions().find(|it| it.name() == name).unwrap().key()
    }

    /// Runs some steps, and returns what has been logged since the last call, in order of step.
    fn run(&mut self, steps: u64) -> Vec<String> {
        (0..steps).for_each(|_| drop(self.host.advance().unwrap()));
        Vec::from_iter(self.notebook.take().into_iter().map(|it| it.text))
    }

    /// Runs a command in the next step, and returns why it was refused.
    fn command(&mut self, command: &Command) -> Result<(), String> {
        self.host.issue_at_once(GameCommand::play(command)).map_err(|it| it.to_string())?;
        self.host.advance().unwrap().rejected.pop().map_or(Ok(()), |it| Err(it.reason.to_string()))
    }
}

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
