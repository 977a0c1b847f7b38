//! What the `Faction` API promises to a modder.

use phalanx_engine::math::Vec2;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Frame, HashTree, Refusal, State};
use phalanx_sim::{
    Block, Command, Execution, Faction, FactionKey, NewFaction, NewPlanet, Order, Selection,
    ShipField, SpaceWar, Stage, World,
};

use crate::arena::{Arena, RED, assert_refused, setup};

const MARK: ShipField = ShipField::new("scribes.mark");
/// The indices of the two scribe factions.
const SCRIBES: [usize; 2] = [3, 4];

/// A faction that records when its stages run, and what they see.
pub(crate) struct Scribes;

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Notes {
    number: u32,
    /// At each stage: the length of the shared log, and of all scribes' notes together.
    seen: Vec<Vec<u32>>,
}

#[derive(State, Clone)]
pub(crate) enum ScribeCommand {
    Note,
    Log,
    Mark,
    /// Makes every kind of change that a command can. It needs four keys, and declares `keys`.
    Everything {
        keys: u32,
        fail: bool,
    },
}

impl Scribes {
    fn write(stage: u32, cx: &mut Stage<'_, Self>, notes: &mut Notes) {
        let all = cx.world().factions().filter_map(|faction| faction.data::<Self>());
        let noted = all.map(|notes| notes.seen.len() as u32).sum();
        notes.seen.push(vec![cx.world().shared::<Self>().len() as u32, noted]);
        let faction = cx.faction();
        cx.update_shared(move |log| log.push(stage * 100 + faction.number()));
        cx.set_owner(cx.world().planets().next().unwrap().key(), Some(faction));
    }
}

impl Faction for Scribes {
    const KIND: &'static str = "scribes";
    type Settings = ();
    type Data = Notes;
    type Shared = Vec<u32>;
    type Command = ScribeCommand;
    type Memory = ();

    fn stage1(&self, cx: &mut Stage<'_, Self>, notes: &mut Notes) {
        Self::write(1, cx, notes);
    }

    fn stage2(&self, cx: &mut Stage<'_, Self>, notes: &mut Notes) {
        Self::write(2, cx, notes);
    }

    fn stage3(&self, cx: &mut Stage<'_, Self>, notes: &mut Notes) {
        Self::write(3, cx, notes);
        cx.request_own(&ScribeCommand::Note);
    }

