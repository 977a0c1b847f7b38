//! The matches of the space war that a soak plays.

use phalanx_engine::math::Fx;
use phalanx_engine::{Frame, HostRng, Planner, Refusal};
use phalanx_factions::{Bot, base_game, host_planners};
use phalanx_qa::soak::{Scenario, Subject};
use phalanx_sim::{CORRUPTIONS, Command, Order, SpaceWar, World};

const STEPS: u32 = 1200;
const MIN_SHIPS: u32 = 500;

pub(super) struct Wars;

impl Subject for Wars {
    type Game = SpaceWar;

    fn game(&self) -> SpaceWar {
        base_game()
    }

    fn scenario(&self, rng: &mut HostRng) -> Result<Scenario<SpaceWar>, Refusal> {
        let game = base_game();
        let (loaded, max_peers) = if rng.chance(1, 8) {
            (phalanx_mods::Scenario::built_in("skirmish", &game), 3)
        } else {
            (phalanx_mods::Scenario::parse(battle(rng).as_bytes(), "a soak's battle", &game), 5)
        };
        let setup = loaded.map_err(|error| Refusal::new(error.to_string()))?.setup;
        let start = Frame::create(&game, &setup, rng.next_u32().into())?;
        let (title, ships) = (start.world().name(), start.world().ship_count());
        let name = format!("{title} with {ships} ships and seed {}", start.seed());
        Ok(Scenario::new(name, start, STEPS).max_peers(max_peers))
    }

    fn planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        host_planners(&base_game())
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<SpaceWar>>> {
        Some(Box::new(Bot::new(seat)))
    }

    fn corruptions(&self) -> &[&'static str] {
        &CORRUPTIONS
    }

    fn units(&self, world: &World) -> u64 {
        world.ship_count()
    }

    fn command(&self, world: &World, seat: u16, rng: &mut HostRng) -> Option<Command> {
        let faction = world.seats().nth(seat.into())?.key();
        let planets: Vec<_> = world.planets().collect();
        let held: Vec<_> = planets.iter().filter(|it| it.strength_of(faction) > 0).collect();
        let planet = **rng.pick(&held)?;
        let ships = planet.ships_of(faction).filter(|_| rng.chance(1, 3)).map(|ship| ship.key());
        let ships = ships.collect();
        let order = match rng.below(5) {
            0 => Order::Move(rng.in_disc(Fx::int(1500))),
            1 => Order::AttackMove(rng.in_disc(Fx::int(1500))),
            2 => Order::Attack(rng.pick(&planet.ships().collect::<Vec<_>>())?.key()),
            3 => Order::Travel(rng.pick(&planets)?.key()),
            _ => Order::Stop,
        };
        Some(Command::Order { faction, planet: planet.key(), ships, order })
    }
}

/// A scenario file: a chain of planets, one for each faction, each under attack by the next.
fn battle(rng: &mut HostRng) -> String {
    let mut kinds = vec!["player"; 2 + rng.below(2) as usize];
    kinds.extend([&["hunters"][..], &["shapers"], &["hunters", "shapers"]][rng.below(3) as usize]);
    let each = (MIN_SHIPS + rng.below(60)).div_ceil(kinds.len() as u32);
    let mut text = format!("name = \"A battle of {}\"\n", kinds.join(", "));
    for (own, kind) in kinds.iter().enumerate() {
        let next = (own + 1) % kinds.len();
        let links = if next > own { format!("\"p{next}\"") } else { String::new() };
        let raiders = 10 + rng.below(each / 3);
        let [guard, raider] = [0; 2].map(|_| ["dart", "cutter", "ballista"][rng.below(3) as usize]);
        let (guards, gap) = (each - raiders, 900 + rng.below(2500));
        text += &format!(
            r#"
            [[faction]]
            name = "f{own}"
            kind = "{kind}"

            [[planet]]
            name = "p{own}"
            owner = "f{own}"
            links = [{links}]
            fleet = [
              {{ faction = "f{own}", ship = "{guard}", count = {guards}, at = [0, 0] }},
              {{ faction = "f{next}", ship = "{raider}", count = {raiders}, at = [{gap}, 0], advance = [-{gap}, 0] }},
            ]
            "#
        );
    }
    text
}
