//! A small war with the base pack's content, and ways to play it without fighting.

use phalanx_engine::GameCommand;
use phalanx_factions::dominion::{Dominion, DominionData};
use phalanx_factions::landmarks::{self, Kind};
use phalanx_factions::{base_game, notifications};
use phalanx_mods::Scenario;
use phalanx_sim::{
    Action, Choice, Command, Content, FactionView, ObjectiveStatus, Selection, Target, Widget,
};

use crate::galaxy::{Galaxy, Layout};

/// The factions, by index. The ally's seat is in reserve.
pub(crate) const ME: usize = 0;
pub(crate) const ALLY: usize = 1;
pub(crate) const FOE: usize = 2;
pub(crate) const MINOR: usize = 3;

/// The way from the players' home to the throne is p0, p1, p2, p3. A side arm goes from p1 to p4 and
/// p5. Each garrison is 20 darts, and the dominion does nothing of its own accord.
const FRONT: &str = r#"
victory = "conquest"
planet = [
  { name = "p0", owner = "me", fleet = [{ faction = "me", ship = "citadel", count = 1, at = [0, 0] }] },
  { name = "p1", owner = "foe", links = ["p0"] },
  { name = "p2", owner = "foe", links = ["p1"] },
  { name = "p3", owner = "foe", links = ["p2"] },
  { name = "p4", owner = "foe", links = ["p1"] },
  { name = "p5", owner = "foe", links = ["p4"] },
]

[kind.dominion]
alert = { per_planet = 10, per_minute = 0 }
guards = [{ ship = "dart", share = 1 }]
attackers = [{ ship = "dart", share = 1 }]
garrisons = { frontier = 200, per_hop = 0, throne = 0, growth = 0, per_player = 0, seconds = 30000 }
waves = { first = 30000, warning = 5, strength = 400, growth = 0, per_player = 0 }

[[faction]]
name = "me"
kind = "player"
team = "us"

[[faction]]
name = "ally"
kind = "player"
team = "us"
home = "me"
kit = "expedition"
kit_at = [700, 0]
reserve = true

[[faction]]
name = "foe"
kind = "dominion"
home = "p3"
"#;

pub(crate) fn parse(text: &str) -> Layout {
    let scenario = Scenario::parse(text.as_bytes(), "test.toml", &base_game());
    Layout(scenario.unwrap_or_else(|error| panic!("{error}")).setup)
}

/// The war, with these lines of settings for the dominion.
pub(crate) fn front(dominion: &str) -> Layout {
    parse(&format!("{FRONT}[faction.settings]\n{dominion}"))
}

/// The same, with a minor faction of this kind and these settings.
pub(crate) fn front_with(dominion: &str, kind: &str, settings: &str) -> Layout {
    front(&format!(
        "{dominion}\n[[faction]]\nname = '{kind}'\nkind = '{kind}'\nneutral = true\nhome = false\n\
         [faction.settings]\n{settings}"
    ))
}

impl Galaxy {
    pub(crate) fn view(&self, faction: usize) -> FactionView<'_> {
        self.world().factions().nth(faction).unwrap()
    }

    pub(crate) fn dominion(&self) -> DominionData {
        self.world().factions().find_map(|it| it.data::<Dominion>()).unwrap()
    }

    pub(crate) fn resource(&self, faction: usize, name: &str) -> u32 {
        self.world().resource(self.faction(faction), name).unwrap()
    }

    /// How many ships of one type are at a planet.
    pub(crate) fn count_of(&self, planet: usize, ship: &str) -> usize {
        self.planet(planet).ships().filter(|it| it.ship_type().name == ship).count()
    }

    /// Scraps the first ship of a type, and lets two seconds pass.
    pub(crate) fn remove(&mut self, ship: &str) {
        let ship = self.all(ship)[0];
        let ships = Selection::Ships(ship.planet().key(), [ship.key()].into_iter().collect());
        let command = Command::Act { faction: ship.faction(), action: Action::Scrap(ships) };
        self.host.issue_at_once(GameCommand::play(&command)).unwrap();
        self.run(20);
    }

    /// Scraps all of the dominion's ships at a planet.
    pub(crate) fn clear(&mut self, planet: usize) {
        self.act(FOE, Action::Scrap(self.selection(planet, FOE)));
        self.run(20);
        assert_eq!(self.count(planet, FOE), 0, "{:?}", self.refusals);
    }

    /// Clears a planet, and gives the player a station there.
    pub(crate) fn take(&mut self, planet: usize) {
        self.clear(planet);
        self.spawn(planet, ME, 1, "outpost");
        self.run(30);
        assert_eq!(self.planet(planet).owner(), Some(self.faction(ME)));
    }

    /// Puts a scout of the player's at a planet, and lets it report.
    pub(crate) fn scout(&mut self, planet: usize) {
        self.spawn(planet, ME, 1, "listening post");
        self.run(30);
    }

    /// Takes a seat that is in reserve, and waits for its kit.
    pub(crate) fn join(&mut self, seat: usize) {
        self.host.join(&format!("player {seat}"), Some(seat as u16));
        self.run_until(50, |galaxy| !galaxy.view(seat).is_in_reserve());
        self.run(20);
    }

    pub(crate) fn markers(&self, player: usize) -> Vec<Kind> {
        landmarks::known(self.world(), self.faction(player)).iter().map(|it| it.kind).collect()
    }

    pub(crate) fn widget(&self, player: usize, id: &str) -> Option<&Widget> {
        self.world().widgets_for(Some(self.faction(player))).find(|it| it.id == id)
    }

    /// The text and status of one of the first player's objectives.
    pub(crate) fn objective(&self, id: &str) -> Option<(String, ObjectiveStatus)> {
        let widget = self.widget(ME, id)?;
        let Content::Objective(objective) = &widget.content else { return None };
        Some((widget.fill(&objective.text), objective.status))
    }

    pub(crate) fn status(&self, id: &str) -> Option<ObjectiveStatus> {
        self.objective(id).map(|it| it.1)
    }

    /// Presses a button, and returns the refusal if there is one.
    pub(crate) fn press(
        &mut self,
        player: usize,
        panel: &str,
        command: &str,
        planet: Option<usize>,
    ) -> Option<String> {
        let widget = self.widget(player, panel).unwrap();
        let Content::Panel(panel) = &widget.content else { panic!("{panel} is not a panel") };
        let button = panel.buttons().find(|it| it.command == command).unwrap();
        let choice =
            Choice::new(widget, button, planet.map(|it| Target::Planet(self.planet(it).key())));
        let (command, earlier) =
            (Command::Choose { faction: self.faction(player), choice }, self.refusals.len());
        self.host.issue_at_once(GameCommand::play(&command)).unwrap();
        self.run(1);
        self.refusals.split_off(earlier).pop()
    }

    /// The first player's notifications on a topic.
    pub(crate) fn news(&self, topic: &str) -> Vec<String> {
        let all = notifications(&base_game(), self.host.simulation().snapshot(), self.faction(ME));
        all.into_iter().filter(|it| it.topic == topic).map(|it| it.text).collect()
    }
}
