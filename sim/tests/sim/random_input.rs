//! No command and no damaged frame makes the simulation panic.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Frame, HostRng, Key, State, codec};
use phalanx_sim::{Block, Command, NewFaction, NewPlanet, Order, ShipSet, SpaceWar, Volley, World};

use crate::arena::Arena;
use crate::corruptions::busy_arena;
use crate::faction_api::{Deed, game};

/// Makes commands whose parts are mostly sound, so that many get past the first check.
struct Dice<'a> {
    rng: &'a mut HostRng,
    world: &'a World,
}

impl Dice<'_> {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        self.rng.pick(items).unwrap().clone()
    }

    fn key<K>(&mut self, keys: impl Iterator<Item = Key<K>>) -> Key<K> {
        self.pick(&keys.chain([Key::NONE]).collect::<Vec<_>>())
    }

    fn number(&mut self) -> Fx {
        let wild = [Fx::from_bits(i32::MIN), Fx::MAX, Fx::int(100_000), Fx::ZERO];
        if self.rng.chance(1, 8) { self.pick(&wild) } else { Fx::int(self.rng.between(-900..=900)) }
    }

    fn point(&mut self) -> Vec2 {
        Vec2::new(self.number(), self.number())
    }

    fn block(&mut self) -> Block {
        let ship = self.pick(&["fighter", "fighter", "turret", "dome", "barge", "ghost"]);
        let mut block = Block::new(ship, self.pick(&[0, 1, 2, 7, 20, u32::MAX]), self.point());
        block.abreast = self.pick(&[None, None, Some(0), Some(1), Some(u32::MAX)]);
        block.spacing = self.rng.chance(1, 4).then(|| self.number());
        block.advance = self.rng.chance(1, 2).then(|| self.point());
        block
    }

    fn command(&mut self) -> Command {
        let world = self.world;
        let faction = self.key(world.factions().take(5).map(|faction| faction.key()));
        let planet = self.key(world.planets().take(2).map(|planet| planet.key()));
        let other = self.key(world.planets().map(|planet| planet.key()));
        let here = || world.planet(planet).into_iter().flat_map(|planet| planet.ships());
        let target = self.key(here().map(|ship| ship.key()));
        let chosen = here().filter(|ship| ship.faction() == faction || self.rng.chance(1, 200));
        let ships: ShipSet = chosen.map(|ship| ship.key()).collect();
        let (at, name) = (self.point(), self.pick(&["", "red", "one", "two"]));
        match self.rng.below(12) {
            0 => Command::Focus { planet, volleys: vec![Volley::new(target, ships)] },
            1 => Command::Park { planet, ships, at },
            2 => Command::CreateFaction(NewFaction::new(name, self.pick(&["scribes", "ghosts"]))),
            3 => {
                let mut new = NewPlanet::new(name).with_ships(faction, self.block());
                new.links = vec![planet, other];
                Command::CreatePlanet(new)
            }
            4 => {
                let deed =
                    Deed::Everything { keys: self.rng.below(6), fail: self.rng.chance(1, 2) };
                let payloads = [Dynamic::of(&deed), Dynamic::of(&Deed::Mark), Dynamic::of(&at)];
                Command::Own { faction, payload: self.pick(&payloads) }
            }
            5..=7 => Command::Spawn { faction, planet, blocks: vec![self.block()] },
            _ => {
                let moves = [Order::Move(at), Order::AttackMove(at), Order::Travel(other)];
                let order =
                    self.pick(&[&moves[..], &[Order::Attack(target), Order::Stop]].concat());
                Command::Order { faction, planet, ships, order }
            }
        }
    }
}

/// The arena checks that each refusal leaves the hash alone, and each tick a valid world.
#[test]
fn random_commands_apply_whole_or_change_nothing() {
    let (mut applied, mut refused) = (0, 0);
    for seed in 0..12 {
        let (mut arena, rng) = (busy_arena(), &mut HostRng::from_seed(seed));
        for _ in 0..200 {
            let command = Dice { rng, world: arena.world() }.command();
            *if arena.command(&command).is_ok() { &mut applied } else { &mut refused } += 1;
            arena.run(1);
        }
    }
    assert!(applied > 400 && refused > 400, "{applied} were applied and {refused} refused");
}

#[test]
fn a_frame_with_any_byte_changed_is_refused_or_ticks() {
    let (bytes, schema) = (busy_arena().frame().to_bytes(), Frame::<SpaceWar>::schema());
    let rng = &mut HostRng::from_seed(1);
    let (mut ticked, mut refused) = (0, 0);
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= rng.pick(&[0x01, 0x02, 0x10, 0x7f, 0x80, 0xff]).unwrap();
        match Frame::unpack(&game(), &codec::compress(&damaged), &schema) {
            Ok(frame) => {
                Arena::resume(game(), frame).run(11);
                ticked += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(ticked > 100 && refused > 100, "{ticked} ticked and {refused} were refused");
}
