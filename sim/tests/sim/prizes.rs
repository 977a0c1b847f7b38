//! Upgrades that science cannot buy, and resources that are hidden until they are earned.

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{Action, Command, Edit, Execution, Faction, NewFaction, Resource};

use crate::arena::{Arena, BLUE, RED, assert_refused, ship_type};
use crate::{campaign, test_code};

/// A faction whose command rewards the first seat.
struct Patron;

#[derive(State, Clone)]
enum Reward {
    Upgrade(String),
    Relics(i64),
}

impl Faction for Patron {
    const KIND: &'static str = "patron";
    type Settings = ();
    type Data = ();
    type Shared = ();
    type Command = Reward;
    type Memory = ();

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        (): &mut (),
        it: Reward,
    ) -> Result<(), Refusal> {
        let faction = cx.world().seats().next().unwrap().key();
        cx.edit(match it {
            Reward::Upgrade(name) => Edit::GrantUpgrade(faction, name),
            Reward::Relics(amount) => {
                Edit::AddResource { faction, resource: "relic".into(), amount }
            }
        })
    }
}

/// Plating is a prize. Ore is always shown, and relics, which a buoy yields, are hidden.
fn arena() -> Arena {
    let mut setup = campaign::setup();
    setup.factions.push(NewFaction::new("patron", Patron::KIND));
    setup.rules.upgrades[0].is_prize = true;
    for (name, is_hidden) in [("ore", false), ("relic", true)] {
        let mut it = Resource::default();
        (it.name, it.max, it.is_hidden_until_earned) = (name.into(), 100, is_hidden);
        setup.rules.resources.push(it);
    }
    ship_type(&mut setup, "buoy").resource_income.insert("relic".into(), 1);
    Arena::of(test_code::game().with_faction(Patron), &setup)
}

fn reward(arena: &mut Arena, reward: &Reward) {
    let faction = arena.world().factions().last().unwrap().key();
    arena.command(&Command::Own { faction, payload: Dynamic::of(reward) }).unwrap();
}

fn shown(arena: &Arena, faction: usize) -> Vec<&str> {
    arena.world().resources_of(arena.faction(faction)).map(|it| &*it.name).collect()
}

#[test]
fn a_prize_is_granted_and_never_researched() {
    let mut arena = arena();
    let dart = arena.one(RED, "dart", 0, 0);
    assert_refused(arena.act(Action::Research("plating".into())), "is won, and not researched");
    reward(&mut arena, &Reward::Upgrade("plating".into()));
    assert_eq!((arena.health(dart).1, arena.treasury(RED).science), (200, 100));
    // What needs a prize is researched as usual.
    arena.act(Action::Research("optics".into())).unwrap();
}

#[test]
fn a_hidden_resource_is_shown_from_when_a_faction_first_earns_some() {
    let mut arena = arena();
    for nothing in [0, -5] {
        reward(&mut arena, &Reward::Relics(nothing));
        assert_eq!(shown(&arena, RED), ["ore"]);
    }
    for amount in [3, -3] {
        reward(&mut arena, &Reward::Relics(amount));
        assert_eq!((shown(&arena, RED), shown(&arena, BLUE)), (vec!["ore", "relic"], vec!["ore"]));
    }
    arena.one(BLUE, "buoy", 0, 0);
    arena.run(10);
    assert_eq!(shown(&arena, BLUE), ["ore", "relic"]);
}