    fn keys_needed(&self, _: &World, _: FactionKey, command: &ScribeCommand) -> u32 {
        if let ScribeCommand::Everything { keys, .. } = command { *keys } else { 0 }
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        notes: &mut Notes,
        command: ScribeCommand,
    ) -> Result<(), Refusal> {
        let home = cx.world().planets().next().unwrap();
        let (home, first) = (home.key(), home.ships().next().map(|ship| ship.key()));
        match command {
            ScribeCommand::Note => notes.number += 1,
            ScribeCommand::Log => cx.update_shared(|log| log.push(7)),
            ScribeCommand::Mark => cx.set_field(home, first.unwrap_or_default(), MARK, 7)?,
            ScribeCommand::Everything { fail, .. } => {
                notes.number += 1;
                cx.update_shared(|log| log.push(7));
                cx.set_owner(home, Some(cx.faction()))?;
                let ships = cx.spawn(home, &[Block::new("drone", 2, Vec2::ZERO)])?;
                cx.set_field(home, ships[0], MARK, 7)?;
                let ships = Selection::Ships(home, ships.into_iter().collect());
                cx.order(ships, [Order::Move(Vec2::int(99, 0))])?;
                cx.create_planet(&NewPlanet::new("folio"))?;
                cx.create_faction(&NewFaction::new("copyists", Self::KIND))?;
                if fail {
                    return Err(Refusal::new("it thought better of it"));
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn game() -> SpaceWar {
    SpaceWar::new().with_faction(Scribes)
}

pub(crate) fn arena_with_scribes() -> Arena {
    let mut setup = setup();
    setup.factions.extend(["first", "second"].map(|name| NewFaction::new(name, Scribes::KIND)));
    Arena::of(game(), &setup)
}

fn perform(arena: &mut Arena, command: ScribeCommand) -> Result<(), Refusal> {
    arena.command(&Command::Own {
        faction: arena.faction(SCRIBES[0]),
        payload: Dynamic::of(&command),
    })
}

fn notes(arena: &Arena, place: usize) -> Notes {
    arena.world().factions().nth(place).unwrap().data::<Scribes>().unwrap()
}

#[test]
fn stages_run_in_order_and_see_only_earlier_stages() {
    let mut arena = arena_with_scribes();
    arena.run(9);
    assert_eq!(notes(&arena, SCRIBES[0]), Notes::default());
    arena.run(1);
    for place in SCRIBES {
        assert_eq!(notes(&arena, place).seen, [[0, 0], [2, 2], [4, 4]]);
    }
}

#[test]
fn effects_merge_in_faction_order() {
    let mut arena = arena_with_scribes();
    arena.run(10);
    let factions = SCRIBES.map(|place| arena.faction(place));
    let log = [100, 200, 300].map(|stage| factions.map(|faction| stage + faction.number()));
    assert_eq!(arena.world().shared::<Scribes>(), log.concat());
    assert_eq!(arena.world().planets().next().unwrap().owner(), Some(factions[1]));
}

#[test]
fn each_request_runs_once() {
    let mut arena = arena_with_scribes();
    arena.run(35);
    assert_eq!(SCRIBES.map(|place| notes(&arena, place).number), [3, 3]);
    assert_eq!(arena.frame().requests(), (6, 0));
}

#[test]
fn each_kind_of_faction_data_is_in_the_checksum() {
    let mut arena = arena_with_scribes();
    arena.one(RED, "drone", 0, 0);
    for (command, part) in [
        (ScribeCommand::Note, "data"),
        (ScribeCommand::Log, "shared"),
        (ScribeCommand::Mark, "extra"),
    ] {
        let before = HashTree::of(arena.world());
        perform(&mut arena, command).unwrap();
        let changed = HashTree::of(arena.world()).differences(&before);
        assert!(matches!(&changed[..], [path] if path.contains(part)), "{part}: {changed:?}");
    }
}

#[test]
fn a_field_travels_with_its_ship_and_all_data_survives_a_save() {
    let mut arena = arena_with_scribes();
    let ships = arena.spawn(RED, Block::new("fighter", 3, Vec2::ZERO));
    perform(&mut arena, ScribeCommand::Mark).unwrap();
    arena.order(&ships, Order::Travel(arena.planet(2))).unwrap();
    arena.run_until(400, |arena| arena.are_idle(&ships));
    let frame = Frame::unpack(&game(), &arena.frame().pack(), &Frame::<SpaceWar>::schema());
    let mut loaded = Arena::resume(game(), frame.unwrap());
    for arena in [&mut arena, &mut loaded] {
        arena.run(25);
        assert_eq!(arena.ship(ships[0]).planet().key(), arena.planet(2));
        assert!(ships.iter().map(|&ship| arena.ship(ship).field(MARK)).eq([7, 0, 0]));
    }
    assert_eq!(notes(&loaded, SCRIBES[1]), notes(&arena, SCRIBES[1]));
    assert_eq!(loaded.world().shared::<Scribes>(), arena.world().shared::<Scribes>());
    assert_eq!(loaded.hash(), arena.hash());
}

#[test]
fn an_own_command_applies_whole_or_not_at_all() {
    let mut arena = arena_with_scribes();
    assert_refused(
        perform(&mut arena, ScribeCommand::Everything { keys: 4, fail: true }),
        "better of it",
    );
    perform(&mut arena, ScribeCommand::Everything { keys: 4, fail: false }).unwrap();
    let world = arena.world();
    assert_eq!((world.ship_count(), world.planets().len(), world.factions().len()), (2, 6, 6));
    assert_eq!((notes(&arena, SCRIBES[0]).number, world.shared::<Scribes>()), (1, vec![7]));
}

#[test]
fn taking_more_keys_than_declared_is_refused() {
    for keys in 0..4 {
        let command = ScribeCommand::Everything { keys, fail: false };
        assert_refused(perform(&mut arena_with_scribes(), command), "but was granted");
    }
}
