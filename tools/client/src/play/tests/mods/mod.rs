//! Tests of what mods show. A faction in the match makes whichever changes a test asks for.

mod learning;
mod ships;
mod sides;
mod widgets;

use std::sync::{Arc, Mutex};

use phalanx_engine::Refusal;
use phalanx_engine::math::Fx;
use phalanx_engine::state::Dynamic;
use phalanx_sim::{
    Badge, Choice, Cloak, Edit, Execution, Faction, FactionKey, Modifier, NewFaction, Resource,
};

use super::*;

/// Applies the queued edits when it is given a command. Its button `fail` is always refused.
#[derive(Clone, Default)]
struct Director(Arc<Mutex<Vec<Edit>>>);

impl Faction for Director {
    const KIND: &'static str = "director";
    type Settings = ();
    type Data = ();
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn execute(&self, cx: &mut Execution<'_, Self>, _: &mut (), _: ()) -> Result<(), Refusal> {
        self.0.lock().unwrap().drain(..).try_for_each(|edit| cx.edit(edit))
    }

    fn choose(
        &self,
        cx: &mut Execution<'_, Self>,
        _: &mut (),
        _: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal> {
        match choice.button.command.as_str() {
            "fail" => Err(Refusal::new("the shop is shut")),
            _ => self.execute(cx, &mut (), ()),
        }
    }
}

/// A rig whose match has a director, three modifiers and a resource.
fn directed(seat: Option<u16>) -> (Rig, Director) {
    let director = Director::default();
    let game = base_game().with_faction(director.clone());
    let mut setup =
        Scenario::parse(include_bytes!("../field.toml"), "field.toml", &game).unwrap().setup;
    let mut faction = NewFaction::new("director", Director::KIND);
    faction.neutral = true;
    setup.factions.push(faction);

    let [mut rank, mut veil, mut radar] = ["rank", "veil", "radar"].map(|name| {
        let mut modifier = Modifier::default();
        (modifier.name, modifier.max_stacks) = (name.into(), 9);
        modifier
    });
    (rank.badge, rank.description) = (Some(Badge::default()), "It has seen battle.".into());
    (veil.cloak, veil.badge) = (Some(Cloak::new(1)), Some(Badge::default()));
    radar.detector = Fx::int(120);
    setup.rules.modifiers = vec![rank, veil, radar];
    let mut crystal = Resource::default();
    (crystal.name, crystal.start, crystal.max) = ("crystal".into(), 7, 100);
    setup.rules.resources.insert(0, crystal);
    let reactor = setup.rules.ship_types.iter_mut().find(|it| it.name == "reactor").unwrap();
    reactor.resource_cost.insert("crystal".into(), 10);
    let mut rig = Rig::playing(game, &setup, seat);
    rig.harness.state_mut().1.advice = false;
    (rig, director)
}

/// Red's rig in lockstep, and then streaming.
fn in_lockstep_and_streaming() -> [(Rig, Director); 2] {
    let (mut streamed, director) = directed(Some(0));
    streamed.stream = Some(streaming::Stream::new());
    streamed.harness.state_mut().2.remarks = Some(Vec::new().into());
    streamed.run(2);
    [directed(Some(0)), (streamed, director)]
}

impl Director {
    fn queue(&self, edits: impl IntoIterator<Item = Edit>) {
        self.0.lock().unwrap().extend(edits);
    }

    /// Has the edits made on a step that is yet to run.
    fn order(&self, rig: &mut Rig, edits: impl IntoIterator<Item = Edit>) {
        self.queue(edits);
        let command = Command::Own { faction: rig.faction("director"), payload: Dynamic::of(&()) };
        rig.host.issue(Issuer::Host, GameCommand::play(&command)).unwrap();
    }

    /// Makes the edits, and shows the result.
    fn apply(&self, rig: &mut Rig, edits: impl IntoIterator<Item = Edit>) {
        self.order(rig, edits);
        rig.run(6);
    }
}

impl Rig {
    fn faction(&self, name: &str) -> FactionKey {
        self.world().factions().find(|it| it.name() == name).unwrap().key()
    }

    fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    fn rest_pointer(&mut self, at: Pos2) {
        self.harness.event(Event::PointerMoved(at));
        self.harness.run_steps(30);
    }

    fn hover_over_ship(&mut self, ship: ShipKey) {
        let at = self.place(ship);
        let at = self.play().camera.on_screen(at);
        self.rest_pointer(at);
    }
}
