//! The rules of Tug: two keeps send soldiers down one road, and each tries to destroy the other.

#![deny(clippy::float_arithmetic)]

use phalanx_engine::table::Table;
use phalanx_engine::{
    Admitted, CommandCtx, Game, Key, KeyKind, Origin, Refusal, Row, State, TickCtx,
};

pub const SOLDIER_COST: u32 = 20;
pub const MAX_ROAD: u32 = 1000;

#[derive(State, Clone)]
pub struct World {
    /// The distance between the keeps.
    pub road: u32,
    /// One keep for each of the two seats.
    pub keeps: Vec<Keep>,
}

#[derive(State, Clone)]
pub struct Keep {
    pub gold: u32,
    pub walls: u32,
    pub soldiers: Table<Soldier>,
}

#[derive(Row, Clone, Copy)]
pub struct Soldier {
    pub key: Key<Soldier>,
    /// How far the soldier is from their own keep.
    pub distance: u32,
}

impl KeyKind for Soldier {
    const NAME: &'static str = "soldier";
}

#[derive(State, Clone)]
pub enum Command {
    /// Buys a soldier for the keep of this seat.
    Recruit(u16),
}

#[derive(Clone)]
pub struct Tug;

impl Game for Tug {
    const NAME: &'static str = "tug";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 10;

    type World = World;
    type Command = Command;
    /// The length of the road.
    type Setup = u32;
    type Scratch = ();

    fn create(&self, _: &mut CommandCtx, &road: &u32) -> Result<World, Refusal> {
        let keep = Keep { gold: 3 * SOLDIER_COST, walls: 10, soldiers: Table::default() };
        let world = World { road, keeps: vec![keep; 2] };
        self.validate(&world).map(|()| world)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        if world.keeps.len() != 2 || !(10..=MAX_ROAD).contains(&world.road) {
            return Err(Refusal::invalid("a match has two keeps, and a road of 10 to 1000"));
        }
        let is_valid = |soldiers: &Table<Soldier>| {
            soldiers.is_in_key_order() && soldiers.distance.iter().all(|&it| it < world.road)
        };
        match world.keeps.iter().all(|keep| is_valid(&keep.soldiers)) {
            true => Ok(()),
            false => Err(Refusal::invalid("a soldier is out of order, or off the road")),
        }
    }

    fn last_key(&self, world: &World) -> u32 {
        let keys = world.keeps.iter().flat_map(|keep| keep.soldiers.key.iter());
        keys.filter_map(|key| key.grantable()).max().unwrap_or(0)
    }

    fn seats(&self, _: &World) -> Vec<String> {
        vec!["West".into(), "East".into()]
    }

    fn admit(
        &self,
        _: &World,
        origin: Origin,
        command: Command,
    ) -> Result<Admitted<Command>, Refusal> {
        check_rights(origin, &command)?;
        // The command creates one soldier, so the host grants it one key.
        Ok(Admitted::new(command, 1))
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        check_rights(cx.origin(), &command)?;
        let Command::Recruit(seat) = command;
        let keep = world.keeps.get_mut(usize::from(seat));
        let keep = keep.ok_or_else(|| Refusal::not_found("there is no such keep"))?;
        if keep.gold < SOLDIER_COST {
            return Err(Refusal::cannot_afford(format!("a soldier costs {SOLDIER_COST} gold")));
        }
        cx.grant().require(1)?;
        keep.gold -= SOLDIER_COST;
        keep.soldiers.insert(vec![Soldier { key: cx.grant().take(), distance: 0 }]);
        Ok(())
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, (): &mut ()) {
        cx.write("march", world, |world| {
            cx.each("march", world.keeps.iter_mut(), |keep| {
                keep.gold = keep.gold.saturating_add(1);
                keep.soldiers.distance.edit().iter_mut().for_each(|distance| *distance += 1);
            })
        });
        cx.write("fight", world, |world| {
            // All soldiers march at one speed, so the oldest, in row 0, is in front.
            let front = |seat: usize| world.keeps[seat].soldiers.distance.first().copied();
            if front(0).zip(front(1)).is_some_and(|(west, east)| west + east >= world.road) {
                let loser = cx.rng("fight", 0).below(2);
                world.keeps[loser as usize].soldiers.remove(&[0]);
            }
        });
        cx.write("siege", world, |world| {
            for (own, enemy) in [(0, 1), (1, 0)] {
                while world.keeps[own].soldiers.distance.first() >= Some(&world.road) {
                    world.keeps[own].soldiers.remove(&[0]);
                    world.keeps[enemy].walls = world.keeps[enemy].walls.saturating_sub(1);
                }
            }
        });
    }

    fn winner(&self, world: &World) -> Option<String> {
        let fallen = world.keeps.iter().position(|keep| keep.walls == 0)?;
        Some(self.seats(world).swap_remove(1 - fallen))
    }

    fn corrupt(&self, world: &mut World, what: &str) -> Result<(), Refusal> {
        match what {
            "gold" => world.keeps[0].gold ^= 64,
            _ => return Err(Refusal::invalid("only gold can be corrupted")),
        }
        Ok(())
    }
}

fn check_rights(origin: Origin, &Command::Recruit(keep): &Command) -> Result<(), Refusal> {
    match origin {
        Origin::Seat(seat) if seat != keep => Err(Refusal::not_permitted("that keep is not yours")),
        _ => Ok(()),
    }
}
