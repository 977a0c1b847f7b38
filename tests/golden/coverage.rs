//! Equal checksums say nothing of what never happened, so the replays must use all that there is.

use std::any::type_name;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{GameCommand, Kernels, State, Stepped};
use phalanx_mods::{HookCost, Observer, Scripts};
use phalanx_sim::{Action, Command, FleetChange, Order, SpaceWar, World};

use super::{first_difference, within};

/// The names of all that has been seen at work.
#[derive(Default)]
struct Seen(Mutex<BTreeSet<String>>);

impl Observer for Seen {
    fn cost(&self, cost: HookCost<'_>) {
        self.add(format!("script {}", cost.script));
    }
}

impl Seen {
    fn add(&self, name: String) {
        self.0.lock().unwrap().insert(name);
    }

    fn variant<T: State>(&self, value: &T) {
        let Value::Variant(name, _) = Value::of(value) else { panic!("it is no enum") };
        self.add(format!("{}::{name}", type_name::<T>()));
    }

    fn commands(&self, stepped: &Stepped<SpaceWar>) {
        for stamped in &stepped.turn.commands {
            let GameCommand::Play(bytes) = &stamped.command else { continue };
            if stepped
                .rejected
                .iter()
                .any(|it| (it.issuer, it.seq) == (stamped.issuer, stamped.seq))
            {
                continue;
            }
            let command = Command::from_bytes(bytes).unwrap();
            self.variant(&command);
            let Command::Act { action, .. } = command else { continue };
            self.variant(&action);
            match action {
                Action::Orders { orders, .. } => orders.iter().for_each(|it| self.variant(it)),
                Action::Fleet(_, change) => self.variant(&change),
                _ => {}
            }
        }
    }

    fn world(&self, world: &World) {
        world.factions().for_each(|it| self.add(format!("kind {}", it.kind())));
        world.rules().mods.packs.iter().for_each(|it| self.add(format!("mod {}", it.name)));
        let ships = world.planets().flat_map(|planet| planet.ships());
        let behaviour_specs = ships.flat_map(|ship| &ship.ship_type().behaviour_specs);
        behaviour_specs.for_each(|it| self.add(format!("behaviour {}", it.behaviour)));
    }
}

fn variants<T: State>() -> impl Iterator<Item = String> {
    let Schema::Enum(variants) = T::schema() else { panic!("it is no enum") };
    variants.into_iter().map(|(name, _)| format!("{}::{name}", type_name::<T>()))
}

#[test]
fn they_verify_and_use_every_command_faction_behaviour_and_example() {
    let seen = Arc::new(Seen::default());
    let game = phalanx_mods::game().with_interpreter(Scripts::with_observer(seen.clone()));
    let commands = variants::<Command>().chain(variants::<Action>());
    let mut wanted = BTreeSet::from_iter(commands.chain(variants::<Order>()));
    wanted.extend(variants::<FleetChange>());
    wanted.extend(game.kinds().map(|it| format!("kind {it}")));
    wanted.extend(game.behaviours().map(|it| format!("behaviour {it}")));
    for example in within("../../mods/examples") {
        wanted.insert(format!("mod {}", example.file_name().unwrap().display()));
    }
    for path in within("replays") {
        let step = first_difference(&game, &path, Kernels::Widest, None, |stepped| {
            seen.commands(stepped);
            if stepped.turn.step % 50 == 1 {
                let world = stepped.snapshot.world();
                seen.world(world);
                let scripts = world.rules().mods.scripts.iter();
                wanted.extend(scripts.map(|it| format!("script {}", it.name)));
            }
        });
        assert_eq!(step, None, "{path:?} differs");
    }
    let seen = seen.0.lock().unwrap();
    assert_eq!(Vec::from_iter(wanted.difference(&seen)), [""; 0], "no replay uses these");
}
